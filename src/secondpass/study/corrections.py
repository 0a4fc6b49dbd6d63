"""The values of corrected scores. The log points at the corrected row; these lie in the archive.

They are kept out of the log because it is published, even while a round's scores are withheld.
"""

import json
import secrets
from typing import Any

from secondpass.study.folder import Folder
from secondpass.study.log import Entry


def archive_values(
    folder: Folder, *, score: float | None, code: str | None, was: float | None
) -> dict[str, str]:
    """What the log says in place of the values. The salt stops anyone from guessing them."""
    values = {"score": score, "code": code, "was": was, "salt": secrets.token_hex(16)}
    return {"name": "a correction", "sha256": folder.archive(json.dumps(values).encode())}


def corrected_values(folder: Folder, entry: Entry) -> dict[str, Any]:
    """`score` and `code`, both None for a removal, and the score that it `was`."""
    values = json.loads(folder.archived(entry.data["name"], entry.data["sha256"]))
    return {name: values[name] for name in ("score", "code", "was")}

"""Corrected scores. The log names each one, and its values lie in the archive.

They are kept out of the log because it is published, even while a round's scores are withheld.
"""

import json
import secrets
from collections.abc import Mapping
from typing import Any

import pandas as pd

from secondpass.store import scores
from secondpass.store.database import Connection
from secondpass.study.folder import Folder
from secondpass.study.log import Entry
from secondpass.study.record import Record


def archive_values(folder: Folder, values: Mapping[str, Any]) -> dict[str, str]:
    """What the log says in place of `score`, `code` and `was`. The salt stops guessing."""
    content = json.dumps({**values, "salt": secrets.token_hex(16)})
    return {"name": "a correction", "sha256": folder.archive(content.encode())}


def apply_corrections(db: Connection, folder: Folder, record: Record) -> None:
    """Apply each correction for which the score that it corrects is the one that stands.

    A correction waits while that score is away, as when its file was withdrawn.
    """
    corrections = record.amendments("correct")
    applied = scores.applied_corrections(db) if corrections else set()
    for entry in (each for each in corrections if each.number not in applied):
        values = json.loads(folder.archived(entry.data["name"], entry.data["sha256"]))
        rating = _standing(db, record, entry)
        if len(rating) == 1 and _same(rating["score"].iloc[0], values["was"]):
            changed = {"score": values["score"], "code": values["code"], "row": 0, "link": None}
            corrected = rating.assign(**changed, file=f"amendment {entry.number}")
            scores.correct_score(db, corrected, entry.number)


def _same(stored: float, was: float | None) -> bool:
    return pd.isna(stored) if was is None else stored == was


def _standing(db: Connection, record: Record, entry: Entry) -> pd.DataFrame:
    """Its item or rater may have been given another name since."""
    protocol = record.protocol
    item, rater = (
        {entry.data[key], protocol.input.aliases.get(entry.data[key], entry.data[key])}
        for key in ("item", "rater")
    )
    found = scores.standing_ratings(db, sorted(item))
    for key in ("category", "pass", "version"):
        found = found[found[key] == entry.data[key]]
    machines = set(protocol.machines.names)
    people = set(scores.rater_names(db)) - machines
    if protocol.design.compares_passes and len(people) == 1 and rater.isdisjoint(machines):
        rater = people
    return found[found["rater"].isin(rater)]

"""Corrected scores. The log says which score was corrected, and the archive holds the values.

The values are kept out of the log because it is published even while a round's scores are withheld.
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
    """Archive a correction's `score`, `code` and `was`, and return the reference for the log.

    Without the salt, the values could be ratings from the digest by trying every score.
    """
    content = json.dumps({**values, "salt": secrets.token_hex(16)})
    return {"name": "a correction", "sha256": folder.archive(content.encode())}


def apply_corrections(db: Connection, folder: Folder, record: Record) -> None:
    """Apply each pending correction whose original score is the one currently stored.

    If that score's file was withdrawn, the correction waits until the same score arrives again.
    """
    corrections = record.amendments("correct")
    applied = scores.applied_corrections(db) if corrections else set()
    for entry in corrections:
        if entry.number in applied:
            continue
        values = json.loads(folder.archived(entry.data["name"], entry.data["sha256"]))
        rating = _rating_to_correct(db, record, entry)
        if len(rating) == 1 and _same_score(rating["score"].iloc[0], values["was"]):
            changed = {"score": values["score"], "code": values["code"], "row": 0, "link": None}
            corrected = rating.assign(**changed, file=f"amendment {entry.number}")
            scores.correct_score(db, corrected, entry.number)


def _same_score(stored: float, was: float | None) -> bool:
    return pd.isna(stored) if was is None else stored == was


def _rating_to_correct(db: Connection, record: Record, entry: Entry) -> pd.DataFrame:
    """The rating that `entry` names. Its item or rater may have been given an alias since."""
    protocol = record.protocol
    items, raters = (
        {entry.data[key], protocol.input.aliases.get(entry.data[key], entry.data[key])}
        for key in ("item", "rater")
    )
    ratings = scores.standing_ratings(db, sorted(items))
    for key in ("category", "pass", "version"):
        ratings = ratings[ratings[key] == entry.data[key]]
    machines = set(protocol.machines.names)
    people = set(scores.rater_names(db)) - machines
    if protocol.design.compares_passes and len(people) == 1 and raters.isdisjoint(machines):
        raters = people
    return ratings[ratings["rater"].isin(raters)]

"""Keeps each score under the version of the anchors that it was made with.

A file that names no version reads as version 1. Once there is a rewrite, that may be wrong and
cannot be told from the scores, so whatever is new in such a file is rejected and never guessed.
A late score under the original anchors is taken from a folder `v1`.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from secondpass.intake.batch import Batch
from secondpass.intake.rejects import joined, rejects_frame
from secondpass.ratings import KEY
from secondpass.study.log import Entry
from secondpass.study.record import Record


def keep_versions_apart(batch: Batch, record: Record, entry: Entry) -> Batch:
    """A settled batch, less the new scores that their version can no longer take."""
    if not record.rounds:
        return batch
    first_seen = next(
        each.number for each in record.all("file") if each.data["sha256"] == entry.data["sha256"]
    )
    ratings, rejects = batch.ratings, [batch.rejects]
    meant = "v1" in PurePosixPath(entry.data["name"]).parent.parts
    if first_seen > record.rounds[-1].entry.number and not meant:
        rejects = [_pointed_to_latest(batch.rejects, record)]
    for refuses, problem, remedy in _refusals(batch.ratings, record, first_seen, meant=meant):
        refused = refuses.loc[ratings.index]
        rows = ratings.loc[refused, ["file", "row", *KEY]]
        rows = rows.assign(column=rows["category"], value="", problem=problem, remedy=remedy)
        rejects.append(_in_doubt(rejects_frame(rows), rows["version"].to_numpy() == 1))
        ratings = ratings[~refused]
    return replace(batch, ratings=ratings.reset_index(drop=True), rejects=joined(rejects))


def _refusals(
    ratings: pd.DataFrame, record: Record, first_seen: int, *, meant: bool
) -> Iterator[tuple[pd.Series, str, str]]:
    version, latest = ratings["version"], record.rounds[-1]
    if first_seen > record.rounds[0].entry.number and not meant:
        problem = "this reads as version 1 of the anchors, which have been rewritten since."
        late = " If under the original anchors, move it into inbox/v1/."
        yield version == 1, problem, _name_the_version(record) + late
    for each in record.rounds:
        ours, named = version == each.version, f"version {each.version}"
        if first_seen < each.entry.number:
            problem = f"this file was here before {named} was registered, so it cannot test it."
            yield ours, problem, "Take it back with `secondpass amend --withdraw`, and score anew."
        elif each.end:
            remedy = "Delete the row." if each is latest else _name_the_version(record)
            yield ours, f"the round of {named} has ended, so it takes no new score.", remedy
        elif each.look:
            tested = ratings["item"].isin(each.test_items) & ratings["category"].isin(
                each.categories
            )
            problem = f"{named} has had its one look, so this item takes no new score."
            yield ours & tested, problem, "Delete the row. `rewrite --again` tests on fresh items."


def _pointed_to_latest(rejects: pd.DataFrame, record: Record) -> pd.DataFrame:
    """A conflict or an unknown item under version 1 is most likely a new score, unlabelled."""
    latest = record.rounds[-1]
    version = pd.to_numeric(rejects["version"], errors="coerce").fillna(1)
    likely = (version == 1) & rejects["item"].isin(latest.items)
    remedy = rejects["remedy"].astype("str")
    pointed = f"{_name_the_version(record)} If not: " + remedy
    return _in_doubt(rejects.assign(remedy=remedy.mask(likely, pointed)), likely.to_numpy(bool))


def _in_doubt(rejects: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    """A reject with no version is settled when its score is accepted under any."""
    return rejects.assign(version=rejects["version"].mask(rows))


def _name_the_version(record: Record) -> str:
    version = record.rounds[-1].version
    return (
        f"If it was scored under the new anchors, move the file into inbox/v{version}/ or give it "
        f"a column `version` with {version}."
    )

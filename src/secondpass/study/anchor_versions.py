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
    """Reject those scores of a deduplicated batch that their version can no longer take."""
    if not record.rounds:
        return batch
    digest = entry.data["sha256"]
    first_seen = next(file.number for file in record.all("file") if file.data["sha256"] == digest)
    ratings, rejects = batch.ratings, [batch.rejects]
    in_v1_folder = "v1" in PurePosixPath(entry.data["name"]).parent.parts
    if first_seen > record.rounds[-1].entry.number and not in_v1_folder:
        rejects = [_suggest_latest_version(batch.rejects, record)]
    for matches, problem, remedy in _refusals(
        batch.ratings, record, first_seen, in_v1_folder=in_v1_folder
    ):
        refused = matches.loc[ratings.index]
        rows = ratings.loc[refused, ["file", "row", *KEY]]
        rows = rows.assign(column=rows["category"], value="", problem=problem, remedy=remedy)
        rejects.append(_clear_version(rejects_frame(rows), rows["version"].to_numpy() == 1))
        ratings = ratings[~refused]
    return replace(batch, ratings=ratings.reset_index(drop=True), rejects=joined(rejects))


def _refusals(
    ratings: pd.DataFrame, record: Record, first_seen: int, *, in_v1_folder: bool
) -> Iterator[tuple[pd.Series, str, str]]:
    """Each rule's rows, problem and remedy. `first_seen` is the entry that first read the file."""
    version, latest = ratings["version"], record.rounds[-1]
    if first_seen > record.rounds[0].entry.number and not in_v1_folder:
        problem = "this reads as version 1 of the anchors, which have been rewritten since."
        late = " If under the original anchors, move it into inbox/v1/."
        yield version == 1, problem, _version_remedy(record) + late
    for round_ in record.rounds:
        in_round, label = version == round_.version, f"version {round_.version}"
        if first_seen < round_.entry.number:
            problem = f"this file was here before {label} was registered, so it cannot test it."
            yield (
                in_round,
                problem,
                "Take it back with `secondpass amend --withdraw`, and score anew.",
            )
        elif round_.end:
            remedy = "Delete the row." if round_ is latest else _version_remedy(record)
            yield in_round, f"the round of {label} has ended, so it takes no new score.", remedy
        elif round_.look:
            tested = ratings["item"].isin(round_.test_items) & ratings["category"].isin(
                round_.categories
            )
            problem = f"{label} has had its one look, so this item takes no new score."
            yield (
                in_round & tested,
                problem,
                "Delete the row. `rewrite --again` tests on fresh items.",
            )


def _suggest_latest_version(rejects: pd.DataFrame, record: Record) -> pd.DataFrame:
    """A conflict or an unknown item under version 1 is most likely a new score, unlabelled."""
    latest = record.rounds[-1]
    version = pd.to_numeric(rejects["version"], errors="coerce").fillna(1)
    likely = (version == 1) & rejects["item"].isin(latest.items)
    remedy = rejects["remedy"].astype("str")
    suggestion = f"{_version_remedy(record)} If not: " + remedy
    return _clear_version(
        rejects.assign(remedy=remedy.mask(likely, suggestion)), likely.to_numpy(bool)
    )


def _clear_version(rejects: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    """A reject with no version is resolved once its score is accepted under any version."""
    return rejects.assign(version=rejects["version"].mask(rows))


def _version_remedy(record: Record) -> str:
    version = record.rounds[-1].version
    return (
        f"If it was scored under the new anchors, move the file into inbox/v{version}/ or give it "
        f"a column `version` with {version}."
    )

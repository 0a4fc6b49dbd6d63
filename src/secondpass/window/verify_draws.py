"""Whether the lists on the record are the ones that the seed gives."""

from collections.abc import Collection, Iterator

import pandas as pd

from secondpass.errors import some_of
from secondpass.protocol.draws import ranked
from secondpass.protocol.study_yaml import Protocol
from secondpass.study.data import StudyData
from secondpass.window.workload import KEY_PURPOSES, drawn_for_double


def check_queue_draws(data: StudyData, renamed: Collection[str] = ()) -> list[str]:
    """A sentence for each undrawn second score, list out of order, or paper handed out twice.

    An order follows from the real name and ids. It is not checked for the `renamed` scorers, nor
    for the key papers that were published with the position 0.
    """
    queue, record = data.queue, data.record
    problems: list[str] = []
    for number, entry in enumerate(record.all("queue"), start=1):
        rows = queue[queue["list"].astype(int) == number]
        if len(rows) != entry.data["papers"]:
            problems.append(
                f"List {number} does not have the {entry.data['papers']:,} papers logged."
            )
        keyed = rows["purpose"].isin(KEY_PURPOSES) | rows["item"].isin(data.key["item"])
        placed = rows[~(keyed & (rows["position"] == 0))]
        problems += _check_list(placed, number, record.until(entry.number).protocol, renamed)
    repeated = queue["item"][queue.duplicated(["rater", "item"])]
    if len(repeated):
        problems.append(f"The queue hands {some_of(repeated)} to the same scorer twice.")
    return problems


def _check_list(
    rows: pd.DataFrame, number: int, protocol: Protocol, renamed: Collection[str]
) -> Iterator[str]:
    seconds = rows["item"][rows["purpose"] == "second"]
    undrawn = seconds[~drawn_for_double(protocol, seconds.tolist())]
    if len(undrawn):
        yield f"List {number} doubles {some_of(undrawn)}, which the seed did not draw."
    for rater, listed in rows.groupby("rater", observed=True):
        items = listed["item"].iloc[listed["position"].astype(int).argsort()].tolist()
        if rater not in renamed and items != ranked(
            items, seed=protocol.seed, purpose=f"order:{rater}"
        ):
            yield f"List {number} of {rater} is not in the order that the seed gives."

"""Whether the lists on the record are the ones that the seed gives."""

from collections.abc import Iterator

import pandas as pd

from secondpass.errors import some_of
from secondpass.protocol.draws import ranked
from secondpass.protocol.model import Protocol
from secondpass.study.data import StudyData
from secondpass.window.workload import drawn_for_double


def check_queue_draws(evidence: StudyData) -> list[str]:
    """Second scores that were not drawn, lists out of their drawn order, and papers given twice."""
    queue, record, faults = evidence.queue, evidence.record, list[str]()
    for number, entry in enumerate(record.all("queue"), start=1):
        rows = queue[queue["list"].astype(int) == number]
        faults += _list_faults(rows, number, record.until(entry.number).protocol)
    if len(twice := queue[queue.duplicated(["rater", "item"])]):
        faults.append(f"The queue hands {some_of(twice['item'])} to the same scorer twice.")
    return faults


def _list_faults(rows: pd.DataFrame, number: int, protocol: Protocol) -> Iterator[str]:
    seconds = rows["item"][rows["purpose"] == "second"]
    if len(undrawn := seconds[~drawn_for_double(protocol, seconds.tolist())]):
        yield f"List {number} doubles {some_of(undrawn)}, which the seed did not draw."
    for rater, own in rows.groupby("rater", observed=True):
        items = own["item"].iloc[own["position"].astype(int).argsort()].tolist()
        if items != ranked(items, seed=protocol.seed, purpose=f"order:{rater}"):
            yield f"List {number} of {rater} is not in the order that the seed gives."

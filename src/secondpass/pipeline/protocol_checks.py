"""Whether the scoring kept to the protocol, as far as the data can show."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from secondpass.agreement.results import Agreement, Timing
from secondpass.errors import counted, some_of
from secondpass.protocol.manifest import Order
from secondpass.study.data import StudyData
from secondpass.study.timing import ProtocolCheck, dated_before, gap_check

OUT_OF_ORDER = 0.1
"""The share of a list that may be scored out of turn. A shuffled list has about half."""


def timing_of(evidence: StudyData) -> Timing:
    if dated_before(evidence, evidence.ratings, evidence.record.manifest.frozen_at):
        return "violated"
    times = _by_people(evidence, evidence.ratings)["scored_at"]
    return "verified" if len(times) and times.notna().all() else "unverified"


def protocol_checks(
    evidence: StudyData, agreement: Agreement, timing: Timing
) -> tuple[ProtocolCheck, ...]:
    if evidence.ratings.empty:
        return ()
    checks = [_freeze(evidence, timing), *_rewrites(evidence), *_late(evidence)]
    if evidence.protocol.design.compares_passes:
        checks += [
            gap_check(evidence, _by_people(evidence, evidence.version(1))),
            *_same_link(evidence),
        ]
    checks += [each for order in evidence.record.orders for each in _order(evidence, order)]
    return (*checks, *_prefill(evidence, agreement))


def _by_people(evidence: StudyData, ratings: pd.DataFrame) -> pd.DataFrame:
    machines = evidence.protocol.machines.names
    return ratings[~ratings["rater"].isin(machines)] if machines else ratings


def _freeze(evidence: StudyData, timing: Timing) -> ProtocolCheck:
    if timing == "verified":
        return ProtocolCheck("freeze", "passed", "Every score is dated after the freeze.")
    if timing == "violated":
        early = dated_before(evidence, evidence.ratings, evidence.record.manifest.frozen_at)
        detail = f"Dated before the freeze: {counted(early, 'score')}. The study is not registered."
        return ProtocolCheck("freeze", "failed", detail)
    times = _by_people(evidence, evidence.ratings)["scored_at"]
    which = f"{times.isna().sum():,} of the scores" if times.notna().any() else "The scores"
    return ProtocolCheck(
        "freeze", "unknown", f"{which} carry no date to show that they followed the freeze."
    )


def _rewrites(evidence: StudyData) -> Iterator[ProtocolCheck]:
    for each in evidence.record.rounds:
        if early := dated_before(evidence, evidence.version(each.version), each.entry.at):
            detail = (
                f"Dated before version {each.version} was registered: {counted(early, 'score')}."
            )
            yield ProtocolCheck("rewrite", "failed", detail)


def _late(evidence: StudyData) -> Iterator[ProtocolCheck]:
    record, ratings = evidence.record, _by_people(evidence, evidence.version(1))
    if not (read := record.earliest_read):
        return
    files = [entry for entry in record.all("file") if entry.number not in record.withdrawn]
    in_time = {entry.data["name"] for entry in files if entry.number < read.number}
    later = {entry.data["name"] for entry in files} - in_time
    # A file may also have grown under its old name.
    late = max(int(ratings["file"].isin(later).sum()), len(ratings) - read.data["scores"])
    if late > 0 and evidence.protocol.design.blind:
        detail = f"{counted(late, 'score')} came after the first read, so not blind to it."
        yield ProtocolCheck("blindness", "failed", detail)


def _same_link(evidence: StudyData) -> Iterator[ProtocolCheck]:
    linked = evidence.ratings[evidence.ratings["link"].notna()]
    passes = linked.groupby(["item", "link"])["pass"].nunique()
    if items := sorted(set(passes[passes > 1].index.get_level_values("item"))):
        yield ProtocolCheck(
            "same link",
            "note",
            f"One link was given for both passes of {some_of(items)}. If it was pasted twice, "
            "it agrees with itself and flatters the result.",
        )


def _order(evidence: StudyData, order: Order) -> Iterator[ProtocolCheck]:
    """A rater's times must rise along the list, if they tell its items apart."""
    ratings = evidence.version(order.version)
    mine = (ratings["pass"] == order.pass_) & (
        ratings["rater"] == order.rater if order.rater else True
    )
    ratings = _by_people(evidence, ratings[mine])
    if ratings.empty:
        return
    dated = ratings[ratings["scored_at"].notna()]
    began = dated.groupby(["rater", "item"])["scored_at"].min().reset_index()
    began["place"] = pd.Index(order.items, dtype="str").get_indexer(pd.Index(began["item"]))
    began = began[began["place"] >= 0].sort_values(["rater", "place"])
    steps = began.groupby("rater")["scored_at"].diff().dropna().dt.total_seconds().to_numpy()
    name, told, back = f"order {order.name}", np.count_nonzero(steps), int((steps < 0).sum())
    if not told or told < len(steps) / 2:
        yield ProtocolCheck(
            name, "unknown", f"The times do not show whether {order.name} kept its order."
        )
    elif back > OUT_OF_ORDER * told:
        detail = f"{order.name} left its recorded order at {back:,} of {len(steps):,} steps."
        yield ProtocolCheck(name, "failed", detail)
    else:
        but = f", but for {counted(back, 'item')}" if back else ""
        yield ProtocolCheck(name, "passed", f"{order.name} was scored in its recorded order{but}.")


def _prefill(evidence: StudyData, agreement: Agreement) -> Iterator[ProtocolCheck]:
    rubric = evidence.protocol.rubric
    for each in agreement.categories:
        if not (each.ratings and rubric.categories[each.category].prefilled):
            continue
        if each.quarantine == "prefilled":
            detail = f"{each.label} may have been prefilled, so it is in quarantine."
            yield ProtocolCheck("prefill", "failed", detail)
        elif each.quarantine is None:
            how = "Every link shows" if evidence.protocol.prefill else "The protocol states"
            yield ProtocolCheck("prefill", "passed", f"{how} that {each.label} was not prefilled.")

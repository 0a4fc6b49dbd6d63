"""Whether the scoring kept to the protocol, as far as the data can show."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np
import pandas as pd

from secondpass.analysis.evidence import Evidence
from secondpass.analysis.results import Agreement, Timing
from secondpass.errors import counted, some_of
from secondpass.protocol.manifest import Order
from secondpass.ratings import date_only

OUT_OF_ORDER = 0.1
"""The share of a list that may be scored out of turn. A shuffled list has about half."""


@dataclass(frozen=True)
class Check:
    name: str
    outcome: Literal["passed", "failed", "unknown", "note"]
    detail: str


def timing_of(evidence: Evidence) -> Timing:
    if dated_before(evidence, evidence.ratings, evidence.record.manifest.frozen_at):
        return "violated"
    times = _by_people(evidence, evidence.ratings)["scored_at"]
    return "verified" if len(times) and times.notna().all() else "unverified"


def protocol_checks(evidence: Evidence, agreement: Agreement, timing: Timing) -> tuple[Check, ...]:
    if evidence.ratings.empty:
        return ()
    checks = [_freeze(evidence, timing), *_rewrites(evidence), *_late(evidence)]
    if evidence.protocol.design == "retest":
        checks += [
            gap_check(evidence, _by_people(evidence, evidence.version(1))),
            *_same_link(evidence),
        ]
    checks += [each for order in evidence.record.orders for each in _order(evidence, order)]
    return (*checks, *_prefill(evidence, agreement))


def _by_people(evidence: Evidence, ratings: pd.DataFrame) -> pd.DataFrame:
    machines = evidence.protocol.machines.names
    return ratings[~ratings["rater"].isin(machines)] if machines else ratings


def dated_before(evidence: Evidence, ratings: pd.DataFrame, moment: datetime) -> int:
    """Many tools give times to the minute, and a bare date stands for its whole day."""
    zone, start = evidence.protocol.timezone, pd.Timestamp(moment).floor("min")
    early = ratings["scored_at"][ratings["scored_at"] < start]
    same_day = early.dt.tz_convert(zone).dt.tz_localize(None) >= _day(start, zone)
    return int((~(date_only(early) & same_day)).sum())


def _day(moment: pd.Timestamp, zone: str) -> pd.Timestamp:
    return moment.tz_convert(zone).tz_localize(None).normalize()


def _freeze(evidence: Evidence, timing: Timing) -> Check:
    if timing == "verified":
        return Check("freeze", "passed", "Every score is dated after the freeze.")
    if timing == "violated":
        early = dated_before(evidence, evidence.ratings, evidence.record.manifest.frozen_at)
        detail = f"Dated before the freeze: {counted(early, 'score')}. The study is not registered."
        return Check("freeze", "failed", detail)
    times = _by_people(evidence, evidence.ratings)["scored_at"]
    which = f"{times.isna().sum():,} of the scores" if times.notna().any() else "The scores"
    return Check(
        "freeze", "unknown", f"{which} carry no date to show that they followed the freeze."
    )


def _rewrites(evidence: Evidence) -> Iterator[Check]:
    for each in evidence.record.rounds:
        if early := dated_before(evidence, evidence.version(each.version), each.entry.at):
            detail = (
                f"Dated before version {each.version} was registered: {counted(early, 'score')}."
            )
            yield Check("rewrite", "failed", detail)


def _late(evidence: Evidence) -> Iterator[Check]:
    record, ratings = evidence.record, _by_people(evidence, evidence.version(1))
    if not (read := record.earliest_read):
        return
    files = [entry for entry in record.all("file") if entry.number not in record.withdrawn]
    in_time = {entry.data["name"] for entry in files if entry.number < read.number}
    later = {entry.data["name"] for entry in files} - in_time
    # A file may also have grown under its old name.
    late = max(int(ratings["file"].isin(later).sum()), len(ratings) - read.data["scores"])
    if late > 0 and evidence.protocol.design != "window":
        detail = f"{counted(late, 'score')} came after the first read, so not blind to it."
        yield Check("blindness", "failed", detail)


def gap_check(evidence: Evidence, ratings: pd.DataFrame) -> Check:
    """In calendar days, so that Monday evening to the next Monday morning is a week."""
    zone = evidence.protocol.timezone
    days = ratings["scored_at"].dt.tz_convert(zone).dt.tz_localize(None).dt.normalize()
    first, second = (
        days[ratings["pass"] == n].groupby([ratings["item"], ratings["rater"]]) for n in (1, 2)
    )
    gaps = (second.min() - first.max()).dropna().dt.days
    if gaps.empty:
        return Check("gap", "unknown", "No item has dates for both passes, so the gap is unknown.")
    planned, low, high = evidence.protocol.gap_days, int(gaps.min()), int(gaps.max())
    seen = counted(high, "day") if low == high else f"{low} to {high} days"
    detail = f"The passes were {seen} apart; the protocol asks for {planned:g}."
    if short := int((gaps < planned).sum()):
        return Check(
            "gap", "failed", f"{detail} Memory may have helped on {counted(short, 'item')}."
        )
    return Check("gap", "passed", detail)


def _same_link(evidence: Evidence) -> Iterator[Check]:
    linked = evidence.ratings[evidence.ratings["link"].notna()]
    passes = linked.groupby(["item", "link"])["pass"].nunique()
    if items := sorted(set(passes[passes > 1].index.get_level_values("item"))):
        yield Check(
            "same link",
            "note",
            f"One link was given for both passes of {some_of(items)}. If it was pasted twice, "
            "it agrees with itself and flatters the result.",
        )


def _order(evidence: Evidence, order: Order) -> Iterator[Check]:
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
        yield Check(name, "unknown", f"The times do not show whether {order.name} kept its order.")
    elif back > OUT_OF_ORDER * told:
        detail = f"{order.name} left its recorded order at {back:,} of {len(steps):,} steps."
        yield Check(name, "failed", detail)
    else:
        but = f", but for {counted(back, 'item')}" if back else ""
        yield Check(name, "passed", f"{order.name} was scored in its recorded order{but}.")


def _prefill(evidence: Evidence, agreement: Agreement) -> Iterator[Check]:
    rubric = evidence.protocol.rubric
    for each in agreement.categories:
        if not (each.ratings and rubric.categories[each.category].prefilled):
            continue
        if each.quarantine == "prefilled":
            detail = f"{each.label} may have been prefilled, so it is in quarantine."
            yield Check("prefill", "failed", detail)
        elif each.quarantine is None:
            how = "Every link shows" if evidence.protocol.prefill else "The protocol states"
            yield Check("prefill", "passed", f"{how} that {each.label} was not prefilled.")

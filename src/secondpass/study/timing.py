"""Whether scores were given when the protocol says that they should be."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import pandas as pd

from secondpass.errors import counted
from secondpass.ratings import date_only
from secondpass.study.data import StudyData


@dataclass(frozen=True)
class ProtocolCheck:
    name: str
    outcome: Literal["passed", "failed", "unknown", "note"]
    detail: str


def dated_before(evidence: StudyData, ratings: pd.DataFrame, moment: datetime) -> int:
    """Many tools give times to the minute, and a bare date stands for its whole day."""
    zone, start = evidence.protocol.timezone, pd.Timestamp(moment).floor("min")
    early = ratings["scored_at"][ratings["scored_at"] < start]
    same_day = early.dt.tz_convert(zone).dt.tz_localize(None) >= _day(start, zone)
    return int((~(date_only(early) & same_day)).sum())


def _day(moment: pd.Timestamp, zone: str) -> pd.Timestamp:
    return moment.tz_convert(zone).tz_localize(None).normalize()


def gap_check(evidence: StudyData, ratings: pd.DataFrame) -> ProtocolCheck:
    """In calendar days, so that Monday evening to the next Monday morning is a week."""
    zone = evidence.protocol.timezone
    days = ratings["scored_at"].dt.tz_convert(zone).dt.tz_localize(None).dt.normalize()
    first, second = (
        days[ratings["pass"] == n].groupby([ratings["item"], ratings["rater"]]) for n in (1, 2)
    )
    gaps = (second.min() - first.max()).dropna().dt.days
    if gaps.empty:
        return ProtocolCheck(
            "gap", "unknown", "No item has dates for both passes, so the gap is unknown."
        )
    planned, low, high = evidence.protocol.gap_days, int(gaps.min()), int(gaps.max())
    seen = counted(high, "day") if low == high else f"{low} to {high} days"
    detail = f"The passes were {seen} apart; the protocol asks for {planned:g}."
    if short := int((gaps < planned).sum()):
        return ProtocolCheck(
            "gap", "failed", f"{detail} Memory may have helped on {counted(short, 'item')}."
        )
    return ProtocolCheck("gap", "passed", detail)

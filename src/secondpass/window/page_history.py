"""A window's stops, the papers to review, attempts to qualify and changes of status."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from secondpass.ratings import NOON
from secondpass.report.blocks import Block, Column, Marked, Table, Text, Tone
from secondpass.window.page_daily_table import STATUS_TONES
from secondpass.window.results import Monitor

_OUTCOMES: dict[str, Tone] = {"passed": "good", "failed": "bad", "unfinished": "muted"}
_WHO, _WHEN, _WHAT = (
    Column("rater", "Scorer"),
    Column("at", "When"),
    Column("category", "Criterion"),
)


def _row(monitor: Monitor, event: Any, **more: Any) -> dict[str, Any]:
    """An event's fields, with its time shown in the study's zone."""
    at: datetime | None = event.at
    local = f"{at.astimezone(ZoneInfo(monitor.timezone)):%Y-%m-%d %H:%M}" if at else ""
    if at and at.microsecond == NOON.microseconds:
        local = local.removesuffix(" 12:00")
    row = {**vars(event), "at": Marked(at, text=local), **more}
    for criterion in monitor.criteria:
        if criterion.name == row.get("category"):
            return row | {"category": Marked(criterion.name, text=criterion.label)}
    return row


def stops(monitor: Monitor) -> list[Block]:
    if not monitor.stops:
        return []
    columns = [
        _WHO,
        Column("number", "Stop", "count"),
        _WHAT,
        _WHEN,
        Column("checks", "Checks seen", "count"),
        Column("missed", "Missed", "count"),
        Column("of", "Of the last", "count"),
        Column("requalified", "Requalified"),
        Column("id", "Id", reach="file"),
    ]
    papers = [
        _WHO,
        Column("stop", "Stop", "count"),
        Column("item", "Paper"),
        _WHAT,
        Column("given", "Given"),
        Column("agreed", "Agreed"),
        _WHEN,
    ]
    current = {(stop.rater, stop.number) for stop in monitor.stops if not stop.requalified}
    review = sorted(monitor.review, key=lambda paper: (paper.rater, paper.stop) not in current)
    advice = (
        "Go through the missed papers with each stopped scorer. `secondpass queue` then hands them "
        "a fresh qualifying set, and passing it makes them active again."
    )
    return [
        Table("stops", columns, [_row(monitor, stop) for stop in monitor.stops]),
        *[Text(advice)] * bool(current),
        Table(
            "review",
            papers,
            [_row(monitor, paper) for paper in review],
            title="Papers to review",
            terminal_rows=15 if current else 0,
        ),
    ]


def records(monitor: Monitor) -> list[Block]:
    tables = [_attempts(monitor), _history(monitor), _set_aside(monitor)]
    return [table for table in tables if table.rows]


def _attempts(monitor: Monitor) -> Table:
    columns = [
        _WHO,
        Column("number", "Attempt", "count"),
        Column("set", "Set"),
        _WHEN,
        Column("papers", "Papers", "count"),
        Column("outcome", "Outcome"),
        Column("repeat", "Seen before"),
        *(Column(f"{each.name}_agreement", each.label, "share") for each in monitor.criteria),
    ]
    rows = [
        _row(monitor, attempt, outcome=Marked(attempt.outcome, _OUTCOMES[attempt.outcome]))
        | {
            f"{name}_agreement": Marked(share, "bad" if name in attempt.short else "plain")
            for name, share in attempt.agreement.items()
        }
        for scorer in monitor.scorers
        for attempt in scorer.attempts
    ]
    return Table("attempts", columns, rows, title="Attempts to qualify")


def _history(monitor: Monitor) -> Table:
    rows = [
        _row(monitor, change, rater=scorer.rater)
        | {"status": Marked(change.status, STATUS_TONES[change.status])}
        for scorer in monitor.scorers
        for change in scorer.history
    ]
    columns = [_WHO, _WHEN, Column("status", "Status"), Column("reason", "Reason")]
    return Table("statuses", columns, rows, title="Changes of status")


def _set_aside(monitor: Monitor) -> Table:
    columns = [
        Column("item", "Response"),
        _WHO,
        Column("status", "Was then"),
        _WHEN,
        Column("rescored", "Scored again"),
    ]
    rows = [_row(monitor, each) for each in monitor.set_aside]
    note = (
        f"{len(rows):,} of {monitor.set_aside_total:,}. `secondpass finals` marks every response."
    )
    return Table("set_aside", columns, rows, title="Scores set aside", note=note)

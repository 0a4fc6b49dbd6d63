"""What `queue` and `finals` show."""

from secondpass.errors import counted
from secondpass.report.blocks import Bullets, Column, Marked, Section, Table, Text
from secondpass.report.page import Page
from secondpass.window.page_daily_table import STATUS_TONES
from secondpass.window.results import Finals, Queued

_PURPOSES = ("first", "second", "rescore", "adjudicate", "check", "qualify")
_MEANINGS = {
    "single": "One scorer's score",
    "agreed": "The scorers gave the same",
    "mean": "The mean of close scores",
    "higher": "The higher of close scores",
    "adjudicated": "The adjudicator's, after scores too far apart",
    "awaiting_score": "Open: not scored yet",
    "awaiting_rescore": "Open: scored by someone unqualified or stopped",
    "awaiting_second": "Open: drawn for a second score",
    "awaiting_adjudication": "Open: the scores are too far apart",
}


def queue_page(queued: Queued) -> Page:
    lists = sum(each.papers > 0 for each in queued.lists)
    answer = Text("Nothing new was handed out.", "warn" if queued.waiting else "plain")
    if lists:
        answer = Text(
            f"Handed out {counted(queued.handed_out, 'paper')} in {counted(lists, 'list')}. Give "
            "each scorer their own file, or a page from `secondpass sheet`.",
            "good",
        )
    used = {purpose for each in queued.lists for purpose in each.purposes}
    columns = [
        Column("rater", "Scorer"),
        Column("status", "Status"),
        Column("open", "Still open", "count"),
        Column("papers", "New", "count"),
        *(
            Column(name, name.capitalize(), "count", "terminal" if name in used else "file")
            for name in _PURPOSES
        ),
        Column("file", "List"),
    ]
    rows = [
        dict.fromkeys(_PURPOSES, 0)
        | vars(each)
        | dict(each.purposes)
        | {"status": Marked(each.status, STATUS_TONES[each.status])}
        for each in queued.lists
    ]
    note = "These counts are for the lead. A list shows positions and ids, and no purpose."
    table = Table("lists", columns, rows, note=note, terminal_rows=200)
    notes = Bullets([Text(each, "warn") for each in queued.notes])
    return Page(queued.name, answer, [Section("", [table, notes], terminal=True)])


def finals_page(finals: Finals) -> Page:
    still = f" {finals.open_total:,} still open." if finals.open_total else ""
    answer = Text(
        f"{finals.settled:,} of {counted(finals.responses, 'response')} have their final scores."
        + still
        + (f" Written to {finals.path}." if finals.path else ""),
        "warn" if finals.open_total else "good",
    )
    how = Table(
        "how",
        [Column("how", "How"), Column("scores", "Scores", "count"), Column("meaning", "Meaning")],
        [{"how": name, "scores": n, "meaning": _MEANINGS[name]} for name, n in finals.how.items()],
    )
    waiting = Table(
        "open",
        [
            Column("item", "Response"),
            Column("waiting_for", "Waiting for"),
            Column("categories", "On"),
        ],
        [vars(each) | {"categories": ", ".join(each.categories)} for each in finals.open],
        note=f"The file lists all {finals.open_total:,} open responses, without a score. "
        "`secondpass queue` hands out what is due.",
        terminal_rows=10,
    )
    sections = [Section("", [how], terminal=True), Section("Still open", [waiting], terminal=True)]
    return Page(finals.name, answer, sections)

"""What `amend` shows."""

from collections.abc import Sequence

from secondpass.pipeline.results import Amended
from secondpass.report.blocks import Column, Marked, Section, Table, Text
from secondpass.report.page import Page
from secondpass.study.amendments import Amendment


def amend_page(amended: Amended) -> Page:
    answer = Text("On the record. Reports will list it, and keep the original verdict in view.")
    table = amendments_table(amended.amendments)
    return Page(amended.study, answer, [Section("", [table], terminal=True)])


def amendments_table(amendments: Sequence[Amendment]) -> Table:
    columns = [
        Column("at", "Recorded", reach="page"),
        Column("change", "Change"),
        Column("reason", "Reason"),
        Column("when", "When"),
    ]
    rows = [
        vars(amendment)
        | {"when": Marked(amendment.when, "warn" if amendment.after_results else "plain")}
        for amendment in amendments
    ]
    return Table("amendments", columns, rows)

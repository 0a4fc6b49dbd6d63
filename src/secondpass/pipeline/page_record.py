"""What `amend` and `verify` show."""

from collections.abc import Sequence

from secondpass.errors import counted
from secondpass.pipeline.results import Amended, Verification
from secondpass.report.blocks import Bullets, Column, Marked, Section, Table, Text
from secondpass.report.page import Page
from secondpass.study.amendments import Amendment

WHAT_A_DIGEST_PROVES = (
    "A digest shows that nothing changed since it was made. It cannot show when that was: a copy "
    "of manifest.json that was committed or published before scoring began does."
)


def amendments_table(amendments: Sequence[Amendment]) -> Table:
    columns = [
        Column("at", "Recorded", reach="page"),
        Column("change", "Change"),
        Column("reason", "Reason"),
        Column("when", "When"),
    ]
    rows = [
        vars(each) | {"when": Marked(each.when, "warn" if each.after_results else "plain")}
        for each in amendments
    ]
    return Table("amendments", columns, rows)


def amend_page(amended: Amended) -> Page:
    answer = Text("On the record. Reports will list it, and keep the original verdict in view.")
    table = amendments_table(amended.amendments)
    return Page(amended.study, answer, [Section("", [table], terminal=True)])


def verify_page(outcome: Verification) -> Page:
    notes = [Text(note, "muted") for note in outcome.notes]
    if outcome.verified:
        answer = Text(
            f"Verified: the draws follow from the seed, and {counted(outcome.figures, 'number')} "
            f"in {outcome.files} files follow from the {counted(outcome.ratings, 'rating')}.",
            "good",
        )
        notes += [Text(f"Digest {outcome.digest}"), Text(WHAT_A_DIGEST_PROVES, "muted")]
        return Page(outcome.study, answer, [Section("", notes, terminal=True)])
    differences = Bullets([Text(difference, "bad") for difference in outcome.differences])
    answer = Text("Not verified: these files are not as they were published.", "bad")
    return Page(outcome.study, answer, [Section("", [differences, *notes], terminal=True)])

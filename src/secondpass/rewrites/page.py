"""What `validate` and `rewrite` show."""

from collections.abc import Iterator

from secondpass.errors import counted, some_of
from secondpass.planning.wording import describe_rewrite_power
from secondpass.report.blocks import Bullets, Facts, Section, Text
from secondpass.report.page import Page
from secondpass.rewrites.page_validation import changes_table, validation_sections
from secondpass.rewrites.page_wording import validation_answer
from secondpass.rewrites.results import CategoryPower, Rewritten, Validation


def validation_page(validation: Validation) -> Page:
    return Page(validation.study, validation_answer(validation), validation_sections(validation))


def rewrite_page(rewrite: Rewritten) -> Page:
    changes = changes_table([(rewrite.version, change) for change in rewrite.changes])
    sections = [Section("Wording", [changes], terminal=True)]
    if rewrite.state == "open":
        notes, steps = list(_test_notes(rewrite)), [Text(step) for step in _next_steps(rewrite)]
        sections += [
            Section("The test", [_test_facts(rewrite), Bullets(notes)], terminal=True),
            Section("Next", [Bullets(steps)], terminal=True),
        ]
    return Page(rewrite.study, _rewrite_answer(rewrite), sections)


def _rewrite_answer(rewrite: Rewritten) -> Text:
    version = f"version {rewrite.version} of the anchors, for {some_of(rewrite.categories)}"
    if not rewrite.already_registered:
        return Text(f"Registered {version}.", "good")
    hint = "" if rewrite.state == "open" else " To test the same wording anew, give --again."
    return Text(f"Already registered as {version}. Nothing changed.{hint}")


def _test_facts(rewrite: Rewritten) -> Facts:
    if rewrite.route == "third_pass":
        origin = "a third blinded pass over the sample"
    else:
        counts = {
            "held out": rewrite.holdout,
            "from the reserve": rewrite.reserve,
            "fresh": rewrite.fresh,
        }
        origin = ", ".join(f"{count:,} {source}" for source, count in counts.items() if count)
    disagreements = counted(rewrite.to_settle, "disagreement")
    return Facts(
        [
            ("Hypothesis", rewrite.hypothesis or "None was given (--hypothesis)."),
            ("Evidence", f"{counted(rewrite.evidence, 'item')}: {origin}"),
            ("Worklist", f"{rewrite.worklist}: {disagreements} to settle"),
        ]
    )


def _test_notes(rewrite: Rewritten) -> Iterator[Text]:
    if rewrite.replaces:
        yield Text(
            f"Version {rewrite.replaces} had no evidence yet. This version takes its place, and no "
            "item is spent."
        )
    for prospect in rewrite.prospects:
        yield _power_note(rewrite, prospect)
    if rewrite.route == "third_pass":
        yield Text(
            "A third pass includes the items that you studied. With unsampled rows in items.csv, "
            "--size 30 gives a stronger test."
        )


def _power_note(rewrite: Rewritten, prospect: CategoryPower) -> Text:
    note, needed = describe_rewrite_power(prospect.power), prospect.needed
    if len(rewrite.prospects) > 1:
        note = f"{prospect.category}: {note}"
    if prospect.power.enough:
        return Text(note)
    size = f"about {needed:,}" if needed else "far more"
    note += (
        f" These items are too few to decide: it takes {size}. Before any is scored, "
        f"`rewrite --again --size {needed or 'N'}` adds fresh ones from items.csv."
    )
    if needed and rewrite.evidence + rewrite.unused < needed:
        note += f" It has {rewrite.unused:,} left: add rows and `amend` first."
    return Text(note, "warn")


def _next_steps(rewrite: Rewritten) -> Iterator[str]:
    yield "Check that the new anchors settle the worklist. Revise them before you score."
    gap = f", {rewrite.gap_days:g} days apart" if rewrite.gap_days else ""
    scoring = (
        f"Commit log.jsonl, then score from {some_of(rewrite.orders)} or on the pages from "
        f"`secondpass sheet`{gap}."
    )
    if (mixed_in := rewrite.listed - rewrite.evidence) > 0:
        scoring += f" The lists mix in {counted(mixed_in, 'development item')}, to hide the split."
    yield scoring
    if rewrite.also_scored:
        yield (
            f"Score {some_of(rewrite.also_scored)} as well. It gets no verdict, but shows that an "
            "item left without an optional score was seen."
        )
    yield (
        f"Put the scores in {rewrite.inbox}/. Run `secondpass ingest`, then `secondpass validate`."
    )


PAGES = {Validation: validation_page, Rewritten: rewrite_page}

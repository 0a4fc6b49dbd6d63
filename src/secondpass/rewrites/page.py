"""What `rewrite` shows."""

from collections.abc import Iterator

from secondpass.errors import counted, some_of
from secondpass.planning.page import power_in_words
from secondpass.report.blocks import Bullets, Facts, Section, Text
from secondpass.report.page import Page
from secondpass.rewrites.page_validation import validation_page, wording_table
from secondpass.rewrites.results import Rewritten, Validation


def rewrite_page(done: Rewritten) -> Page:
    what = f"version {done.version} of the anchors, for {some_of(done.categories)}"
    if not done.already_registered:
        answer = Text(f"Registered {what}.", "good")
    else:
        again = "" if done.state == "open" else " To test the same wording anew, give --again."
        answer = Text(f"Already registered as {what}. Nothing changed.{again}")
    wording = wording_table([(done.version, each) for each in done.changes])
    sections = [Section("Wording", [wording], terminal=True)]
    if done.state == "open":
        sections += [
            Section("The test", [Facts(list(_facts(done))), Bullets(list(_notes(done)))], True),
            Section("Next", [Bullets([Text(step) for step in _steps(done)])], terminal=True),
        ]
    return Page(done.study, answer, sections)


def _facts(done: Rewritten) -> Iterator[tuple[str, str]]:
    yield "Hypothesis", done.hypothesis or "None was given (--hypothesis)."
    parts = {"held out": done.holdout, "from the reserve": done.reserve, "fresh": done.fresh}
    whence = ", ".join(f"{count:,} {name}" for name, count in parts.items() if count)
    whence = "a third blinded pass over the sample" if done.route == "third_pass" else whence
    yield "Evidence", f"{counted(done.evidence, 'item')}: {whence}"
    yield "Worklist", f"{done.worklist}: {counted(done.to_settle, 'disagreement')} to settle"


def _notes(done: Rewritten) -> Iterator[Text]:
    if done.replaces:
        yield Text(
            f"Version {done.replaces} had no evidence yet. This version takes its place, and no "
            "item is spent."
        )
    for each in done.prospects:
        said = f"{each.category}: " * (len(done.prospects) > 1) + power_in_words(each.power)
        if each.power.enough:
            yield Text(said)
            continue
        size = f"about {each.needed:,}" if each.needed else "far more"
        short = done.evidence + done.unused < (each.needed or 0)
        add = f" It has {done.unused:,} left: add rows and `amend` first." * short
        yield Text(
            f"{said} These items are too few to decide: it takes {size}. Before any is scored, "
            f"`rewrite --again --size {each.needed or 'N'}` adds fresh ones from items.csv.{add}",
            "warn",
        )
    if done.route == "third_pass":
        yield Text(
            "A third pass includes the items that you studied. With unsampled rows in items.csv, "
            "--size 30 gives a stronger test."
        )


def _steps(done: Rewritten) -> Iterator[str]:
    yield "Check that the new anchors settle the worklist. Revise them before you score."
    wait = f", {done.gap_days:g} days apart" if done.gap_days else ""
    extra = done.listed - done.evidence
    mixed = f" The lists mix in {counted(extra, 'development item')}, to hide the split." * (
        extra > 0
    )
    yield (
        f"Commit log.jsonl, then score from {some_of(done.orders)} or on the pages from "
        f"`secondpass sheet`{wait}.{mixed}"
    )
    if done.also_scored:
        yield (
            f"Score {some_of(done.also_scored)} as well. It gets no verdict, but shows that an "
            "item left without an optional score was seen."
        )
    yield f"Put the scores in {done.inbox}/. Run `secondpass ingest`, then `secondpass validate`."


PAGES = {Rewritten: rewrite_page, Validation: validation_page}

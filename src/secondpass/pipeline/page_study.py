"""A study's report: its figures, then all that says how far they can be believed."""

from collections.abc import Iterator
from dataclasses import replace

from secondpass.agreement.page import agreement_page
from secondpass.errors import counted
from secondpass.pipeline.page_provenance import (
    changes_section,
    checks_section,
    inputs_section,
    named,
    protocol_section,
)
from secondpass.pipeline.page_status import coverage
from secondpass.pipeline.results import Reported, StudyResults
from secondpass.report.blocks import Block, Bullets, Section, Text
from secondpass.report.page import Page
from secondpass.rewrites.page_validation import validation_sections
from secondpass.rewrites.page_wording import validation_answer
from secondpass.window.page import monitor_page


def study_page(results: StudyResults) -> Page:
    page = agreement_page(results)
    *figures, limits = page.sections
    if results.window:
        daily = monitor_page(results.window)
        folded = [replace(section, terminal=False, folded=True) for section in figures]
        page, figures = daily, [*daily.sections, *folded]
    if results.validation:
        main = next(
            n
            for n, each in enumerate(figures)
            if "agreement" in Page("", page.answer, [each]).tables
        )
        figures[main + 1 : main + 1] = validation_sections(results.validation)
        since = validation_answer(results.validation).text
        page = replace(page, answer=replace(page.answer, text=f"{page.answer.text} {since}"))
    about, cautions = results.protocol["description"], list(_cautions(results))
    opening: list[Block] = [Text(about, "muted")] if about else []
    opening += [Bullets(cautions)] if cautions else []
    sections = [
        *([Section("", opening, terminal=True)] if opening else []),
        *figures,
        *([changes_section(results)] if results.amendments or results.verdict_history else []),
        *([checks_section(results)] if results.checks else []),
        limits,
        protocol_section(results),
        inputs_section(results),
    ]
    return replace(page, title=results.name, sections=sections, badges=list(_badges(results)))


def report_page(reported: Reported) -> Page:
    page = study_page(reported.results)
    where = Text(f"Report{'' if reported.changed else ' (unchanged)'}: {reported.path}")
    return replace(page, sections=[*page.sections, Section("", [where], terminal=True)])


def _badges(results: StudyResults) -> Iterator[Text]:
    if results.interim:
        yield Text("Interim", "warn")
    if not results.registered:
        yield Text("Not registered: scored before the freeze", "bad")
    elif results.timing == "verified":
        yield Text("Registered", "good")
    else:
        yield Text("Registered, timing unverified")
    if any(each.after_results for each in results.amendments):
        yield Text("Amended after results were seen", "warn")
    yield Text(f"Digest {results.digest:.12}", "muted")


def _cautions(results: StudyResults) -> Iterator[Text]:
    """What a reader must know before any figure."""
    done = results.progress
    if done and not done.complete:
        state = "Still collecting" if results.interim else "Collection was closed with gaps"
        yield Text(f"{state}: {coverage(done)}.", "warn")
    if rejects := results.intake.open_rejects:
        first = results.intake.rejects[0]
        yield Text(f"Not counted: {counted(rejects, 'rejected row')}. The first is {first}", "bad")
    for history in results.verdict_history:
        if history.replaced and history.now:
            was = f"{named(results, history)} was originally {history.replaced.verdict}"
            yield Text(f"{was}; after later changes it is {history.now.verdict}.", "warn")

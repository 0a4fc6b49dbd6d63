"""What `agree` shows, and the heart of a study's report."""

import re
from collections.abc import Iterator

from secondpass.agreement import page_tables as tables
from secondpass.agreement import page_wording as words
from secondpass.agreement.page_raters import coefficient_heat, rater_sections
from secondpass.agreement.page_scores import score_sections
from secondpass.agreement.results import Agreement
from secondpass.errors import counted
from secondpass.machines.page import machine_sections
from secondpass.machines.page_wording import machine_answer
from secondpass.report.blocks import Block, Bullets, Figure, Heat, HeatMap, Section, Text
from secondpass.report.charts import IntervalRow, interval_plot
from secondpass.report.page import Page

_MOST_PLOTTED = 40


def agreement_page(result: Agreement) -> Page:
    """Machines come first where there are any, and the last section is the limits."""
    title = "Agreement between people" if result.machines else "Agreement by category"
    sections = [
        *machine_sections(result.machines),
        Section(title, list(_overview(result)), terminal=True),
        *rater_sections(result),
        *_particulars(result),
        *score_sections(result),
    ]
    if any(each.n for each in result.categories):
        more = [*tables.coefficient_tables(result), tables.target_table(result.categories)]
        sections.append(Section("Other coefficients", more, folded=True))
    if result.assumptions:
        assumed = Bullets([Text(each) for each in result.assumptions])
        sections.append(Section("What was assumed", [assumed], terminal=True))
    sections.append(Section("Limits", [Bullets(list(words.limits(result)))]))
    return Page(result.name, _answer(result), sections, list(_badges(result)), "agreement")


def _answer(result: Agreement) -> Text:
    people = words.answer(result)
    if not result.machines:
        return people
    machines = machine_answer(result.machines)
    lead = "So far: " * result.interim + machines.text
    if not result.people:
        return Text(lead, machines.tone)
    said = people.text.removeprefix("So far: ")
    said = re.sub(r"^(All|Both|Agreement|Every)\b", lambda word: word[0].lower(), said)
    return Text(f"{lead} Between people, {said}", "bad" if result.flagged else machines.tone)


def _badges(result: Agreement) -> Iterator[Text]:
    raters = len(result.people)
    designs = {
        "retest": "Retest" + f" of {raters:,} raters" * (raters > 1),
        "two_raters": "Two raters",
        "panel": f"Panel of {raters:,}",
        "pool": f"Pool of {counted(raters, 'rater')}",
    }
    if raters:
        yield Text(designs[result.design], "muted")
    if result.exploratory:
        yield Text("Exploratory", "warn")
    if result.interim:
        yield Text("Interim", "warn")
    if result.rejected:
        yield Text(f"{counted(result.rejected, 'rejected row')} skipped", "bad")


def _overview(result: Agreement) -> Iterator[Block]:
    if any(each.estimate.value is not None for each in result.categories):
        caption = (
            f"{words.headline_name(result).capitalize()} with its 95% interval: 1 is perfect "
            "agreement and 0 is chance. Where an interval spans the dashed line, the reading is "
            "in doubt."
        )
        caption += " A cross marks a missed target." * bool(result.flagged)
        caption += " A square marks quarantine." * any(c.quarantined for c in result.categories)
        yield Figure("agreement", caption, lambda: _plot(result))
    yield from tables.category_tables(result)
    yield Bullets(list(words.remarks(result)))


def _plot(result: Agreement) -> str:
    ranked = sorted(result.categories, key=lambda each: each.quarantined)[:_MOST_PLOTTED]
    rows = [
        IntervalRow(each.label, [each.estimate], each.target, words.reading(each).tone)
        for each in ranked
    ]
    if len(result.pooled.categories) > 1:
        pooled = result.pooled
        rows.append(
            IntervalRow("Pooled", [pooled.estimate], pooled.target, words.reading(pooled).tone)
        )
    return interval_plot(rows, axis=words.headline_name(result).capitalize())


def _particulars(result: Agreement) -> Iterator[Section]:
    """Sections that only some studies have."""
    if any(each.decision for each in result.categories):
        yield Section("Pass or fail", [tables.decision_table(result.categories)], terminal=True)
    if result.groups:
        blocks: list[Block] = [*_group_maps(result), tables.group_table(result)]
        yield Section("By group", blocks, terminal=True)
    if result.codes:
        yield Section("Codes", [tables.code_table(result)], terminal=True)


def _group_maps(result: Agreement) -> Iterator[HeatMap]:
    categories = [each for each in result.categories if each.n][:_MOST_PLOTTED]
    for column in dict.fromkeys(each.column for each in result.groups):
        cells = {
            (each.group, each.category): coefficient_heat(
                each.estimate.value, each.target, f"{each.estimate} on {counted(each.n, 'item')}"
            )
            for each in result.groups
            if each.column == column
        }
        groups = sorted({group for group, _ in cells})
        grid = [[cells.get((g, each.category), Heat("")) for each in categories] for g in groups]
        title = f"{words.headline_name(result).capitalize()} by {column}"
        labels = [each.label for each in categories]
        yield HeatMap(title, groups, labels, grid, note="Red is under the target.")


PAGES = {Agreement: agreement_page}

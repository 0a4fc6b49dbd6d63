"""What `validate` shows, and the report's before and after."""

from collections.abc import Iterator, Sequence
from functools import partial

from secondpass.errors import counted
from secondpass.planning.summary import COEFFICIENT_SYMBOLS
from secondpass.report.blocks import (
    Block,
    Bullets,
    Column,
    Facts,
    Figure,
    Marked,
    Section,
    Table,
    Text,
    format_time,
)
from secondpass.report.charts import IntervalRow, interval_plot
from secondpass.report.page import Page
from secondpass.rewrites import page_wording as words
from secondpass.rewrites.results import (
    CategoryTest,
    Reworded,
    RewriteVerdict,
    RoundResult,
    Validation,
    verdict_label,
)

_ROUTES = {
    "holdout": "unseen, the holdout among them",
    "fresh": "unseen, from outside the sample",
    "third_pass": "the whole sample, in a third blinded pass",
}
_BEFORE = (
    "A category picked for reading low usually reads higher the next time, whatever is done to it. "
    "So a verdict rests on the evidence alone, and never on the rise from the first read."
)
_FLATTERED = (
    "The old scores helped to pick the category, which flatters the change. Meeting the target and "
    "doing better than before are separate claims."
)


def validation_page(validation: Validation) -> Page:
    answer = words.validation_answer(validation)
    return Page(validation.study, answer, validation_sections(validation))


def validation_sections(validation: Validation) -> list[Section]:
    tests = [test for each in validation.rounds for test in each.categories]
    current = {test.version for test in validation.categories}
    blocks: list[Block] = [*_figures(tests), _verdicts(tests), *_gains(tests)]
    rounds = [
        Section(f"Anchors, version {each.version}", list(_round(each)), each.version in current)
        for each in validation.rounds
    ]
    reworded = [(each.version, change) for each in validation.rounds for change in each.changes]
    return [
        Section("Before and after the rewrite", blocks, terminal=True),
        *rounds,
        *[Section("What was reworded", [wording_table(reworded)])] * bool(reworded),
        *[Section("Log of looks", [_looks(validation)], terminal=True)] * bool(validation.looks),
    ]


def wording_table(changes: Sequence[tuple[int, Reworded]]) -> Table:
    several = len({version for version, _ in changes}) > 1
    columns = [
        Column("version", "Version", "count", "page" if several else "file"),
        Column("category", "Category", reach="file"),
        Column("level", "Anchor"),
        Column("old", "Before"),
        Column("new", "After"),
        Column("difference", "Difference", reach="file"),
    ]
    rows = [
        vars(each)
        | {"version": version, "level": Marked(each.level, text=f"{each.category} {each.level}")}
        for version, each in changes
    ]
    return Table("rewrite_wording", columns, rows)


def _verdict(verdict: RewriteVerdict) -> Marked:
    return Marked(verdict, words.TONES[verdict], verdict_label(verdict))


def _category(test: CategoryTest) -> Marked:
    return Marked(test.category, text=test.label)


def _verdicts(tests: Sequence[CategoryTest]) -> Table:
    amended = any(test.as_amended for test in tests)
    crossed = any(test.cross_version for test in tests)
    columns = [
        Column("category", "Category"),
        Column("version", "Version", "count"),
        Column("verdict", "Verdict"),
        Column("verdict_at_look", "At the look", reach="terminal" if amended else "file"),
        Column("as_amended", "As amended", reach="file"),
        Column("holdout", "Evidence", "estimate"),
        Column("holdout_n", "Items", "count"),
        Column("first_read", "Original anchors", "estimate"),
        Column("development", "Development (exploratory)", "estimate"),
        Column("development_n", "Development items", "count", "file"),
        Column("headline", "Coefficient", reach="file"),
        Column("target", "Target", "number", "file"),
        Column("cross_version", "Cross-version", reach="terminal" if crossed else "file"),
        Column("needed", "Fresh items needed", "count", "file"),
    ]
    rows = [
        vars(test)
        | {
            "category": _category(test),
            "verdict": _verdict(test.verdict),
            "verdict_at_look": test.at_look and _verdict(test.at_look.verdict),
            "holdout_n": test.holdout and test.holdout.n,
            "development_n": test.development and test.development.n,
        }
        for test in tests
    ]
    note = f"{_coefficient(tests)} with its 95% interval. Development items decide nothing."
    return Table("rewrite_verdicts", columns, rows, note=note)


def _coefficient(tests: Sequence[CategoryTest]) -> str:
    return " or ".join(dict.fromkeys(COEFFICIENT_SYMBOLS[test.headline] for test in tests))


def _gains(tests: Sequence[CategoryTest]) -> Iterator[Block]:
    columns = [
        Column("category", "Category"),
        Column("version", "Version", "count"),
        Column("n", "Items", "count"),
        Column("old", "Old anchors", "estimate"),
        Column("new", "New anchors", "estimate"),
        Column("difference", "Change, paired", "estimate"),
    ]
    rows = [
        {"category": _category(test), "version": test.version, "n": test.gain.new.n}
        | vars(test.gain)
        for test in tests
        if test.gain
    ]
    if rows:
        yield Table("rewrite_gains", columns, rows, "Old against new on the same items", _FLATTERED)


def _figures(tests: Sequence[CategoryTest]) -> Iterator[Block]:
    """A plot for each category that has a figure under new anchors."""
    groups = [
        [test for test in tests if test.category == name]
        for name in dict.fromkeys(test.category for test in tests)
    ]
    drawn = [own for own in groups if any(test.development or test.holdout for test in own)]
    for place, own in enumerate(drawn, start=1):
        first = own[0]
        rows = [IntervalRow("Original anchors", [first.first_read], first.target)]
        rows += [row for test in own for row in _rows(test)]
        plot = partial(interval_plot, rows, axis=f"{first.label}, {_coefficient(own)}")
        caption = _BEFORE if own is drawn[-1] else f"{first.label}, before and after."
        yield Figure(f"rewrite_{place}", caption, plot)


def _rows(test: CategoryTest) -> Iterator[IntervalRow]:
    if test.development:
        yield IntervalRow(f"v{test.version}, exploratory", [test.development], test.target, "muted")
    if test.holdout:
        kind = "cross-version" if test.cross_version else "evidence"
        yield IntervalRow(
            f"v{test.version}, {kind}", [test.holdout], test.target, words.TONES[test.verdict]
        )


def _round(each: RoundResult) -> Iterator[Block]:
    facts = [
        ("Hypothesis", each.hypothesis or "None was given."),
        ("Registered", format_time(each.registered_at)),
        ("Evidence", f"{counted(each.evidence, 'item')}: {_ROUTES[each.route]}"),
    ]
    yield Facts(facts + [("Closed", each.reason or "")] * bool(each.reason))
    said = [words.standing(each)]
    for test in each.categories:
        said += [words.finding(test, each), words.amendment(test), words.improvement(test)]
    if each.development_under_way:
        said.append(Text("Development figures wait until the pass over those items is complete."))
    said += [Text(caution, "warn") for caution in each.cautions]
    yield Bullets([text for text in said if text])


def _looks(validation: Validation) -> Table:
    columns = [
        Column("entry", "Log entry", "count", "page"),
        Column("at", "When"),
        Column("version", "Version", "count"),
        Column("category", "Category"),
        Column("spent", "Items spent", "count"),
        Column("missing", "Scores missing", "count", "file"),
        Column("estimate", "As recorded", "estimate"),
        Column("target", "Target", "number", "page"),
        Column("verdict", "Verdict"),
    ]
    labels = {test.category: _category(test) for test in validation.categories}
    rows = [
        vars(look)
        | {
            "category": labels[look.category],
            "estimate": look.result.estimate,
            "target": look.result.target,
            "verdict": _verdict(look.result.verdict),
        }
        for look in validation.looks
    ]
    note = "A round has one look. Its items can test no other rewrite."
    return Table("rewrite_looks", columns, rows, note=note)

"""What `monitor` shows, and the stop rule's part of `plan`."""

from collections.abc import Iterator
from dataclasses import replace

from secondpass.errors import counted, some_of
from secondpass.report.blocks import Bullets, Column, Facts, Marked, Section, Table, Text
from secondpass.report.page import Page
from secondpass.window import page_daily_table as window_cells
from secondpass.window import page_history as window_history
from secondpass.window.page_pointers import pointer_sections, tracking_sections
from secondpass.window.page_trends import trend_figures
from secondpass.window.page_work import finals_page, queue_page
from secondpass.window.results import Finals, Monitor, Queued, StopCurve

_FINDINGS_SHOWN, _STOPS_SHOWN = 8, 4


def standalone_monitor_page(monitor: Monitor) -> Page:
    """A study's report gives the description itself."""
    page = monitor_page(monitor)
    about = [Section("", [Text(monitor.description, "muted")])] if monitor.description else []
    return replace(page, sections=[*about, *page.sections])


def monitor_page(monitor: Monitor) -> Page:
    day = f"{monitor.day:%a %d %b %Y}, {monitor.timezone}" if monitor.day else "No dates"
    badges = [Text(day), Text(counted(len(monitor.scorers), "scorer"), "muted")]
    notes = Bullets([Text(note, "warn") for note in monitor.notes])
    sections = [
        Section("Look at these first", _findings(monitor), terminal=True),
        Section("Every scorer at a glance", window_cells.heat_maps(monitor)),
        Section("The daily table", [window_cells.daily(monitor)], terminal=True),
        *pointer_sections(monitor.pointers),
        Section("Day by day", trend_figures(monitor)),
        Section("Stops", window_history.stops(monitor), terminal=True),
        *tracking_sections(monitor.machines),
        Section("The work", [Facts(list(_work(monitor))), notes], terminal=True),
        Section("Every cell", [window_cells.cells_table(monitor)], folded=True),
        Section("Qualification and history", window_history.records(monitor), folded=True),
        Section("The window's rules", [Facts(list(_rules(monitor)))], folded=True),
    ]
    return Page(monitor.name, _answer(monitor), [each for each in sections if each.blocks], badges)


def _answer(monitor: Monitor) -> Text:
    def named(status: str) -> list[str]:
        return [scorer.rater for scorer in monitor.scorers if scorer.status == status]

    stopped, watched, unqualified = map(named, ("stopped", "watch", "unqualified"))
    astray = [s.rater for s in monitor.scorers if s.out_of_line and s.status != "stopped"]
    watched = [name for name in watched if name not in astray]
    groups = {
        "stopped": stopped,
        "out of line": astray,
        "on watch": watched,
        "not qualified": unqualified,
    }
    sentences = [
        f"{counted(len(names), 'scorer')} {'is' if len(names) == 1 else 'are'} {state}: "
        f"{some_of(names, 5)}."
        for state, names in groups.items()
        if names
    ]
    weak = {each.category for each in monitor.pointers.found if each.rater is None}
    if labels := [criterion.label for criterion in monitor.criteria if criterion.name in weak]:
        sentences.append(f"Weak for everyone, so look at the rubric first: {some_of(labels)}.")
    if causes := [f"{each.kind} in {each.rater}" for each in monitor.pointers.found if each.rater]:
        sentences.append(f"There are signs of {some_of(causes, 4)}.")
    if stopped or astray:
        return Text(" ".join(sentences), "bad" if stopped else "warn")
    if not any(scorer.cells for scorer in monitor.scorers):
        lead = "Nothing can be compared yet. No check paper or double score has come in."
        return Text(" ".join([lead, *sentences]), "muted")
    lead = "No scorer is stopped or out of line."
    return Text(
        " ".join([lead, *sentences]), "plain" if watched or monitor.pointers.found else "good"
    )


def _findings(monitor: Monitor) -> list[Bullets | Text]:
    """The clearest stops, the strongest cell of each other scorer and criterion, and who failed."""
    current = {stop.rater: stop for stop in monitor.stops if not stop.requalified}
    stops = [current[each.rater] for each in monitor.scorers if each.rater in current]
    stops = stops[:_STOPS_SHOWN]
    lines = {(stop.rater, stop.category): Text(f"Stopped: {stop.reason}", "bad") for stop in stops}
    for cell in monitor.out_of_line:
        line = Text(window_cells.finding(monitor, cell), "warn")
        lines.setdefault((cell.rater, cell.category), line)
    for scorer in monitor.scorers:
        if scorer.status == "unqualified" and scorer.attempts:
            lines[scorer.rater, ""] = Text(f"{scorer.rater} is not qualified. {scorer.reason}")
    if not lines:
        return []
    shown: list[Bullets | Text] = [Bullets(list(lines.values())[:_FINDINGS_SHOWN])]
    if len(lines) > _FINDINGS_SHOWN or len(current) > _STOPS_SHOWN:
        cells = counted(monitor.out_of_line_total, "cell")
        total = f"{counted(len(current), 'scorer')} stopped and {cells} out of line"
        shown.append(Text(f"These come first. In all: {total}.", "muted"))
    return shown


def _work(monitor: Monitor) -> Iterator[tuple[str, str]]:
    share = f" ({monitor.double_scored / monitor.responses:.0%})" if monitor.responses else ""
    yield (
        "Responses scored",
        f"{monitor.responses:,}, of them {monitor.double_scored:,} twice{share}",
    )
    if monitor.awaiting_adjudication:
        yield "Awaiting adjudication", f"{monitor.awaiting_adjudication:,}"
    if monitor.set_aside_total:
        yield (
            "Set aside",
            f"{monitor.set_aside_total:,} scored while unqualified or stopped; "
            f"{counted(monitor.awaiting_rescore, 'response')} still to be scored again",
        )
    if monitor.awaiting_adjudication or monitor.awaiting_rescore:
        yield "Next", "`secondpass queue` hands these out."


def _rules(monitor: Monitor) -> Iterator[tuple[str, str]]:
    rules = monitor.rules
    for criterion in monitor.criteria:
        match = f"within {counted(criterion.within, 'level')}" if criterion.within else "exact"
        gap = f"more than {counted(criterion.gap, 'level')} apart" if criterion.gap else "different"
        yield criterion.label, f"{criterion.target:.0%} {match}; adjudicated when {gap}"
    sequential = f"Sequential evidence, set for {counted(rules.planned_checks, 'check paper')} each"
    literal = f"Any batch of {counted(rules.batch, 'check paper')} under target"
    yield "Stop rule", literal if rules.stop_rule == "literal" else sequential
    yield "Watch", "Under target on check papers, half way to a stop, or with a cell out of line"
    yield (
        "Out of line",
        "Under both the target and the other scorers, or leaning by over "
        f"{rules.allowed_leniency:g} of a level, by more than luck explains in so many cells",
    )
    yield "Double scoring", f"{rules.double_share:.0%} of queued responses, drawn at random"
    yield "Final score", f"The {rules.final} of two close scores, else the adjudicator's"
    yield "Digest", monitor.digest


def stop_curve_sections(curve: StopCurve) -> list[Section]:
    columns = [
        Column("agreement", "True agreement", "share"),
        Column("qualifies", "Qualifies", "share"),
        Column("stopped", "Stopped", "share"),
        Column("median_checks", "Median papers", "count"),
        Column("one_stopped", "Stopped, on one criterion", "share"),
        Column("one_median_checks", "Median papers", "count"),
    ]
    rows = [
        vars(odds)
        | {
            name: Marked(vars(odds)[name], text=f"{vars(odds)[name]:.1%}")
            for name in ("stopped", "one_stopped")
        }
        for odds in curve.points
    ]
    note = (
        f"Exact chances of passing one attempt on {curve.qualifying_papers} papers, and of a stop "
        f"within {curve.planned_checks} check papers, with criteria taken as independent. The last "
        "two columns are the part of one criterion alone."
    )
    if not curve.same_targets:
        note += " Rates are the first criterion's, and the others stand in step with their targets."
    limits = [
        Column("category", "Criterion"),
        Column("target", "Target", "share"),
        Column("up", "A miss adds", "count"),
        Column("down", "A match takes off", "count"),
        Column("limit", "Stopped at", "count"),
    ]
    blocks = [Table("stop_curve", columns, rows, note=note)]
    if curve.limits:
        points = [vars(limit) for limit in curve.limits]
        blocks.append(Table("stop_limits", limits, points, title="The rule in points"))
    return [Section("Whom the stop rule stops", blocks, terminal=True)]


PAGES = {Monitor: standalone_monitor_page, Queued: queue_page, Finals: finals_page}

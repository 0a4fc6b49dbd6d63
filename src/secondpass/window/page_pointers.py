"""What a live window shows of causes, and of its machine scorers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING

from secondpass.errors import counted, some_of
from secondpass.machines import page_tables as tables
from secondpass.machines.page_wording import findings
from secondpass.report.blocks import Block, Bullets, Column, Figure, Marked, Section, Table, Text
from secondpass.report.charts import INK, MARKERS, SERIES, chart, short_label
from secondpass.window.results import MachineTrack, Pointers

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

LISTED = 12


def pointer_sections(pointers: Pointers) -> list[Section]:
    found = pointers.found
    entries = [
        Text(f"{each.kind.capitalize()}: {each.finding} {each.fix}", "warn")
        for each in found[:LISTED]
    ]
    if len(found) > LISTED:
        entries.append(Text(f"The table of pointers has {len(found) - LISTED:,} more."))
    looked_for = [cause for cause, scorers in pointers.examined.items() if scorers]
    if looked_for and not any(each.rater for each in found):
        causes = " or ".join(looked_for).replace(" or ", ", ", max(len(looked_for) - 2, 0))
        entries.append(Text(f"No scorer shows a sign of {causes}.", "good"))
    entries += [Text(note, "muted") for note in pointers.notes]
    columns = [
        Column("kind", "Cause"),
        Column("rater", "Scorer"),
        Column("category", "Criterion"),
        Column("measure", "Shows in"),
        Column("effect", "Effect", "estimate"),
        Column("n", "Papers", "count"),
        Column("finding", "Finding", reach="file"),
        Column("fix", "Fix", reach="file"),
    ]
    rows = [
        vars(each)
        | {key: Marked(None, text="all") for key in ("rater", "category") if not vars(each)[key]}
        for each in found
    ]
    note = (
        "Effects are in points, with 95% intervals; for the rubric, the share of scores that "
        "match. A pointer says where to look, and stops nobody."
    )
    table = Table("pointers", columns, rows, note=note, terminal_rows=0)
    return [Section("Pointers to causes", [Bullets(entries), table], terminal=True)]


def tracking_sections(tracks: Sequence[MachineTrack]) -> list[Section]:
    if not tracks:
        return []
    results = [track.to_date for track in tracks]
    blocks: list[Block] = [
        Bullets([*_slips(tracks), *findings(results)]),
        replace(tables.summary(results), name="machine_to_date", title="To date"),
        *_trend_charts(tracks),
    ]
    return [
        Section("Machines against the double-scored sample", blocks, terminal=True),
        Section("Machines by day", [_day_table(tracks)], folded=True),
    ]


def _slips(tracks: Sequence[MachineTrack]) -> Iterator[Text]:
    """A machine that has just gone wrong can still look well to date."""
    for track in tracks:
        result, days = track.to_date, [day for day in track.days if day.slipped]
        if days and result.verdict != "fails":
            yield Text(
                f"{result.machine} fell clearly under people on {result.label} on "
                f"{counted(len(days), 'day')}: {some_of((day.day for day in days[::-1]), 3)}. "
                "Check whether the model or the responses changed.",
                "bad" if track.days[-1].slipped else "warn",
            )


def _day_table(tracks: Sequence[MachineTrack]) -> Table:
    columns = [
        Column("day", "Day"),
        *tables.WHO,
        *tables.KAPPAS,
        Column("bias", "Bias", "signed"),
        Column("failure_rate", "No score", "share"),
    ]
    rows = [
        tables.row_of(track.to_date, day, "")
        | {"day": day.day.isoformat()}
        | {"difference": Marked(day.difference, "bad" if day.slipped else "plain")}
        for track in tracks
        for day in track.days
    ]
    return Table("machine_days", columns, sorted(rows, key=itemgetter("day"), reverse=True))


def _trend_charts(tracks: Sequence[MachineTrack]) -> Iterator[Figure]:
    for place, machine in enumerate(dict.fromkeys(track.to_date.machine for track in tracks), 1):
        own = [
            track
            for track in tracks
            if track.to_date.machine == machine
            and sum(day.difference.value is not None for day in track.days) > 1
        ][: len(SERIES)]
        if own:
            caption = (
                f"{machine}: its kappa with people less theirs with each other, on each day's "
                "double-scored responses, with 95% intervals. The dashed line is the gate."
            )
            draw = partial(chart, partial(_draw_days, own), height=2.9)
            yield Figure(f"machine_days_{place}", caption, draw)


def _draw_days(tracks: Sequence[MachineTrack], canvas: "Canvas") -> None:
    axes = canvas.subplots()
    days = sorted({day.day for track in tracks for day in track.days})
    keys = []
    for index, track in enumerate(tracks):
        known = [day for day in track.days if day.difference.value is not None]
        x = [days.index(day.day) + (index - (len(tracks) - 1) / 2) * 0.1 for day in known]
        value, low, high = (
            [getattr(day.difference, part) for day in known] for part in ("value", "low", "high")
        )
        axes.vlines(x, low, high, color=SERIES[index], alpha=0.4)
        keys += axes.plot(x, value, color=SERIES[index], marker=MARKERS[index], markersize=4)
    axes.axhline(-tracks[0].to_date.kappa_drop, color=INK, linewidth=0.9, linestyle=(0, (3, 2)))
    ticks = range(0, len(days), -(-len(days) // 6))
    axes.set_xticks(ticks, [f"{days[tick]:%m-%d}" for tick in ticks])
    axes.set_ylabel("difference in kappa")
    axes.grid(axis="y")
    names = [short_label(track.to_date.label) for track in tracks]
    canvas.legend(keys, names, loc="outside upper right", ncols=3)

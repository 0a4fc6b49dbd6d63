"""Who is who: today's aliases and machines, applied to rows that were read under others.

This works on the kept rows alone, so an edit of `input.aliases` never needs the reader.
"""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd

from secondpass.errors import some_of
from secondpass.protocol.study_yaml import Protocol
from secondpass.ratings import FAILED, UNNAMED, among, by_humans, positions
from secondpass.study.admission import Refusal
from secondpass.study.readings import Readings
from secondpass.study.record import Record


def apply_naming(
    rows: pd.DataFrame, readings: Readings, record: Record, seen_raters: Collection[str]
) -> tuple[pd.DataFrame, list[Refusal]]:
    """`rows` under the names of `record`, and the rules that those names make them break."""
    protocol, refusals = record.protocol, list[Refusal]()
    aliases, machines = record.naming
    if former_machines := set(readings.machines).difference(machines):
        # Only a machine's empty cell is a failure. A person's is no rating at all.
        rows = rows[~(among(rows["rater"], former_machines) & among(rows["code"], [FAILED]))]
    if readings.aliases != aliases:
        for field, listed in {"item": record.scorable, "rater": listed_raters(protocol)}.items():
            spellings = listed or (seen_raters if field == "rater" else ())
            renames = _renames(readings.aliases, aliases, listed or (), spellings)
            rows = rows.assign(**{field: _rename(rows, field, renames, aliases)})
            if listed and (unknown := set(renames.values()).difference(listed)):
                problem = f"since input.aliases was edited, the {field} is not one of the study's."
                remedy = f"Map {some_of(sorted(unknown))} under input.aliases."
                refusals.append(Refusal(among(rows[field], unknown), problem, remedy))
    if former_machines:
        refusals += _off_scale(rows, protocol)
    return rows, refusals


def listed_raters(protocol: Protocol) -> tuple[str, ...] | None:
    """The only raters whose scores are taken, or None if anyone may join."""
    if not protocol.raters or protocol.design.monitored:
        return None
    return (*protocol.raters, *protocol.machines.names)


def _renames(
    before: Mapping[str, str],
    after: Mapping[str, str],
    listed: Collection[str],
    spellings: Collection[str],
) -> dict[str, str]:
    """What each id stands for now, for the ids whose alias was added, changed or removed."""
    usual = {name.casefold(): name for name in spellings}
    renames = {}
    for written in before.keys() | after.keys():
        if before.get(written) == after.get(written):
            continue
        meant = after.get(written, written)
        meant = meant if meant in spellings else usual.get(meant.casefold(), meant)
        # Aliases serve items and raters alike, so one that would spoil a listed id is left out.
        renames[written] = written if written in listed and meant not in listed else meant
    return renames


def _rename(
    rows: pd.DataFrame, field: str, renames: Mapping[str, str], aliases: Mapping[str, str]
) -> pd.Series:
    """An alias may name an id as the file wrote it or, failing that, as the study spells it."""
    as_read, written = rows[field], rows[f"{field}_written"]
    by_spelling = np.where(among(written, aliases), -1, positions(as_read, renames))
    by_writing = positions(written, renames)
    which = np.where(by_writing >= 0, by_writing, by_spelling)
    meant = np.array(list(renames.values()), dtype=object)
    return _with_names(as_read, which >= 0, meant[which[which >= 0]])


def _with_names(column: pd.Series, where: np.ndarray, names: np.ndarray) -> pd.Series:
    if not where.any():
        return column
    renamed = column.cat.add_categories(sorted(set(names).difference(column.cat.categories)))
    renamed[where] = names
    return renamed


def _off_scale(rows: pd.DataFrame, protocol: Protocol) -> Iterator[Refusal]:
    scored = by_humans(rows, protocol.machines.names) & rows["score"].notna()
    for category in protocol.rubric.categories:
        scale, score = protocol.rubric.scale_of(category), rows["score"]
        low, high = scale.values[0], scale.values[-1]
        on_scale = score.between(low, high) if scale.continuous else score.isin(scale.values)
        yield Refusal(
            (scored & ~on_scale & (rows["category"] == category)).to_numpy(),
            f"this is not on the scale {scale}, and its rater is no longer a machine.",
            "Correct the cell, or list the rater under machines.names again.",
        )


def name_sole_rater(
    rows: pd.DataFrame, seen_raters: Collection[str], machines: Collection[str]
) -> tuple[pd.DataFrame, str | None]:
    """A retest's one rater may be named in some files only, and the scores are all theirs.

    Returns the rows, and the name that the unnamed rater has turned out to have.
    """
    people, name = set(seen_raters).difference(machines), None
    if UNNAMED not in people and not among(rows["rater"], [UNNAMED]).any():
        return rows, None
    last_source = -1
    for source, raters in rows.groupby("source")["rater"].unique().items():
        people |= set(raters).difference(machines)
        if UNNAMED in people and len(people) == 2:
            people.remove(UNNAMED)
            (name,), last_source = people, int(str(source))
    if name is None:
        return rows, None
    unnamed = among(rows["rater"], [UNNAMED]) & (rows["source"].to_numpy() <= last_source)
    return rows.assign(
        rater=_with_names(rows["rater"], unnamed, np.full(unnamed.sum(), name, object))
    ), name

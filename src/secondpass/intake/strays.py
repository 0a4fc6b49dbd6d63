"""Columns that hold numbers and yet no rater's scores. Where that is in doubt, reading stops."""

from collections.abc import Mapping

import numpy as np

from secondpass.errors import InputError, some_of
from secondpass.intake import headers, scores
from secondpass.intake.headers import Label
from secondpass.intake.reading import Reading
from secondpass.intake.table import Table


def without_strays(
    table: Table, labels: Mapping[int, Label], found: list[int], kind: str, reading: Reading
) -> list[int]:
    """Of the columns that were `found` by their cells alone, those that hold scores."""
    if kind == "categories":
        doubtful = [place for place in found if headers.may_describe(labels[place].rest)]
        if doubtful and len(found) > len(doubtful) and not reading.expected.rubric:
            raise _doubt(table, doubtful, found, "may be no category of the rubric", reading)
        return found
    if kind == "raters":
        found = _raters(table, labels, found, reading)
    if not (reading.items if kind == "items" else reading.expected.raters):
        _check_range(table, found, reading)
    return found


def _raters(
    table: Table, labels: Mapping[int, Label], found: list[int], reading: Reading
) -> list[int]:
    """A `gold` column stands in for a person only where there would be nothing else to compare."""
    known = sum(
        reading.is_rater(label.rater) and not reading.is_machine(label.rater)
        for label in labels.values()
        if label.rater
    )
    found = [place for place in found if not headers.is_no_name(labels[place].rest)]
    people = [place for place in found if not headers.is_derived(labels[place].rest)]
    found = people if len(people) + known > 1 else found
    plain = [p for p in found if labels[p].rater or headers.is_numbered_rater(labels[p].rest)]
    others = [place for place in found if not headers.names_a_rater(labels[place].rest)]
    others = [place for place in others if place not in plain] if len(plain) > 1 else []
    if others and not reading.expected.raters:
        raise _doubt(table, others, found, "is not headed like the raters beside it", reading)
    return found


def _doubt(
    table: Table, doubtful: list[int], found: list[int], why: str, reading: Reading
) -> InputError:
    titles = [table.title(place) for place in doubtful]
    also = f" The same goes for {some_of(titles[1:])}." if titles[1:] else ""
    every = ",".join(map(table.title, found)) if len(found) <= 12 else "HEADER,HEADER"
    return InputError(
        f'{reading.name}: column "{titles[0]}" {why}.{also} Pass over it with '
        f"{reading.setting('ignore', ','.join(titles[:12]))}, or read it with "
        f"{reading.setting('scores', every)}."
    )


def _check_range(table: Table, places: list[int], reading: Reading) -> None:
    """Raters and items share a scale, so a column that is often far off it holds something else."""
    looks = {place: scores.look_at(table.columns[place], reading) for place in places}
    tops = {place: look.numbers.max() for place, look in looks.items() if len(look.numbers)}
    if len(tops) < 3:
        return
    top = float(np.quantile(list(tops.values()), 0.75, method="lower"))
    bottom = float(np.quantile([looks[n].numbers.min() for n in tops], 0.25, method="higher"))
    for place, highest in tops.items():
        look = looks[place]
        beyond = look.counts[look.numbers > top].sum()
        if highest - top >= max(top - bottom, 4) and beyond >= max(2, look.filled / 4):
            why = (
                f"runs to {highest:g} where the others run from {bottom:g} to {top:g}, "
                "so it may hold no scores"
            )
            raise _doubt(table, [place], places, why, reading)

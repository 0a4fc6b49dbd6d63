"""Which columns hold scores. Where a column of numbers is in doubt, reading stops."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from secondpass.errors import InputError, some_of
from secondpass.intake import cells, headers, names, scores
from secondpass.intake.headers import Label
from secondpass.intake.reading import Reading
from secondpass.intake.table import Table

_ENOUGH = 0.2
"""A column with this share of scores is read, so that its other cells are rejected, not lost."""


def score_columns(table: Table, labels: dict[int, Label], kind: str, reading: Reading) -> list[int]:
    if patterns := reading.settings.scores:
        chosen = [place for place in labels if headers.listed(table.title(place), patterns)]
        absent = [
            p for p in patterns if not any(headers.listed(table.title(n), [p]) for n in chosen)
        ]
        if absent and reading.rules.study is None and not reading.several:
            raise InputError(f'{reading.name} has no column "{absent[0]}", which `scores` lists.')
        if chosen:
            return chosen
    named = [
        place
        for place, label in labels.items()
        if (label.category and reading.rules.rubric)
        or (label.number and not label.rest and not _dates(table, place))
        or (kind == "raters" and label.rater and reading.is_rater(label.rater))
        or (kind == "items" and reading.is_item(label.rest))
    ]
    rubric = reading.rules.rubric
    found = {labels[place].category for place in named}
    if kind == "categories" and rubric and found >= set(rubric.categories):
        return named
    others = fitting(table, sorted(labels.keys() - named), reading, kind=kind)
    if kind == "categories" and any(labels[place].rater for place in others) and not rubric:
        return [place for place in others if labels[place].rater]
    return sorted([*named, *_without_strays(table, labels, others, kind, reading)])


def _dates(table: Table, place: int) -> bool:
    return bool(cells.matching(table.columns[place].distinct[:50], r"\d[/.-]\d+[/.-]\d").any())


def fits(table: Table, place: int, reading: Reading, *, kind: str = "") -> bool:
    title = table.header[place]
    if not title or (kind != "items" and headers.describes(title)):
        return False
    look = scores.look_at(table.columns[place], reading)
    return look.scores >= _ENOUGH or (look.numeric >= _ENOUGH and headers.names_a_rater(title))


def fitting(
    table: Table, places: Collection[int], reading: Reading, *, kind: str = ""
) -> list[int]:
    """The columns that look like scores. With no scale, labels are words that columns share."""
    found = [place for place in places if fits(table, place, reading, kind=kind)]
    if found or reading.scales:
        return found
    vocabulary = {
        place: {text.casefold() for text in table.columns[place].texts()} - {""}
        for place in places
        if len(table.columns[place].distinct) <= 50 and not headers.describes(table.header[place])
    }
    users = Counter(word for words in vocabulary.values() for word in words)
    shared = [place for place, words in vocabulary.items() if any(users[w] > 1 for w in words)]
    return shared or (list(vocabulary) if len(vocabulary) == 1 else [])


def splittable(table: Table, labels: dict[int, Label], reading: Reading) -> dict[int, Label]:
    """The columns whose headers have several words, and that may hold scores."""
    places = [place for place, label in labels.items() if not label.rest.isalnum()]
    if patterns := reading.settings.scores:
        return {n: labels[n] for n in places if headers.listed(table.title(n), patterns)}
    return {place: labels[place] for place in fitting(table, places, reading)}


def _without_strays(
    table: Table, labels: Mapping[int, Label], found: list[int], kind: str, reading: Reading
) -> list[int]:
    """Of the columns that were `found` by their cells alone, those that hold scores."""
    if kind == "categories":
        doubtful = [place for place in found if headers.may_describe(labels[place].rest)]
        if doubtful and len(found) > len(doubtful) and not reading.rules.rubric:
            raise _doubt(table, doubtful, found, "may be no category of the rubric", reading)
        return found
    if kind == "raters":
        found = _raters(table, labels, found, reading)
    elif not reading.items:
        lone = [place for place in found if re.fullmatch(r"Q\d+", table.header[place])]
        if lone and sum("_" in table.header[place] for place in found) > len(lone):
            raise _doubt(table, lone, found, "is a question apart from the matrix", reading)
    if not (reading.items if kind == "items" else reading.rules.raters):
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
    bounds = [place for place in people if names.fold(labels[place].rest) in ("min", "max")]
    if len(bounds) > 1 or any(len(table.columns[place].distinct) == 1 for place in bounds):
        people = [place for place in people if place not in bounds]
    found = people if len(people) + known > 1 else found
    titles = {names.person(table.header[place]) for place in found}
    again = [
        place
        for place in found
        if (stem := re.fullmatch(r"(.*[^\W\d])[._ ]\(?\d\)?", table.header[place]))
        and names.person(stem[1]) in titles
    ]
    if again:
        raise _doubt(table, again, found, "may be a second column of the same rater", reading)
    plain = [p for p in found if labels[p].rater or headers.is_numbered_rater(labels[p].rest)]
    others = [place for place in found if not headers.names_a_rater(labels[place].rest)]
    others = [place for place in others if place not in plain] if len(plain) > 1 else []
    if others and not reading.rules.raters:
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

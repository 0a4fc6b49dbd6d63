"""How a table is laid out: which columns hold scores, and what their headers say about them."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from secondpass.errors import InputError, some_of
from secondpass.intake import cells, headers, pairings, scores
from secondpass.intake.headers import Label
from secondpass.intake.reading import Reading
from secondpass.intake.roles import Roles, find_roles, no_column
from secondpass.intake.strays import without_strays
from secondpass.intake.table import Table

_AXES = {"categories": "category", "raters": "rater", "items": "item"}
_ENOUGH = 0.2
"""A column with this share of scores is read, so that its other cells are rejected, not lost."""


@dataclass(frozen=True)
class Layout:
    """`scores` has, for each column of scores, the fields that its header gives.

    `raters` has the column that names its rater, where that differs from one to the next.
    """

    kind: str
    roles: Roles
    scores: dict[int, dict[str, str]]
    guessed: bool = False
    raters: dict[int, int] = field(default_factory=dict)


def layout_of(table: Table, reading: Reading, *, survey: bool = False) -> Layout:
    """`survey` says that each row is one person's response, which may cover many items."""
    settings = reading.settings
    roles = find_roles(table, reading)
    labels = {
        place: headers.label_of(title, reading)
        for place, title in enumerate(table.header)
        if place not in roles.values() and not headers.listed(table.title(place), settings.ignore)
    }
    for role in _mistaken(table, roles, labels, reading):
        place = roles.pop(role)
        labels[place] = headers.label_of(table.header[place], reading)
    if settings.layout == "rows" or (settings.layout is None and "score" in roles):
        return _long(table, roles, labels, reading)
    if "item" not in roles and (first := _unnamed_item(table, roles, labels, reading)) is not None:
        roles["item"] = first
        del labels[first]
    kind, guessed = (
        (settings.layout, False)
        if settings.layout
        else _kind(table, roles, labels, reading, survey=survey)
    )
    if kind != "items" and "item" not in roles:
        raise InputError(no_column("item", table, roles, reading))
    roles.pop(_AXES[kind], None)
    raters: dict[int, int] = {}
    if kind != "items" and "rater" not in roles and not settings.scores:
        raters = pairings.named_in_rows(table, labels, reading)
    if raters:
        return Layout("raters", roles, _paired(labels, raters), raters=raters)
    if kind == "raters" or settings.headers:
        split = pairings.crossed(_candidates(table, labels, reading), reading)
        labels, guessed = labels | split, guessed and not split
    chosen = _score_columns(table, labels, kind, reading)
    if not chosen and not _blank_sheet(table, labels):
        raise InputError(no_column("score", table, roles, reading))
    fields = {place: _fields(labels[place], kind, table.title(place), roles) for place in chosen}
    _check_distinct(fields, table, reading)
    return Layout(kind, roles, fields, guessed)


def _paired(labels: dict[int, Label], raters: dict[int, int]) -> dict[int, dict[str, str]]:
    given = {n: {"category": labels[n].category, "pass": labels[n].number} for n in sorted(raters)}
    return {n: {name: str(v) for name, v in fields.items() if v} for n, fields in given.items()}


def _candidates(table: Table, labels: dict[int, Label], reading: Reading) -> dict[int, Label]:
    """The columns whose headers have several words, and that may hold scores."""
    places = [place for place, label in labels.items() if not label.rest.isalnum()]
    if patterns := reading.settings.scores:
        return {n: labels[n] for n in places if headers.listed(table.title(n), patterns)}
    return {place: labels[place] for place in _fitting(table, places, reading)}


def _mistaken(table: Table, roles: Roles, labels: dict[int, Label], reading: Reading) -> list[str]:
    """Roles that a header suggested and the rest of the table contradicts."""
    settings, wrong = reading.settings, []
    named = any(label.category for label in labels.values())
    item = roles.get("item", None if table.header[0] else 0)
    if named and "category" in roles:
        values = table.columns[roles["category"]].categories[:50]
        wrong += [] if any(map(reading.category_named, values)) else ["category"]
    if "score" in roles:
        vague = (headers.role_of(table.header[roles["score"]]) or ("", 0))[1] > 1
        # A form that is set up as a quiz adds a `Score` of its own, such as `0 / 0`.
        vague |= any(" / " in text for text in table.columns[roles["score"]].categories[:50])
        # A lone file of one rater's scores has nothing to compare, so `score` is one of several.
        open_ended = not (reading.expected.rubric or reading.several or reading.expected.needs_pass)
        vague |= open_ended and not {"rater", "pass"} & roles.keys()
        by_row = "category" in roles and "category" not in wrong
        rivals = named or any(label.rater for label in labels.values())
        rivals |= vague and any(_fits(table, place, reading) for place in labels)
        if settings.scores or settings.layout in _AXES or (rivals and not by_row):
            wrong.append("score")
    elif "rater" in roles and "category" not in roles and not named and item is not None:
        # In `item, human, judge` the judge is no column of names.
        once = cells.counts(table.columns[item]).max(initial=0) == 1
        column = table.columns[roles["rater"]]
        varied = len(column.categories) > 1 and scores.look_at(column, reading).numeric > 0.5
        if once and varied and table.header[roles["rater"]].casefold() != "rater":
            wrong.append("rater")
    return [role for role in wrong if role not in settings.columns]


def _long(table: Table, roles: Roles, labels: dict[int, Label], reading: Reading) -> Layout:
    if "item" not in roles and "rater" not in roles and list(labels) == [0] and not table.header[0]:
        roles["item"] = 0
    for role in ("item", "score"):
        if role not in roles:
            raise InputError(no_column(role, table, roles, reading))
    place = roles.pop("score")
    category = None if "category" in roles else reading.category_named(table.header[place])
    return Layout("rows", roles, {place: {"category": category} if category else {}})


def _unnamed_item(
    table: Table, roles: Roles, labels: dict[int, Label], reading: Reading
) -> int | None:
    """A column of expected ids, or one with no header before nothing but scores."""
    if reading.settings.layout == "items":
        return None
    for place in list(labels)[:30] if reading.items else ():
        texts = [text for text in table.columns[place].categories[:50] if text]
        numbers = scores.look_at(table.columns[place], reading).numeric
        if texts and all(map(reading.is_item, texts)) and not numbers:
            return place
    first, *rest = list(labels) or [0]
    if first in labels and not table.header[first] and rest and "rater" not in roles:
        filled = [place for place in rest if not cells.empty(table.columns[place]).all()]
        fitting = _fitting(table, filled, reading)
        return first if len(fitting) == len(filled) else None
    return None


def _kind(
    table: Table, roles: Roles, labels: dict[int, Label], reading: Reading, *, survey: bool
) -> tuple[str, bool]:
    """What the headers of the score columns are, and whether that is a guess."""
    if "item" not in roles:
        if survey or any(reading.is_item(label.rest) for label in labels.values()):
            return "items", False
        raise InputError(
            f"{no_column('item', table, roles, reading)} If each item has a column of its own, "
            f"use {reading.setting('layout', 'items')}."
        )
    if "rater" in roles and "category" in roles:
        if not any(label.number and not label.rest for label in labels.values()):
            raise InputError(no_column("score", table, roles, reading))
        return "categories", False
    if "rater" in roles or "category" in roles:
        return ("categories" if "rater" in roles else "raters"), False
    if any(label.category for label in labels.values()):
        return "categories", False
    if any(label.rater or headers.names_a_rater(label.rest) for label in labels.values()):
        return "raters", False
    if reading.expected.rubric:
        return ("categories" if reading.expected.default_rater else "raters"), False
    one_rater = reading.several or reading.expected.needs_pass or "pass" in roles
    one_rater |= any(label.number for label in labels.values())
    return ("categories" if one_rater else "raters"), any(label.rest for label in labels.values())


def _score_columns(
    table: Table, labels: dict[int, Label], kind: str, reading: Reading
) -> list[int]:
    if patterns := reading.settings.scores:
        chosen = [place for place in labels if headers.listed(table.title(place), patterns)]
        absent = [
            p for p in patterns if not any(headers.listed(table.title(n), [p]) for n in chosen)
        ]
        if absent and reading.expected.study is None and not reading.several:
            raise InputError(f'{reading.name} has no column "{absent[0]}", which `scores` lists.')
        if chosen:
            return chosen
    named = [
        place
        for place, label in labels.items()
        if (label.category and reading.expected.rubric)
        or (label.number and not label.rest and not _dates(table, place))
        or (kind == "raters" and label.rater and reading.is_rater(label.rater))
        or (kind == "items" and reading.is_item(label.rest))
    ]
    rubric = reading.expected.rubric
    found = {labels[place].category for place in named}
    if kind == "categories" and rubric and found >= set(rubric.categories):
        return named
    others = _fitting(table, sorted(labels.keys() - named), reading, kind=kind)
    if kind == "categories" and any(labels[place].rater for place in others) and not rubric:
        return [place for place in others if labels[place].rater]
    return sorted([*named, *without_strays(table, labels, others, kind, reading)])


def _dates(table: Table, place: int) -> bool:
    return bool(table.columns[place].categories[:50].str.contains(r"\d[/.-]\d+[/.-]\d").any())


def _fits(table: Table, place: int, reading: Reading, *, kind: str = "") -> bool:
    title = table.header[place]
    if not title or (kind != "items" and headers.describes(title)):
        return False
    look = scores.look_at(table.columns[place], reading)
    return look.scores >= _ENOUGH or (look.numeric >= _ENOUGH and headers.names_a_rater(title))


def _fitting(
    table: Table, places: Collection[int], reading: Reading, *, kind: str = ""
) -> list[int]:
    """The columns that look like scores. With no scale, labels are words that columns share."""
    fitting = [place for place in places if _fits(table, place, reading, kind=kind)]
    if fitting or reading.scales:
        return fitting
    vocabulary = {
        place: {text.casefold() for text in texts} - {""}
        for place in places
        if len(texts := table.columns[place].categories) <= 50
        and not headers.describes(table.header[place])
    }
    users = Counter(word for words in vocabulary.values() for word in words)
    shared = [place for place, words in vocabulary.items() if any(users[w] > 1 for w in words)]
    return shared or (list(vocabulary) if len(vocabulary) == 1 else [])


def _blank_sheet(table: Table, labels: dict[int, Label]) -> bool:
    return bool(labels) and all(cells.empty(table.columns[place]).all() for place in labels)


def _fields(label: Label, kind: str, title: str, roles: Roles) -> dict[str, str]:
    if kind == "items":
        return {"item": title}
    fields = {"category": label.category, "rater": label.rater, "pass": label.number}
    if not label.category and not label.rater:
        fields[_AXES[kind]] = label.rest
    if label.rater and "rater" in roles:
        fields = {"category": label.rest, "pass": label.number}
    return {name: str(value) for name, value in fields.items() if value}


def _check_distinct(fields: dict[int, dict[str, str]], table: Table, reading: Reading) -> None:
    seen: dict[tuple[tuple[str, str], ...], int] = {}
    for place, given in fields.items():
        if (first := seen.setdefault(tuple(given.items()), place)) != place:
            raise InputError(
                f'{reading.name}: columns {first + 1} and {place + 1} ("{table.title(first)}", '
                f'"{table.title(place)}") both hold scores for {some_of(given.values())}. '
                "Rename or remove one."
            )

"""How a table is laid out: which columns hold scores, and what their headers say about them."""

from dataclasses import dataclass, field

from secondpass.errors import InputError, some_of
from secondpass.intake import cells, headers, pairings, scores
from secondpass.intake.headers import Label
from secondpass.intake.reading import Reading
from secondpass.intake.roles import Roles, find_roles, no_column
from secondpass.intake.score_columns import fits, fitting, score_columns, splittable
from secondpass.intake.table import Table

Fields = dict[str, str]
_AXES = {"categories": "category", "raters": "rater", "items": "item"}


@dataclass(frozen=True)
class Layout:
    """`scores` has, for each column of scores, the fields that its header gives.

    `beside` has the column with its rater or time, where these differ within a row.
    """

    kind: str
    roles: Roles
    scores: dict[int, Fields]
    guessed: bool = False
    beside: dict[str, dict[int, int]] = field(default_factory=dict)

    @property
    def columns(self) -> set[int]:
        """All that are read."""
        beside = (place for places in self.beside.values() for place in places.values())
        return {*self.roles.values(), *self.scores, *beside}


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
    by_item = reading.items or survey or settings.layout == "items"
    if "item" not in roles and by_item and settings.layout in (None, "items"):
        split = pairings.crossed(splittable(table, labels, reading), "item", reading)
        if split:
            fields = {place: _given(item=e.rest, label=e) for place, e in split.items()}
            return Layout("items", roles, _distinct(fields, table, reading))
    return _wide(table, roles, labels, reading, survey=survey)


def _wide(
    table: Table, roles: Roles, labels: dict[int, Label], reading: Reading, *, survey: bool
) -> Layout:
    settings = reading.settings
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
    open_ = kind != "items" and "rater" not in roles
    if open_ and not settings.scores and (raters := pairings.named_in_rows(table, labels, reading)):
        fields = {place: _given(label=labels[place]) for place in sorted(raters)}
        return Layout("raters", roles, fields, beside={"rater": raters})
    if open_ and (kind == "raters" or settings.headers):
        split = pairings.crossed(splittable(table, labels, reading), "rater", reading)
        labels, guessed = labels | split, guessed and not split
    chosen = score_columns(table, labels, kind, reading)
    if not chosen and not _blank_sheet(table, labels):
        raise InputError(no_column("score", table, roles, reading))
    fields = {place: _fields(labels[place], kind, table.title(place), roles) for place in chosen}
    dates = pairings.dated_in_rows(table, labels)
    dated = {n: dates[number] for n in chosen if (number := labels[n].number or 0) in dates}
    several = len({labels[place].number for place in chosen}) > 1
    if dated or (several and "scored_at" not in settings.columns):
        roles.pop("scored_at", None)  # one date cannot be that of two passes
    beside = {"scored_at": dated} if dated else {}
    return Layout(kind, roles, _distinct(fields, table, reading), guessed, beside)


def _given(*, label: Label, item: str = "") -> Fields:
    fields = {"item": item, "category": label.category, "pass": label.number}
    return {name: str(value) for name, value in fields.items() if value}


def _mistaken(table: Table, roles: Roles, labels: dict[int, Label], reading: Reading) -> list[str]:
    """Roles that a header suggested and the rest of the table contradicts."""
    settings, wrong = reading.settings, []
    named = any(label.category for label in labels.values())
    item = roles.get("item", None if table.header[0] else 0)
    if named and "category" in roles:
        values = table.columns[roles["category"]].texts(50)
        wrong += [] if any(map(reading.category_named, values)) else ["category"]
    if "score" in roles:
        vague = (headers.role_of(table.header[roles["score"]]) or ("", 0))[1] > 1
        # A form that is set up as a quiz adds a `Score` of its own, such as `0 / 0`.
        vague |= any(" / " in text for text in table.columns[roles["score"]].texts(50))
        # A lone file of one rater's scores has nothing to compare, so `score` is one of several.
        open_ended = not (reading.rules.rubric or reading.several or reading.rules.needs_pass)
        vague |= open_ended and not {"rater", "pass"} & roles.keys()
        by_row = "category" in roles and "category" not in wrong
        rivals = named or any(label.rater for label in labels.values())
        rivals |= vague and any(fits(table, place, reading) for place in labels)
        if settings.scores or settings.layout in _AXES or (rivals and not by_row):
            wrong.append("score")
    elif "rater" in roles and "category" not in roles and not named and item is not None:
        # In `item, human, judge` the judge is no column of names.
        once = cells.counts(table.columns[item]).max(initial=0) == 1
        column = table.columns[roles["rater"]]
        varied = len(column.distinct) > 1 and scores.look_at(column, reading).numeric > 0.5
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
        texts = [text for text in table.columns[place].texts(50) if text]
        numbers = scores.look_at(table.columns[place], reading).numeric
        if texts and all(map(reading.is_item, texts)) and not numbers:
            return place
    first, *rest = list(labels) or [0]
    if first in labels and not table.header[first] and rest and "rater" not in roles:
        filled = [place for place in rest if not cells.empty(table.columns[place]).all()]
        return first if len(fitting(table, filled, reading)) == len(filled) else None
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
    if reading.rules.rubric:
        return ("categories" if reading.rules.default_rater else "raters"), False
    one_rater = reading.several or reading.rules.needs_pass or "pass" in roles
    one_rater |= any(label.number for label in labels.values())
    return ("categories" if one_rater else "raters"), any(label.rest for label in labels.values())


def _blank_sheet(table: Table, labels: dict[int, Label]) -> bool:
    return bool(labels) and all(cells.empty(table.columns[place]).all() for place in labels)


def _fields(label: Label, kind: str, title: str, roles: Roles) -> Fields:
    if kind == "items":
        return {"item": title}
    fields = {"category": label.category, "rater": label.rater, "pass": label.number}
    if not label.category and not label.rater:
        fields[_AXES[kind]] = label.rest if label.number else title
    if label.rater and "rater" in roles:
        fields = {"category": label.rest, "pass": label.number}
    return {name: str(value) for name, value in fields.items() if value}


def _distinct(fields: dict[int, Fields], table: Table, reading: Reading) -> dict[int, Fields]:
    seen: dict[tuple[tuple[str, str], ...], int] = {}
    for place, given in fields.items():
        if (first := seen.setdefault(tuple(given.items()), place)) != place:
            raise InputError(
                f'{reading.name}: columns {first + 1} and {place + 1} ("{table.title(first)}", '
                f'"{table.title(place)}") both hold scores for {some_of(given.values())}. '
                "Rename or remove one."
            )
    return fields

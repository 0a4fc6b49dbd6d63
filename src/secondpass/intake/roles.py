"""Which column of a table holds the item, the rater, the score and so on."""

import re
from collections import defaultdict
from dataclasses import replace

from secondpass.errors import InputError, did_you_mean, some_of
from secondpass.intake import cells, headers, names, scores, times
from secondpass.intake.cells import Column
from secondpass.intake.reading import Reading
from secondpass.intake.table import Table

Roles = dict[str, int]
KEPT = "each item's "
"""The start of the role of a column that is only carried along."""
_VAGUE = 2
"""From this rank on, a header such as `time` or `run` counts only if its cells bear it out."""


def with_joined_item(table: Table, reading: Reading) -> Table:
    """`columns.item: student+question` makes one id of several columns."""
    given = reading.settings.columns.get("item", "")
    places = [_place_of(part.strip(), table) for part in given.split("+")]
    if len(places) < 2 or None in places or _place_of(given, table) is not None:
        return table
    parts = [table.columns[place] for place in places if place is not None]
    groups, firsts = cells.combinations(*(part.codes for part in parts))
    ids = zip(*(part[firsts].tolist() for part in parts), strict=True)
    joined = cells.coded(groups, ("/".join(each) if all(each) else "" for each in ids))
    kept = [place for place in range(len(table.header)) if place not in places]
    return replace(
        table,
        header=[given, *(table.header[place] for place in kept)],
        columns=[joined, *(table.columns[place] for place in kept)],
    )


def find_roles(table: Table, reading: Reading, *, only: str = "") -> Roles:
    roles = _configured(table, reading)
    settings = reading.settings
    taken = {place for role, place in roles.items() if not role.startswith(KEPT)}
    found: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for place, title in enumerate(table.header):
        role, rank = headers.role_of(title) or ("", 0)
        claimed = place in taken or headers.listed(title, [*settings.scores, *settings.ignore])
        if not role or role in roles or claimed or only not in ("", role):
            continue
        kept = role in ("item", "score") and place in roles.values()
        named = rank and (kept or reading.category_named(title) or reading.is_rater(title))
        if not named and (rank < _VAGUE or _borne_out(role, table.columns[place], reading)):
            found[role].append((rank, place))
    for role, candidates in found.items():
        roles[role] = _best(role, candidates, table, reading)
    for _, place in () if only else found.get("item", ()):
        _check_aligned(table, roles["item"], place, reading)
    return roles if only else _with_rater(roles, table, reading)


def _check_aligned(table: Table, item: int, other: int, reading: Reading) -> None:
    """Two tables side by side list the same items, each in its own order."""
    one, two = table.columns[item], table.columns[other]
    if item == other or not len(one) or len(one.distinct) != len(two.distinct):
        return
    same = cells.among(one, two.distinct).all()
    if same and not one.to_series().equals(two.to_series()):
        raise InputError(
            f'{reading.name}: "{table.title(item)}" and "{table.title(other)}" list the same items '
            "in different orders. If they head two tables, give each a file or a sheet of its own. "
            f"Otherwise use {reading.setting('ignore', table.title(other))}."
        )


def _with_rater(roles: Roles, table: Table, reading: Reading) -> Roles:
    """A form asks for the rater under any heading, and its `Name` is seldom the item's."""
    if "rater" in roles:
        return _without_address(roles, table, reading)
    item = roles.get("item")
    if item is not None and names.fold(table.header[item]) == "name":
        repeats = cells.counts(table.columns[item]).max(initial=0) > 1
        if (
            repeats
            and not {"category", "pass"} & roles.keys()
            and "item" not in reading.settings.columns
        ):
            del roles["item"]
    for place, column in enumerate(table.columns[:30] if reading.raters else ()):
        texts = [text for text in column.texts(50) if text]
        named = texts and all(reading.is_rater(text) and not text.isdigit() for text in texts)
        if named and not headers.listed(table.title(place), reading.settings.ignore):
            return {role: at for role, at in roles.items() if at != place} | {"rater": place}
    return roles


def _without_address(roles: Roles, table: Table, reading: Reading) -> Roles:
    """A mail address would end up in reports, so a `Name` that goes with it is used instead."""
    rater, name = roles["rater"], _place_of("name", table)
    settings, known = reading.settings, map(reading.is_rater, table.columns[rater].texts(50))
    chosen = "rater" in settings.columns or settings.skip_raters or any(known)
    if chosen or name is None or name in roles.values() or "mail" not in table.header[rater]:
        return roles
    mails, people = table.columns[rater], table.columns[name]
    pairs = len(cells.combinations(mails.codes, people.codes)[1])
    same = pairs == len(mails.distinct) == len(people.distinct) and all(people.texts())
    return roles | {"rater": name} if same else roles


def _configured(table: Table, reading: Reading) -> Roles:
    """A study's files come in several shapes, so there a header that is absent is no fault."""
    kept = {KEPT + title: _place_of(title, table) for title in reading.keep}
    roles = {role: place for role, place in kept.items() if place is not None}
    for role, title in reading.settings.columns.items():
        if (place := _place_of(title, table)) is not None:
            roles[role] = place
        elif reading.rules.study is None and not reading.several:
            hint = did_you_mean(title, table.header) or f" It has {some_of(table.header)}."
            raise InputError(f'{reading.name} has no column "{title}" for the {role}.{hint}')
    return roles


def _place_of(title: str, table: Table) -> int | None:
    titles = [table.title(place) for place in range(len(table.header))]
    if title in titles:
        return titles.index(title)
    folded = names.fold(title)
    return next((n for n, each in enumerate(titles) if folded and names.fold(each) == folded), None)


def _borne_out(role: str, column: Column, reading: Reading) -> bool:
    if role == "scored_at":
        return times.look_like_times(column)
    if role == "pass":
        return all(re.fullmatch(r"[1-9]?\d?", text) for text in column.texts(50))
    if role == "category" and reading.rules.rubric:
        return any(map(reading.category_named, column.texts(50)))
    return not cells.empty(column).all() or not len(column)


def _best(role: str, candidates: list[tuple[int, int]], table: Table, reading: Reading) -> int:
    if len(candidates) == 1:
        return candidates[0][1]
    ranked = sorted(
        ((rank > 0, *_doubts(role, table.columns[place], reading), rank), place)
        for rank, place in candidates
    )
    (rank, first), (next_rank, second) = ranked[:2]
    if rank == next_rank and role not in ("note", "scored_at"):
        one, other = table.title(first), table.title(second)
        if one == other:
            raise InputError(f'{reading.name} has two columns headed "{one}". Rename one.')
        both = f" Where it takes both, give `{one}+{other}`." if role == "item" else ""
        raise InputError(
            f'{reading.name}: "{one}" and "{other}" could each be the {role}. '
            f"Choose with {reading.setting(f'columns.{role}', one)}.{both}"
        )
    return first


def _doubts(role: str, column: Column, reading: Reading) -> tuple[bool, bool]:
    """Against a candidate: that it holds none of the expected ids, and that it holds prose."""
    texts = column.texts(50)
    known = {"item": reading.is_item, "rater": reading.is_rater}.get(role)
    prose = sum(text.count(" ") for text in texts) > 4 * len(texts)
    return bool(known) and not any(map(known or bool, texts)), prose


def _like_levels(column: Column, taken: Roles) -> bool:
    repeated = not taken and len(column.distinct) < len(column)
    return repeated and bool(cells.matching(column.distinct, r"^\d?$").all())


def no_column(role: str, table: Table, taken: Roles, reading: Reading) -> str:
    """The message for a table without a column that it needs, with the likeliest one proposed."""
    free = [place for place in range(len(table.header)) if place not in taken.values()]
    looks = {place: scores.look_at(table.columns[place], reading) for place in free[:50]}
    guess = min(
        looks,
        key=lambda place: (
            _doubts(role, table.columns[place], reading),
            (looks[place].scores > 0.5) != (role == "score"),
            times.look_like_times(table.columns[place]),
        ),
        default=None,
    )
    titles = some_of((f'"{title:.40}"' for title in table.header if title), 12) or "nothing"
    advice = f'Add a column headed "{role}"'
    if any(re.fullmatch(r"[\d.]+", title) for title in table.header[1:3]):
        return (
            f"{reading.name} has no {role} column: its first row has {titles}. If those are "
            f'scores, add a header above them. Otherwise add a column headed "{role}".'
        )
    # Proposed as the item, a column of scores would give an answer, and a wrong one.
    if guess is not None and not (role == "item" and _like_levels(table.columns[guess], taken)):
        advice += f", or name yours with {reading.setting(f'columns.{role}', table.title(guess))}"
    return f"{reading.name} has no {role} column: its header has {titles}. {advice}."

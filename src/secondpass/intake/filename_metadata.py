"""What a file's name, folder, sheet or title says where its cells are silent."""

import re
from dataclasses import replace

from secondpass.errors import InputError, some_of
from secondpass.intake import cells, headers, names
from secondpass.intake.batch import Raw
from secondpass.intake.cells import Column
from secondpass.intake.reading import Reading
from secondpass.intake.table import Table
from secondpass.ratings import UNNAMED

_GENERIC = re.compile(
    r"(?<![^\W_])(\d{4}[-_.]?\d\d[-_.]?\d\d(?:[T_ -][\d.:-]{4,8})?|\d\d?[-_.]\d\d?[-_.]\d{2,4}"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day|morning|afternoon|evening|(?<=day.)[ap]m"
    r"|form responses ?\d*|copy( of)?|final|draft|fixed"
    r"|corrected|(ratings?|scores?|scoring|results?|export|data|links|untitled|frame|sheet|book"
    r"|tabelle|feuil|hoja|day|week|batch|part|session|sitting)([ _-]?\d+)?)(?![^\W_])|\(\d+\)",
    re.IGNORECASE,
)


def given_above(table: Table, reading: Reading) -> dict[str, str]:
    """`Rater: Ana` or `Pass 2` over the header."""
    found = {}
    for row in table.above:
        texts = [text for text in row if text]
        key, value = texts if len(texts) == 2 else "".join(texts[:1]).partition(":")[::2]
        role, rank = headers.role_of(key) or ("", 0)
        if role in ("rater", "pass") and rank <= 3 and value.strip():
            found[role] = value.strip()
        elif len(texts) == 1 and (number := names.pass_in(texts[0])):
            found["pass"] = str(number)
    named = _pass([table.sheet, *reading.clues])
    if named and found.get("pass", str(named)) != str(named):
        raise InputError(
            f"{reading.name} is named for pass {named}, but its title says pass {found['pass']}. "
            "Correct one of them."
        )
    return found


def completed(
    raw: Raw,
    reading: Reading,
    *,
    sheet: str = "",
    alone: bool = True,
    above: dict[str, str] | None = None,
) -> tuple[Raw, dict[str, str]]:
    """The entries with their gaps filled, and the fields that names gave.

    `alone` says that this sheet is the only one with scores, so that its name is likely idle.
    """
    entries, found = raw.entries, dict(above or {})
    if entries.empty:
        return raw, {}
    gaps = {
        name: cells.empty(cells.column_of(entries, name))
        for name in ("rater", "category", "pass", "version")
    }
    clues = [sheet, *reading.clues]
    if gaps["category"].all():
        found["category"] = _category(sheet, reading)
    if gaps["rater"].all() and "rater" not in found:
        own = "" if reading.settings.sheets_are == "categories" else sheet
        found["rater"] = _rater(own, reading, alone=alone)
    elif reading.expected.default_rater:
        found.setdefault("rater", reading.expected.default_rater)
    if number := _pass(clues):
        _check_pass(cells.column_of(entries, "pass"), number, reading)
        found.setdefault("pass", str(number))
    if version := _version(clues, reading):
        found["version"] = str(version)
    found = {name: value for name, value in found.items() if gaps[name].any()}
    filled = {
        name: cells.filled(cells.column_of(entries, name), cells.constant(value, len(entries)))
        for name, value in found.items()
    }
    usual = {"rater": reading.expected.default_rater or UNNAMED, "category": _sole(reading)}
    said = [f'{name} "{value}"' for name, value in found.items() if value != usual.get(name)]
    notes = [f"Taken from the name or title: {', '.join(said)}."] if said else []
    return replace(raw, entries=entries.assign(**filled), notes=(*raw.notes, *notes)), found


def _pass(clues: list[str]) -> int | None:
    return next(filter(None, map(names.pass_in, clues)), None)


def _check_pass(given: Column, named: int, reading: Reading) -> None:
    """A copy of the first pass's sheet, scored afresh, may still say 1 in its column."""
    texts = given.categories.tolist()
    numbers = {names.pass_in(text) or names.pass_in(f"pass {text}") for text in texts}
    if reading.expected.needs_pass and numbers and not numbers & {named, None}:
        raise InputError(
            f"{reading.name} is named for pass {named}, but its rows say pass {some_of(texts)}. "
            "Correct one of them."
        )


def _version(clues: list[str], reading: Reading) -> int | None:
    """Anchors have versions only in a study, and the `v2` of `judge-v2` is none of theirs."""
    if reading.expected.rubric is None:
        return None
    for rater in reading.raters:
        clues = [
            re.sub(re.escape(rater), "", c, flags=re.I) if names.version_in(rater) else c
            for c in clues
        ]
    return next(filter(None, map(names.version_in, clues)), None)


def _sole(reading: Reading) -> str | None:
    rubric = reading.expected.rubric
    if rubric is None:
        return reading.settings.category or "score"
    return next(iter(rubric.categories)) if len(rubric.categories) == 1 else None


def _category(sheet: str, reading: Reading) -> str:
    if sheet and reading.settings.sheets_are == "categories":
        return names.without_pass(sheet)
    named = (reading.category_named(names.without_pass(clue)) for clue in [sheet, *reading.clues])
    if category := _sole(reading) or next(filter(None, named), reading.settings.category):
        return category
    known = list(reading.expected.rubric.categories) if reading.expected.rubric else [""]
    raise InputError(
        f"{reading.name} does not say which category its scores are for. Add a column headed "
        f'"category", head each column of scores with one ({some_of(known)}), or use '
        f"{reading.setting('category', known[0])}."
    )


def _rater(sheet: str, reading: Reading, *, alone: bool) -> str:
    expected = reading.expected
    for clue in [sheet, *reading.clues]:
        if len(named := _raters_in(clue, reading)) == 1:
            return _unless_new(named[0], clue, reading)
        if named:
            raise _no_rater(reading, f"its name fits {some_of(named)}")
    if expected.default_rater:
        return expected.default_rater
    if expected.raters:
        raise _no_rater(reading, f"its name is not one of {some_of(expected.raters)}")
    if not alone and _telling(sheet, reading):
        return _telling(sheet, reading)
    if expected.rubric is None:
        stems = [stem for clue in reading.clues if (stem := names.without_pass(clue))]
        telling = [name for stem in stems if (name := _telling(stem, reading))]
        return next(iter(telling or stems), UNNAMED) if reading.several else UNNAMED
    found = list(dict.fromkeys(filter(None, (_telling(clue, reading) for clue in reading.clues))))
    if len(found := found or list(filter(None, [_telling(sheet, reading)]))) == 1:
        return found[0]
    raise _no_rater(reading, f"it could be {' or '.join(found)}" if found else "nor does its name")


def _unless_new(rater: str, clue: str, reading: Reading) -> str:
    """Where anyone may join, `bo-02` is Bo's but `bo-lindgren` may be a newcomer's."""
    expected, name = reading.expected, _telling(clue, reading)
    more = set(names.words(name)) - set(names.words(rater))
    open_ = not (expected.raters or expected.default_rater or reading.is_machine(rater))
    if open_ and any(map(str.isalpha, more)):
        raise _no_rater(reading, f"it could be {rater} or a new rater, {name}")
    return rater


def _raters_in(clue: str, reading: Reading) -> list[str]:
    """The known raters whose names stand in `clue` as whole words. `Ana B` outdoes `Ana`."""
    text = f" {' '.join(names.words(names.without_pass(clue)))} "
    aliases = [old for old in reading.settings.aliases if reading.is_rater(old)]
    spelled = {rater: f" {' '.join(names.words(rater))} " for rater in [*reading.raters, *aliases]}
    if clue in spelled:
        return [clue]
    telling = f" {' '.join(names.words(_telling(clue, reading)))} "
    found = {
        rater: words
        for rater, words in spelled.items()
        if words.strip() and (words == telling or (words in text and not rater.isdigit()))
    }
    return [r for r, words in found.items() if not any(words in w != words for w in found.values())]


def _telling(clue: str, reading: Reading) -> str:
    """A name without its pass, version, dates and words such as `scores`."""
    rest = _GENERIC.sub("", names.without_version(names.without_pass(clue))).strip(" _.,-–")
    return "" if reading.category_named(rest) else rest


def _no_rater(reading: Reading, why: str) -> InputError:
    return InputError(
        f"{reading.name} does not say who scored it: no column names a rater, and {why}. Name the "
        'file after its rater, add a column headed "rater", or name yours with '
        f"{reading.setting('columns.rater', 'HEADER')}."
    )

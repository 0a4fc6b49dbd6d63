"""What a Qualtrics export adds to a table: header rows, previews and unfinished sittings."""

import re
from dataclasses import replace
from zoneinfo import available_timezones

import numpy as np

from secondpass.errors import counted
from secondpass.intake import cells, headers, names, pairings
from secondpass.intake.batch import Raw
from secondpass.intake.reading import Reading
from secondpass.intake.table import Table, rows_named

_OWN = re.compile(
    "(start|end|recorded)date|status|ipaddress|progress|durationinseconds|finished|responseid"
    "|recipient(lastname|firstname|email)|externalreference|location(latitude|longitude)"
    "|distributionchannel|userlanguage"
)
_EXTRA = re.compile(r"^Q_|_(First Click|Last Click|Page Submit|Click Count)$|_DO(_|$)")
_TRIALS = ["1", "2", "8", "9", "12", "17", "Survey Preview", "Survey Test", "Spam", "Preview Spam"]


def unwrapped(table: Table, reading: Reading) -> tuple[Table, np.ndarray]:
    """The responses as a plain table, and the rows that were left unfinished."""
    own = {names.fold(title): place for place, title in enumerate(table.header)}
    ends = table.columns[own["enddate"]][:2].tolist()
    extra = sum(1 for text in ends if not re.match(r"\d", text))
    zone = re.search(r'"timeZone":\s*"([^"]+)"', " ".join(ends))
    questions = [column.at(0) if extra else "" for column in table.columns]
    table = table.without(np.arange(len(table.rows)) < extra)
    if "status" in own:
        table = table.without(cells.among(table.columns[own["status"]], _TRIALS), "previews")
    unfinished = cells.among(table.columns[own["finished"]], ["0", "False", "FALSE", "false"])
    given = reading.settings.columns
    grid = pairings.is_grid([question.rpartition(" - ")[::2] for question in questions])
    grid &= len(set(questions)) == len(questions)
    kept = {
        place: _title(title, question, reading, grid=grid)
        for place, (title, question) in enumerate(zip(table.header, questions, strict=True))
        if headers.listed(title, given.values())
        or not (_OWN.fullmatch(names.fold(title)) or _EXTRA.search(title))
    }
    roles = {found[0] for title in kept.values() if (found := headers.role_of(title))} | set(given)
    notes = ["Read as a Qualtrics export."]
    if "scored_at" not in given:
        kept[own["enddate"]] = "scored_at"
        notes = ["Read as a Qualtrics export, with EndDate as scored_at."]
    if "rater" not in roles and reading.rules.default_rater is None:
        kept[own["responseid"]] = "rater"
        notes.append(
            "No column names the rater, so each response counts as one. If a question does, use "
            f"{reading.setting('columns.rater', 'HEADER')}."
        )
    plain = replace(
        table,
        header=list(kept.values()),
        columns=[table.columns[place] for place in kept],
        notes=(*notes, *table.notes),
        timezone=zone[1] if zone and zone[1] in available_timezones() else None,
    )
    return plain, table.rows[unfinished]


def without_abandoned(raw: Raw, unfinished: np.ndarray, reading: Reading) -> Raw:
    """An unfinished response's scores count, unless its rater gave them again and finished."""
    partial = np.isin(raw.rows, unfinished)
    key = [raw.column(name).codes for name in ("item", "rater", "category", "pass")]
    groups = cells.combinations(*key)[0]
    skip = reading.settings.unfinished == "skip"
    dropped = partial & (skip | np.isin(groups, groups[~partial]))
    why = "as set" if skip else "which their rater gave again in a finished one"
    outcomes = {
        "Left out {}, " + why + ".": dropped,
        "Kept {}. To leave such scores out, use SETTING.": partial & ~dropped,
    }
    notes = [
        sentence.format(
            f"{counted(int(flags.sum()), 'score')} of unfinished responses "
            f"({rows_named(np.unique(raw.rows[flags]))})"
        ).replace("SETTING", reading.setting("unfinished", "skip"))
        for sentence, flags in outcomes.items()
        if flags.any()
    ]
    entries = {name: column[~dropped] for name, column in raw.entries.items()}
    return replace(raw, entries=entries, rows=raw.rows[~dropped], notes=(*raw.notes, *notes))


def _title(title: str, question: str, reading: Reading, *, grid: bool) -> str:
    """`Q3_1` says nothing, but the end of its question may name a category or an item.

    In a `grid` of items and categories, it takes the whole question to name both.
    """
    settings = reading.settings
    ending = question.rpartition(" - ")[2]
    named = headers.listed(title, [*settings.columns.values(), *settings.scores, *settings.ignore])
    if grid and " - " in question and not named and re.fullmatch(r"(\d+_)?Q[\d_.]+", title):
        return question
    known = reading.category_named(ending) or reading.is_item(ending)
    known = known or (headers.role_of(question) or ("",))[0] in ("rater", "item")
    return ending if known and not named and re.fullmatch(r"Q[\d_.]+", title) else title

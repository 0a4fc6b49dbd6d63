"""The text of a cell as a moment in time."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from secondpass.errors import InputError
from secondpass.intake import cells
from secondpass.intake.cells import Column
from secondpass.intake.reading import Reading
from secondpass.ratings import NOON

_DAY = r"\d{4}-\d\d?-\d\d?"
_CLOCK = r"[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
_OFFSET = r" ?(?:Z|[+-]\d\d(?::?\d\d)?)"
_SHORT = r"^(\d\d?)[/.-] ?(\d\d?)[/.-] ?(\d{4}|\d\d)\b"
_MICROSECONDS = len("2027-01-31 14:30:00.000000")
_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


def look_like_times(column: Column) -> bool:
    """Whether a column with a vague header, such as `time`, holds dates rather than durations."""
    texts = column.categories[:50]
    dated = r"\d[/.-]\d\d?[/.-]\d|[A-Za-z]{3}.*\d{4}|\d-[A-Za-z]{3}-\d"
    dated += r"|^(?:4\d{4}(?:\.\d+)?|20\d{6}|1[5-9]\d{8}(?:\d{3})?)$"
    return bool(texts.str.contains(dated).sum() * 2 > (texts != "").sum())


def times_of(column: Column, rows: np.ndarray, zone: str, reading: Reading) -> pd.Series:
    """Each distinct value in UTC, or NaT. A time with no offset is local to `zone`."""
    texts = pd.Series(column.categories, dtype="str", copy=True)
    if texts.str.fullmatch(f"{_DAY}{_CLOCK}|").all() and texts.str.len().max() <= _MICROSECONDS:
        zoned = pd.Series(False, texts.index)
    else:
        texts = _in_24_hours(_year_first(texts, column, rows, reading))
        iso = texts.str.fullmatch(f"{_DAY}(?:{_CLOCK}(?:{_OFFSET})?)?")
        texts[~iso] = [_spelled_out(text, ZoneInfo(zone)) for text in texts[~iso]]
        texts = texts.str.replace(r"(\.\d{6})\d+", r"\1", regex=True)
        zoned = texts.str.contains(f"{_CLOCK}{_OFFSET}$")
    moments = pd.to_datetime(
        texts, format="ISO8601", errors="coerce", utc=True, cache=False
    ).dt.as_unit("us")
    moments = moments.where(moments.dt.year.between(1900, 2200))
    clock = moments[~zoned].dt.tz_localize(None)
    # A typed column of dates, as pandas and Parquet keep it, has midnight on every row.
    all_midnight = (clock.dropna() == clock.dropna().dt.normalize()).all()
    timed = texts[~zoned].str.contains(":", regex=False) & (not all_midnight)
    clock = clock.where(timed, clock + NOON)
    summer = np.ones(len(clock), dtype=bool)
    local = clock.dt.tz_localize(zone, ambiguous=summer, nonexistent="shift_forward")
    moments[~zoned] = local.dt.tz_convert("UTC")
    return moments


def _year_first(texts: pd.Series, column: Column, rows: np.ndarray, reading: Reading) -> pd.Series:
    """Dates in figures, put in one order. The column has to settle which number is the day."""
    texts = texts.str.replace(r"^(\d{4})[/.](\d\d?)[/.](\d\d?)", r"\1-\2-\3", regex=True)
    short = texts.str.contains(_SHORT.replace("(", "(?:"))
    if not short.any():
        return texts
    if reading.settings.dates == "year-first":
        return texts.str.replace(r"^(\d\d)[/.-](\d\d?)[/.-](\d\d?)\b", r"20\1-\2-\3", regex=True)
    if not reading.settings.dates and _may_start_with_year(texts[short]):
        raise _unsettled(column, short, rows, "year", reading)
    days = texts[short].str.replace(_SHORT + ".*", r"\1 \2", regex=True)
    pairs = [tuple(map(int, day.split()[:2])) for day in days.unique()]
    orders = {"day-first" for one, other in pairs if 31 >= one > 12 >= other}
    orders |= {"month-first" for one, other in pairs if one <= 12 < other <= 31}
    if not orders and texts[short].str.match(r"\d+\.").all():
        orders = {"day-first"}
    order = reading.settings.dates or (orders.pop() if len(orders) == 1 else None)
    doubtful = [f"{one} {other}" for one, other in pairs if one != other and max(one, other) <= 12]
    if doubtful and not order:
        plain = days.str.replace(r"\b0", "", regex=True)
        flags = plain.isin(doubtful).reindex(texts.index, fill_value=False)
        raise _unsettled(column, flags, rows, "month", reading)
    swapped = texts[short].str.replace(
        _SHORT, r"\3-\2-\1" if order == "day-first" else r"\3-\1-\2", regex=True
    )
    swapped = (
        swapped.str.replace(r"^(\d+)-(1[3-9]|[23]\d)-(\d+)", r"\1-\3-\2", regex=True)
        if not order
        else swapped
    )
    texts[short] = swapped.str.replace(r"^(\d\d)-", r"20\1-", regex=True)
    return texts


def _may_start_with_year(texts: pd.Series) -> bool:
    """`27-01-02` may be in January 2027. With slashes, only if the other years are odd."""
    if not texts.str.match(r"[23]\d[/.-][01]\d[/.-][0-3]\d\b").all():
        return False
    years = texts.str[6:8]
    return bool((texts.str[2] == "-").all() or years.min() < "20" or years.nunique() > 2)


def _unsettled(
    column: Column, flags: Any, rows: np.ndarray, other: str, reading: Reading
) -> InputError:
    first = int(cells.spread(column, flags).argmax())
    return InputError(
        f'{reading.name} row {rows[first]}: "{column[first]}" could have the day or the {other} '
        f"first, and nothing in the file settles it. Say which with "
        f"{reading.setting('dates', 'day-first')}, or `{other}-first`."
    )


def _in_24_hours(texts: pd.Series) -> pd.Series:
    """Exports with AM and PM can hold millions of times, too many to parse one by one."""
    halves = texts.str.fullmatch(rf"{_DAY} (?:0?[1-9]|1[0-2]):\d\d(?::\d\d)? [AP]M")
    if halves.any():
        given = texts[halves]
        clock = given.str.replace(r"^\S+ |:.*", "", regex=True).astype(int) % 12
        hours = (clock + 12 * given.str.endswith("PM")).astype("str")
        days = given.str.replace(r" .*", " ", regex=True)
        texts[halves] = days + hours + given.str.replace(r"^[^:]*| .M$", "", regex=True)
    return texts


def _spelled_out(text: str, zone: ZoneInfo) -> str:
    """Any other usual spelling as ISO 8601, or "" if it is no whole date."""
    from dateutil import parser

    if re.fullmatch(r"\d{5}([.,]\d+)?|\d{10}(\.\d+)?|\d{13}", text):
        return _counted(float(text.replace(",", ".")))
    if len(text) > 80 or re.match(r"\d{4}-(1[3-9]|[2-9]\d)-", text):
        return ""
    # dateutil would read GMT+1 as an hour behind, the way POSIX does.
    text = re.sub(r"\s*\([^()]*\)$|(?:GMT|UTC)(?=[+-]\d)", "", text.replace("\u202f", " "))

    def named(name: str | None, offset: int | None) -> tzinfo | int | None:
        if offset is not None or name is None:
            return offset
        if name in {zone.tzname(datetime(2025, month, 1)) for month in (1, 7)}:
            return None
        return _HOURS[name] * 3600

    try:
        one, other = (
            parser.parse(text, default=default, tzinfos=named)
            for default in (datetime(2001, 1, 1, 1), datetime(2002, 3, 2, 2))
        )
        if one.date() != other.date():
            return ""
        return one.isoformat() if one.hour == other.hour else one.date().isoformat()
    except (ValueError, ArithmeticError, KeyError):
        return ""


def _counted(count: float) -> str:
    """A spreadsheet's count of days, or Unix seconds or milliseconds."""
    if count >= 1e5:
        return datetime.fromtimestamp(count / 1000 if count >= 1e11 else count, UTC).isoformat()
    moment = datetime(1899, 12, 30) + timedelta(seconds=round(count * 86400))
    return moment.date().isoformat() if count.is_integer() else moment.isoformat()

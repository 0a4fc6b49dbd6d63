"""Times as microseconds since 1970, and dates as days since 1970, so that both fit in arrays."""

from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd

from secondpass.stats.arrays import Ints

NEVER = np.iinfo(np.int64).min
"""Earlier than any time or day. It is also the integer behind numpy's missing time, NaT."""
FOREVER = np.iinfo(np.int64).max
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


def to_datetime(micros: int) -> datetime:
    return _EPOCH + timedelta(microseconds=int(micros))


def to_day_number(day: date) -> int:
    return (day - _EPOCH.date()).days


def to_date(day_number: int) -> date:
    return _EPOCH.date() + timedelta(days=int(day_number))


def rating_times(ratings: pd.DataFrame) -> Ints:
    return ratings["scored_at"].to_numpy("M8[us]").view(np.int64)


def local_days(micros: Ints, timezone: str) -> Ints:
    """The day on which each time falls in `timezone`. `NEVER` stays `NEVER`."""
    local = pd.DatetimeIndex(micros.view("M8[us]"), tz="UTC").tz_convert(timezone)
    return local.tz_localize(None).to_numpy().astype("M8[D]").view(np.int64)

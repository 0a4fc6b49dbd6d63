"""Whether a scorer could tell a check paper from a response by its id or its columns."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import pandas as pd

from secondpass.errors import some_of

GIVEAWAY_WORDS = re.compile(
    r"check|chk|seed|valid(?:ity)?|gold|key|calib(?:ration)?|anchor|qualify\w*|holdout|reserve",
    re.IGNORECASE,
)
"""Words that reveal an item's part in a study.

Ids run words together, so they are searched for these. A media path often describes its content
(`monkey.png`), so `sheet` matches only its whole words.
"""
_DIGITS = r"[0-9]+"


def find_revealing_ids(checks: Sequence[str], responses: pd.Series) -> list[str]:
    """The check papers whose ids stand out from the responses' by format, length or a word."""
    if not checks or responses.empty:
        return []
    ids = responses.astype("str")
    formats = set(ids.str.replace(_DIGITS, "#", regex=True).unique())
    # Random ids each have a format of their own, and then a new format reveals nothing.
    formats_repeat = 2 * len(formats) <= len(ids)
    lengths = ids.str.len()
    shortest, longest = lengths.min(), lengths.max()

    @cache
    def responses_have(word: str) -> bool:
        return bool(ids.str.contains(word, case=False, regex=False).any())

    def has_odd_format(check: str) -> bool:
        return formats_repeat and re.sub(_DIGITS, "#", check) not in formats

    def has_odd_length(check: str) -> bool:
        if shortest == longest:
            return bool(len(check) != shortest)
        return formats_repeat and not shortest - 1 <= len(check) <= longest + 1

    def has_odd_word(check: str) -> bool:
        """A word that some response has too, as `key` is in `monkey-1`, reveals nothing."""
        return any(not responses_have(word.lower()) for word in GIVEAWAY_WORDS.findall(check))

    return [
        check
        for check in checks
        if has_odd_format(check) or has_odd_length(check) or has_odd_word(check)
    ]


def blank_column_notes(checks: Sequence[str], items: pd.DataFrame) -> Iterator[str]:
    """A note if check papers lack what every response has in items.csv, such as its text."""
    is_check = items["item"].isin(checks)
    if is_check.all():
        return
    filled = items.drop(columns="item").ne("")
    usual_columns = filled.columns[filled[~is_check].all()]
    complete = set(items["item"][is_check & filled[usual_columns].all(axis=1)])
    incomplete = [check for check in checks if check not in complete]
    if len(usual_columns) and incomplete:
        yield (
            f"items.csv gives every response its {some_of(usual_columns)}, but not the check "
            f"papers {some_of(incomplete, 3)}. Add their rows, or they will stand out wherever "
            "that is shown."
        )

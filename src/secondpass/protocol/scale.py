"""The scores that a category allows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, Self

Level = Literal["nominal", "ordinal", "interval", "ratio"]
MAX_LEVELS = 201
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)")
_NO_SCORE = re.compile(r"(?i)n/?a|not[ _]applicable|skip(ped)?|missing|unscor(ed|able)|off.task")


@dataclass(frozen=True)
class Scale:
    """Levels from low to high. Numbers are their own values; labels count from 1.

    A continuous scale takes any number from the first value to the last.
    """

    labels: tuple[str, ...]
    values: tuple[float, ...]
    level: Level = "ordinal"
    continuous: bool = False

    @classmethod
    def of(cls, levels: Sequence[float | str], level: Level = "ordinal") -> Self:
        words = [each.strip() if isinstance(each, str) else format_number(each) for each in levels]
        if not 2 <= len(words) <= MAX_LEVELS or "" in words:
            raise ValueError(
                f"a scale lists 2 to {MAX_LEVELS} levels from low to high, such as [1, 2, 3, 4, 5]."
            )
        if len({word.casefold() for word in words}) < len(words):
            raise ValueError("a level is listed twice. Give each once.")
        if not all(_NUMBER.fullmatch(word) for word in words):
            if level != "nominal" and (stray := _not_a_score(words)):
                raise ValueError(
                    f'"{stray}" would count as a score in this ordered scale. List it under '
                    "`codes` (--code) instead, or declare the level nominal."
                )
            return cls(tuple(words), tuple(map(float, range(1, len(words) + 1))), level)
        values = tuple(map(float, words))
        if any(low >= high for low, high in pairwise(values)):
            raise ValueError("the numbers are out of order. List them from low to high.")
        if level == "ratio" and values[0] < 0:
            raise ValueError("a ratio scale has no negative scores. Use `level: interval`.")
        return cls(tuple(map(format_number, values)), values, level)

    @classmethod
    def between(cls, low: float, high: float, level: Level = "interval") -> Self:
        return cls((format_number(low), format_number(high)), (low, high), level, continuous=True)

    @property
    def numeric(self) -> bool:
        return self.labels == tuple(map(format_number, self.values))

    def value(self, label: str) -> float | None:
        """The value of a level as a protocol writes it, or None if it is not on the scale."""
        if self.numeric and _NUMBER.fullmatch(label):
            score = float(label)
            inside = self.continuous and self.values[0] <= score <= self.values[-1]
            return score if inside or score in self.values else None
        folded = [each.casefold() for each in self.labels]
        return self.values[folded.index(label.casefold())] if label.casefold() in folded else None

    def label(self, value: float) -> str:
        """A score as people write it."""
        return (
            self.labels[self.values.index(value)] if value in self.values else format_number(value)
        )

    def __str__(self) -> str:
        whole_steps = all(high - low == 1 for low, high in pairwise(self.values))
        if self.continuous or (self.numeric and whole_steps):
            joint = " to " if self.continuous or self.values[0] < 0 else "-"
            return self.labels[0] + joint + self.labels[-1]
        return ", ".join(self.labels)


def _not_a_score(words: Sequence[str]) -> str | None:
    """N/A among the levels, or a word at the end of a run of numbers."""
    numbered = sum(bool(_NUMBER.match(word)) for word in words) > max(1, len(words) / 2)
    strays = (w for w in words if _NO_SCORE.fullmatch(w) or (numbered and not re.search(r"\d", w)))
    return next(strays, None)


def format_number(value: float) -> str:
    """The shortest text that reads back as `value`, without a trailing `.0`."""
    return repr(float(value)).removesuffix(".0")

"""The scores that a category allows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, Self

Level = Literal["nominal", "ordinal", "interval", "ratio"]
MAX_LEVELS = 201
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)")
_CONDITION_CODE = re.compile(
    r"(?i)n/?a|not[ _]applicable|skip(ped)?|missing|unscor(ed|able)|off.task"
)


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
        """The scale with these levels. A ValueError says what is wrong with them."""
        labels = tuple(
            entry.strip() if isinstance(entry, str) else format_number(entry) for entry in levels
        )
        if not 2 <= len(labels) <= MAX_LEVELS or "" in labels:
            raise ValueError(
                f"a scale lists 2 to {MAX_LEVELS} levels from low to high, such as [1, 2, 3, 4, 5]."
            )
        if len({label.casefold() for label in labels}) < len(labels):
            raise ValueError("a level is listed twice. Give each once.")

        if not all(_NUMBER.fullmatch(label) for label in labels):
            if level != "nominal" and (code := _find_condition_code(labels)):
                raise ValueError(
                    f'"{code}" would count as a score in this ordered scale. List it under '
                    "`codes` (--code) instead, or declare the level nominal."
                )
            return cls(labels, tuple(map(float, range(1, len(labels) + 1))), level)

        values = tuple(map(float, labels))
        if any(low >= high for low, high in pairwise(values)):
            raise ValueError("the numbers are out of order. List them from low to high.")
        if level == "ratio" and values[0] < 0:
            raise ValueError("a ratio scale has no negative scores. Use `level: interval`.")
        return cls(tuple(map(format_number, values)), values, level)

    @classmethod
    def between(cls, low: float, high: float, level: Level = "interval") -> Self:
        """A continuous scale."""
        return cls((format_number(low), format_number(high)), (low, high), level, continuous=True)

    @property
    def numeric(self) -> bool:
        """Whether the levels are written as their values."""
        return self.labels == tuple(map(format_number, self.values))

    def value(self, label: str) -> float | None:
        """The value of a level as a protocol writes it, or None if it is not on the scale."""
        if self.numeric and _NUMBER.fullmatch(label):
            score = float(label)
            inside = self.continuous and self.values[0] <= score <= self.values[-1]
            return score if inside or score in self.values else None
        folded = [name.casefold() for name in self.labels]
        return self.values[folded.index(label.casefold())] if label.casefold() in folded else None

    def label(self, value: float) -> str:
        """A score as people write it."""
        if value in self.values:
            return self.labels[self.values.index(value)]
        return format_number(value)

    def __str__(self) -> str:
        whole_steps = all(high - low == 1 for low, high in pairwise(self.values))
        if self.continuous or (self.numeric and whole_steps):
            separator = " to " if self.continuous or self.values[0] < 0 else "-"
            return self.labels[0] + separator + self.labels[-1]
        return ", ".join(self.labels)


def _find_condition_code(labels: Sequence[str]) -> str | None:
    """The first label that looks like a reason for no score: N/A, or a word among numbers."""
    mostly_numbers = sum(bool(_NUMBER.match(label)) for label in labels) > max(1, len(labels) / 2)
    for label in labels:
        if _CONDITION_CODE.fullmatch(label) or (mostly_numbers and not re.search(r"\d", label)):
            return label
    return None


def format_number(value: float) -> str:
    """The shortest text that reads back as `value`, without a trailing `.0`."""
    return repr(float(value)).removesuffix(".0")

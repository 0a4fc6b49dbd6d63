"""Pointers to why scores are off: drift, fatigue, contrast, or the rubric itself."""

from dataclasses import dataclass

import pandas as pd

from secondpass.protocol.model import Protocol


@dataclass(frozen=True, kw_only=True)
class Pointer:
    """`rater` is None where the cause is the rubric; `category` where it shows across them all."""

    kind: str
    rater: str | None
    category: str | None
    finding: str
    fix: str


@dataclass(frozen=True, kw_only=True)
class Pointers:
    found: tuple[Pointer, ...] = ()
    notes: tuple[str, ...] = ()

    def of(self, rater: str) -> tuple[Pointer, ...]:
        return tuple(each for each in self.found if each.rater == rater)


def pointers(protocol: Protocol, comparisons: pd.DataFrame, ratings: pd.DataFrame) -> Pointers:
    """Look for causes in the scores that have something to be compared with.

    `comparisons` has a row for each human score with a reference, in any order. A double score
    gives two rows, one for each scorer.

    | Column | Holds |
    |---|---|
    | rater, item, category | categoricals with the same categories as in `ratings` |
    | score | the scorer's own |
    | reference | the key's score on a check paper, or the partner's on a random double score |
    | source | "check" or "double" |
    | scored_at | of the scorer's own score, in UTC; NaT where unknown |

    `ratings` is a ratings frame with every human score, single ones too. It gives each scorer's
    sittings and the response that came before.
    """
    return Pointers()

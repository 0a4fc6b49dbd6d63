"""A scorer's qualifying papers, cut into attempts and judged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from secondpass.protocol.window import WindowRules
from secondpass.stats.arrays import Ints
from secondpass.stats.cusum import allowed_misses
from secondpass.window.criteria import NONE, Criterion
from secondpass.window.key import Key
from secondpass.window.results import Attempt
from secondpass.window.scorings import Scorings


@dataclass(frozen=True, kw_only=True)
class Marking:
    """Scorings against the key. `paper` gives each scoring's key paper, or -1."""

    scorings: Scorings
    key: Key
    paper: Ints
    criteria: Sequence[Criterion]

    def marks(self, rows: Ints, *, strict: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Which scores count and which missed, as two (criteria, rows) tables.

        With `strict`, leaving out a required criterion is a miss.
        """
        given, agreed = self.scorings.places[:, rows], self.key.agreed[:, self.paper[rows]]
        required = np.array([[strict and not each.optional] for each in self.criteria])
        counts = (agreed != NONE) & ((given != NONE) | required)
        missed = [each.missed(given[c], agreed[c]) for c, each in enumerate(self.criteria)]
        return counts, counts & (np.array(missed) | (given == NONE))


@dataclass(frozen=True)
class Sitting:
    """An attempt, with the times of its first and last papers."""

    attempt: Attempt
    began: int
    ended: int


def sittings_of(rater: str, rows: Ints, marking: Marking, rules: WindowRules) -> list[Sitting]:
    """The attempts in one scorer's qualifying papers, which `rows` lists in order of time."""
    scorings, key = marking.scorings, marking.key
    parts = sorted(_attempts(rows, marking), key=lambda part: scorings.at[part[-1]])
    found, seen = [], set[int]()
    for number, part in enumerate(parts, start=1):
        papers = marking.paper[part].tolist()
        whole = key.sets[key.set_of[papers[0]]]
        agreement, short, passed = _judge(part, marking, rules)
        attempt = Attempt(
            rater=rater,
            number=number,
            set=whole.name,
            papers=len(part),
            of=whole.size,
            at=scorings.when(part[-1]),
            agreement=agreement,
            short=short,
            outcome="unfinished" if len(part) < whole.size else "passed" if passed else "failed",
            repeat=not seen.isdisjoint(papers),
        )
        seen.update(papers)
        found.append(Sitting(attempt, *scorings.at[part[[0, -1]]].tolist()))
    return found


def _attempts(rows: Ints, marking: Marking) -> Iterator[Ints]:
    """Each pass over each set, in pieces. Papers left over after its last attempt make none."""
    sets, passes = marking.key.set_of[marking.paper[rows]], marking.scorings.pass_[rows]
    for number, pass_ in sorted(set(zip(sets.tolist(), passes.tolist(), strict=True))):
        whole = marking.key.sets[number]
        taken = rows[(sets == number) & (passes == pass_)]
        usable = min(len(taken), len(whole.papers) // whole.size * whole.size)
        yield from (taken[start : start + whole.size] for start in range(0, usable, whole.size))


def _judge(
    part: Ints, marking: Marking, rules: WindowRules
) -> tuple[dict[str, float], tuple[str, ...], bool]:
    counts, missed = (table.sum(axis=1).tolist() for table in marking.marks(part, strict=True))
    marked = [each for each in zip(marking.criteria, counts, missed, strict=True) if each[1]]
    short = tuple(c.name for c, n, misses in marked if misses > allowed_misses(c.target, n))
    passed = bool(marked) and not short
    if marked and rules.qualify_on == "overall":
        target = sum(c.target * n for c, n, _ in marked) / sum(counts)
        passed = bool(sum(missed) <= allowed_misses(target, sum(counts)))
    return {c.name: (n - misses) / n for c, n, misses in marked}, short, passed

"""key.csv: the papers with agreed scores, and the sets in which qualifying papers are taken."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from secondpass.protocol.model import Protocol
from secondpass.stats.arrays import Ints
from secondpass.window.criteria import Criterion
from secondpass.window.scorings import place_table, places_of


@dataclass(frozen=True, kw_only=True)
class PaperSet:
    """Qualifying papers, of which `size` make an attempt. `entry` put them on the record."""

    name: str
    papers: Ints
    size: int
    entry: int


@dataclass(frozen=True, kw_only=True)
class Key:
    """`papers` is sorted, and `agreed` is a (criteria, papers) table of places."""

    papers: pd.Index
    agreed: Ints
    sets: tuple[PaperSet, ...]

    @cached_property
    def set_of(self) -> Ints:
        """Each paper's set; -1 for a check paper."""
        found = np.full(len(self.papers), -1)
        for number, each in enumerate(self.sets):
            found[each.papers] = number
        return found

    @property
    def checks(self) -> list[str]:
        return self.papers[self.set_of < 0].tolist()


def key_of(table: pd.DataFrame, protocol: Protocol, criteria: Sequence[Criterion]) -> Key:
    paper, papers = pd.factorize(table["item"].astype("str"), sort=True)
    scores = table.assign(score=table["score"].astype(float), code="")
    agreed = place_table(*places_of(scores, criteria, ()), paper, (len(criteria), len(papers)))
    listed = pd.DataFrame(
        {"paper": paper, "set": table.get("set", "1"), "entry": table.get("entry", 0)}
    ).astype({"set": "str", "entry": "int64"})
    sets = [
        _paper_set(str(name), rows, protocol.window.qualifying_papers)
        for name, rows in listed[table["use"] == "qualify"].groupby("set")
    ]
    return Key(papers=papers, agreed=agreed, sets=tuple(sorted(sets, key=lambda each: each.entry)))


def _paper_set(name: str, rows: pd.DataFrame, wanted: int) -> PaperSet:
    """A set makes as many attempts of at least `wanted` papers as it can, and at least one."""
    papers = np.unique(rows["paper"])
    size = len(papers) // max(1, len(papers) // wanted)
    return PaperSet(name=name, papers=papers, size=size, entry=int(rows["entry"].min()))

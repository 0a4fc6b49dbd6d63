"""The three designs of a study, and everything in which they differ.

Other code asks a design what it does and never which one it is. A new design is a new class here.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from secondpass.stats.arrays import Ints, Mask

if TYPE_CHECKING:
    import pandas as pd

DesignName = Literal["retest", "raters", "window"]
ListOwners = dict[str, tuple[str | None, int]]
"""Each list to score from by its name, with its rater (None for whoever scores) and its pass."""


class Coverage(NamedTuple):
    """People's ratings, each with the number of its cell: one item in one category."""

    ratings: "pd.DataFrame"
    cell: Ints
    cells: int

    def cells_with(self, *, rater: str | None = None, pass_: int | None = None) -> Mask:
        """Whether each cell has a rating by this rater, or in this pass, or both."""
        rows = np.ones(len(self.cell), dtype=bool)
        if rater is not None:
            rows &= (self.ratings["rater"] == rater).to_numpy()
        if pass_ is not None:
            rows &= self.ratings["pass"].to_numpy() == pass_
        return np.bincount(self.cell[rows], minlength=self.cells) > 0

    def raters_per_cell(self, *, min_ratings: int = 1) -> Ints:
        """How many raters gave each cell at least `min_ratings` ratings."""
        rater = self.ratings["rater"].cat
        width = max(len(rater.categories), 1)
        keys, counts = np.unique(self.cell * width + rater.codes.to_numpy(), return_counts=True)
        return np.bincount(keys[counts >= min_ratings] // width, minlength=self.cells)


class Design:
    """The answers of a study that draws a sample and has each item scored by several raters."""

    name: DesignName
    description: str

    compares_passes = False
    """Each rater is compared with their own other pass, and not with other raters."""
    draws_sample = True
    """The items are fixed at freezing, so collection can be complete and a holdout can be kept.

    Otherwise they arrive as scoring goes on, and only `close` ends collection.
    """
    blind = True
    """No item's scores are shown before the first read."""
    monitored = False
    """Scorers join as they qualify and get their work from a queue. The report leads with the
    daily table, and `plan` shows whom the stop rule stops."""
    logged_tables: tuple[Literal["items", "key"], ...] = ()
    """The tables that may change after freezing, each change going on the record."""
    flow = "after-session"
    """The flow that keeps the study up to date."""
    cron = "*/10 * * * *"

    def lists(self, raters: Sequence[str]) -> ListOwners:
        """The lists that one round of scoring needs."""
        return {f"rater-{rater}": (rater, 1) for rater in raters} or {"pass-1": (None, 1)}

    def third_pass_lists(self, raters: Sequence[str]) -> ListOwners:
        """The lists of a round in which the whole sample is scored again."""
        return self.lists(raters)

    def required_scores(
        self, coverage: Coverage, raters: Sequence[str], passes: tuple[int, int]
    ) -> dict[str, Mask]:
        """Each score that a cell needs before it is complete, and which cells have it."""
        if raters:
            return {rater: coverage.cells_with(rater=rater) for rater in raters}
        count = coverage.raters_per_cell()
        return {"a first rater": count > 0, "a second rater": count > 1}

    def problem_with(self, raters: Sequence[str], *, has_sample: bool) -> str | None:
        """What is wrong with a protocol that has these settings, and what to do about it."""
        return None

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        """A copy or a pickle of a design is the module's own instance."""
        return self.name.upper()


class Raters(Design):
    name = "raters"
    description = "Two or more raters score each item"

    def problem_with(self, raters: Sequence[str], *, has_sample: bool) -> str | None:
        if len(raters) == 1:
            return "raters names one person. Add another, or use `design: retest`."
        return None


class Retest(Design):
    name = "retest"
    description = "Retest: the same rater scores each item twice"
    compares_passes = True

    def lists(self, raters: Sequence[str]) -> ListOwners:
        return {"pass-1": (None, 1), "pass-2": (None, 2)}

    def third_pass_lists(self, raters: Sequence[str]) -> ListOwners:
        return {"pass-3": (None, 3), "pass-4": (None, 4)}

    def required_scores(
        self, coverage: Coverage, raters: Sequence[str], passes: tuple[int, int]
    ) -> dict[str, Mask]:
        if len(raters) > 1:
            return {
                f"pass {pass_} by {rater}": coverage.cells_with(rater=rater, pass_=pass_)
                for rater in raters
                for pass_ in passes
            }
        first, second = (coverage.cells_with(pass_=pass_) for pass_ in passes)
        # Two passes by different people are not a retest.
        repeated = coverage.raters_per_cell(min_ratings=2) > 0
        return {f"pass {passes[0]}": first, f"pass {passes[1]}": second & (repeated | ~first)}


class Window(Design):
    name = "window"
    description = "A live scoring window"
    draws_sample = False
    blind = False
    monitored = True
    logged_tables = ("items", "key")
    flow = "daily"
    cron = "0 7 * * *"

    def lists(self, raters: Sequence[str]) -> ListOwners:
        return {}

    def problem_with(self, raters: Sequence[str], *, has_sample: bool) -> str | None:
        if has_sample:
            return "a window scores every response, so it draws no sample. Remove it."
        return None


RETEST, RATERS, WINDOW = Retest(), Raters(), Window()
DESIGNS: dict[str, Design] = {design.name: design for design in (RETEST, RATERS, WINDOW)}

"""The three designs of a study, and everything in which they differ.

Other code asks a design what it does and never which one it is. To add one, subclass `Design`, list
it in `DesignName` and at the foot of this file, and write its section of study.yaml in starters/.
"""

from collections.abc import Sequence
from typing import Literal

DesignName = Literal["retest", "raters", "window"]
ListOwners = dict[str, tuple[str | None, int]]
"""Each list to score from by its name, with its rater (None for whoever scores) and its pass."""


class Design:
    """What a design decides. The defaults suit a fixed sample that several raters score."""

    name: DesignName
    description: str

    compares_passes = False
    """Each rater is compared with their own other pass, and not with other raters."""
    draws_sample = True
    """The items are fixed at freezing, so collection can be complete and a holdout can be kept.
    Otherwise they arrive as scoring goes on, and only `close` ends collection."""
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
    """When `serve` runs that flow, unless it is given a schedule."""

    def lists(self, raters: Sequence[str]) -> ListOwners:
        """The lists that one round of scoring needs."""
        if not raters:
            return {"pass-1": (None, 1)}
        return {f"rater-{rater}": (rater, 1) for rater in raters}

    def third_pass_lists(self, raters: Sequence[str]) -> ListOwners:
        """The lists of a round in which the whole sample is scored again."""
        return self.lists(raters)

    def required_scores(self, raters: Sequence[str], passes: tuple[int, int]) -> dict[str, str]:
        """Each score that an item needs in a category, by its name in messages.

        Its value is an SQL aggregate over people's ratings there, which is true if the score is in.
        It can read `pass` and `rater`, a number that for a named rater is their index in `raters`.
        """
        if raters:
            return {rater: f"bool_or(rater = {index})" for index, rater in enumerate(raters)}
        return {"a first rater": "count(*) > 0", "a second rater": "min(rater) < max(rater)"}

    def problem_with(self, raters: Sequence[str], *, has_sample: bool) -> str | None:
        """What is wrong with a protocol that has these settings, and what to do about it."""
        return None

    def __repr__(self) -> str:
        """The name, which is also how a design is written into the manifest."""
        return self.name

    def __reduce__(self) -> str:
        """Copy and pickle a design as the name of its constant below, so that it stays equal."""
        return self.name.upper()


class Raters(Design):
    """Inter-rater reliability on a fixed sample."""

    name = "raters"
    description = "Two or more raters score each item"

    def problem_with(self, raters: Sequence[str], *, has_sample: bool) -> str | None:
        if len(raters) == 1:
            return "raters names one person. Add another, or use `design: retest`."
        return None


class Retest(Design):
    """Intra-rater reliability: a fixed sample is scored in two passes."""

    name = "retest"
    description = "Retest: the same rater scores each item twice"
    compares_passes = True

    def lists(self, raters: Sequence[str]) -> ListOwners:
        return {"pass-1": (None, 1), "pass-2": (None, 2)}

    def third_pass_lists(self, raters: Sequence[str]) -> ListOwners:
        return {"pass-3": (None, 3), "pass-4": (None, 4)}

    def required_scores(self, raters: Sequence[str], passes: tuple[int, int]) -> dict[str, str]:
        if len(raters) > 1:
            return {
                f"pass {pass_} by {rater}": f"bool_or(rater = {index} AND pass = {pass_})"
                for index, rater in enumerate(raters)
                for pass_ in passes
            }
        first, second = (f"bool_or(pass = {pass_})" for pass_ in passes)
        # Two passes by different people are not a retest.
        same_rater = "count(DISTINCT rater) < count(*)"
        return {
            f"pass {passes[0]}": first,
            f"pass {passes[1]}": f"{second} AND ({same_rater} OR NOT {first})",
        }


class Window(Design):
    """Operational scoring, monitored through check papers and a double-scored share."""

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

"""Simulated studies of one category whose true agreement is known."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from secondpass.agreement.results import Headline
from secondpass.protocol.draws import subseed
from secondpass.protocol.model import Protocol
from secondpass.protocol.scale import Level
from secondpass.stats.arrays import Floats, Ints
from secondpass.stats.bootstrap import Bootstrap, Interval
from secondpass.stats.disagreement import krippendorff
from secondpass.stats.estimate import Estimate
from secondpass.stats.pairs import kappa_intervals, table_kappa
from secondpass.stats.panel import panel_alpha
from secondpass.stats.resample import BootstrapSample, Scores
from secondpass.stats.simulate import (
    Shape,
    calibrate,
    joint_table,
    level_shares,
    sample_levels,
    sample_tables,
)
from secondpass.stats.tables import kappas

STUDIES = 4000
INTERVALS = 100
MOST_LEVELS = 11
MOST_RATERS = 5
MAX_ITEMS_NEEDED = 10_000
_RESAMPLES = 400
_BATCHES = 10
_LARGEST = 500
_POPULATION = 20_000


@dataclass(frozen=True, kw_only=True)
class SimulationModel:
    """How a category is scored and judged. A longer scale or larger panel is cut to the limit."""

    headline: Headline
    target: float
    values: tuple[float, ...]
    level: Level
    shares: tuple[float, ...]
    raters: int
    interval: Interval
    seed: int

    @classmethod
    def of(
        cls, protocol: Protocol, category: str, *, shape: Shape = "bell", alpha: bool = False
    ) -> Self:
        """The model that the protocol implies; `alpha` says that the raters proved to be a pool."""
        scale, targets = protocol.rubric.scale_of(category), protocol.targets_of(category)
        values = scale.values
        if scale.continuous or len(values) > MOST_LEVELS:
            values = tuple(np.linspace(values[0], values[-1], MOST_LEVELS).round(6).tolist())
        raters = 2 if protocol.design.compares_passes else max(len(protocol.raters), 2)
        alpha = alpha or raters > 2
        return cls(
            headline="alpha" if alpha else "weighted_kappa",
            target=targets.alpha if alpha else targets.weighted_kappa,
            values=values,
            level=scale.level,
            shares=tuple(level_shares(len(values), shape).tolist()),
            raters=min(raters, MOST_RATERS),
            interval=protocol.interval,
            seed=protocol.seed,
        )

    def spread_like(self, scores: Floats) -> Self:
        """The model with each level as common as among `scores`, and none impossible."""
        edges = np.convolve(self.values, [0.5, 0.5], mode="valid")
        levels = np.searchsorted(edges, scores[~np.isnan(scores)])
        tally = np.bincount(levels, minlength=len(self.values)) + 1 / len(self.values)
        return replace(self, shares=tuple((tally / tally.sum()).tolist()))

    def above(self, part: float) -> float:
        """The true value that lies `part` of the way from the target to perfect agreement."""
        return round(self.target + part * (1 - self.target), 2)


@dataclass(frozen=True)
class Trials:
    """The estimates of many studies, and the intervals of a few spaced evenly among them."""

    values: Floats
    lows: Floats
    highs: Floats
    target: float

    @property
    def flagged(self) -> float:
        return float(np.mean(self.values < self.target))

    @property
    def validated(self) -> float:
        return float(np.mean(self.lows >= self.target))

    @property
    def certain(self) -> float:
        """The share of intervals that lie on one side of the target."""
        return self.validated + float(np.mean(self.highs < self.target))

    @property
    def width(self) -> float | None:
        widths = (self.highs - self.lows)[~np.isnan(self.lows)]
        return float(widths.mean()) if len(widths) else None


Studies = tuple[Floats, Callable[[Ints, Bootstrap], Floats]]
"""Each study's estimate, and a function that gives the lower and the upper ends for some."""


@lru_cache(maxsize=256)
def simulate(
    model: SimulationModel, truth: float, items: int, intervals: int = INTERVALS
) -> Trials:
    """Studies of `items` items, each analysed as a real one would be.

    An interval follows its estimate closely, so intervals at even steps through the ranked
    estimates tell as much as several times that many taken at random.
    """
    seed, size = subseed(model.seed, "plan"), min(items, _LARGEST)
    run = _panels if model.headline == "alpha" else _pairs
    values, ends_of = run(model, truth, size, np.random.default_rng(seed))
    steps = ((np.arange(intervals) + 0.5) / max(intervals, 1) * len(values)).astype(int)
    bootstrap = Bootstrap(resamples=_RESAMPLES, seed=seed, interval=model.interval)
    lows, highs = ends_of(np.argsort(values, kind="stable")[steps], bootstrap)
    if size < items:
        # This far out, error shrinks with the square root of the size and nothing else changes.
        shrink = math.sqrt(size / items)
        values, lows, highs = (truth + (each - truth) * shrink for each in (values, lows, highs))
    return Trials(values, lows, highs, model.target)


def items_to_read(model: SimulationModel, truth: float, certainty: float) -> int | None:
    """How many items put the estimate on the same side of the target as `truth`."""
    tail = 1 - certainty if truth > model.target else certainty

    def stray(items: int) -> float:
        return abs(truth - _quantile(simulate(model, truth, items, 0).values, tail))

    return _items_until(stray, abs(truth - model.target))


def items_to_validate(model: SimulationModel, truth: float, certainty: float) -> int | None:
    """How many items lift the interval's lower end to the target."""

    def stray(items: int) -> float:
        return truth - _quantile(simulate(model, truth, items).lows, 1 - certainty)

    return _items_until(stray, truth - model.target)


def items_to_narrow(model: SimulationModel, width: float) -> int | None:
    """How many items make the interval no wider than `width` for a category at its target."""
    return _items_until(lambda items: simulate(model, model.target, items, 20).width or 1, width)


def _items_until(stray: Callable[[int], float], allowed: float) -> int | None:
    """The size at which `stray` falls to `allowed`, rounded up; None past `MAX_ITEMS_NEEDED`."""
    if allowed <= 0:
        return None
    items = 40.0
    # Error falls faster than a square root among few items, so the later steps are damped.
    for power in (1.7, 1.7, 1.4, 1.2):
        items = min(max(items * (stray(round(items)) / allowed) ** power, 5), 2 * MAX_ITEMS_NEEDED)
    if items > MAX_ITEMS_NEEDED:
        return None
    step = 5 if items < 100 else 10 ** (int(math.log10(items)) - 1)
    size = math.ceil(items / step) * step
    # Rounding up must not pass a size that the rest of the plan shows to be enough.
    return size - step if 5 < size <= 100 and stray(size - step) <= allowed else size


def _quantile(values: Floats, share: float) -> float:
    """A study in which the coefficient has no value has shown no agreement."""
    return float(np.quantile(np.nan_to_num(values), share))


def _pairs(model: SimulationModel, truth: float, items: int, rng: np.random.Generator) -> Studies:
    tables = sample_tables(_joint(model, truth), items, STUDIES, rng)
    if model.level == "nominal":
        return kappas(tables, model.values, weights="unweighted"), _one_by_one(
            lambda at, bootstrap: table_kappa(
                tables[at], model.values, weights="unweighted", bootstrap=bootstrap
            )
        )

    def ends_of(some: Ints, bootstrap: Bootstrap) -> Floats:
        # Tables of one batch share their draws, and with them any luck of the seed.
        ends = np.empty((2, len(some)))
        for at in range(min(_BATCHES, len(some))):
            batch, own = tables[some[at::_BATCHES]], replace(bootstrap, seed=bootstrap.seed + at)
            ends[:, at::_BATCHES] = kappa_intervals(batch, model.values, bootstrap=own)[1:]
        return ends

    return kappas(tables, model.values), ends_of


def _one_by_one(
    interval_of: Callable[[int, Bootstrap], Estimate],
) -> Callable[[Ints, Bootstrap], Floats]:
    def ends_of(some: Ints, bootstrap: Bootstrap) -> Floats:
        found = [
            interval_of(at, replace(bootstrap, seed=bootstrap.seed + at)) for at in some.tolist()
        ]
        return np.array([(each.low, each.high) for each in found], dtype=float).reshape(-1, 2).T

    return ends_of


@lru_cache(maxsize=64)
def _joint(model: SimulationModel, truth: float) -> Floats:
    shares = np.array(model.shares)
    if model.level == "nominal":
        mixed: Floats = truth * np.diag(shares) + (1 - truth) * np.outer(shares, shares)
        return mixed
    return joint_table(model.values, _reachable(truth), shares=shares)


def _panels(model: SimulationModel, truth: float, items: int, rng: np.random.Generator) -> Studies:
    patterns, chances = _patterns(model, truth)
    counts = rng.multinomial(items, chances, STUDIES // 4)

    def scores(rows: Floats) -> Scores:
        each = np.repeat(np.arange(len(rows)), model.raters)
        return Scores(items=each, scores=rows.ravel(), values=model.values, level=model.level)

    def interval_of(at: int, bootstrap: Bootstrap) -> Estimate:
        return panel_alpha(scores(np.repeat(patterns, counts[at], axis=0)), bootstrap=bootstrap)

    # Each simulated study takes the place of a resample, which gives all their alphas at once.
    units, once = np.arange(len(patterns)), np.ones(len(patterns))
    drawn = BootstrapSample(
        **vars(scores(patterns)),
        unit=units,
        source=units,
        repeats=once,
        weights=counts.astype(float),
    )
    return krippendorff(drawn, model.level).coefficient, _one_by_one(interval_of)


@lru_cache(maxsize=64)
def _patterns(model: SimulationModel, truth: float) -> tuple[Floats, Floats]:
    """The sets of scores that a panel gives an item, and the chance of each."""
    rng = np.random.default_rng(subseed(model.seed, "plan", "panel"))
    levels = np.sort(_population(model, truth, rng), axis=1)
    keys = levels @ MOST_LEVELS ** np.arange(model.raters)
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    return np.array(model.values)[levels[first]], counts / _POPULATION


def _population(model: SimulationModel, truth: float, rng: np.random.Generator) -> Ints:
    shares, size = np.array(model.shares), (_POPULATION, model.raters)
    if model.level == "nominal":
        right, guessed = (rng.choice(len(shares), each, p=shares) for each in ((size[0], 1), size))
        return np.where(rng.random(size) < math.sqrt(truth), right, guessed)
    # Among raters who are alike, ordinal alpha is the weighted kappa of the levels' mid-ranks.
    ranks = tuple((shares.cumsum() - shares / 2).round(6).tolist())
    values = ranks if model.level == "ordinal" else model.values
    scorer, _ = calibrate(values, _reachable(truth), shares)
    return sample_levels([scorer] * model.raters, shares, _POPULATION, rng)


def _reachable(truth: float) -> float:
    return min(truth, 0.995)

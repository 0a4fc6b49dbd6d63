"""Monte Carlo studies of one category whose true agreement is known."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from secondpass.planning.model import SimulationModel
from secondpass.protocol.draws import subseed
from secondpass.stats.alpha import krippendorff
from secondpass.stats.arrays import Floats, Ints
from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.estimate import Estimate
from secondpass.stats.panel import panel_alpha
from secondpass.stats.resample import BootstrapSample, LongScores
from secondpass.stats.simulate import calibrate, joint_table, sample_levels, sample_tables
from secondpass.stats.tables import kappas
from secondpass.stats.two_raters import kappa_intervals, table_kappa

_PAIR_STUDIES = 4000
_PANEL_STUDIES = 1000
_RESAMPLES = 400
_SEED_BATCHES = 10
_POPULATION_SIZE = 20_000
_MAX_SIMULATED_ITEMS = 500
_MAX_TRUTH = 0.995
"""Raters who add noise to a latent trait cannot be calibrated to perfect agreement."""

IntervalFunction = Callable[[Ints, Bootstrap], Floats]
"""From the indices of some simulated studies to two rows: their lower and their upper bounds."""


@dataclass(frozen=True)
class SimulatedStudies:
    """The estimates of many studies, and the interval bounds of a few among them."""

    estimates: Floats
    lows: Floats
    highs: Floats
    target: float

    @property
    def flagged(self) -> float:
        """The share of estimates under the target."""
        return float(np.mean(self.estimates < self.target))

    @property
    def validated(self) -> float:
        """The share of intervals whose lower bound meets the target."""
        return float(np.mean(self.lows >= self.target))

    @property
    def certain(self) -> float:
        """The share of intervals that lie wholly on one side of the target."""
        return self.validated + float(np.mean(self.highs < self.target))

    @property
    def width(self) -> float | None:
        """The mean width of the intervals that could be computed."""
        widths = (self.highs - self.lows)[~np.isnan(self.lows)]
        return float(widths.mean()) if len(widths) else None


# A plan asks for some simulations twice. The cache saves about a tenth of its time.
@lru_cache(maxsize=256)
def simulate(
    model: SimulationModel, truth: float, items: int, *, intervals: int = 100
) -> SimulatedStudies:
    """Simulate studies of `items` items whose true coefficient is `truth`.

    Bootstrapping is the costly part, so only `intervals` of the studies get an interval. They are
    a systematic sample of the studies ranked by estimate. An interval follows its estimate closely,
    so this is as precise as a random sample several times the size.
    """
    seed, simulated_items = subseed(model.seed, "plan"), min(items, _MAX_SIMULATED_ITEMS)
    draw_studies = _draw_panel_studies if model.headline == "alpha" else _draw_pair_studies
    estimates, compute_intervals = draw_studies(
        model, truth, simulated_items, np.random.default_rng(seed)
    )
    ranks = ((np.arange(intervals) + 0.5) / max(intervals, 1) * len(estimates)).astype(int)
    bootstrap = Bootstrap(resamples=_RESAMPLES, seed=seed, interval=model.interval)
    lows, highs = compute_intervals(np.argsort(estimates, kind="stable")[ranks], bootstrap)
    if simulated_items < items:
        # A larger study is extrapolated: its error shrinks with the square root of its size.
        shrink = math.sqrt(simulated_items / items)
        estimates, lows, highs = (
            truth + (values - truth) * shrink for values in (estimates, lows, highs)
        )
    return SimulatedStudies(estimates, lows, highs, model.target)


def _draw_pair_studies(
    model: SimulationModel, truth: float, items: int, rng: np.random.Generator
) -> tuple[Floats, IntervalFunction]:
    """Cohen's kappa of studies with two scores for each item, drawn as contingency tables."""
    tables = sample_tables(_joint_distribution(model, truth), items, _PAIR_STUDIES, rng)

    def unweighted_intervals(studies: Ints, bootstrap: Bootstrap) -> Floats:
        return _bounds(
            table_kappa(
                tables[study],
                model.values,
                weights="unweighted",
                bootstrap=_reseed(bootstrap, study),
            )
            for study in studies.tolist()
        )

    def weighted_intervals(studies: Ints, bootstrap: Bootstrap) -> Floats:
        # The tables of one call share their resamples. Several calls average out the seed's luck.
        bounds = np.empty((2, len(studies)))
        for batch in range(min(_SEED_BATCHES, len(studies))):
            members = slice(batch, None, _SEED_BATCHES)
            _, lows, highs = kappa_intervals(
                tables[studies[members]], model.values, bootstrap=_reseed(bootstrap, batch)
            )
            bounds[:, members] = lows, highs
        return bounds

    if model.level == "nominal":
        return kappas(tables, model.values, weights="unweighted"), unweighted_intervals
    return kappas(tables, model.values), weighted_intervals


# Calibration is the same for every size. Without the cache a plan takes twice as long.
@lru_cache(maxsize=64)
def _joint_distribution(model: SimulationModel, truth: float) -> Floats:
    """The probability of each pair of levels, for two raters whose kappa is `truth`."""
    shares = np.array(model.shares)
    if model.level == "nominal":
        mixture: Floats = truth * np.diag(shares) + (1 - truth) * np.outer(shares, shares)
        return mixture
    return joint_table(model.values, min(truth, _MAX_TRUTH), shares=shares)


def _draw_panel_studies(
    model: SimulationModel, truth: float, items: int, rng: np.random.Generator
) -> tuple[Floats, IntervalFunction]:
    """Krippendorff's alpha of studies with a panel, drawn as counts of each pattern of scores."""
    patterns, probabilities = _score_patterns(model, truth)
    counts = rng.multinomial(items, probabilities, _PANEL_STUDIES)

    def as_scores(rows: Floats) -> LongScores:
        row_numbers = np.repeat(np.arange(len(rows)), model.raters)
        return LongScores(
            items=row_numbers, scores=rows.ravel(), values=model.values, level=model.level
        )

    def alpha_intervals(studies: Ints, bootstrap: Bootstrap) -> Floats:
        return _bounds(
            panel_alpha(
                as_scores(np.repeat(patterns, counts[study], axis=0)),
                bootstrap=_reseed(bootstrap, study),
            )
            for study in studies.tolist()
        )

    # A study weights the patterns just as a resample does, so one call gives every study's alpha.
    units = np.arange(len(patterns))
    all_studies = BootstrapSample(
        **vars(as_scores(patterns)),
        unit=units,
        source=units,
        repeats=np.ones(len(patterns)),
        weights=counts.astype(float),
    )
    return krippendorff(all_studies, model.level).coefficient, alpha_intervals


# The population is the same for every size. Without the cache a plan takes a quarter longer.
@lru_cache(maxsize=64)
def _score_patterns(model: SimulationModel, truth: float) -> tuple[Floats, Floats]:
    """The unordered sets of scores that a panel gives an item, and the probability of each."""
    rng = np.random.default_rng(subseed(model.seed, "plan", "panel"))
    levels = np.sort(_draw_population(model, truth, rng), axis=1)
    keys = np.ravel_multi_index(tuple(levels.T), (len(model.values),) * model.raters, order="F")
    _, first_rows, counts = np.unique(keys, return_index=True, return_counts=True)
    return np.array(model.values)[levels[first_rows]], counts / _POPULATION_SIZE


def _draw_population(model: SimulationModel, truth: float, rng: np.random.Generator) -> Ints:
    """The level that each rater gives each of many items, such that alpha is `truth`."""
    shares, shape = np.array(model.shares), (_POPULATION_SIZE, model.raters)
    if model.level == "nominal":
        # Each rater knows the true level or guesses. Alpha is the chance that two both know it.
        true_levels = rng.choice(len(shares), (_POPULATION_SIZE, 1), p=shares)
        guesses = rng.choice(len(shares), shape, p=shares)
        return np.where(rng.random(shape) < math.sqrt(truth), true_levels, guesses)
    # Among exchangeable raters, ordinal alpha is the weighted kappa of the levels' mid-ranks.
    mid_ranks = tuple((shares.cumsum() - shares / 2).round(6).tolist())
    values = mid_ranks if model.level == "ordinal" else model.values
    rater, _ = calibrate(values, min(truth, _MAX_TRUTH), shares)
    return sample_levels([rater] * model.raters, shares, _POPULATION_SIZE, rng)


def _reseed(bootstrap: Bootstrap, offset: int) -> Bootstrap:
    return replace(bootstrap, seed=bootstrap.seed + offset)


def _bounds(estimates: Iterable[Estimate]) -> Floats:
    """The lower and the upper bounds as two rows, with NaN where there is no interval."""
    pairs = [(estimate.low, estimate.high) for estimate in estimates]
    return np.array(pairs, dtype=float).reshape(-1, 2).T

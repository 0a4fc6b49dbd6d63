"""A machine's scores against people's, on the same responses.

Where a figure needs one human score for a response that has several, each stands for an equal
part of the response. No rater is then "the first", and with one human nothing changes.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np

from secondpass.stats.arrays import Floats, Ints, Mask, Values, clean_difference, divide, sum_by
from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.disagreement import Disagreement, pool
from secondpass.stats.estimate import TAIL, Estimate
from secondpass.stats.pairwise import MAX_PANEL, each_pair, mean_kappa
from secondpass.stats.resample import BootstrapSample, Scores, resample
from secondpass.stats.smoothing import IMAGINED


@dataclass(frozen=True, kw_only=True)
class Responses:
    """`machine` has a score for each response. The rest have an entry for each human score,
    ordered by response and then by score; every response has at least one."""

    machine: Floats
    items: Ints
    humans: Floats
    raters: Ints

    def __len__(self) -> int:
        return len(self.machine)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.items, minlength=len(self))

    @property
    def human_means(self) -> Floats:
        return sum_by(self.items, self.humans, len(self)) / self.counts

    def where(self, keep: Mask) -> Self:
        if keep.all():
            return self
        rows = keep[self.items]
        return replace(
            self,
            machine=self.machine[keep],
            items=(np.cumsum(keep) - 1)[self.items[rows]],
            humans=self.humans[rows],
            raters=self.raters[rows],
        )

    @cached_property
    def panel(self) -> Ints | None:
        """Each score's rater, counted from 0, where the same few people scored every response."""
        present = np.bincount(self.raters) > 0
        complete = present.sum() <= MAX_PANEL and len(self.items) == len(self) * present.sum()
        return (np.cumsum(present) - 1)[self.raters] if complete else None


def resample_responses(
    given: Responses, values: Values | None, bootstrap: Bootstrap, groups: Ints | None = None
) -> BootstrapSample:
    """The machine is rater 0. The people of a pool sit in the order of their scores."""
    seats = given.panel
    if seats is None:
        seats = np.arange(len(given.items)) - (np.cumsum(given.counts) - given.counts)[given.items]
    scores = Scores(
        items=np.r_[np.arange(len(given)), given.items],
        scores=np.r_[given.machine, given.humans],
        raters=np.r_[np.zeros(len(given), dtype=np.intp), seats + 1],
        values=values,
    )
    return resample([scores], bootstrap=bootstrap, groups=groups)[0]


class Moments:
    """Means and variances over responses, for the data (row 0) and each resample."""

    def __init__(self, drawn: BootstrapSample) -> None:
        self.drawn, size, human = drawn, len(drawn.unit), drawn.raters != 0
        # Sums of squares keep their digits when taken about a score that occurs.
        scores = drawn.scores - np.quantile(drawn.scores[human], 0.5, method="lower")
        self.m = m = sum_by(drawn.items[~human], scores[~human], size)
        c, h, hh = (sum_by(drawn.items[human], scores[human] ** p, size) for p in range(3))
        self.c, self.h = c, h = c, h / c
        self.within = clean_difference(hh, c * h * h)
        apart = (m - h) ** 2 + self.within / c
        among = 2 * self.within / np.maximum(c - 1, 1)
        totals = drawn.sums(np.column_stack([np.ones(size), m, h, m * m, hh / c, apart, among])).T
        self.n = totals[0]
        self.mean_m, self.mean_h, mm, hh, self.apart, self.among = divide(totals[1:], self.n)
        self.var_m, self.var_h = (
            clean_difference(mm, self.mean_m**2),
            clean_difference(hh, self.mean_h**2),
        )
        self.bias = self.mean_m - self.mean_h

    def _sd(self, variance: Floats) -> Floats:
        return np.sqrt(variance * divide(self.n, self.n - 1))

    @property
    def smd(self) -> Floats:
        """The machine's mean less the humans', in the humans' standard deviations."""
        return divide(self.bias, self._sd(self.var_h))

    @property
    def spread(self) -> Floats:
        return np.sqrt(divide(self.var_m, self.var_h))

    @property
    def correlation(self) -> Floats:
        """Pearson's r: also the weighted kappa of a machine given the humans' mean and spread."""
        covariance = (self.var_m + self.var_h + self.bias**2 - self.apart) / 2
        return divide(covariance, np.sqrt(self.var_m * self.var_h))

    @property
    def alpha(self) -> Floats:
        """Krippendorff's interval alpha between the machine and a person."""
        expected = (self.var_m + self.var_h + self.bias**2 / 2) * 2 * self.n / (2 * self.n - 1)
        return 1 - divide(self.apart, expected)

    @property
    def prmse(self) -> Floats:
        """The share of the true score's variance that the machine explains (Loukina et al.)."""
        c, h = self.c, self.h
        terms = np.column_stack([c, c * c, c * h, c * h * h, self.within, c * (h - self.m) ** 2])
        total, squares, first, second, within, missed = self.drawn.sums(terms).T
        error = divide(within, total - self.n)
        between = clean_difference(second, first**2 / total) - (self.n - 1) * error
        true = divide(between, total - squares / total)
        return 1 - divide((missed - self.n * error) / total, np.where(true > 0, true, 0))

    def dsm(self, groups: Ints, size: int) -> Floats:
        """Each group's mean of z(machine) - z(human), as (size, 1 + resamples)."""
        every, group = np.arange(len(self.m)), groups[self.drawn.source]
        n, m, h = (self.drawn.tally(every, group, size, x).T for x in (None, self.m, self.h))
        z_m = divide(divide(m, n) - self.mean_m, self._sd(self.var_m))
        return z_m - divide(divide(h, n) - self.mean_h, self._sd(self.var_h))


def machine_and_human_kappas(
    drawn: BootstrapSample, *, panel: bool, nominal: bool = False
) -> tuple[Floats, Floats]:
    """The machine's kappa with people and theirs with each other, paired across resamples.

    A panel gives the mean over its raters and over its pairs. In a pool, where a pair of raters
    may share only a response or two, chance is taken from all human scores together.
    """
    if panel:
        each, people = each_pair(drawn, nominal=nominal).coefficient, drawn.columns.shape[1] - 1
        return mean_kappa(each[:, :people]), mean_kappa(each[:, people:])
    views = [drawn]
    if nominal:
        # Squared differences of each level's indicator add up to unweighted disagreement.
        views = [replace(drawn, scores=1.0 * (drawn.scores == s)) for s in np.unique(drawn.scores)]
    machine, human = zip(*map(_of_pool, views), strict=True)
    return pool(machine).coefficient, pool(human).coefficient


def kappa_gap(drawn: BootstrapSample, *, panel: bool, nominal: bool = False) -> Floats:
    """The first of `kappas` less the second, in the data (row 0) and each resample."""
    smoothed = not drawn.weights[0, -1]
    shaken = _one_out_of_line(drawn) if smoothed else drawn
    machine, human = machine_and_human_kappas(shaken, panel=panel, nominal=nominal)
    return machine - human


def _one_out_of_line(drawn: BootstrapSample) -> BootstrapSample:
    """Make each imagined disagreement the work of one scorer, who gives an extreme score.

    Where all three stray at once, both kappas fall and their difference hardly moves. What a
    small sample misses of the difference is a wild score by the machine alone, or by one person.
    Half of the imagined agreements become such items too.
    """
    assert drawn.raters is not None
    imagined = drawn.items - (len(drawn.unit) - IMAGINED)
    rows = np.flatnonzero((imagined >= 0) & ((imagined % 2 == 1) | (imagined % 4 == 0)))
    turn, real = np.unique(imagined[rows], return_inverse=True)[1], drawn.scores[imagined < 0]
    first = np.searchsorted(turn, turn)
    person = drawn.raters[rows] != 0
    first_person = person & (np.cumsum(person) - (np.cumsum(person) - person)[first] == 1)
    strays = np.where(turn % 2 == 0, ~person, first_person)
    scores, wild = drawn.scores.copy(), np.where(turn // 2 % 2, real.max(), real.min())
    scores[rows] = np.where(strays, wild, scores[rows][first])
    return replace(drawn, scores=scores)


def _of_pool(drawn: BootstrapSample) -> tuple[Disagreement, Disagreement]:
    each = Moments(drawn)
    with_machine = Disagreement(each.apart, each.var_m + each.var_h + each.bias**2)
    return with_machine, Disagreement(each.among, 2 * each.var_h * (each.c.min() > 1))


def human_exact(given: Responses) -> float:
    """The mean, over responses with two or more human scores, of the share of pairs that agree."""
    starts = np.flatnonzero(np.r_[True, (np.diff(given.items) != 0) | (np.diff(given.humans) != 0)])
    alike, counts = np.diff(starts, append=len(given.items)), given.counts[given.items[starts]]
    return float(np.sum(alike * (alike - 1) / (counts * (counts - 1))) / len(given))


def rank_correlation(a: Floats, b: Floats) -> Estimate:
    """Spearman's rho, with Bonett and Wright's interval on Fisher's z."""
    x, y = _ranks(a), _ranks(b)
    if not (length := math.sqrt((x @ x) * (y @ y))):
        return Estimate(None, reason="one side gave every response the same score")
    rho = min(max(float(x @ y) / length, -1.0), 1.0)
    if len(x) <= 3:
        return Estimate(rho, -1.0, 1.0)
    # A perfect order on a few responses is treated as one swap short of it, not as certainty.
    most = 1 - 12 / (len(x) ** 3 - len(x)) - 1e-15
    z = math.atanh(min(max(rho, -most), most))
    reach = NormalDist().inv_cdf(1 - TAIL) * math.sqrt((1 + rho**2 / 2) / (len(x) - 3))
    return Estimate(rho, min(math.tanh(z - reach), rho), max(math.tanh(z + reach), rho))


def _ranks(scores: Floats) -> Floats:
    _, index, counts = np.unique(scores, return_inverse=True, return_counts=True)
    centred: Floats = (np.cumsum(counts) - counts / 2 - len(scores) / 2)[index]
    return centred

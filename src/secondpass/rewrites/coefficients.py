"""The coefficients of one category under one version of its anchors."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from secondpass.agreement.categories import category_result
from secondpass.agreement.category_scores import CategoryScores
from secondpass.agreement.comparison import Comparison, build_comparison
from secondpass.agreement.results import CategoryResult, Headline
from secondpass.planning.simulation import SimulationModel
from secondpass.protocol.model import Protocol
from secondpass.ratings import among
from secondpass.rewrites.results import CategoryEstimate, Gain, RewriteVerdict
from secondpass.rewrites.round_scores import human_ratings_of, scored
from secondpass.stats.arrays import Ints
from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.disagreement import cohen, krippendorff
from secondpass.stats.estimate import Estimate, from_resamples
from secondpass.stats.moments import kappa_difference
from secondpass.stats.resample import Scores, resample
from secondpass.stats.verdict import compare_with_target
from secondpass.study.data import StudyData
from secondpass.study.rounds import Round


@dataclass(frozen=True)
class Scoring:
    """Some ratings, read in one category exactly as the study's first read was."""

    protocol: Protocol
    ratings: pd.DataFrame
    category: str

    @cached_property
    def comparison(self) -> Comparison:
        return build_comparison(self.protocol, self.ratings, hidden=frozenset(), blind=False)

    @cached_property
    def result(self) -> CategoryResult:
        return category_result(self.protocol, self.comparison, self.category)

    @property
    def paired(self) -> CategoryScores:
        return self.comparison.scores[self.category].paired

    @property
    def items(self) -> set[str]:
        """The items that have scores to compare."""
        return set(self.comparison.item_names[np.unique(self.paired.items)])

    def of(self, items: Collection[str]) -> "Scoring":
        kept = self.ratings[among(self.ratings["item"], tuple(items))]
        return Scoring(self.protocol, kept, self.category)

    def found(self, headline: Headline) -> CategoryEstimate:
        estimate: Estimate = getattr(self.result, headline)
        return CategoryEstimate(**vars(estimate), n=self.result.n, exact=self.result.exact)

    def model(self, headline: Headline) -> SimulationModel:
        """A model for simulating further scorings like this one."""
        model = SimulationModel.of(self.protocol, self.category, alpha=headline == "alpha")
        return model.spread_like(self.paired.scores)


def on_evidence(evidence: StudyData, each: Round, name: str) -> tuple[Scoring, bool]:
    """The scores that test a category, and whether old ones had to stand in for one side."""
    protocol, ratings = evidence.protocol, scored(evidence, each, each.test_items)
    new = Scoring(protocol, ratings, name)
    ratings = ratings[among(ratings["category"], (name,))]
    if each.route != "third_pass" or new.paired.n > 1 or ratings.empty:
        return new, False
    old = human_ratings_of(evidence, 1, each.test_items)
    if protocol.design.compares_passes:
        third = ratings[ratings["pass"] == ratings["pass"].min()]
        sides = [old[old["pass"] == 2].assign(**{"pass": 1}), third.assign(**{"pass": 2})]
    else:
        sides = [old[~old["rater"].isin(set(ratings["rater"]))], ratings]
    return Scoring(protocol, pd.concat(sides), name), True


def verdict_on(estimate: Estimate, target: float, *, cross_version: bool = False) -> RewriteVerdict:
    """The interval validates; the estimate alone only promises."""
    read = compare_with_target(estimate, target)
    if estimate.value is None or read.flagged:
        return "not_validated"
    return "validated" if read.certain and not cross_version else "promising"


def headline_for(*scorings: Scoring) -> Headline:
    """Alpha if any of them has more than two raters, so that a panel keeps its own target."""
    return "weighted_kappa" if all(each.comparison.sided for each in scorings) else "alpha"


def gain(new: Scoring, old: Scoring, headline: Headline) -> Gain | None:
    """Both ratings must come from one frame, so that they number their items alike."""
    both = new.items & old.items
    if len(both) < 2:
        return None
    new, old = new.of(both), old.of(both)
    bootstrap = new.protocol.bootstrap("gain", new.category)
    difference = _difference(new.paired, old.paired, headline, bootstrap)
    improved = difference.low is not None and difference.low > 0
    return Gain(old.found(headline), new.found(headline), difference, improved)


def _difference(
    new: CategoryScores, old: CategoryScores, headline: Headline, bootstrap: Bootstrap
) -> Estimate:
    """Items are resampled with both their scorings, so what the two share cancels."""
    values, level = new.values, new.scale.level
    if headline == "alpha":
        sets = [Scores(items=m.items, scores=m.scores, values=values) for m in (new, old)]
        after, before = (
            krippendorff(drawn, level) for drawn in resample(sets, bootstrap=bootstrap)
        )
        return from_resamples(after.coefficient - before.coefficient)
    _, *shared = np.intersect1d(_turns(new), _turns(old), return_indices=True)
    a, b = (m.scores.reshape(-1, 2)[rows] for m, rows in zip((new, old), shared, strict=True))
    if level != "nominal":
        return kappa_difference(
            (a[:, 0], a[:, 1]), (b[:, 0], b[:, 1]), values=values, bootstrap=bootstrap
        )
    items, sides = np.divmod(np.arange(a.size), 2)
    sets = [Scores(items=items, raters=sides, scores=m.ravel(), values=values) for m in (a, b)]
    after, before = (cohen(drawn, "unweighted") for drawn in resample(sets, bootstrap=bootstrap))
    return from_resamples(after.coefficient - before.coefficient)


def _turns(pairs: CategoryScores) -> Ints:
    """A key for each pair: its item and, where several people retested that, which of them."""
    items = pairs.items[::2].astype(np.int64)
    return items * 2**20 + np.arange(len(items)) - np.searchsorted(items, items)

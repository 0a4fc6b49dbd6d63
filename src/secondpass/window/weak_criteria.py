"""Criteria that are weak for everyone, which points to the rubric and not to a scorer."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

import numpy as np

from secondpass.stats.shares import wilson
from secondpass.stats.trend import clustered_share
from secondpass.window.comparisons import ScorePairs
from secondpass.window.criteria import Criterion
from secondpass.window.results import Source
from secondpass.window.scorings import count_distinct
from secondpass.window.state import WindowState

MIN_PAPERS = 5
MIN_SCORERS = 3
MIN_SHARE_UNDER_TARGET = 0.75
MIN_GAP_TO_OTHER_CRITERIA = 0.05


@dataclass(frozen=True, kw_only=True)
class TeamAgreement:
    """All scorers' share of matches on one criterion, with its 95% interval.

    The interval allows for clustering by paper and by scorer. `n_scorers` counts those with at
    least `MIN_PAPERS`.
    """

    criterion: Criterion
    source: Source
    n_papers: int
    share: float
    low: float
    high: float
    n_scorers: int
    n_under_target: int

    def is_weak(self, allowance: float = 0.0) -> bool:
        """Most scorers are under target, and the whole interval is under target + `allowance`."""
        return (
            self.n_scorers >= MIN_SCORERS
            and self.n_under_target >= MIN_SHARE_UNDER_TARGET * self.n_scorers
            and self.high < self.criterion.target + allowance
        )


def find_weak_criteria(
    state: WindowState, checks: ScorePairs, doubles: ScorePairs
) -> Iterator[TeamAgreement]:
    """Check papers decide first.

    Two scorers agree less with each other than either does with the key. So where there are check
    papers, double scores point to a criterion only if it also lags behind the other criteria.
    """
    with_key, with_partners = _team_agreement(state, checks), _team_agreement(state, doubles)
    for name in (criterion.name for criterion in state.criteria):
        if name in with_key and with_key[name].is_weak():
            yield with_key[name]
        elif name in with_partners:
            allowance = _lag_allowance(with_partners, name) if name in with_key else 0.0
            if with_partners[name].is_weak(allowance):
                yield with_partners[name]


def _lag_allowance(agreement: dict[str, TeamAgreement], name: str) -> float:
    """How far from its target a criterion must be to lag behind the others: 0 or less."""
    margins = [team.share - team.criterion.target for key, team in agreement.items() if key != name]
    # With no other criterion to lag behind, nothing is far enough.
    return min(median(margins) - MIN_GAP_TO_OTHER_CRITERIA, 0) if margins else -np.inf


def _team_agreement(state: WindowState, pairs: ScorePairs) -> dict[str, TeamAgreement]:
    """By criterion, for those with at least `MIN_PAPERS`."""
    _, items = np.unique(state.scorings.item[pairs.rows], return_inverse=True)
    agreement = {}
    for c, criterion in enumerate(state.criteria):
        scored = pairs.on_scale[c]
        item, rater = items[scored], pairs.rater[scored]
        if (n_papers := count_distinct(item)) < MIN_PAPERS:
            continue
        matched = 1.0 - criterion.missed(pairs.given[c], pairs.reference[c])[scored]
        low, high = wilson(*clustered_share(matched, item, rater))
        n_by_scorer = np.bincount(rater)
        enough = n_by_scorer >= MIN_PAPERS
        scorer_shares = np.bincount(rater, matched)[enough] / n_by_scorer[enough]
        agreement[criterion.name] = TeamAgreement(
            criterion=criterion,
            source=pairs.source,
            n_papers=n_papers,
            share=float(matched.mean()),
            low=float(low),
            high=float(high),
            n_scorers=len(scorer_shares),
            n_under_target=int(np.sum(scorer_shares < criterion.target)),
        )
    return agreement

"""Whether rewritten anchors reach the target on items that their author never studied."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from secondpass.analysis.checks import dated_before, gap_check
from secondpass.analysis.compared import among
from secondpass.analysis.evidence import Evidence
from secondpass.analysis.plan import good_rewrite, power
from secondpass.analysis.plan_trials import items_to_validate
from secondpass.analysis.rewrite_figures import Scoring, gain, headline_for
from secondpass.analysis.rewrite_results import (
    CategoryTest,
    Look,
    Prospect,
    Recorded,
    RoundResult,
    State,
    Validation,
    Verdict,
)
from secondpass.analysis.rewrite_scores import (
    WITHHELD,
    counted_items,
    development_under_way,
    peoples,
    round_progress,
    scored,
    withheld,
)
from secondpass.analysis.rewrite_wording import changes
from secondpass.errors import counted
from secondpass.protocol.rounds import Round, unspent, untouched
from secondpass.stats.estimate import Estimate
from secondpass.stats.verdict import judge

__all__ = ["WITHHELD", "Validation", "round_progress", "validation", "withheld"]

CERTAINTY = 0.8
"""The chance of validation for which the size of a further round is given."""


def validation(evidence: Evidence) -> Validation | None:
    """Every round as it stands. It works on what may be published, so it cannot show more."""
    record = evidence.record
    if not record.rounds:
        return None
    evidence = replace(evidence, ratings=withheld(evidence))
    rounds = tuple(_round(evidence, each) for each in record.rounds)
    latest = {test.category: test for each in rounds for test in each.categories}
    return Validation(
        study=record.protocol.name,
        digest=record.manifest.digest,
        categories=tuple(latest.values()),
        rounds=rounds,
        looks=tuple(look for each in record.rounds for look in _looks(each)),
    )


def verdict_on(estimate: Estimate, target: float, *, cross_version: bool = False) -> Verdict:
    """The interval validates; the estimate alone only promises."""
    read = judge(estimate, target)
    if estimate.value is None or read.flagged:
        return "not_validated"
    return "validated" if read.certain and not cross_version else "promising"


def look_at(evidence: Evidence, each: Round) -> dict[str, Any]:
    """What the log keeps of a look. Only a step that is about to record it may call this."""
    done = round_progress(evidence, each)
    tests = [_tested(evidence, each, name) for name in each.categories] if done.have else []
    return {
        "version": each.version,
        "missing": done.need - done.have,
        "categories": {test.category: _as_recorded(test) for test in tests},
    }


def prospects(evidence: Evidence, each: Round) -> tuple[Prospect, ...]:
    """What the round's items can decide, if scores spread as they did at the first read."""
    found = []
    for name in each.categories:
        first = _first_read(evidence, name)
        model = first.model(headline_for(first))
        # A category that some items lacked will lack as large a share of these.
        share = len(first.items) / max(len(evidence.record.sample), 1) or 1
        items = len(counted_items(evidence, each.evidence))
        chances = power(model, max(round(items * share), 2))
        needed = (
            None if chances.enough else items_to_validate(model, good_rewrite(model), CERTAINTY)
        )
        found.append(Prospect(name, chances, needed and round(needed / share)))
    return tuple(found)


def state_of(each: Round) -> State:
    if each.look or not each.end:
        return "tested" if each.look else "open"
    return "replaced" if each.end.kind == "rewrite" else "abandoned"


def _round(evidence: Evidence, each: Round) -> RoundResult:
    record, done = evidence.record, round_progress(evidence, each)
    return RoundResult(
        version=each.version,
        registered_at=each.entry.at,
        hypothesis=each.hypothesis,
        route=each.route,
        state=state_of(each),
        evidence=done.items,
        unused=len(unspent(record)) + len(untouched(record)),
        changes=changes(record, each),
        progress=done,
        development_under_way=development_under_way(evidence, each),
        reason=each.end.data.get("reason") if each.end else None,
        cautions=tuple(_cautions(evidence, each)) if each.look else (),
        categories=tuple(_test(evidence, each, name) for name in each.categories),
    )


def _first_read(evidence: Evidence, name: str) -> Scoring:
    return Scoring(evidence.protocol, evidence.version(1), name)


def _test(evidence: Evidence, each: Round, name: str) -> CategoryTest:
    if not each.look:
        return _untested(evidence, each, _first_read(evidence, name))
    test = _tested(evidence, each, name)
    recorded = Recorded(**each.look.data["categories"][name])
    test = replace(test, at_look=recorded, amended=_differ(recorded, _as_recorded(test)))
    if not (test.verdict == "promising" and test.holdout and test.holdout.value):
        return test
    model = _on_evidence(evidence, each, name)[0].model(test.headline)
    # An estimate that is this high and still in doubt rests on a few items, and on some luck.
    truth = min(round(test.holdout.value, 2), good_rewrite(model))
    return replace(test, needed=items_to_validate(model, truth, CERTAINTY))


def _untested(evidence: Evidence, each: Round, first: Scoring, *others: Scoring) -> CategoryTest:
    """All that can be said without the evidence."""
    protocol, name = evidence.protocol, first.category
    headline = headline_for(first, *others)
    tried = Scoring(protocol, scored(evidence, each, each.development), name)
    development = tried.found(headline_for(first, tried, *others)) if tried.paired.n else None
    return CategoryTest(
        category=name,
        label=protocol.rubric.label_of(name),
        version=each.version,
        verdict="exploratory" if development else "waiting" if each.open else "not_validated",
        headline=headline,
        target=getattr(protocol.targets_of(name), headline),
        first_read=first.found(headline),
        holdout=None,
        development=development,
        cross_version=False,
        gain=None,
        needed=None,
        at_look=None,
        amended=False,
    )


def _tested(evidence: Evidence, each: Round, name: str) -> CategoryTest:
    new, crossed = _on_evidence(evidence, each, name)
    first = _first_read(evidence, name)
    test = _untested(evidence, each, first, new)
    found = new.found(test.headline)
    return replace(
        test,
        verdict=verdict_on(found, test.target, cross_version=crossed),
        holdout=found,
        cross_version=crossed,
        gain=None if crossed else gain(new, first, test.headline),
    )


def _on_evidence(evidence: Evidence, each: Round, name: str) -> tuple[Scoring, bool]:
    """The scores that test a category, and whether old ones had to stand in for one side."""
    protocol, ratings = evidence.protocol, scored(evidence, each, each.evidence)
    new = Scoring(protocol, ratings, name)
    ratings = ratings[among(ratings["category"], (name,))]
    if each.route != "third_pass" or new.paired.n > 1 or ratings.empty:
        return new, False
    old = peoples(evidence, 1, each.evidence)
    if protocol.design == "retest":
        third = ratings[ratings["pass"] == ratings["pass"].min()]
        sides = [old[old["pass"] == 2].assign(**{"pass": 1}), third.assign(**{"pass": 2})]
    else:
        sides = [old[~old["rater"].isin(set(ratings["rater"]))], ratings]
    return Scoring(protocol, pd.concat(sides), name), True


def _as_recorded(test: CategoryTest) -> Recorded:
    assert test.holdout
    found = test.holdout
    return Recorded(
        test.verdict, test.headline, test.target, found.n, found.value, found.low, found.high
    )


def _differ(one: Recorded, other: Recorded) -> bool:
    if (one.verdict, one.target, one.n) != (other.verdict, other.target, other.n):
        return True
    return abs((one.value or 0) - (other.value or 0)) > 1e-9


def _looks(each: Round) -> Iterator[Look]:
    for name, recorded in each.look.data["categories"].items() if each.look else ():
        assert each.look
        yield Look(
            entry=each.look.number,
            at=each.look.at,
            version=each.version,
            route=each.route,
            spent=len(each.evidence),
            missing=each.look.data["missing"],
            category=name,
            result=Recorded(**recorded),
        )


def _cautions(evidence: Evidence, each: Round) -> Iterator[str]:
    """What weakens this very look."""
    assert each.look
    record, protocol = evidence.record, evidence.protocol
    if missing := each.look.data["missing"]:
        yield (
            f"The round was closed with {counted(missing, 'score')} missing. If the hard items "
            "are the ones left out, the figure is too high."
        )
    if dropped := len(record.dropped.intersection(each.evidence)):
        yield f"The evidence has lost {counted(dropped, 'item')} by amendment."
    if each.route == "third_pass":
        yield (
            "A third pass includes the items that the new anchors were written from, and its "
            "scorers had seen them all. Unseen items are the stronger test."
        )
    for name in each.categories:
        label = protocol.rubric.label_of(name)
        tries = sum(
            bool(e.look) and name in e.categories for e in record.rounds[: each.version - 1]
        )
        if tries > 1:
            yield f"This is look {tries} at {label}, and each look is another chance of luck."
        if _on_evidence(evidence, each, name)[0].result.quarantine == "prefilled":
            yield f"{label} is prefilled: a default that is accepted twice agrees with itself."
    yield from _timing(evidence, each)


def _timing(evidence: Evidence, each: Round) -> Iterator[str]:
    ratings = scored(evidence, each, each.evidence)
    if early := dated_before(evidence, ratings, each.entry.at):
        yield (
            f"Dated before the rewrite was registered: {counted(early, 'score')}. The test was "
            "not fixed in advance of them."
        )
    if evidence.protocol.design == "retest":
        gap = gap_check(evidence, ratings)
        yield from [gap.detail] if gap.outcome != "passed" else []

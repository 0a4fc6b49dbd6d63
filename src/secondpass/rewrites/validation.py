"""Whether rewritten anchors reach the target on items that their author never studied."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from secondpass.planning.power import good_rewrite, rewrite_power
from secondpass.planning.simulation import items_to_validate
from secondpass.rewrites.anchors import changes
from secondpass.rewrites.cautions import cautions
from secondpass.rewrites.coefficients import Scoring, gain, headline_for, on_evidence, verdict_on
from secondpass.rewrites.draws import unspent, untouched
from secondpass.rewrites.results import (
    CategoryTest,
    Look,
    Prospect,
    Recorded,
    RoundResult,
    RoundState,
    Validation,
)
from secondpass.rewrites.round_scores import (
    counted_items,
    development_under_way,
    publishable_ratings,
    round_progress,
    scored,
)
from secondpass.study.data import StudyData
from secondpass.study.rounds import Round

CERTAINTY = 0.8
"""The chance of validation for which the size of a further round is given."""
_RISING = ("not_validated", "promising", "validated")


def validate_rounds(evidence: StudyData) -> Validation | None:
    """Every round as it stands. It works on what may be published, so it cannot show more."""
    record = evidence.record
    if not record.rounds:
        return None
    evidence = replace(evidence, ratings=publishable_ratings(evidence))
    rounds = tuple(_round(evidence, each) for each in record.rounds)
    latest = {test.category: test for each in rounds for test in each.categories}
    return Validation(
        study=record.protocol.name,
        digest=record.manifest.digest,
        categories=tuple(latest.values()),
        rounds=rounds,
        looks=tuple(look for each in record.rounds for look in _looks(each)),
    )


def look_at(evidence: StudyData, each: Round) -> dict[str, Any]:
    """What the log keeps of a look. Only a step that is about to record it may call this."""
    done = round_progress(evidence, each)
    tests = [_tested(evidence, each, name) for name in each.categories] if done.have else []
    return {
        "version": each.version,
        "missing": done.need - done.have,
        "categories": {test.category: _as_recorded(test) for test in tests},
    }


def prospects(evidence: StudyData, each: Round) -> tuple[Prospect, ...]:
    """What the round's items can decide, if scores spread as they did at the first read."""
    found = []
    for name in each.categories:
        first = _first_read(evidence, name)
        model = first.model(headline_for(first))
        # A category that some items lacked will lack as large a share of these.
        share = len(first.items) / max(len(evidence.record.sample), 1) or 1
        items = len(counted_items(evidence, each.test_items))
        chances = rewrite_power(model, max(round(items * share), 2))
        needed = (
            None if chances.enough else items_to_validate(model, good_rewrite(model), CERTAINTY)
        )
        found.append(Prospect(name, chances, needed and round(needed / share)))
    return tuple(found)


def state_of(each: Round) -> RoundState:
    if each.look or not each.end:
        return "tested" if each.look else "open"
    return "replaced" if each.end.kind == "rewrite" else "abandoned"


def _round(evidence: StudyData, each: Round) -> RoundResult:
    record, done = evidence.record, round_progress(evidence, each)
    tests = tuple(_test(evidence, each, name) for name in each.categories)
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
        cautions=tuple(cautions(evidence, each, tests)),
        categories=tests,
    )


def _first_read(evidence: StudyData, name: str) -> Scoring:
    return Scoring(evidence.protocol, evidence.version(1), name)


def _test(evidence: StudyData, each: Round, name: str) -> CategoryTest:
    if not each.look:
        return _untested(evidence, each, _first_read(evidence, name))
    test = _tested(evidence, each, name)
    recorded = Recorded(**each.look.data["categories"][name])
    now = test.verdict
    test = replace(
        test,
        # Otherwise a correction, a dropped item or a kinder target would be a second look.
        verdict=min(now, recorded.verdict, key=_RISING.index),
        at_look=recorded,
        as_amended=now if _differ(recorded, _as_recorded(test)) else None,
    )
    if not (now == "promising" and test.holdout and test.holdout.value):
        return test
    model = on_evidence(evidence, each, name)[0].model(test.headline)
    # An estimate that is this high and still in doubt rests on a few items, and on some luck.
    truth = min(round(test.holdout.value, 2), good_rewrite(model))
    return replace(test, needed=items_to_validate(model, truth, CERTAINTY))


def _untested(evidence: StudyData, each: Round, first: Scoring, *others: Scoring) -> CategoryTest:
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
        as_amended=None,
    )


def _tested(evidence: StudyData, each: Round, name: str) -> CategoryTest:
    new, crossed = on_evidence(evidence, each, name)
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
    if not each.look:
        return
    for name, recorded in each.look.data["categories"].items():
        yield Look(
            entry=each.look.number,
            at=each.look.at,
            version=each.version,
            route=each.route,
            spent=len(each.test_items),
            missing=each.look.data["missing"],
            category=name,
            result=Recorded(**recorded),
        )

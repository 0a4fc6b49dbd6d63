"""Whether rewritten anchors reach the target on items that their author never studied."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from secondpass.agreement.categories import is_prefilled
from secondpass.planning.sample_size import items_to_validate
from secondpass.rewrites.anchors import list_changes
from secondpass.rewrites.cautions import list_cautions
from secondpass.rewrites.coefficients import (
    CategoryRatings,
    choose_headline,
    first_read_ratings,
    judge_rewrite,
    paired_gain,
    ratings_on_test_items,
)
from secondpass.rewrites.draws import undrawn_items, unspent_items
from secondpass.rewrites.results import (
    CategoryLook,
    CategoryTest,
    RecordedTest,
    RewriteVerdict,
    RoundResult,
    RoundState,
    Validation,
)
from secondpass.rewrites.round_scores import (
    development_under_way,
    publishable_ratings,
    round_progress,
    round_ratings,
)
from secondpass.study.data import StudyData
from secondpass.study.rounds import Round

TARGET_POWER = 0.8
"""The chance of validation for which the size of a further round is worked out."""
_WORST_TO_BEST = ("not_validated", "promising", "validated")


def validate_rounds(data: StudyData) -> Validation | None:
    """Every round as it stands. Blind scores are withheld first, so none can leak into it."""
    record = data.record
    if not record.rounds:
        return None
    data = replace(data, ratings=publishable_ratings(data))
    results = tuple(_round_result(data, round_) for round_ in record.rounds)
    latest_tests = {test.category: test for result in results for test in result.categories}
    return Validation(
        study=record.protocol.name,
        digest=record.manifest.digest,
        categories=tuple(latest_tests.values()),
        rounds=results,
        looks=tuple(look for round_ in record.rounds for look in _logged_looks(round_)),
    )


def look_entry(data: StudyData, round_: Round) -> dict[str, Any]:
    """The log entry of a round's look. This unblinds the test items, so the caller must log it."""
    progress = round_progress(data, round_)
    scored_categories = round_.categories if progress.have else ()
    return {
        "version": round_.version,
        "missing": progress.need - progress.have,
        "categories": {
            category: _to_recorded(_unblinded_test(data, round_, category))
            for category in scored_categories
        },
        "closed": False,
    }


def closing_entry(data: StudyData, round_: Round, reason: str) -> dict[str, Any]:
    """The log entry that ends a round. It is also the round's look, unless that has been taken."""
    if round_.look:
        entry = {"version": round_.version, "missing": 0, "categories": {}}
    else:
        entry = look_entry(data, round_)
    return entry | {"closed": True, "reason": reason}


def round_state(round_: Round) -> RoundState:
    if round_.look:
        return "tested"
    if not round_.end:
        return "open"
    return "replaced" if round_.end.kind == "rewrite" else "abandoned"


def _round_result(data: StudyData, round_: Round) -> RoundResult:
    record, progress = data.record, round_progress(data, round_)
    tests = tuple(_category_test(data, round_, category) for category in round_.categories)
    return RoundResult(
        version=round_.version,
        registered_at=round_.entry.at,
        hypothesis=round_.hypothesis,
        route=round_.route,
        state=round_state(round_),
        evidence=progress.items,
        unused=len(unspent_items(record)) + len(undrawn_items(record)),
        changes=list_changes(record, round_),
        progress=progress,
        development_under_way=development_under_way(data, round_),
        reason=round_.end.data.get("reason") if round_.end else None,
        cautions=tuple(list_cautions(data, round_, tests)),
        categories=tests,
    )


def _category_test(data: StudyData, round_: Round, category: str) -> CategoryTest:
    """A category's result on the current data, held to what the look recorded."""
    if not round_.look:
        return _blind_test(data, round_, first_read_ratings(data, category))
    current = _unblinded_test(data, round_, category)
    at_look = RecordedTest(**round_.look.data["categories"][category])
    verdict_at_look = at_look.verdict
    if current.prefilled and verdict_at_look == "validated":
        verdict_at_look = "promising"
    amended = _differs(_to_recorded(current), replace(at_look, verdict=verdict_at_look))
    return replace(
        current,
        # A verdict can only fall after the look. Otherwise a correction, a dropped item or a lower
        # target would amount to a second look.
        verdict=min(current.verdict, at_look.verdict, key=_WORST_TO_BEST.index),
        at_look=at_look,
        as_amended=current.verdict if amended else None,
        needed=_fresh_items_needed(data, round_, current),
    )


def _blind_test(
    data: StudyData, round_: Round, first_read: CategoryRatings, *tested: CategoryRatings
) -> CategoryTest:
    """All that can be said without the test items' scores.

    After the look, their ratings are passed as `tested`, only to help choose the coefficient.
    """
    protocol, category = data.protocol, first_read.category
    headline = choose_headline(first_read, *tested)
    ratings = CategoryRatings(protocol, round_ratings(data, round_, round_.development), category)
    verdict: RewriteVerdict
    if ratings.paired.n:
        development = ratings.estimate(choose_headline(first_read, ratings, *tested))
        verdict = "exploratory"
    else:
        development = None
        verdict = "waiting" if round_.open else "not_validated"
    return CategoryTest(
        category=category,
        label=protocol.rubric.label_of(category),
        version=round_.version,
        verdict=verdict,
        headline=headline,
        target=getattr(protocol.targets_of(category), headline),
        first_read=first_read.estimate(headline),
        holdout=None,
        development=development,
        cross_version=False,
        prefilled=is_prefilled(protocol, round_ratings(data, round_, round_.test_items), category),
        gain=None,
        needed=None,
        at_look=None,
        as_amended=None,
    )


def _unblinded_test(data: StudyData, round_: Round, category: str) -> CategoryTest:
    tested = ratings_on_test_items(data, round_, category)
    first_read = first_read_ratings(data, category)
    test = _blind_test(data, round_, first_read, tested)
    test = replace(test, cross_version=tested.cross_version)
    estimate = tested.estimate(test.headline)
    return replace(
        test,
        verdict=judge_rewrite(estimate, test.target, can_validate=test.can_validate),
        holdout=estimate,
        gain=None if tested.cross_version else paired_gain(tested, first_read, test.headline),
    )


def _fresh_items_needed(data: StudyData, round_: Round, test: CategoryTest) -> int | None:
    """The size of a further round that would probably validate a promising rewrite."""
    if test.prefilled or not (test.verdict == "promising" and test.holdout and test.holdout.value):
        return None
    model = ratings_on_test_items(data, round_, test.category).simulation_model(test.headline)
    # A very high estimate that is still in doubt rests on few items and is likely too high.
    truth = min(round(test.holdout.value, 2), model.good_rewrite)
    return items_to_validate(model, truth, TARGET_POWER)


def _to_recorded(test: CategoryTest) -> RecordedTest:
    estimate = test.holdout
    assert estimate
    return RecordedTest(
        verdict=test.verdict,
        headline=test.headline,
        target=test.target,
        n=estimate.n,
        value=estimate.value,
        low=estimate.low,
        high=estimate.high,
    )


def _differs(current: RecordedTest, at_look: RecordedTest) -> bool:
    if (current.verdict, current.target, current.n) != (at_look.verdict, at_look.target, at_look.n):
        return True
    return abs((current.value or 0) - (at_look.value or 0)) > 1e-9


def _logged_looks(round_: Round) -> Iterator[CategoryLook]:
    if not round_.look:
        return
    for category, recorded in round_.look.data["categories"].items():
        yield CategoryLook(
            entry=round_.look.number,
            at=round_.look.at,
            version=round_.version,
            route=round_.route,
            spent=len(round_.test_items),
            missing=round_.look.data["missing"],
            category=category,
            result=RecordedTest(**recorded),
        )

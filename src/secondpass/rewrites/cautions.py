"""What weakens a round's test without changing its verdict."""

from collections.abc import Iterator, Sequence

from secondpass.errors import counted, some_of
from secondpass.rewrites.coefficients import on_evidence, verdict_on
from secondpass.rewrites.results import CategoryTest, verdict_label
from secondpass.rewrites.round_scores import human_ratings_of, scored
from secondpass.study.amendments import list_amendments
from secondpass.study.data import StudyData
from secondpass.study.record import Record
from secondpass.study.rounds import Round
from secondpass.study.timing import dated_before, gap_check

_SELDOM_ALL_EQUAL = 20


def cautions(evidence: StudyData, each: Round, tests: Sequence[CategoryTest]) -> Iterator[str]:
    yield from _new_names(evidence, each)
    if not each.look:
        return
    if missing := each.look.data["missing"]:
        yield (
            f"The round was closed with {counted(missing, 'score')} missing. If the hard items "
            "are the ones left out, the figure is too high."
        )
    if each.route == "third_pass":
        yield (
            "A third pass includes the items that the new anchors were written from, and its "
            "scorers had seen them all. Unseen items are the stronger test."
        )
    yield from _amended(evidence.record, each)
    for test in tests:
        yield from _of_category(evidence, each, test)
    yield from _timing(evidence, each)


def _new_names(evidence: StudyData, each: Round) -> Iterator[str]:
    """A name typed in two ways stalls a retest, and in a panel it agrees with itself."""
    known = set(human_ratings_of(evidence, 1, evidence.record.sample)["rater"].unique())
    new = sorted(
        set(human_ratings_of(evidence, each.version, each.items)["rater"].unique()) - known
    )
    if known and new:
        yield (
            f"Not among those who scored under the original anchors: {some_of(new)}. If that is "
            "another spelling of a name, join the two under input.aliases in study.yaml."
        )


def _amended(record: Record, each: Round) -> Iterator[str]:
    """Whoever amends before a look may have seen the scores, in the inbox or through SQL."""
    assert each.look
    if dropped := len(record.dropped.intersection(each.test_items)):
        yield f"The evidence has lost {counted(dropped, 'item')} by amendment."
    # A round that gave way without a look handed its items on.
    earlier = record.rounds[: each.version - 1]
    began = next(e.entry.number for e in earlier if set(e.test_items) & set(each.test_items))
    read = next(entry.number for entry in record.all("file") if entry.number > began)
    if changes := [
        amendment.change
        for amendment in list_amendments(record)
        if read < amendment.entry < each.look.number and amendment.action != "drop"
    ]:
        yield f"Amended while the evidence was coming in: {some_of(changes, 3)}."


def _of_category(evidence: StudyData, each: Round, test: CategoryTest) -> Iterator[str]:
    record, name, found = evidence.record, test.category, test.holdout
    assert found
    tries = sum(bool(e.look) and name in e.categories for e in record.rounds[: each.version - 1])
    if tries > 1:
        yield f"This is look {tries} at {test.label}, and each look is another chance of luck."
    frozen = record.manifest.protocol
    if name in frozen.rubric.categories:
        target = getattr(frozen.targets_of(name), test.headline)
        if target != test.target:
            then = verdict_on(found, target, cross_version=test.cross_version)
            yield f"Against its frozen target of {target:g}, {test.label} is {verdict_label(then)}."
    if on_evidence(evidence, each, name)[0].result.quarantine == "prefilled":
        yield f"{test.label} is prefilled: a default that is accepted twice agrees with itself."
    if found.exact == 1 and found.n >= _SELDOM_ALL_EQUAL:
        yield (
            f"No two scores of {test.label} differ. Check that one set of scores was not handed "
            "in twice."
        )


def _timing(evidence: StudyData, each: Round) -> Iterator[str]:
    ratings = scored(evidence, each, each.test_items)
    if early := dated_before(evidence, ratings, each.entry.at):
        yield (
            f"Dated before the rewrite was registered: {counted(early, 'score')}. The test was "
            "not fixed in advance of them."
        )
    if evidence.protocol.design.compares_passes:
        gap = gap_check(evidence, ratings)
        yield from [gap.detail] if gap.outcome != "passed" else []

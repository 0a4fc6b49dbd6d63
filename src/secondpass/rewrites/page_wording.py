"""A validation's findings as sentences."""

from collections.abc import Iterator, Mapping

from secondpass.agreement.page_wording import format_against_target
from secondpass.agreement.results import TargetCheck
from secondpass.errors import counted, some_of
from secondpass.planning.sample_size import MAX_ITEMS_NEEDED
from secondpass.planning.wording import COEFFICIENT_SYMBOLS
from secondpass.report.blocks import Text, Tone
from secondpass.rewrites.results import (
    CategoryEstimate,
    CategoryTest,
    Gain,
    RecordedTest,
    RewriteVerdict,
    RoundResult,
    Validation,
    verdict_label,
)
from secondpass.rewrites.validation import TARGET_POWER
from secondpass.stats.estimate import Estimate

VERDICT_TONES: Mapping[RewriteVerdict, Tone] = {
    "validated": "good",
    "promising": "warn",
    "not_validated": "bad",
    "exploratory": "muted",
    "waiting": "muted",
}
_VERDICT_PHRASES: Mapping[RewriteVerdict, str] = {
    "validated": "validated",
    "promising": "promising, not validated",
    "not_validated": "not validated",
    "exploratory": "exploratory figures only, no test",
    "waiting": "waiting for scores",
}
_TONES_WORST_FIRST: tuple[Tone, ...] = ("bad", "warn", "muted", "good")


def validation_answer(validation: Validation) -> Text:
    """Every rewritten category's verdict, with one sentence for those that share a verdict."""
    labels_by_phrase: dict[str, list[str]] = {}
    for test in validation.categories:
        labels_by_phrase.setdefault(_verdict_phrase(test), []).append(test.label)
    answer = " ".join(
        f"New anchors for {some_of(labels)}: {phrase}."
        for phrase, labels in labels_by_phrase.items()
    )
    tones = [VERDICT_TONES[test.verdict] for test in validation.categories]
    worst_tone = min(tones, key=_TONES_WORST_FIRST.index)
    return Text(answer, "plain" if worst_tone == "muted" else worst_tone)


def _verdict_phrase(test: CategoryTest) -> str:
    if test.prefilled and test.verdict == "promising":
        return "not validated, because the scores may have been prefilled"
    if test.at_look and test.as_amended and test.as_amended != test.at_look.verdict:
        at_look, as_amended = verdict_label(test.at_look.verdict), verdict_label(test.as_amended)
        return f"{at_look} at the look, {as_amended} as amended"
    return _VERDICT_PHRASES[test.verdict]


def describe_round(round_: RoundResult) -> Iterator[Text]:
    """Where the round stands, what it showed for each category, and its cautions."""
    if round_.state == "open":
        yield _describe_progress(round_)
    elif round_.state == "replaced":
        yield Text("A later version took its place before any evidence was scored.", "muted")
    elif round_.state == "abandoned":
        yield Text("It was closed before any evidence was scored, and spent no item.", "muted")
    for test in round_.categories:
        if test.holdout:
            yield _describe_estimate(test, test.holdout, round_.unused)
        if test.at_look and test.as_amended:
            yield _describe_amendment(test.label, test.at_look)
        if test.gain and test.gain.difference.value is not None:
            yield _describe_gain(test.label, test.gain)
    if round_.development_under_way:
        yield Text("Development figures wait until the pass over those items is complete.")
    for caution in round_.cautions:
        yield Text(caution, "warn")


def _describe_progress(round_: RoundResult) -> Text:
    progress = round_.progress
    text = (
        f"{progress.have:,} of {counted(progress.need, 'score')} on the evidence are in, and no "
        "figure is shown until all are."
    )
    if progress.gaps:
        gaps = (f"{gap.item} {gap.category} ({gap.missing})" for gap in progress.gaps)
        text += f" Missing: {some_of(gaps, 5)}."
    if not progress.have:
        return Text(f"{text} Scores under the new anchors go in inbox/v{round_.version}/.")
    if round_.route == "third_pass":
        text += " Closed after one scoring, it is read against the old: at best promising."
    return Text(
        f'{text} If the rest will never come: `secondpass validate --close --reason "..."`.'
    )


def _describe_estimate(test: CategoryTest, estimate: CategoryEstimate, unused_items: int) -> Text:
    """How the estimate on the test items compares with the target."""
    if estimate.value is None:
        return Text(f"{test.label}: there is no coefficient to judge, as {estimate.reason}.", "bad")
    value, low = _format_coefficient(estimate.value, test), _format_coefficient(estimate.low, test)
    symbol, target = COEFFICIENT_SYMBOLS[test.headline], f"the target of {test.target:g}"
    text = f"{test.label}: {symbol} is {value} on {counted(estimate.n, 'item')}"
    current_verdict = test.as_amended or test.verdict
    if test.cross_version:
        text += ", new scores against old. A cross-version figure can never validate."
    elif test.prefilled and current_verdict == "promising":
        text += ", but a figure from prefilled scores can never validate."
    elif current_verdict == "validated":
        text += f", and even the interval's lower end, {low}, meets {target}."
    elif current_verdict == "promising":
        text += f", but the interval reaches down to {low}, under {target}."
    else:
        text += f", under {target}."
    if current_verdict == "promising" and not test.prefilled:
        text += f" {_describe_further_round(test.needed, unused_items)}"
    return Text(text, VERDICT_TONES[test.verdict])


def _format_coefficient(value: float | None, test: CategoryTest) -> str:
    """The value, with enough digits to show which side of the target it is on."""
    flagged = value is not None and value < test.target
    return format_against_target(
        TargetCheck(test.headline, Estimate(value), test.target, flagged, certain=False)
    )


def _describe_further_round(needed: int | None, unused_items: int) -> str:
    if not needed:
        return (
            f"So near the target, even {MAX_ITEMS_NEEDED:,} fresh items would hardly validate it."
        )
    shortage = f" items.csv has {unused_items:,} left; add more." if unused_items < needed else ""
    return (
        f"If the estimate holds, a round on about {needed:,} fresh items validates it "
        f"{TARGET_POWER:.0%} of the time (`rewrite --again --size {needed}`).{shortage}"
    )


def _describe_amendment(label: str, at_look: RecordedTest) -> Text:
    return Text(
        f"{label} was {verdict_label(at_look.verdict)} at the look, with {at_look.estimate} on "
        f"{counted(at_look.n, 'item')} against {at_look.target:g}. The figures here differ from "
        "that, through an amendment made after it, which can lower a verdict and never raise one.",
        "warn",
    )


def _describe_gain(label: str, gain: Gain) -> Text:
    if gain.improved:
        finding = "better"
    elif gain.difference.high is not None and gain.difference.high < 0:
        finding = "worse"
    else:
        finding = "not shown to be better"
    return Text(
        f"{label}: on the {counted(gain.new.n, 'item')} scored under both, the new anchors are "
        f"{finding}: the change is {gain.difference}."
    )

"""A rewrite's verdict in plain words."""

from collections.abc import Mapping

from secondpass.agreement.page_wording import rounded
from secondpass.agreement.results import TargetCheck
from secondpass.errors import counted, some_of
from secondpass.planning.simulation import MAX_ITEMS_NEEDED
from secondpass.planning.summary import COEFFICIENT_SYMBOLS
from secondpass.report.blocks import Text, Tone
from secondpass.rewrites.results import (
    CategoryTest,
    RewriteVerdict,
    RoundResult,
    Validation,
    verdict_label,
)
from secondpass.rewrites.validation import CERTAINTY
from secondpass.stats.estimate import Estimate

TONES: Mapping[RewriteVerdict, Tone] = {
    "validated": "good",
    "promising": "warn",
    "not_validated": "bad",
    "exploratory": "muted",
    "waiting": "muted",
}


def validation_answer(validation: Validation) -> Text:
    """Every rewritten category's verdict, in a sentence for each kind."""
    kinds: dict[str, list[str]] = {}
    for test in validation.categories:
        kinds.setdefault(_standing(test), []).append(test.label)
    said = " ".join(f"New anchors for {some_of(labels)}: {kind}." for kind, labels in kinds.items())
    tones = {TONES[test.verdict] for test in validation.categories}
    worst: tuple[Tone, ...] = ("bad", "warn", "muted", "good")
    tone = next(each for each in worst if each in tones)
    return Text(said, "plain" if tone == "muted" else tone)


def _standing(test: CategoryTest) -> str:
    if test.at_look and test.as_amended and test.as_amended != test.at_look.verdict:
        at_look, as_amended = verdict_label(test.at_look.verdict), verdict_label(test.as_amended)
        return f"{at_look} at the look, {as_amended} as amended"
    return {
        "validated": "validated",
        "promising": "promising, not validated",
        "not_validated": "not validated",
        "exploratory": "exploratory figures only, no test",
        "waiting": "waiting for scores",
    }[test.verdict]


def finding(test: CategoryTest, each: RoundResult) -> Text | None:
    """What the look showed about the target."""
    found = test.holdout
    if found is None:
        return None
    if found.value is None:
        return Text(f"{test.label}: there is no coefficient to judge, as {found.reason}.", "bad")
    value, low = (_beside(number, test) for number in (found.value, found.low))
    said = f"{test.label}: {COEFFICIENT_SYMBOLS[test.headline]} is {value} on {counted(found.n, 'item')}"
    target, now = f"the target of {test.target:g}", test.as_amended or test.verdict
    if test.cross_version:
        said += ", new scores against old. A cross-version figure can never validate."
    elif now == "validated":
        said += f", and even the interval's lower end, {low}, meets {target}."
    elif now == "promising":
        said += f", but the interval reaches down to {low}, under {target}."
    else:
        said += f", under {target}."
    return Text(said + _further(test, each) * (now == "promising"), TONES[test.verdict])


def _beside(value: float | None, test: CategoryTest) -> str:
    under = value is not None and value < test.target
    return rounded(TargetCheck(test.headline, Estimate(value), test.target, under, certain=False))


def _further(test: CategoryTest, each: RoundResult) -> str:
    if not test.needed:
        return (
            f" So near the target, even {MAX_ITEMS_NEEDED:,} fresh items would hardly validate it."
        )
    short = f" items.csv has {each.unused:,} left; add more." * (each.unused < test.needed)
    return (
        f" If the estimate holds, a round on about {test.needed:,} fresh items validates it "
        f"{CERTAINTY:.0%} of the time (`rewrite --again --size {test.needed}`).{short}"
    )


def improvement(test: CategoryTest) -> Text | None:
    """The second claim: whether the new anchors do better than the old."""
    if test.gain is None or test.gain.difference.value is None:
        return None
    change = test.gain.difference
    worse = change.high is not None and change.high < 0
    shown = "better" if test.gain.improved else "worse" if worse else "not shown to be better"
    return Text(
        f"{test.label}: on the {counted(test.gain.new.n, 'item')} scored under both, the new "
        f"anchors are {shown}: the change is {change}."
    )


def amendment(test: CategoryTest) -> Text | None:
    if not (test.as_amended and (then := test.at_look)):
        return None
    return Text(
        f"{test.label} was {verdict_label(then.verdict)} at the look, with {then.estimate} on "
        f"{counted(then.n, 'item')} against {then.target:g}. The figures here differ from that, "
        "through an amendment made after it, which can lower a verdict and never raise one.",
        "warn",
    )


def standing(each: RoundResult) -> Text | None:
    """Where a round that has had no look stands."""
    done = each.progress
    if each.state == "replaced":
        return Text("A later version took its place before any evidence was scored.", "muted")
    if each.state == "abandoned":
        return Text("It was closed before any evidence was scored, and spent no item.", "muted")
    if each.state == "tested":
        return None
    gaps = some_of((f"{gap.item} {gap.category} ({gap.missing})" for gap in done.gaps), 5)
    said = (
        f"{done.have:,} of {counted(done.need, 'score')} on the evidence are in, and no figure is "
        "shown until all are." + f" Missing: {gaps}." * bool(gaps)
    )
    if each.route == "third_pass" and done.have:
        said += " Closed after one scoring, it is read against the old: at best promising."
    if done.have:
        said += ' If the rest will never come: `secondpass validate --close --reason "..."`.'
    else:
        said += f" Scores under the new anchors go in inbox/v{each.version}/."
    return Text(said)

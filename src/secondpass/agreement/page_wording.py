"""Agreement in plain words: the answer, the readings and the limits."""

from collections.abc import Iterator, Sequence

from secondpass.agreement.results import (
    Agreement,
    AgreementFigures,
    CategoryResult,
    Dominant,
    TargetCheck,
)
from secondpass.errors import and_list, counted
from secondpass.report.blocks import Text, Tone

MEASURES = {
    "weighted_kappa": "weighted kappa",
    "alpha": "alpha",
    "exact": "exact agreement",
    "adjacent": "adjacent agreement",
    "decision": "agreement on pass or fail",
    "near_line": "exact agreement beside the pass mark",
}
_SMALL = 50


def labels_of(result: Agreement) -> dict[str, str]:
    return {each.category: each.label for each in result.categories}


def headline_name(result: Agreement) -> str:
    """Unordered levels have no weights."""
    unordered = all(each.level == "nominal" for each in result.categories)
    name = MEASURES[result.pooled.headline]
    return name.removeprefix("weighted ") if unordered else name


def reading(figures: AgreementFigures) -> Text:
    if isinstance(figures, CategoryResult) and figures.quarantined:
        return Text("in quarantine", "muted")
    if figures.flagged and not figures.targets[0].flagged:
        missed = next(check.measure for check in figures.targets if check.flagged)
        return Text(f"misses {missed.replace('_', ' ')}", "bad")
    if figures.flagged:
        return Text("under target", "bad") if figures.certain else Text("under, in doubt", "bad")
    if figures.estimate.value is None:
        return Text("not estimable", "muted")
    return Text("meets target", "good") if figures.certain else Text("meets, in doubt")


def rounded(check: TargetCheck) -> str:
    """The value, with as many digits as it takes to show which side of its target it is on."""
    value = check.estimate.value
    if value is None:
        return "N/A"
    fitting = (d for d in range(2, 9) if (round(value, d) < check.target) == check.flagged)
    digits = next(fitting, 9)
    return f"{value:z.{digits}f}" if _is_coefficient(check) else f"{value:.{digits - 2}%}"


def target_of(check: TargetCheck) -> str:
    return f"{check.target:g}" if _is_coefficient(check) else f"{check.target * 100:g}%"


def _is_coefficient(check: TargetCheck) -> bool:
    return check.measure in ("weighted_kappa", "alpha")


def answer(result: Agreement) -> Text:
    counting = [each for each in result.categories if not each.quarantined]
    judged = [each for each in counting if each.estimate.value is not None or each.flagged]
    if not judged:
        return Text(_nothing_judged(result, counting), "muted")
    tone: Tone = "bad" if result.flagged else "good" if all(c.certain for c in judged) else "plain"
    sentences = _shortfall(result, judged) if result.flagged else _success(result, judged)
    said = " ".join([*sentences, *_standing_out(result), *_weakest_group(result)])
    return Text(f"So far: {said}" if result.interim else said, tone)


def _nothing_judged(result: Agreement, counting: Sequence[CategoryResult]) -> str:
    if not any(each.n for each in result.categories):
        twice = "in both passes" if result.design == "retest" else "by two people"
        return f"No item has been scored {twice}, so there is no agreement between people to show."
    if not any(each.n for each in counting):
        return "Every category with scores to compare is in quarantine, so none is judged."
    reason = next(each.estimate.reason for each in counting if each.n)
    return f"Agreement cannot be estimated: {reason}."


def _detail(result: Agreement, check: TargetCheck) -> str:
    name = headline_name(result) if _is_coefficient(check) else MEASURES[check.measure]
    return f"{name} is {rounded(check)} against a target of {target_of(check)}"


def _margin(check: TargetCheck) -> float:
    return (check.estimate.value or 0) - check.target


def _shortfall(result: Agreement, judged: Sequence[CategoryResult]) -> Iterator[str]:
    flagged = result.flagged
    missed = [(each, check) for each in flagged for check in each.targets if check.flagged]
    worst, check = min(missed, key=lambda miss: (not _is_coefficient(miss[1]), _margin(miss[1])))
    detail = _detail(result, check)
    if len(flagged) == 1:
        who = "Agreement" if len(result.categories) == 1 else worst.label
        yield f"{who} falls short: {detail}."
    else:
        every = len(flagged) == len(judged)
        who = and_list([each.label for each in flagged])
        yield f"{f'All {len(judged)} categories' if every and judged[2:] else who} fall short."
        yield f"The weakest is {worst.label}, where {detail}."
    if doubtful := [each.label for each in flagged if not each.certain]:
        which = f"For {and_list(doubtful)} the" if len(flagged) > 1 else "The"
        yield f"{which} interval reaches the target, so this could be the luck of the sample."
    if met := len(judged) - len(flagged):
        yield f"{counted(met, 'other category meets', 'other categories meet')} the target."


def _success(result: Agreement, judged: Sequence[CategoryResult]) -> Iterator[str]:
    lowest, detail = judged[0], _detail(result, judged[0].targets[0])
    if len(judged) == 1:
        who = "Agreement" if len(result.categories) == 1 else lowest.label
        yield f"{who} meets the target: {detail}."
    else:
        every = "Both" if len(judged) == 2 else f"All {len(judged)}"
        some = " that can be judged" * (len(judged) < len(result.categories))
        yield f"{every} categories{some} meet their target."
        yield f"The lowest is {lowest.label}, where {detail}."
    if doubtful := [each.label for each in judged if not each.certain]:
        which = f"For {and_list(doubtful)} the" if len(judged) > 1 else "The"
        yield f"{which} interval reaches under the target, so that is not settled."


def standing_out(result: Agreement) -> list[str]:
    """The raters with a trait, those who have the most first."""
    weights: dict[str, tuple[int, float]] = {}
    for each in result.raters:
        if each.stands_out:
            count, lean = weights.get(each.rater, (0, 0.0))
            weights[each.rater] = count + len(each.stands_out), lean + abs(each.leniency.value or 0)
    return sorted(weights, key=lambda rater: weights[rater], reverse=True)


def _standing_out(result: Agreement) -> Iterator[str]:
    if raters := standing_out(result):
        if len(raters) == 1:
            yield f"One rater is out of line with the rest: {raters[0]}."
        else:
            most = (
                f", most of all {and_list(raters[:3])}" if raters[3:] else f": {and_list(raters)}"
            )
            yield f"{len(raters)} of {len(result.people)} raters are out of line{most}."


def _weakest_group(result: Agreement) -> Iterator[str]:
    """Only one that is certain to be under its target."""
    labels = {each.category: each.label for each in result.categories if not each.quarantined}
    checks = [(each.targets[0], each) for each in result.groups if each.category in labels]
    if sure := [(check, each) for check, each in checks if check.flagged and check.certain]:
        check, worst = min(sure, key=lambda found: found[0].estimate.high or 0)
        where = f" in {labels[worst.category]}" * (len(result.categories) > 1)
        yield f"By {worst.column}, the weakest is {worst.group}{where} ({rounded(check)})."


def remarks(result: Agreement) -> Iterator[Text]:
    """What a reader needs in order to take the category table rightly."""
    empty = [each.label for each in result.categories if not each.n]
    if empty and len(empty) < len(result.categories):
        yield Text(f"No item has two scores for {and_list(empty)}.")
    for each in result.categories:
        if each.n and each.estimate.value is None:
            yield Text(f"{each.label} is N/A: {each.estimate.reason}.")
        elif each.dominant and each.flagged and each.targets[0].flagged:
            yield Text(_dominated(each, each.dominant, headline_name(result)))
        for check in each.targets[1:]:
            if check.flagged:
                yield Text(f"In {each.label}, {_detail(result, check)}.", "bad")
    yield from _leanings(result)


def _dominated(category: CategoryResult, dominant: Dominant, headline: str) -> str:
    second = f" and AC2 is {category.ac2}" if category.ac2 != category.ac1 else ""
    return (
        f'In {category.label}, {dominant.share:.0%} of the scores are "{dominant.score}". '
        f"Agreement by chance is then high, which holds {headline} down. Gwet's AC1 is "
        f"{category.ac1}{second}; the target does not apply to Gwet's figures."
    )


def _leanings(result: Agreement) -> Iterator[Text]:
    """Only where the interval rules out no difference."""
    for side, name in enumerate(result.sides):
        higher = [
            f"{each.label} (by {abs(each.bias.value):.2f})"
            for each in result.categories
            if each.bias.value and each.bias.low is not None and each.bias.high is not None
            if (each.bias.low > 0 if side else each.bias.high < 0)
        ]
        if higher:
            who = name.capitalize() if result.design == "retest" else name
            yield Text(f"{who} is the more lenient in {and_list(higher, 6)}.")


def limits(result: Agreement) -> Iterator[Text]:
    if result.interim:
        yield Text("Collection is still open. These figures will change; draw no conclusion yet.")
    if result.exploratory:
        yield Text(
            "These results are exploratory. The items and targets were not fixed before scoring; "
            "a frozen study does that."
        )
    elif result.timing == "unverified":
        yield Text(
            "The scores carry no dates, so it is not verified that they followed the freeze."
        )
    yield from _design_limits(result)
    judged = [each for each in result.categories if each.estimate.value is not None]
    if small := [each for each in judged if each.n < _SMALL]:
        yield Text(_small(small))
    if result.flagged:
        yield Text(
            "A flag points to where to look; it is not a diagnosis. Vague anchors, a narrow range "
            "of items and luck all lower agreement, and the lowest of several categories tends to "
            "rise when scored again with nothing changed."
        )
    if result.groups:
        yield Text(
            "Items within a group are more alike than items overall, which lowers kappa and alpha "
            "by itself. Compare groups with each other before comparing them with the target."
        )
    if result.interval == "percentile":
        yield Text("Percentile intervals were chosen. They are too narrow in small samples.")
    yield Text(
        "Reliability is not validity. Scores can repeat perfectly and still measure the wrong "
        "thing, and these figures hold only for items and raters like the ones here."
    )


def _design_limits(result: Agreement) -> Iterator[Text]:
    if result.design == "retest":
        yield Text(
            "A rater agreeing with themselves is a best case. Memory of the first pass helps, and "
            "a second person would usually agree less."
        )
    elif result.design == "two_raters" and result.people:
        yield Text("Two raters cannot show which of them is right, or how a third would score.")
    elif result.raters:
        yield Text(
            "A rater is measured against their own partners and items. One who differs from the "
            "rest is not thereby wrong, and an erratic partner lowers anyone's agreement."
        )


def _small(small: Sequence[CategoryResult]) -> str:
    least, most = min(each.n for each in small), max(each.n for each in small)
    widths = [(each.estimate.high or 0) - (each.estimate.low or 0) for each in small]
    return (
        f"The sample is small: {least if least == most else f'{least} to {most}'} items"
        f"{' a category' * (len(small) > 1)}, with intervals up to {max(widths):.2f} wide. "
        "A category near its target can land on either side by luck."
    )

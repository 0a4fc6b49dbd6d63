"""The few sentences at the top of the report: do people agree well enough, and if not, where?"""

from collections.abc import Iterator, Sequence

from secondpass.agreement.page_wording import (
    describe_check,
    format_against_target,
    is_coefficient,
    raters_out_of_line,
)
from secondpass.agreement.results import Agreement, CategoryResult, TargetCheck
from secondpass.agreement.structures import STRUCTURES
from secondpass.errors import and_list, counted
from secondpass.report.blocks import Text, Tone

_MAX_RATERS_NAMED = 3


def human_answer(result: Agreement) -> Text:
    counting = [category for category in result.categories if not category.quarantined]
    judged = [
        category for category in counting if category.estimate.value is not None or category.flagged
    ]
    if not judged:
        return Text(_why_nothing_is_judged(result, counting), "muted")
    tone: Tone
    if result.flagged:
        sentences, tone = _targets_missed(result, judged), "bad"
    else:
        sentences = _targets_met(result, judged)
        tone = "good" if all(category.certain for category in judged) else "plain"
    text = " ".join([*sentences, *_outlying_raters(result), *_weakest_group(result)])
    return Text(f"So far: {text}" if result.interim else text, tone)


def _why_nothing_is_judged(result: Agreement, counting: Sequence[CategoryResult]) -> str:
    if not result.compared:
        twice = STRUCTURES[result.design].scored_twice
        return f"No item has been scored {twice}, so there is no agreement between people to show."
    if not any(category.n for category in counting):
        return "Every category with scores to compare is in quarantine, so none is judged."
    reason = next(category.estimate.reason for category in counting if category.n)
    return f"Agreement cannot be estimated: {reason}."


def _targets_missed(result: Agreement, judged: Sequence[CategoryResult]) -> Iterator[str]:
    flagged = result.flagged
    misses = [
        (category, check) for category in flagged for check in category.targets if check.flagged
    ]
    weakest, check = min(misses, key=lambda miss: _miss_order(miss[1]))
    detail = describe_check(result, check)
    if len(flagged) == 1:
        yield f"{_subject(result, weakest)} falls short: {detail}."
    else:
        if len(flagged) == len(judged) > 2:
            yield f"All {len(judged)} categories fall short."
        else:
            yield f"{and_list([category.label for category in flagged])} fall short."
        yield f"The weakest is {weakest.label}, where {detail}."
    if interval := _doubtful_interval(flagged):
        yield f"{interval} reaches the target, so this could be the luck of the sample."
    if others := len(judged) - len(flagged):
        yield f"{counted(others, 'other category meets', 'other categories meet')} the target."


def _miss_order(check: TargetCheck) -> tuple[bool, float]:
    """Coefficients come before shares, and then the miss that is furthest under its target."""
    return not is_coefficient(check), (check.estimate.value or 0) - check.target


def _targets_met(result: Agreement, judged: Sequence[CategoryResult]) -> Iterator[str]:
    lowest = judged[0]
    detail = describe_check(result, lowest.targets[0])
    if len(judged) == 1:
        yield f"{_subject(result, lowest)} meets the target: {detail}."
    else:
        quantifier = "Both" if len(judged) == 2 else f"All {len(judged)}"
        qualifier = " that can be judged" if len(judged) < len(result.categories) else ""
        yield f"{quantifier} categories{qualifier} meet their target."
        yield f"The lowest is {lowest.label}, where {detail}."
    if interval := _doubtful_interval(judged):
        yield f"{interval} reaches under the target, so that is not settled."


def _subject(result: Agreement, category: CategoryResult) -> str:
    return "Agreement" if len(result.categories) == 1 else category.label


def _doubtful_interval(categories: Sequence[CategoryResult]) -> str | None:
    """The start of a sentence about the intervals that span their target, if any do."""
    doubtful = [category.label for category in categories if not category.certain]
    if not doubtful:
        return None
    return f"For {and_list(doubtful)} the interval" if len(categories) > 1 else "The interval"


def _outlying_raters(result: Agreement) -> Iterator[str]:
    raters = raters_out_of_line(result)
    count = f"{len(raters)} of {len(result.people)} raters are out of line"
    if len(raters) > _MAX_RATERS_NAMED:
        yield f"{count}, most of all {and_list(raters[:_MAX_RATERS_NAMED])}."
    elif len(raters) > 1:
        yield f"{count}: {and_list(raters)}."
    elif raters:
        yield f"One rater is out of line with the rest: {raters[0]}."


def _weakest_group(result: Agreement) -> Iterator[str]:
    """A group is named only if it is certain to be under its target."""
    labels = {
        category.category: category.label
        for category in result.categories
        if not category.quarantined
    }
    under_target = [
        group
        for group in result.groups
        if group.category in labels and group.targets[0].flagged and group.targets[0].certain
    ]
    if under_target:
        weakest = min(under_target, key=lambda group: group.estimate.high or 0)
        where = f" in {labels[weakest.category]}" if len(result.categories) > 1 else ""
        value = format_against_target(weakest.targets[0])
        yield f"By {weakest.column}, the weakest is {weakest.group}{where} ({value})."

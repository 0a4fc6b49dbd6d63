"""What a lead should know about the scores behind the daily table."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from secondpass.errors import counted, some_of
from secondpass.window.scorings import Role, date_of, role_named
from secondpass.window.state import WindowState, roster


def notes_on(state: WindowState, today: int | None) -> Iterator[str]:
    rules = state.protocol.window
    if today is not None and not (state.scorings.day == today).any():
        yield f"Nothing was scored on {date_of(today)}, so only the figures to date are shown."
    if strangers := _strangers(state):
        yield (
            f"Check the names {some_of(strangers)}: each counts as a scorer of its own. Join two "
            "spellings of one person under `input.aliases` in study.yaml, and name others to "
            "`secondpass queue --scorer`."
        )
    if not state.key.checks:
        yield "key.csv has no check papers, so nobody can be stopped. Add rows with `use` = check."
    if undated := int((~state.scorings.dated).sum()):
        yield (
            f"{counted(undated, 'scored paper')} came without a date. These count to date, belong "
            "to no day, and are taken in the order in which they were read. Add `scored_at`."
        )
    past = [each.rater for each in state.standings if each.checks > 1.5 * rules.planned_checks]
    if past:
        yield (
            f"{some_of(past)} went well past the {rules.planned_checks} planned check papers, so "
            "the risk of an unfair stop is higher than planned. Amend window.planned_checks."
        )
    roles = state.ratings["role"].dropna().unique()
    if unknown := sorted(role for role in roles if role_named(role) is None):
        yield (
            f"Scores with the role {some_of(unknown)} count towards final scores, but not towards "
            "agreement. Write `second` for a second score that was drawn at random."
        )
    if state.evidence.queue.empty:
        yield from _third_scores(state)
    if unkeyed := int(((state.role == Role.CHECK) & (state.paper < 0)).sum()):
        yield f"Left out: {counted(unkeyed, 'check or training paper')} that key.csv does not have."
    if repeats := int((state.role == Role.REPEAT).sum()):
        yield f"Left out: {counted(repeats, 'later pass', 'later passes')} by a response's scorer."


def _strangers(state: WindowState) -> list[str]:
    """Scorers who were handed nothing where there is a queue, or differ from another in case."""
    protocol, handed = state.protocol, set(state.evidence.queue["rater"].unique())
    last = state.evidence.record.last("queue")
    known = {
        *(last.data["joined"] if last else ()),
        *handed,
        *protocol.raters,
        *protocol.window.leads,
    }
    spellings = Counter(name.casefold() for name in roster(state))
    return [
        name
        for name in state.scorings.raters
        if name not in known and (handed or spellings[name.casefold()] > 1)
    ]


def _third_scores(state: WindowState) -> Iterator[str]:
    """Scores from another system, where only `role` can say for sure which were adjudications."""
    item, unstated = state.scorings.item, state.scorings.role == Role.UNSTATED
    if taken := int((unstated & (state.role == Role.ADJUDICATION)).sum()):
        yield (
            f"Taken as adjudications, and left out of agreement: {counted(taken, 'third score')} "
            "after two that were too far apart. A column `role` can say otherwise."
        )
    counting = item[unstated & (state.role == Role.ORIGINAL) & (state.aside == 0)]
    three = np.bincount(counting, minlength=len(state.disputed)) == 3
    if unsure := int((three & state.disputed).sum()):
        yield (
            f"Still open and counted in agreement: {counted(unsure, 'response')} with three scores "
            "too far apart. If one is an adjudication, say so in a column `role`."
        )

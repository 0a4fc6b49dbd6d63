"""Pointers to why scores are off: drift, fatigue, contrast, or the rubric itself."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from secondpass.errors import counted, some_of
from secondpass.protocol.model import Protocol
from secondpass.window.comparisons import Compared, sampled
from secondpass.window.pointers_papers import Papers, papers_of
from secondpass.window.pointers_rubric import weak_criteria
from secondpass.window.pointers_scorers import (
    CAUSES,
    FEWEST_DAYS,
    FEWEST_PAPERS,
    SHORTEST_SITTING,
    Search,
    Signal,
)
from secondpass.window.results import Cause, Pointer, Pointers
from secondpass.window.state import WindowState

__all__ = ["Pointer", "Pointers", "pointers"]

FIXES: dict[Cause, str] = {
    "drift": "Recalibrate on the anchor papers before the next sitting, and read behind their "
    "latest days.",
    "fatigue": "Shorten their sittings or add breaks, and read behind the ends of long sittings.",
    "contrast": "Have them score against the anchor papers, not the last response, and keep "
    "their queue in random order.",
}
_NEEDS: dict[Cause, str] = {
    "drift": f"over {FEWEST_DAYS} days or more",
    "fatigue": f"with a time of day, in sittings of {SHORTEST_SITTING} minutes or more",
    "contrast": "with a time of day that shows which response came before",
}


def pointers(state: WindowState, checks: Compared, doubles: Compared) -> Pointers:
    """Look for causes in the scores that have something to be compared with. Codes are left out."""
    protocol, names, doubles = state.protocol, state.scorings.raters, sampled(state, doubles)
    own = [each.own[each.sides(state)[2].any(axis=0)] for each in (checks, doubles)]
    compared = set(np.unique(state.scorings.rater[np.concatenate(own)]).tolist())
    if not compared:
        note = "No causes were looked for: there are no check papers or double scores yet."
        return Pointers(found=(), examined=dict.fromkeys(CAUSES, 0), notes=(note,))
    papers = papers_of(state, checks, doubles)
    search = Search(papers)
    found = [_pointer(protocol, names, rater, signal) for rater, signal in search.signals()]
    found.sort(key=lambda each: (CAUSES.index(each.kind), -abs(each.effect.value or 0), each.rater))
    left_out = {cause: sorted(names[list(compared - search.examined[cause])]) for cause in CAUSES}
    return Pointers(
        found=(*weak_criteria(state, checks, doubles), *found),
        examined={cause: len(search.examined[cause]) for cause in CAUSES},
        notes=tuple(_notes(papers, left_out)),
    )


def _pointer(protocol: Protocol, names: pd.Index, rater: int, signal: Signal) -> Pointer:
    test, effect = signal.test, signal.effect
    ends = sorted(abs(end or 0) for end in (effect.low, effect.high))
    size = f"{abs(effect.value or 0):.2f} points [{ends[0]:.2f}, {ends[1]:.2f}]"
    change = f"scores {size} {'higher' if (effect.value or 0) > 0 else 'lower'}"
    if test.measure == "error":
        change = f"is {size} further from the key or a partner"
    when = {
        "drift": f"on their latest day than {signal.span:g} days before",
        "fatigue": f"{signal.span:g} minutes into a sitting than at its start",
        "contrast": "for each point that they gave the response before",
    }[test.cause]
    where = f" on {protocol.rubric.label_of(signal.category)}" if signal.category else ""
    finding = f"{names[rater]}{where and f',{where},'} {change} {when}."
    if signal.main_partner is not None:
        partner = names[signal.main_partner]
        finding += f" Most of this is measured against {partner}, so the change may be theirs."
    return Pointer(
        kind=test.cause,
        rater=names[rater],
        category=signal.category,
        measure=test.measure,
        effect=effect,
        n=signal.n,
        finding=finding,
        fix=FIXES[test.cause],
    )


def _notes(papers: Papers, left_out: dict[Cause, list[str]]) -> Iterator[str]:
    if not len(papers.rater):
        yield "Drift, fatigue and contrast were not looked for: the scores have no `scored_at`."
        return
    if not (papers.minutes > 0).any():
        left_out = {"drift": left_out["drift"]}
        yield (
            "Fatigue and contrast were not looked for: `scored_at` gives a date or one time for a "
            "whole sitting, and they need the time of each paper."
        )
    for cause, raters in left_out.items():
        if raters:
            yield (
                f"{cause.capitalize()} was not looked for in {counted(len(raters), 'scorer')} "
                f"({some_of(raters, 4)}): it takes {FEWEST_PAPERS} compared papers {_NEEDS[cause]}."
            )

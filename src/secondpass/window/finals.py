"""`finals`: each response's final scores under the registered rule, and how each came about."""

import numpy as np
import pandas as pd

from secondpass.ratings import positions
from secondpass.stats.arrays import Floats, Ints, divide, sum_by
from secondpass.window.criteria import NONE
from secondpass.window.results import Finals, Open
from secondpass.window.scorings import Role
from secondpass.window.state import WindowState
from secondpass.window.workload import Responses, responses_of, scores_wanted

LISTED = 100
SETTLED = ("single", "agreed", "mean", "higher", "adjudicated")
OPEN = ("awaiting_score", "awaiting_rescore", "awaiting_second", "awaiting_adjudication")
HOW = (*SETTLED, *OPEN)
_SKIPPED = -1
"""An optional criterion that nobody gave."""


def finals(state: WindowState) -> Finals:
    responses, protocol = responses_of(state), state.protocol
    ours = responses.count(responses.of_queue) > 0
    wanted = scores_wanted(state, responses, ours & (responses.spread_out(state.complete) == 1))
    columns = [_settle(state, responses, wanted, c) for c in range(len(state.criteria))]
    how = np.stack([column["how"] for column in columns], axis=1)
    unsettled = np.flatnonzero((how >= len(SETTLED)).any(axis=1))
    # Disputes first: they are the ones that a lead has to act on.
    listed = unsettled[np.argsort(-how[unsettled].max(axis=1), kind="stable")[:LISTED]]
    counts = np.bincount(how[how != _SKIPPED], minlength=len(HOW)).tolist()
    return Finals(
        name=protocol.name,
        digest=state.evidence.record.manifest.digest,
        rule=protocol.window.final,
        responses=len(responses.ids),
        settled=len(responses.ids) - len(unsettled),
        how={name: count for name, count in zip(HOW, counts, strict=True) if count},
        open=tuple(_open(state, responses.ids[row], how[row]) for row in listed),
        open_total=len(unsettled),
        scores=_export(state, responses, columns, how != _SKIPPED),
    )


def _open(state: WindowState, item: str, how: Ints) -> Open:
    pairs = zip(state.criteria, how, strict=True)
    waiting = tuple(criterion.name for criterion, each in pairs if each >= len(SETTLED))
    return Open(item=item, waiting_for=HOW[how.max()].removeprefix("awaiting_"), categories=waiting)


def _settle(
    state: WindowState, responses: Responses, wanted: Ints, c: int
) -> dict[str, np.ndarray]:
    """One criterion, by response. People are given as scorings, and -1 where there is none."""
    criterion, spread, size = state.criteria[c], state.spreads[c], len(responses.ids)
    places, scores = state.scorings.places[c], _scores(state, c)
    rows = _in_time(state, state.standing(Role.ORIGINAL, Role.TARGETED), c)
    count, apart = responses.spread_out(spread.count), responses.spread_out(spread.apart)
    first, second = (_nth(responses, rows, n) for n in (0, 1))
    ruling = _nth(responses, _in_time(state, state.standing(Role.ADJUDICATION), c), 0)
    ruling[~apart] = -1
    aside = _nth(responses, _in_time(state, np.flatnonzero(state.aside), c), 0)
    highest, lowest = np.full(size, np.nan), np.full(size, np.nan)
    np.fmax.at(highest, responses.of_scoring[rows], scores[rows])
    np.fmin.at(lowest, responses.of_scoring[rows], scores[rows])
    mean = divide(sum_by(responses.of_scoring[rows], scores[rows], size), count).round(9)
    rule, short = state.protocol.window.final, count < (0 if criterion.optional else wanted)
    cases = {
        "adjudicated": ruling >= 0,
        "awaiting_adjudication": apart,
        "awaiting_rescore": short & (aside >= 0),
        "awaiting_score": short & (count == 0),
        "awaiting_second": short,
        "single": count == 1,
        rule: highest > lowest,
        "agreed": count > 1,
    }
    how = np.select(list(cases.values()), [HOW.index(name) for name in cases], _SKIPPED)
    decider = np.where(ruling >= 0, ruling, first)
    combined = mean if rule == "mean" else highest
    score = np.where(how == HOW.index(rule), combined, scores[decider])
    place = np.where(np.isnan(score), np.append(places, NONE)[decider], NONE)
    code = np.where(
        (place >= criterion.levels) & (how < len(SETTLED)), place - criterion.levels, -1
    )
    rater = np.append(state.scorings.rater, np.int32(-1))
    return {
        "score": np.where(how < len(SETTLED), score, np.nan),
        "code": code.astype(np.int16),
        "how": how.astype(np.int8),
        "scores": count,
        "first_rater": rater[first],
        "first_score": scores[first],
        "second_rater": rater[second],
        "second_score": scores[second],
        "adjudicator_rater": rater[ruling],
        "set_aside_rater": rater[aside],
    }


def _scores(state: WindowState, c: int) -> Floats:
    """Each scoring's own score, which a continuous scale's places would round; then a NaN."""
    rows = np.flatnonzero(positions(state.ratings["category"], [state.criteria[c].name]) == 0)
    scores = np.full(len(state.scorings) + 1, np.nan)
    scores[state.scorings.of_rating[rows]] = state.ratings["score"].to_numpy()[rows]
    return scores


def _in_time(state: WindowState, rows: Ints, c: int) -> Ints:
    """Those of `rows` that give criterion `c`, by item and then by time."""
    ordered = state.by_item_and_time
    wanted = np.zeros(len(ordered), dtype=bool)
    wanted[rows] = state.scorings.places[c][rows] != NONE
    return ordered[wanted[ordered]]


def _nth(responses: Responses, rows: Ints, n: int) -> Ints:
    """For each response, the one of `rows` that has `n` before it."""
    owner = responses.of_scoring[rows]
    place = np.flatnonzero(np.diff(owner, prepend=-1)) + n
    place = place[place < len(rows)]
    place = place[owner[place] == owner[place - n]]
    found = np.full(len(responses.ids), -1)
    found[owner[place]] = rows[place]
    return found


def _export(
    state: WindowState, responses: Responses, columns: list[dict[str, np.ndarray]], kept: np.ndarray
) -> pd.DataFrame:
    item, category = np.nonzero(kept)
    rubric = state.protocol.rubric
    names = {"code": rubric.codes, "how": HOW}
    table = {
        "item": pd.Categorical.from_codes(item, responses.ids, validate=False),
        "category": pd.Categorical.from_codes(category, pd.Index(rubric.categories)),
    }
    for name in list(columns[0]):
        values = np.stack([column.pop(name) for column in columns], axis=1)[kept]
        texts = state.scorings.raters if name.endswith("_rater") else names.get(name)
        table[name] = (
            values
            if texts is None
            else pd.Categorical.from_codes(values, pd.Index(texts, dtype="str"))
        )
    frame = pd.DataFrame(table, copy=False)
    if not all(rubric.scale_of(name).numeric for name in rubric.categories):
        frame.insert(3, "label", _labels(state, category, frame["score"].to_numpy()))
    return frame if rubric.codes else frame.drop(columns="code")


def _labels(state: WindowState, category: Ints, scores: Floats) -> pd.Series:
    """A score's word on the scale. A mean between two levels has none."""
    words = pd.Index(sorted({word for each in state.criteria for word in each.labels}))
    codes = np.full(len(scores), -1)
    for c, criterion in enumerate(state.criteria):
        rows = np.flatnonzero((category == c) & np.isin(scores, criterion.values))
        codes[rows] = words.get_indexer(pd.Index(criterion.labels))[criterion.places(scores[rows])]
    return pd.Series(pd.Categorical.from_codes(codes, words))

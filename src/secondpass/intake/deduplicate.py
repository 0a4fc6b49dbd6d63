"""Whether each rating is accepted, a duplicate, or in conflict with an earlier score."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from secondpass.intake import cells
from secondpass.intake.batch import Batch
from secondpass.intake.rejects import joined, rejects_frame
from secondpass.ratings import KEY, among, stack

AMEND = "The earlier score stands. If it was a slip, correct it with `secondpass amend`."


def deduplicate(
    batch: Batch,
    stored: pd.DataFrame | None = None,
    *,
    closed: Collection[int] = (),
    remedy: str = AMEND,
) -> Batch:
    """The batch with only its new ratings. The rest are counted as duplicates or rejected.

    `stored` may hold several rows for a key whose score was corrected; to match any of them is to
    be a duplicate. A version in `closed` takes no new score. `remedy` is the advice on a conflict.
    """
    earlier = batch.ratings[:0] if stored is None else _sharing_items(stored, batch.ratings)
    both = stack([earlier, batch.ratings]) if len(earlier) else batch.ratings
    position = np.arange(len(both), dtype=np.int32)
    first = _first_with_key(both)
    fresh = position >= len(earlier)
    late = np.isin(both["version"].to_numpy(), list(closed)) & (first >= len(earlier))
    repeats = np.flatnonzero(fresh & ~late & (first != position))
    if not len(repeats) and not late.any():
        return batch
    conflicts = repeats[~_known_score(both, first, repeats, len(earlier))]
    rejects = [_conflicts(both.iloc[conflicts], both.iloc[first[conflicts]], remedy)]
    return replace(
        batch,
        ratings=both[fresh & ~late & (first == position)].reset_index(drop=True),
        rejects=joined([batch.rejects, *rejects, _too_late(both[late])]),
        duplicates=batch.duplicates + len(repeats) - len(conflicts),
    )


def _sharing_items(stored: pd.DataFrame, ratings: pd.DataFrame) -> pd.DataFrame:
    return stored[among(stored["item"], ratings["item"].cat.categories)]


def _first_with_key(ratings: pd.DataFrame) -> np.ndarray:
    """For each row, the position of the first row that has its key."""
    columns = (ratings[name] for name in KEY)
    parts = [(each.cat.codes if each.dtype == "category" else each).to_numpy() for each in columns]
    ordered = np.sort(key := cells.packed(*parts))
    if (ordered[1:] != ordered[:-1]).all():
        return np.arange(len(key), dtype=np.int32)
    groups, firsts = cells.combinations(key)
    first: np.ndarray = firsts[groups]
    return first


def _known_score(
    both: pd.DataFrame, first: np.ndarray, repeats: np.ndarray, stored: int
) -> np.ndarray:
    """Whether each repeat gives the score of its key's first row, or of a stored correction."""
    scores, distinct = pd.factorize(both["score"].to_numpy() + 0.0)
    codes = both["code"].cat.codes.to_numpy().astype(np.int64)
    value = np.where(codes < 0, scores, len(distinct) + codes) + 1
    pair = first.astype(np.int64) * (value.max() + 1) + value
    corrections = pair[:stored][first[:stored] != np.arange(stored)]
    known: np.ndarray = (pair[repeats] == pair[first[repeats]]) | np.isin(
        pair[repeats], corrections
    )
    return known


def _conflicts(later: pd.DataFrame, earlier: pd.DataFrame, remedy: str) -> pd.DataFrame:
    """Neither score is shown, since a scorer in pass 2 may be reading."""
    columns = (later["item"], later["rater"], later["pass"], earlier["file"], earlier["row"])
    problems = [
        f'"{item}" already has a different score from {rater} in pass {number}, '
        f"read from {file} row {row}."
        for item, rater, number, file, row in zip(*(c.tolist() for c in columns), strict=True)
    ]
    return _rejected(later, problems, remedy)


def _too_late(late: pd.DataFrame) -> pd.DataFrame:
    return _rejected(
        late,
        "collection is closed, so no new score is taken.",
        "To take it on the record, run `secondpass amend --reopen`.",
    )


def _rejected(ratings: pd.DataFrame, problem: str | list[str], remedy: str) -> pd.DataFrame:
    return rejects_frame(
        ratings[["file", "row", *KEY]].assign(
            column=ratings["category"], value="", problem=problem, remedy=remedy
        )
    )

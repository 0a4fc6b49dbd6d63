"""The worklist: the disagreements that new anchors have to settle."""

import numpy as np
import pandas as pd

from secondpass.agreement.comparison import Comparison, build_comparison
from secondpass.protocol.rubric import Rubric
from secondpass.rewrites.round_scores import publishable_ratings
from secondpass.study.data import StudyData
from secondpass.study.rounds import Round

_COLUMNS = ["category", "item", "version", "gap", "scores", "notes", "low_anchor", "high_anchor"]


def build_worklist(data: StudyData, round_: Round) -> pd.DataFrame:
    """The items whose latest scores before the round disagree, widest gap first.

    Items that were sealed when the round was registered are left out.
    """
    record, ratings = data.record.until(round_.entry.number), publishable_ratings(data)
    ratings = ratings[ratings["category"].isin(round_.categories)]
    tables = []
    for version in range(1, round_.version):
        comparison = build_comparison(
            record.protocol,
            ratings[ratings["version"] == version],
            hidden=record.hidden(version),
            blind=False,
        )
        rubric = record.rubric_at(version)
        for category in round_.categories:
            gaps = _score_gaps(
                comparison, category, rubric, by_pass=record.protocol.design.compares_passes
            )
            tables.append(gaps.assign(version=version))
    table = pd.concat(tables, ignore_index=True).reindex(columns=_COLUMNS)
    latest_version = table.groupby(["category", "item"])["version"].transform("max")
    table = table[(table["version"] == latest_version) & (table["gap"] > 0)]
    return table.sort_values(["category", "gap", "item"], ascending=[True, False, True])


def _score_gaps(
    comparison: Comparison, category: str, rubric: Rubric, *, by_pass: bool
) -> pd.DataFrame:
    """A row for each item that may be shown, whether its scores differ or not."""
    paired = comparison.shown(comparison.scores[category].paired)
    if not paired.n:
        return pd.DataFrame({"item": pd.Series(dtype="str"), "gap": pd.Series(dtype=float)})
    lows = np.minimum.reduceat(paired.scores, paired.starts)
    highs = np.maximum.reduceat(paired.scores, paired.starts)
    is_nominal = paired.scale.level == "nominal"
    gaps = (highs > lows).astype(float) if is_nominal else (highs - lows).round(9)

    anchors, label = rubric.anchors_of(category), paired.scale.label
    ratings = comparison.ratings.iloc[paired.rows]
    scorers = "pass " + ratings["pass"].astype("str") if by_pass else ratings["rater"]
    scores = [
        f"{scorer}: {label(score)}"
        for scorer, score in zip(scorers, paired.scores.tolist(), strict=True)
    ]
    notes = ratings["note"].astype("str").fillna("").tolist()
    units = [
        slice(start, start + size) for start, size in zip(paired.starts, paired.sizes, strict=True)
    ]
    return pd.DataFrame(
        {
            "category": category,
            "item": comparison.item_names[paired.items[paired.starts]],
            "gap": gaps,
            "scores": ["; ".join(scores[unit]) for unit in units],
            "notes": [" | ".join(dict.fromkeys(filter(None, notes[unit]))) for unit in units],
            "low_anchor": [anchors.get(label(score), "") for score in lows.tolist()],
            "high_anchor": [anchors.get(label(score), "") for score in highs.tolist()],
        }
    )

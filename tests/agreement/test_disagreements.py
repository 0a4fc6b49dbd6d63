"""The largest disagreements, and the counts of codes."""

import numpy as np

from support.agreement import measure, simulate


def test_codes_are_counted_apart():
    frame = simulate().assign(code=None)
    coded = frame.query(
        "category == 'look' and (item == 'c001' or item == 'c002' and rater == 'r0')"
    )
    frame.loc[coded.index, ["score", "code"]] = [np.nan, "off_task"]
    result = measure(frame, rubric={"codes": ["off_task"]})
    (count,) = result.codes
    assert (count.ratings, count.items, count.disputed) == (3, 2, 1)
    assert result.category("look").n == 38


def test_the_largest_disagreements_come_first_with_notes_and_anchors():
    frame = simulate(items=150).assign(note=None)
    worst = frame.query("item == 'c140' and category == 'motion'").index
    frame.loc[worst, "score"], frame.loc[worst[0], "note"] = [1, 5], "legs swap"
    categories = {"look": {}, "motion": {"anchors": {"1": "Movement is broken."}}}
    result = measure(frame, rubric={"categories": categories}, targets={"weighted_kappa": 0.99})
    first, gaps = (
        result.disagreements[0],
        [disagreement.gap for disagreement in result.disagreements],
    )
    assert (first.item, first.scores, first.judgements[0].note) == ("c140", (1, 5), "legs swap")
    assert gaps == sorted(gaps, reverse=True)
    total = (frame.groupby(["item", "category"])["score"].nunique() > 1).sum()
    assert (len(gaps), result.disagreements_total) == (100, total)
    assert all(text in result.to_html() for text in ("legs swap", "Movement is broken."))

"""What each design requires, counted by hand."""

import pytest

from secondpass.protocol.study_yaml import Protocol
from secondpass.ratings import ratings_frame
from secondpass.study.progress import MAX_GAPS, collection_progress

ANN, BEN = "O'Hara {0}", "ben"
# Ann scored a in both passes, and b has her first pass and Ben's second. Only a machine scored c.
RATINGS = ratings_frame(
    {
        "item": ["a", "a", "b", "b", "c", "dropped"],
        "rater": [ANN, ANN, ANN, BEN, "bot", ANN],
        "pass": [1, 2, 1, 2, 1, 1],
        "category": "motion",
        "score": 3,
    }
)


def protocol(**settings):
    rubric = {"scale": [1, 2, 3], "categories": ["motion"]}
    common = {"name": "trial", "seed": 1, "rubric": rubric, "machines": {"names": ["bot"]}}
    return Protocol.model_validate(common | settings)


@pytest.mark.parametrize(
    ("design", "raters", "counts", "missing"),
    [
        ("retest", [], (3, 6, 1), {"b": "pass 2", "c": "pass 1 and pass 2"}),
        ("raters", [], (3, 6, 1), {"a": "a second rater", "c": "a first rater and a second rater"}),
        ("raters", [BEN, ANN], (3, 6, 1), {"a": BEN, "c": f"{BEN} and {ANN}"}),
        (
            "retest",
            [BEN, ANN],
            (4, 12, 0),
            {
                "a": "pass 1 by ben and pass 2 by ben",
                "b": f"pass 1 by ben and pass 2 by {ANN}",
                "c": f"pass 1 by ben and pass 2 by ben and pass 1 by {ANN} and pass 2 by {ANN}",
            },
        ),
    ],
)
def test_required_scores(design, raters, counts, missing):
    progress = collection_progress(protocol(design=design, raters=raters), RATINGS, ["a", "b", "c"])
    assert (progress.have, progress.need, progress.items_done) == counts
    assert {gap.item: gap.missing for gap in progress.gaps} == missing


def test_the_first_gaps_are_listed_in_the_order_of_the_sample():
    items = ["a", *map(str, range(MAX_GAPS, 0, -1))]
    progress = collection_progress(protocol(design="retest"), RATINGS, items, ["motion", "light"])
    cells = [(item, category) for item in items for category in ("motion", "light")]
    assert [(gap.item, gap.category) for gap in progress.gaps] == cells[1 : MAX_GAPS + 1]


def test_a_panel_may_be_very_large():
    raters = [BEN, *(f"r{number}" for number in range(1200))]
    progress = collection_progress(protocol(design="raters", raters=raters), RATINGS, ["b"])
    assert (progress.have, progress.need) == (1, 1201)

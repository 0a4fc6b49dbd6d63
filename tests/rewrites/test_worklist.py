"""The disagreements that a rewrite is given to settle."""

from support.rounds import (
    OTHER_ANCHORS,
    erratic,
    ingest_scores,
    read_rows,
    register,
    sampled,
    steady,
)


def test_the_worklist_has_every_development_disagreement_and_no_other(study):
    register(study)
    gaps = {
        item: abs(erratic(item, 0) - erratic(item, 1)) for item in sampled(study, "development")
    }
    rows = read_rows(study / "rewrites" / "v2-worklist.csv")
    assert {row["item"]: int(row["gap"]) for row in rows} == {i: g for i, g in gaps.items() if g}
    assert [int(row["gap"]) for row in rows] == sorted(filter(None, gaps.values()), reverse=True)


def test_a_later_worklist_has_each_items_latest_scores(study):
    round_ = register(study)
    ingest_scores(study, "v2/all.csv", round_["evidence"] + round_["development"], steady)
    register(study, OTHER_ANCHORS)
    rows = read_rows(study / "rewrites" / "v3-worklist.csv")
    items = round_["evidence"] + round_["development"]
    assert {row["item"] for row in rows} == {i for i in items if steady(i, 0) != steady(i, 1)}
    assert {row["version"] for row in rows} == {"2"}

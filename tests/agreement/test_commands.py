"""The `agree` command and function, as a user meets them."""

import subprocess
import sys

import pandas as pd
import pytest

import secondpass
from support.studies import answer, cli, csv_text

FIRST, SECOND = [1, 2, 3, 4, 5, 3, 2, 4], [1, 3, 3, 4, 4, 3, 1, 5]


def scores(**sides):
    rows = [(f"c{i}", name, score) for name, side in sides.items() for i, score in enumerate(side)]
    return pd.DataFrame(rows, columns=["item", "rater", "score"])


@pytest.fixture
def path(tmp_path):
    scores(ann=FIRST, ben=SECOND, judge=FIRST).to_csv(tmp_path / "scores.csv", index=False)
    return tmp_path / "scores.csv"


def test_the_command_and_the_function_agree(path):
    printed, result = answer("agree", path), secondpass.agree(pd.read_csv(path))
    assert printed["categories"] == result.to_dict()["categories"]
    assert (printed["design"], printed["exploratory"], printed["registered"]) == (
        "panel",
        True,
        False,
    )
    assert result.to_frame()["alpha"].tolist() == [result.categories[0].alpha.value]
    assert "<iframe" in result._repr_html_()


def test_one_rater_with_two_passes_is_a_retest(tmp_path):
    for number, side in enumerate((FIRST, SECOND), start=1):
        (tmp_path / f"pass{number}.csv").write_text(csv_text("item,score", enumerate(side)))
    result = answer("agree", tmp_path)
    assert (result["design"], result["categories"][0]["exact"]) == ("retest", 0.5)
    assert "retest" in result["assumptions"][0]


def test_choosing_raters(path):
    result = answer("agree", path, "--rater", "ann", "--rater", "ben")
    assert (result["sides"], result["categories"][0]["exact"]) == (["ann", "ben"], 0.5)


def test_a_target_applies_to_whichever_headline(path):
    assert answer("agree", path, "--target", "0.5")["categories"][0]["target"] == 0.5
    assert cli("agree", path, "--strict", "--target", "0.5").code == 0
    assert cli("agree", path, "--strict", "--target", "0.5", "--target", "exact=90%").code == 1


def test_a_category_with_its_own_scale(tmp_path):
    frame = scores(ann=FIRST, ben=SECOND)
    both = pd.concat(
        [frame.assign(category="a"), frame.assign(category="b", score=frame.score - 1)]
    )
    both.to_csv(tmp_path / "s.csv", index=False)
    result = answer("agree", tmp_path / "s.csv", "--scale", "1-5", "--scale", "b=0,1,2,3,4,5,6")
    assert {c["category"]: c["scale"] for c in result["categories"]} == {"a": "1-5", "b": "0-6"}


def test_groups_from_a_table_of_items_or_from_the_scores():
    frame = scores(ann=FIRST, ben=SECOND)
    items = pd.DataFrame({"item": frame["item"][:8], "maker": list("xyxxyxyy")})
    apart = secondpass.agree(frame, items=items, by="maker")
    assert [(group.group, group.n, group.exact) for group in apart.groups] == [
        ("x", 4, 1),
        ("y", 4, 0),
    ]
    assert secondpass.agree(frame.merge(items), by="maker").groups == apart.groups


def test_columns_and_codes(tmp_path):
    frame = scores(ann=FIRST, ben=[*SECOND[:-1], "off_task"]).set_axis(["a", "b", "c"], axis=1)
    frame.to_csv(tmp_path / "s.csv", index=False)
    columns = ["--column=item=a", "--column=rater=b", "--input=columns.score=c"]
    result = answer("agree", tmp_path / "s.csv", *columns, "--code", "off_task")
    assert (result["categories"][0]["n"], result["codes"][0]["disputed"]) == (7, 1)


def test_versions_are_never_mixed():
    frame = scores(ann=FIRST, ben=SECOND)
    both = pd.concat([frame.assign(version=1), scores(ann=FIRST, ben=FIRST).assign(version=2)])
    with pytest.raises(secondpass.InputError, match="version 1, 2 of the anchors"):
        secondpass.agree(both)
    assert secondpass.agree(both, version=2).categories[0].exact == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--machine", "judgee"], 'The machine "judgee" has no scores here. Did you mean "judge"?'),
        (["--rater", "zed"], "The raters are ann, ben, judge."),
        (["--rater", "ann"], "No item has two scores"),
        (["--retest"], "No rater scored an item in two passes."),
        (["--by", "maker"], 'no column "maker"'),
        (["--target", "60"], "less than or equal to 1"),
        (["--target", "high"], "target.weighted_kappa"),
        (["--target", "exat=0.5"], 'Did you mean "exact"?'),
        (["--target", "decision=0.9"], "needs `--pass-mark`"),
        (["--pass-mark", "9"], 'The pass mark "9" is not on the scale'),
        (["--exclude", "scor"], 'Did you mean "score"?'),
        (["--scale", "1-5", "--scale", "1-7"], "--scale is given twice"),
        (["--scale", "5,4,3,2,1"], "out of order"),
        (["--scale", "5..1"], "`low` must be under `high`"),
        (["--seed", "-1"], "seed"),
        (["--items", "nowhere.csv"], "nowhere.csv cannot be read"),
    ],
)
def test_bad_options_are_explained(path, options, message):
    outcome = cli("agree", path, *options)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_the_report_never_replaces_the_scores(path):
    before = path.read_bytes()
    assert cli("agree", path, "--html", path).code == 2
    assert path.read_bytes() == before


def test_a_report_names_no_folder_and_keeps_json_clean(path):
    assert answer("agree", path, "--html", path.with_suffix(".html"))["categories"]
    assert str(path.parent) not in path.with_suffix(".html").read_text(encoding="utf-8")


def test_neither_duckdb_nor_prefect_is_imported(path):
    script = (
        "import sys, secondpass; print(secondpass.agree(sys.argv[1]));"
        "assert not {'duckdb', 'prefect', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, path], check=True, capture_output=True)


def test_a_small_panel_is_printed_and_is_not_cleared_on_too_few_items(path):
    printed = cli("agree", path).out
    assert "It takes 10 items to tell whether a rater is out of line." in printed
    assert any(line.split()[:3] == ["ben", "score", "8"] for line in printed.splitlines())


def test_an_unknown_category_is_named_with_the_nearest(path):
    with pytest.raises(secondpass.InputError, match='Did you mean "score"'):
        secondpass.agree(path).category("scores")


def test_an_estimate_never_prints_a_negative_zero():
    assert str(secondpass.stats.Estimate(-0.001, -0.004, 0.2)) == "0.00 [0.00, 0.20]"

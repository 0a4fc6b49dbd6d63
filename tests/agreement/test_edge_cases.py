"""Small inputs that other tools get wrong. The values are by hand or from scikit-learn."""

import pandas as pd
import pytest

import secondpass
from support.studies import answer, cli, csv_text


def write_two_raters(tmp_path, first, second, raters=("A", "B")):
    rows = [
        (f"i{place}", rater, score)
        for rater, scores in zip(raters, (first, second), strict=True)
        for place, score in enumerate(scores.split(","))
    ]
    path = tmp_path / "scores.csv"
    path.write_text(csv_text("item,rater,score", rows))
    return path


def only_category(*arguments):
    (category,) = answer("agree", *arguments)["categories"]
    return category


def long(rows):
    return pd.DataFrame(rows, columns=["item", "rater", "score"])


@pytest.mark.parametrize(
    ("first", "second", "options", "expected"),
    [
        ("1,1,2,2,5,5", "1,2,1,5,2,5", ["--scale", "1,2,3,4,5"], 0.423077),
        ("1,1,2,2,5,5", "1,2,1,5,2,5", [], 0.423077),
        ("8,9,10,10,9,8", "8,10,9,10,9,9", [], 0.571429),
        ("1.5,2.5,3.5,2,3", "2,2,4,2,3", ["--scale", "1,1.5,2,2.5,3,3.5,4,4.5,5"], 0.869565),
        ("0,0,1,2,3,4", "4,3,1,2,3,4", ["--scale", "0-4"], 0.117647),
        ("1,2,3,4", "1.2,2.4,2.6,3.7", [], 0.944785),
        ("1,2,3,4", "1.2,2.4,2.6,3.7", ["--scale", "0..5"], 0.944785),
        (
            "poor,fair,fair,good,good,poor,fair",
            "poor,fair,good,good,fair,poor,poor",
            ["--scale", "poor,fair,good"],
            0.666667,
        ),
    ],
)
def test_weighted_kappa(tmp_path, first, second, options, expected):
    category = only_category(write_two_raters(tmp_path, first, second), *options)
    assert category["weighted_kappa"]["value"] == pytest.approx(expected, abs=1e-6)
    assert category["n"] == len(first.split(","))


def test_no_variance_is_not_estimable_and_not_flagged(tmp_path):
    path = write_two_raters(tmp_path, "4,4,4,4", "4,4,4,4")
    category = only_category(path)
    assert cli("agree", path, "--strict").code == 1
    assert category["weighted_kappa"]["value"] is None
    assert "every score is the same" in category["kappa"]["reason"]
    assert (category["exact"], category["flagged"], category["band"]) == (1, False, None)


def test_labels_need_their_order(tmp_path):
    outcome = cli("agree", write_two_raters(tmp_path, "poor,fair,good", "poor,good,good"))
    assert outcome.code == 2
    assert "--scale" in outcome.err


def test_half_points(tmp_path):
    path = write_two_raters(tmp_path, "1.5,2.5,3.5,2,3", "2,2,4,2,3")
    assert only_category(path)["exact"] == 0.4
    outcome = cli("agree", path, "--scale", "1,2,3,4,5")
    assert outcome.code == 2
    assert "3 rejected entries" in outcome.err


@pytest.mark.parametrize("scale", [[], ["--scale", "1,2,3,4,5"]])
def test_a_typo_gives_no_result(tmp_path, scale):
    outcome = cli("agree", write_two_raters(tmp_path, "1,2,3,4,5", "1,2,3,4,55"), *scale, "--json")
    assert (outcome.code, outcome.out) == (2, "")
    assert "row 11" in outcome.err


def test_skipped_rows_are_owned_up_to(tmp_path):
    path = write_two_raters(tmp_path, "1,2,3,4,5", "1,2,3,4,55")
    result = answer("agree", path, "--scale", "1-5", "--skip-rejected")
    assert (result["categories"][0]["n"], result["rejected"]) == (4, 1)
    assert "1 rejected entry skipped" in cli("agree", path, "--scale", "1-5", "--skip-rejected").out


def test_continuous_scores(tmp_path):
    category = only_category(write_two_raters(tmp_path, "1,2,3,4", "1.2,2.4,2.6,3.7"))
    assert category["alpha"]["value"] == pytest.approx(0.951680, abs=1e-6)
    assert category["mean_abs_diff"] == pytest.approx(1.3 / 4)
    assert category["bias"]["value"] == pytest.approx(-0.1 / 4)
    assert category["exact"] is None


def test_a_file_loaded_twice(tmp_path):
    path = write_two_raters(tmp_path, "1,2,1,2", "1,2,2,2")
    category = only_category(path, path)
    assert (category["kappa"]["value"], category["n"]) == (0.5, 4)


def test_worse_than_chance(tmp_path):
    assert only_category(write_two_raters(tmp_path, "1,2", "2,1"))["alpha"][
        "value"
    ] == pytest.approx(-0.5)


def test_a_machine_that_fails_to_score(tmp_path):
    path = write_two_raters(tmp_path, "0,1,2,3,4", "0,ERR,2,3,3", ("human", "judge"))
    (machine,) = answer("agree", path, "--machine", "judge")["machines"]
    assert machine["n"] == 4
    rate = machine["failure_rate"]
    assert (rate["value"] if isinstance(rate, dict) else rate) == 0.2


def test_continuous_machine_scores(tmp_path):
    path = write_two_raters(tmp_path, "1,2,3,4", "1.2,2.4,2.6,3.7", ("human", "judge"))
    result = answer("agree", path, "--machine", "judge")
    assert result["machines"][0]["machine_kappa"]["value"] == pytest.approx(0.944785, abs=1e-6)
    assert result["categories"][0]["n"] == 0


def test_missing_is_not_a_category():
    wide = {"a": [1, 1, 2], "b": [1, 1, None], "c": [None, 1, 2]}
    rows = [
        (item, rater, score) for rater, scores in wide.items() for item, score in enumerate(scores)
    ]
    assert secondpass.agree(long(rows)).categories[0].alpha.value == 1


def test_one_way_icc_in_a_pool():
    scores = zip("11223344", "abbcacab", [1, 2, 3, 3, 5, 4, 2, 2], strict=True)
    result = secondpass.agree(long(list(scores)))
    assert result.design == "pool"
    assert result.categories[0].icc.value == pytest.approx(0.866667, abs=1e-6)


def test_ids_are_text(tmp_path):
    path = tmp_path / "scores.csv"
    items = {"007": 1, "07": 2, "7": 3}
    rows = [(item, rater, score) for item, score in items.items() for rater in ("NA", "None", "T")]
    path.write_text(csv_text("item,rater,score", rows))
    result = answer("agree", path)
    assert (result["categories"][0]["n"], result["people"]) == (3, ["NA", "None", "T"])


def test_a_dominant_score(tmp_path):
    path = write_two_raters(tmp_path, "5," * 26 + "4,4", "5," * 26 + "4,5")
    category = only_category(path, "--scale", "1-5")
    kappa = category["weighted_kappa"]
    assert kappa["value"] == pytest.approx(0.65)
    assert -1 <= kappa["low"] < 0.65 < kappa["high"] <= 1
    assert category["dominant"] == {"score": "5", "share": 53 / 56}
    printed = " ".join(cli("agree", path, "--scale", "1-5", "--target", "0.7").out.split())
    assert '95% of the scores are "5"' in printed
    assert "AC1" in printed


def test_pass_and_fail(tmp_path):
    first = ["pass"] * 60 + ["fail"] * 20 + ["pass"] * 12 + ["fail"] * 8
    second = ["pass"] * 60 + ["fail"] * 20 + ["fail"] * 12 + ["pass"] * 8
    category = only_category(write_two_raters(tmp_path, ",".join(first), ",".join(second)))
    assert (category["exact"], category["chance"]) == (0.8, pytest.approx(0.5792))
    assert category["kappa"]["value"] == pytest.approx(0.524715, abs=1e-6)
    assert category["bias"]["value"] == pytest.approx(-0.04)


def test_a_kappa_of_exactly_three_fifths_meets_the_target(tmp_path):
    path = write_two_raters(tmp_path, "1,1,1,1,1,2,2,2,2,2", "1,1,1,1,2,2,2,2,2,1")
    category = only_category(path, "--strict")
    assert (category["weighted_kappa"]["value"], category["flagged"]) == (0.6, False)
    assert cli("agree", path, "--strict", "--target", "0.601").code == 1

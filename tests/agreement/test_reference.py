"""Public ratings and worked examples, against peer libraries and published figures."""

from functools import cache

import pandas as pd
import pytest

import secondpass
from support.studies import answer

LONG = ["krippendorff2011_4x12", "krippendorff2011_binary", "krippendorff2011_nominal"]
LONG += ["shrout_fleiss1979", "fleiss1971_diagnoses"]
TABLES = ["cohen1968", "fleiss_cohen_everitt1969", "stuart_vision", "gwet_abstractors", "pass_fail"]
KEYS = {"kappa_linear": "linear_kappa", "kappa_quadratic": "weighted_kappa", "ac2_quadratic": "ac2"}


def figure(category, statistic):
    if statistic.startswith("fleiss_kappa_category_"):
        return category["fleiss_by_level"][statistic[-1]]["value"]
    key = "alpha" if statistic.startswith("alpha") else KEYS.get(statistic, statistic)
    value = (category | category["icc_forms"])[key]
    return value["value"] if isinstance(value, dict) else value


def level_of(statistic):
    return statistic.removeprefix("alpha_") if statistic.startswith("alpha") else "ordinal"


@pytest.mark.parametrize("dataset", ["fetv", "reprohum", "asap8", "writing52"])
def test_public_ratings_match_the_peers(reference, dataset):
    @cache
    def categories(raters, level):
        names = raters.split(" vs ") if "pass" not in raters and " vs " in raters else []
        options = [f"--rater={name}" for name in names]
        if "1 vs 2" in raters:
            options.append("--retest")
        path = reference / "data" / dataset / "ratings.csv"
        results = answer("agree", path, "--level", level, *options)["categories"]
        return {category["category"]: category for category in results}

    expected = pd.read_csv(reference / "data/expected.csv").query("dataset == @dataset")
    people = expected[~expected["raters"].str.contains("claude|gpt|gemini|deepseek|mean")]
    assert len(people)
    for row in people.itertuples():
        value = figure(categories(row.raters, level_of(row.statistic))[row.category], row.statistic)
        assert value == pytest.approx(row.expected, abs=1e-6), row


@pytest.mark.parametrize("name", LONG + TABLES)
def test_worked_examples(reference, name):
    frame = pd.read_csv(reference / f"oracles/{name}.csv")
    if name in TABLES:
        pairs = frame.loc[frame.index.repeat(frame["count"]), ["score_a", "score_b"]]
        frame = pairs.assign(item=range(len(pairs))).melt("item", None, "rater", "score")
    expected = pd.read_csv(reference / "oracles/expected.csv").query(f"file == '{name}.csv'")
    ours = expected[~expected["statistic"].str.contains(r"_se$|weights\[|chi2")]
    assert len(ours)
    measured = cache(lambda level: secondpass.agree(frame, level=level).to_dict()["categories"][0])
    for row in ours.itertuples():
        nominal = name == "krippendorff2011_nominal"
        value = figure(measured("nominal" if nominal else level_of(row.statistic)), row.statistic)
        assert value == pytest.approx(row.expected, abs=1e-6), row


def test_all_published_imagenhub_figures(reference):
    folder = reference / "data/imagenhub"
    result = answer(
        "agree", folder / "ratings.csv", "--items", folder / "items.csv", "--by", "task+model"
    )
    groups = {(group["group"], group["category"]): group for group in result["groups"]}
    published = pd.read_csv(folder / "published.csv")
    assert len(published) == len(groups) == 66
    for row in published.itertuples():
        ours = groups[f"{row.task} / {row.model}", row.category]
        for key, theirs in (
            ("kappa", row.published_fleiss),
            ("alpha", row.published_alpha_ordinal),
        ):
            if ours[key]["value"] is None:
                assert ours["exact"] == 1, row
            else:
                assert ours[key]["value"] == pytest.approx(theirs, abs=0.005001), row
    assert sum(group["alpha"]["value"] is None for group in groups.values()) == 1


def test_pairs_in_a_panel_match_scikit_learn(reference):
    result = secondpass.agree(reference / "data/fetv/ratings.csv")
    expected = pd.read_csv(reference / "data/expected.csv")
    rows = expected.query("dataset == 'fetv' and statistic == 'weighted_kappa'")
    pairs = {(f"{p.first} vs {p.second}", p.category): p for p in result.rater_pairs}
    for row in rows.itertuples():
        value = pairs[row.raters, row.category].weighted_kappa.value
        assert value == pytest.approx(row.expected, abs=1e-6)
    assert {row.rater for row in result.raters if row.stands_out} == {"human2"}

"""The coefficients against figures from the literature and from other libraries."""

import pandas as pd
import pytest
from pytest import approx

from secondpass import stats
from secondpass.stats.bootstrap import Bootstrap
from secondpass.stats.panel import panel_agreement
from secondpass.stats.resample import LongScores
from secondpass.stats.tables import count_table, level_index
from secondpass.stats.two_raters import pair_agreement

QUICK = {"resamples": 0}


def from_long(ratings, statistic):
    """A statistic, named as in the files of expected values, of an item-rater-score frame."""
    columns, scale = (ratings["item"], ratings["score"]), sorted(set(ratings["score"]))
    name, *detail = statistic.split("_")
    if name == "alpha":
        return stats.krippendorff_alpha(*columns, level=detail[0], **QUICK).value
    if name == "icc":
        return stats.icc(*columns, raters=ratings["rater"], form=",".join(detail), **QUICK).value
    if name in ("ac1", "ac2"):
        weights = detail[0] if detail else "unweighted"
        return stats.gwet_ac(*columns, scale=scale, weights=weights, **QUICK).value
    if statistic == "fleiss_kappa":
        return stats.fleiss_kappa(*columns, **QUICK).value
    assert name == "fleiss"
    scores = LongScores(
        items=columns[0].to_numpy(), scores=columns[1].to_numpy(float), values=scale
    )
    return panel_agreement(scores).fleiss_by_level[int(detail[-1]) - 1].value


def from_pairs(a, b, statistic):
    scale = sorted({*a, *b})
    table = count_table(level_index(a, scale), level_index(b, scale), len(scale))
    figures = pair_agreement(table, scale, bootstrap=Bootstrap(resamples=0))
    names = {
        "kappa_linear": "linear_kappa",
        "kappa_quadratic": "weighted_kappa",
        "ac2_quadratic": "ac2",
    }
    figure = getattr(figures, names.get(statistic, statistic))
    if weights := {"kappa_linear": "linear", "weighted_kappa": "quadratic"}.get(statistic):
        assert stats.weighted_kappa(a, b, scale=scale, weights=weights).value == figure.value
    return figure if statistic == "n" else figure.value


def test_worked_examples_from_the_literature(reference):
    expected = pd.read_csv(reference / "oracles/expected.csv")
    not_offered = expected.statistic.str.contains(r"_se$|_weights|chi2") | (
        expected.peer == "rsmtool"
    )
    assert (~not_offered).sum() == 30
    for row in expected[~not_offered].itertuples():
        data = pd.read_csv(reference / "oracles" / row.file)
        if "count" in data:
            pairs = data.loc[data.index.repeat(data["count"])]
            value = from_pairs(pairs.score_a, pairs.score_b, row.statistic)
        else:
            value = from_long(data, row.statistic)
        assert value == approx(row.expected, abs=1e-9), row


@pytest.mark.parametrize("dataset", ["fetv", "reprohum", "asap8", "writing52"])
def test_public_ratings_match_peer_libraries(reference, dataset):
    expected = pd.read_csv(reference / "data/expected.csv").query("dataset == @dataset")
    everything = pd.read_csv(reference / "data" / dataset / "ratings.csv")
    assert len(expected) >= 7
    for row in expected.itertuples():
        ratings = everything[everything.category == row.category]
        if row.raters == "P002 pass 1 vs 2":
            wide = ratings.query("rater == 'P002'").pivot(index="item", columns="pass")["score"]
            value = from_pairs(*wide.dropna().to_numpy().T, row.statistic)
        else:
            ratings = ratings[ratings["pass"] == 1] if "pass" in ratings else ratings
            if row.raters.startswith("all"):
                value = from_long(ratings, row.statistic)
            else:
                wide = ratings.pivot(index="item", columns="rater", values="score")
                pair = wide[row.raters.split(" vs ")].dropna()
                value = from_pairs(*pair.to_numpy().T, row.statistic)
        assert value == approx(row.expected, abs=1e-8), row


def test_figures_published_with_imagenhub(reference):
    folder = reference / "data/imagenhub"
    ratings = pd.read_csv(folder / "ratings.csv").merge(pd.read_csv(folder / "items.csv"))
    cells = ratings.groupby(["task", "model", "category"])
    published = pd.read_csv(folder / "published.csv")
    assert len(published) == 66
    for row in published.itertuples():
        cell = cells.get_group((row.task, row.model, row.category))
        for statistic, figure in [
            ("fleiss_kappa", row.published_fleiss),
            ("alpha_ordinal", row.published_alpha_ordinal),
        ]:
            value = from_long(cell, statistic)
            assert value == (None if pd.isna(figure) else approx(figure, abs=0.005)), row


def test_shrout_and_fleiss_1979_table_4():
    judges = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    cells = [(i, score, j) for i, row in enumerate(judges) for j, score in enumerate(row)]
    items, scores, raters = zip(*cells, strict=True)
    printed = {"1,1": 0.17, "2,1": 0.29, "3,1": 0.71, "1,k": 0.44, "2,k": 0.62, "3,k": 0.91}
    for form, figure in printed.items():
        assert round(stats.icc(items, scores, raters=raters, form=form).value, 2) == figure
    assert round(stats.icc(items, scores, raters=raters).value, 2) == printed["2,1"]


@pytest.mark.parametrize(
    ("level", "printed"),
    [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849), ("ratio", 0.797)],
)
def test_krippendorff_2011_four_observers(level, printed):
    units = "111 2232 3333 3333 2222 1234 4444 1121 2222 555 11 3"
    ratings = [(unit, score) for unit, scores in enumerate(units.split()) for score in scores]
    alpha = stats.krippendorff_alpha(*zip(*ratings, strict=True), level=level)
    assert round(alpha.value, 3) == printed

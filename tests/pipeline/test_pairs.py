"""The `pairs` view holds what was analysed, for every design, and is never stale."""

import duckdb
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from support import rounds
from support.studies import answer, csv_text, drop, make_study, scored_study, sql_rows
from support.window import CHECKS, LIVE, SET_A, ingest, key_text, log_of, make_window, rows

RUBRIC = {"scale": [1, 2, 3, 4, 5], "categories": ["motion", "light"], "codes": ["blank"]}


def kappa_in_view(study, where):
    pairs = sql_rows(study, f"SELECT score_a, score_b FROM pairs WHERE {where}")
    first, second = np.array(pairs, dtype=int).T
    kappa = cohen_kappa_score(first, second, labels=RUBRIC["scale"], weights="quadratic")
    return len(pairs), pytest.approx(kappa)


def read_directly(study, query):
    with duckdb.connect(study / "study.duckdb", read_only=True) as db:
        return db.execute(query).fetchall()


@pytest.mark.parametrize(
    ("design", "structure", "scorings"),
    [
        ("retest", "retest", [("ann", 1), ("ann", 2), ("bo", 1), ("bo", 2)]),
        ("raters", "two_raters", [("bo", 1), ("bo", 2), ("ann", 1)]),
        ("raters", "panel", [("bo", 1), ("bo", 2), ("ann", 1), ("cy", 1)]),
    ],
)
def test_a_samples_pairs_give_its_figures(tmp_path, design, structure, scorings):
    settings = {"design": design, "rubric": RUBRIC, "machines": {"names": ["bot"]}}
    study, rng = make_study(tmp_path, items=30, resamples=200, **settings), np.random.default_rng(1)
    scores = [
        [
            f"c{item:02}",
            category,
            *scoring,
            rng.choice([1 + item % 5, 2, "blank"], p=[0.7, 0.25, 0.05]),
        ]
        for item in range(1, 31)
        for category in RUBRIC["categories"]
        for scoring in [*scorings, ("bot", 1)]
        if rng.random() < 0.95
    ]
    drop(study, "scores.csv", csv_text("item,category,rater,pass,score", scores))
    answer("ingest", study)
    results = answer("analyze", study)
    assert results["design"] == structure
    for category in results["categories"]:
        where = f"category = '{category['category']}'"
        if results["sides"]:
            expected = category["n"], category["weighted_kappa"]["value"]
            assert kappa_in_view(study, where) == expected
        else:
            by_item = f"SELECT avg((gap = 0)::INTEGER) FROM pairs WHERE {where} GROUP BY item"
            shares = sql_rows(study, by_item)
            assert (len(shares), np.mean(shares)) == (
                category["n"],
                pytest.approx(category["exact"]),
            )


def test_a_rewrites_pairs_keep_their_version_and_passes(tmp_path):
    study = rounds.scored_study(tmp_path)
    items = rounds.register(study, rounds.NEW_ANCHORS, "--third-pass")["evidence"]
    sides = [("ana", 3), ("ana", 4)]
    rounds.ingest_scores(study, "v2/all.csv", items, rounds.middling, sides=sides)
    test = rounds.latest_test(study)
    for version, figure in [(1, test["first_read"]), (2, test["holdout"])]:
        where = f"category = 'motion' AND version = {version}"
        assert kappa_in_view(study, where) == (figure["n"], figure["value"])
    passes = sql_rows(study, "SELECT DISTINCT version, pass_a, pass_b FROM pairs ORDER BY ALL")
    assert passes == [(1, 1, 2), (2, 3, 4)]


def test_a_direct_reader_sees_a_samples_pairs_before_any_analysis(tmp_path):
    study, gaps = scored_study(tmp_path), "SELECT count(*), sum(gap) FROM pairs"
    assert read_directly(study, gaps) == [(6, 8)]
    answer("amend", study, "--drop", "c04", "--reason", "lost")
    assert read_directly(study, gaps) == [(5, 5)]
    answer("amend", study, "--correct", "c05", "--pass", 2, "--score", 5, "--reason", "typo")
    assert read_directly(study, gaps) == [(5, 2)]
    answer("amend", study, "--withdraw", "pass2.csv", "--reason", "wrong file")
    assert read_directly(study, gaps) == [(0, None)]
    assert {entry["kind"] for entry in log_of(study)} == {"file", "amend"}


def test_a_windows_pairs_are_its_valid_random_double_scores(tmp_path):
    study = make_window(tmp_path, key=key_text(CHECKS, A=SET_A))
    ingest(study, rows("cy", LIVE[:6], 3, 20), name="unqualified.csv")
    for rater, scores in {"ann": [1, 2, 3, 4, 5, 5], "bo": [1, 3, 3, 4, 1, 5]}.items():
        ingest(study, rows(rater, SET_A + CHECKS[:3], 3), rows(rater, LIVE[:6], scores, 20))
    ingest(
        study,
        rows("di", SET_A, 3),
        rows("di", LIVE[4:5], 4, 60, "adjudication"),
        rows("ann", LIVE[6:8], 2, 60),
        rows("bo", LIVE[6:7], 2, 70, "near_line"),
    )
    (category,) = answer("analyze", study)["categories"]
    listed = "SELECT item, rater_a, rater_b FROM pairs ORDER BY item"
    expected = [(item, "ann", "bo") for item in LIVE[:6]]
    assert read_directly(study, listed) == expected
    assert kappa_in_view(study, "true") == (category["n"], category["weighted_kappa"]["value"])

    # A withdrawal numbers the raters afresh.
    answer("amend", study, "--withdraw", "unqualified.csv", "--reason", "sent by mistake")
    assert read_directly(study, listed) == expected
    ingest(study, rows("bo", LIVE[7:8], 3, 80))
    entries = len(log_of(study))
    assert sql_rows(study, "SELECT item FROM Disagreements") == [(LIVE[n],) for n in (4, 1, 7)]
    assert len(log_of(study)) == entries

"""A sealed item's scores show nowhere, and the same search finds them once they may."""

import re
import shutil

import duckdb

from support.rounds import (
    RUBRIC,
    SAMPLE,
    ingest_scores,
    logged,
    query,
    register,
    sampled,
    steady,
    write_anchors,
)
from support.studies import answer, cli, csv_text, drop, make_study

COMMANDS = ("freeze", "ingest", "status", "analyze", "report", "validate", "sheet", "rebuild")


def scored_with_notes(folder):
    """Only held-out items get a 5. They disagree the most, so any list would lead with them."""
    make_study(folder, items=60, rubric=RUBRIC, sample=SAMPLE, resamples=200)
    holdout = sampled(folder, "holdout")
    rows = [
        [item, category, side + 1, level, f"remark-{item}"]
        for place, item in enumerate(sampled(folder))
        for category in ("motion", "light")
        for side, level in enumerate((1, 5) if item in holdout else (2 + place % 3, 3))
    ]
    drop(folder, "first.csv", csv_text("item,category,pass,score,note", rows))
    answer("ingest", folder)
    return folder


def everything_shown(folder, *extra_commands, names=COMMANDS):
    """Each place at which a reader meets results, with its text."""
    shown = {}
    commands = [(name, folder) for name in names] + [
        ("verify", folder / "reports"),
        *extra_commands,
    ]
    for command in commands:
        for flags in ((), ("--json",)):
            outcome = cli(*command, *flags)
            assert outcome.code == 0 or "no rewrite to validate" in outcome.err, outcome.err
            shown[" ".join([command[0], *flags])] = outcome.out + outcome.err
    patterns = ("reports/index.html", "reports/results.json", "reports/tables/*", "rewrites/*")
    for path in (path for pattern in patterns for path in folder.glob(pattern)):
        shown[path.relative_to(folder).as_posix()] = path.read_text(encoding="utf-8")
    shown["disagreements"] = str(query(folder, "SELECT * FROM disagreements"))
    tables = "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'results'"
    with duckdb.connect(folder / "study.duckdb", read_only=True) as db:
        for (table,) in db.sql(tables).fetchall():
            shown[f"results.{table}"] = str(db.sql(f"FROM results.{table}").df().to_dict("list"))
    return shown


def places_naming(items, shown):
    """An item's scores can only be shown beside its id, or with the note that holds its id."""
    named = re.compile(rf"(?<![0-9a-zA-Z#])({'|'.join(items)})(?![0-9a-zA-Z])")
    return {place for place, text in shown.items() if named.search(text)}


def fives_in_heat_maps(folder):
    categories = answer("analyze", folder)["categories"]
    tables = (category["confusion"]["counts"] for category in categories)
    return sum(row[4] for counts in tables for row in counts)


LISTS = {
    "analyze --json",
    "reports/index.html",
    "reports/results.json",
    "reports/tables/disagreements.csv",
    "disagreements",
}


def test_held_out_items_show_nowhere_until_the_look(tmp_path):
    folder = scored_with_notes(tmp_path)
    holdout, development = sampled(folder, "holdout"), sampled(folder, "development")
    shown = everything_shown(folder, ("plan", folder))
    assert places_naming(development, shown) >= LISTS
    assert places_naming(holdout, shown) == set()

    test_items = register(folder)["evidence"]
    ingest_scores(folder, "v2/most.csv", [*holdout, *test_items[:15]], steady)
    shown = everything_shown(folder, ("rewrite", folder, write_anchors(folder)))
    assert places_naming(development, shown) >= LISTS | {"rewrites/v2-worklist.csv"}
    assert places_naming(test_items, shown) == set()
    assert fives_in_heat_maps(folder) == 0

    ingest_scores(folder, "v2/all.csv", test_items, steady)
    assert places_naming(holdout, everything_shown(folder, names=("analyze", "report"))) >= LISTS
    assert fives_in_heat_maps(folder) == 20


def test_nothing_published_before_the_look_depends_on_the_evidence_scores(study, tmp_path):
    """Two studies that differ in those scores alone give the same results and dataset."""
    test_items = register(study)["evidence"]
    twin = shutil.copytree(study, tmp_path / "twin")
    published = []
    for folder, scorer in ((study, steady), (twin, lambda item, side: 1 + 4 * side)):
        ingest_scores(folder, "v2/most.csv", test_items[:-1], scorer)
        answer("report", folder)
        assert not logged(folder, "look")
        dataset = (folder / "reports" / "dataset.csv").read_bytes()
        published.append((answer("validate", folder), cli("validate", folder).out, dataset))
    assert published[0] == published[1]

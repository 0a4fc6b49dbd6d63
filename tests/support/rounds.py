"""A small simulated study, taken to its first read and on through rewrites."""

import json

from support.studies import answer, csv_text, drop, make_study, manifest_of

RUBRIC = {
    "scale": [1, 2, 3, 4, 5],
    "categories": {"motion": {"anchors": {"1": "Broken.", "5": "Very smooth."}}, "light": {}},
}
SAMPLE = {"size": 28, "holdout": 0.35}
NEW = "motion:\n  3: One or two jumps.\n  5: No jump at half speed.\n"
PASSES = (("ana", 1), ("ana", 2))


def number(item):
    return int(item[1:])


def steady(item, side):
    """Agrees everywhere but on one item in ten, by a level."""
    level = 1 + number(item) % 5
    return level - (side == 1 and number(item) % 10 == 2)


def erratic(item, side):
    return 1 + (number(item) * (1 + side) + number(item) // 5 * side) % 5


def score(folder, name, items, how, *, sides=PASSES, version=None, categories=("motion",)):
    """Drop and ingest a file with `how(item, side)` as the scores. None in `sides` skips one."""
    drop(folder, name, sheet(items, how, sides=sides, version=version, categories=categories))
    return answer("ingest", folder)


def sheet(items, how, *, sides=PASSES, version=None, categories=("motion",)):
    stated = [version] if version else []
    rows = [
        [item, *who, category, how(item, side), *stated]
        for side, who in enumerate(sides)
        if who
        for item in items
        for category in categories
    ]
    return csv_text("item,rater,pass,category,score" + ",version" * bool(version), rows)


def first_read(folder, *, items=90, sides=PASSES, how=erratic, **protocol):
    make_study(
        folder, items=items, **{"rubric": RUBRIC, "sample": SAMPLE, "resamples": 500} | protocol
    )
    categories = tuple(protocol.get("rubric", RUBRIC)["categories"])
    score(folder, "first.csv", sampled(folder), how, sides=sides, categories=categories)
    return folder


def sampled(folder, split=None):
    return [each["item"] for each in manifest_of(folder)["items"] if split in (None, each["split"])]


def anchors(folder, text=NEW):
    path = folder / "anchors.yaml"
    path.write_text(text, encoding="utf-8")
    return path


def register(folder, text=NEW, *options):
    """Rewrite, and return the round as the log has it."""
    answer("rewrite", folder, anchors(folder, text), *options)
    return logged(folder, "rewrite")[-1]


def logged(folder, kind):
    entries = map(json.loads, (folder / "log.jsonl").read_text(encoding="utf-8").splitlines())
    return [entry["data"] for entry in entries if entry["kind"] == kind]


def verdict(folder, *options):
    """The latest test of the one rewritten category."""
    (only,) = answer("validate", folder, *options)["categories"]
    return only


def query(folder, sql):
    return [list(row.values()) for row in answer("sql", folder, sql)["rows"]]

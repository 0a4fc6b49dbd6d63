"""Simulated ratings and study folders for speed.py."""

import json
import os
import time

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as pacsv

CATEGORIES = ["ideas", "organization", "voice", "fluency", "conventions"]
RATERS = [f"s{number}" for number in range(100)]
RUBRIC = {"scale": [1, 2, 3, 4, 5], "categories": CATEGORIES}


def write_csv(frame, path):
    """Write and backdate a file, so that `ingest` does not wait to see if it is still growing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    options = pacsv.WriteOptions(quoting_style="none", quoting_header="none")
    pacsv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), path, options)
    os.utime(path, (time.time() - 60,) * 2)
    return path


def item_ids(n, rng):
    return pd.Index([f"e{number:08x}" for number in rng.choice(2**32, n, replace=False)])


def pool_ratings(items, rng, *, first_day=None, days=20):
    """Every item scored on five categories by two of the raters.

    Given `first_day`, scores are dated over `days` eight-hour days. Day 0 starts tomorrow at
    09:00, so that no score is dated before the freeze.
    """
    n = len(items)
    first = rng.integers(len(RATERS), size=n)
    rater = np.column_stack([first, (first + rng.integers(1, len(RATERS), n)) % len(RATERS)])
    perceived = rng.normal(3, 1, (n, 1, 5)) + rng.normal(0, 0.25, (n, 2, 5))
    frame = pd.DataFrame(
        {
            "item": pd.Categorical.from_codes(np.arange(n).repeat(10), items),
            "rater": pd.Categorical.from_codes(rater.repeat(5), RATERS),
            "category": pd.Categorical.from_codes(np.tile(np.arange(5), 2 * n), CATEGORIES),
            "score": perceived.round().clip(1, 5).astype(np.int8).ravel(),
        }
    )
    if first_day is None:
        return frame
    seconds = (first_day + rng.integers(days, size=2 * n)) * 86400 + rng.integers(28800, size=2 * n)
    start = np.datetime64("today", "s") + np.timedelta64(33, "h")
    frame["scored_at"] = start + seconds.repeat(5).astype("timedelta64[s]")
    return frame.sort_values("scored_at", kind="stable")


def machine_ratings(items, rng):
    """One category, scored by two people and a machine with continuous scores."""
    perceived = (rng.normal(3, 1, (len(items), 1)) + rng.normal(0, 0.4, (len(items), 3))).clip(1, 5)
    scores = np.column_stack([perceived[:, :2].round(), perceived[:, 2].round(3)])
    raters = np.tile(["first", "second", "model"], len(items))
    return pd.DataFrame({"item": items.repeat(3), "rater": raters, "score": scores.ravel()})


def write_study(folder, items, **settings):
    folder.mkdir(parents=True)
    protocol = {"name": folder.name, "seed": 1, "rubric": RUBRIC, **settings}
    (folder / "study.yaml").write_text(json.dumps(protocol))
    write_csv(pd.DataFrame({"item": items}), folder / "items.csv")
    return folder


def write_window(folder, items, rng):
    """A window with 20 days of scores in its inbox, including 100 check papers for each scorer."""
    papers = item_ids(100, rng)
    write_study(folder, items, design="window", raters=RATERS)
    key = pool_ratings(papers, rng).drop_duplicates(["item", "category"]).drop(columns="rater")
    write_csv(key.assign(use="check"), folder / "key.csv")
    checks = key.merge(pd.DataFrame({"rater": RATERS}), how="cross")
    slips = (rng.random(len(checks)) < 0.15) * np.where(checks["score"] > 3, -1, 1)
    live = pool_ratings(items, rng, first_day=0)
    times = rng.choice(live["scored_at"], len(papers) * len(RATERS))
    viewing = checks.groupby(["item", "rater"]).ngroup()
    checks = checks.assign(score=checks["score"] + slips, scored_at=times[viewing])
    write_csv(checks, folder / "inbox/checks.csv")
    write_csv(live, folder / "inbox/scores.csv")
    return folder


def add_sitting(folder, rng, number):
    """Add 2,500 new responses to a window, with one more day of scores for them."""
    fresh = item_ids(2500, rng).str.replace("e", "f", n=1)
    with (folder / "items.csv").open("a") as items_file:
        items_file.writelines(f"{item}\n" for item in fresh)
    write_csv(
        pool_ratings(fresh, rng, first_day=20 + number, days=1),
        folder / f"inbox/sitting-{number}.csv",
    )

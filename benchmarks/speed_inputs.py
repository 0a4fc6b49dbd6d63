"""Simulated inputs for the speed benchmark, written as users would hand them in."""

import json
import os
import time

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as pacsv

CATEGORIES = ["ideas", "organization", "voice", "fluency", "conventions"]
RATERS = 100
RUBRIC = {"scale": [1, 2, 3, 4, 5], "categories": CATEGORIES}


def save(frame, path):
    """Aged, so that nothing waits to see whether the file is still growing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    options = pacsv.WriteOptions(quoting_style="none", quoting_header="none")
    pacsv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), path, options)
    os.utime(path, (time.time() - 60,) * 2)
    return path


def item_ids(n, rng):
    return pd.Index([f"e{number:08x}" for number in rng.choice(2**32, n, replace=False)])


def pool(items, rng, *, day=None, days=20):
    """Every item scored on five categories by two of 100 raters; with a first `day`, dated."""
    n = len(items)
    first = rng.integers(RATERS, size=n)
    rater = np.column_stack([first, (first + rng.integers(1, RATERS, n)) % RATERS])
    seen = rng.normal(3, 1, (n, 1, 5)) + rng.normal(0, 0.25, (n, 2, 5))
    frame = pd.DataFrame(
        {
            "item": pd.Categorical.from_codes(np.arange(n).repeat(10), items),
            "rater": pd.Categorical.from_codes(rater.repeat(5), [f"s{k}" for k in range(RATERS)]),
            "category": pd.Categorical.from_codes(np.tile(np.arange(5), 2 * n), CATEGORIES),
            "score": seen.round().clip(1, 5).astype(np.int8).ravel(),
        }
    )
    if day is None:
        return frame
    seconds = (day + rng.integers(days, size=2 * n)) * 86400 + rng.integers(28800, size=2 * n)
    start = np.datetime64("today", "s") + np.timedelta64(33, "h")
    frame["scored_at"] = start + seconds.repeat(5).astype("timedelta64[s]")
    return frame.sort_values("scored_at", kind="stable")


def with_machine(items, rng):
    """One category, scored by two people and a machine with continuous scores."""
    seen = (rng.normal(3, 1, (len(items), 1)) + rng.normal(0, 0.4, (len(items), 3))).clip(1, 5)
    scores = np.column_stack([seen[:, :2].round(), seen[:, 2].round(3)])
    raters = np.tile(["first", "second", "model"], len(items))
    return pd.DataFrame({"item": items.repeat(3), "rater": raters, "score": scores.ravel()})


def study(folder, items, **protocol):
    folder.mkdir(parents=True)
    written = {"name": folder.name, "seed": 1, "rubric": RUBRIC, **protocol}
    (folder / "study.yaml").write_text(json.dumps(written))
    save(pd.DataFrame({"item": items}), folder / "items.csv")
    return folder


def window(folder, items, rng):
    """A window whose 20 days of scores, check papers among them, wait in its inbox."""
    papers = item_ids(100, rng)
    study(folder, items, design="window", raters=[f"s{k}" for k in range(RATERS)])
    key = pool(papers, rng).drop_duplicates(["item", "category"]).drop(columns="rater")
    save(key.assign(use="check"), folder / "key.csv")
    checks = key.merge(pd.DataFrame({"rater": [f"s{k}" for k in range(RATERS)]}), how="cross")
    slips = (rng.random(len(checks)) < 0.15) * np.where(checks["score"] > 3, -1, 1)
    live = pool(items, rng, day=0)
    times = rng.choice(live["scored_at"], len(papers) * RATERS)
    sitting = checks.groupby(["item", "rater"]).ngroup()
    checks = checks.assign(score=checks["score"] + slips, scored_at=times[sitting])
    save(checks, folder / "inbox/checks.csv")
    save(live, folder / "inbox/scores.csv")
    return folder


def sitting(folder, rng, number=0):
    """One more day's 2,500 responses."""
    fresh = item_ids(2500, rng).str.replace("e", "f", n=1)
    with (folder / "items.csv").open("a") as listed:
        listed.writelines(f"{item}\n" for item in fresh)
    save(pool(fresh, rng, day=20 + number, days=1), folder / f"inbox/sitting-{number}.csv")

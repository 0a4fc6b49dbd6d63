"""Time every feature through every interface, beside the peers: python benchmarks/speed.py

Name parts to run only those: statistics, agree, machine, window, features. Scores are simulated,
afresh for each --seed. Times are by the wall clock, so keep the machine quiet. The machine part
needs SECONDPASS_REFERENCE and RSMTool's `rsmeval` (on PATH, or named by RSMEVAL); the alpha rows
need the krippendorff package.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import speed_inputs as inputs
import speed_peers
import speed_stats

import secondpass

SECONDPASS = [sys.executable, "-m", "secondpass"]
LARGE, MEDIUM, SMALL = 500_000, 50_000, 30
# A child's peak memory starts at its parent's, so a small process stands in between.
MEASURE = (
    "import resource, subprocess, sys, time; began = time.perf_counter(); "
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
missed = []


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __add__(self, other):
        return Cost(self.seconds + other.seconds, max(self.megabytes, other.megabytes))

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def process(*command, **options):
    run = [sys.executable, "-c", MEASURE, *map(str, command)]
    done = subprocess.run(run, capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, kilobytes = map(float, done.stdout.split())
    return Cost(seconds, kilobytes / 1024)


def command(*arguments):
    return process(*SECONDPASS, *arguments)


def middle(costs):
    return Cost(median(c.seconds for c in costs), max(c.megabytes for c in costs))


def goal(name, met, figures):
    missed.extend([] if met else [name])
    print(f"{name}: {figures}{'' if met else '  MISS'}", flush=True)


def statistics(scratch, rng):
    missed.extend(["statistics"] * speed_stats.main())


def agree(scratch, rng):
    path = inputs.save(inputs.pool(inputs.item_ids(LARGE, rng), rng), scratch / "large.csv")
    peer = [sys.executable, speed_peers.__file__, path]
    runs = [(command("agree", path), process(*peer)) for _ in range(3)]
    ours, theirs = map(middle, zip(*runs, strict=True))
    ratio = theirs.seconds / ours.seconds
    figures = f"{ours}; pandas and scikit-learn {theirs}; {ratio:.1f} times"
    goal("agree on 5M rows (2 times, 1.5 GB)", ratio >= 2 and ours.megabytes < 1500, figures)


def machine(scratch, rng):
    rsmeval, reference = os.getenv("RSMEVAL", shutil.which("rsmeval")), "SECONDPASS_REFERENCE"
    if not (rsmeval and os.getenv(reference)):
        print(f"agree --machine: skipped, for want of rsmeval or {reference}")
        return
    ratings = pd.read_csv(Path(os.environ[reference]) / "data/asap8/ratings.csv")
    people, scale = ["human1", "human2"], [1, 2, 3, 4, 5, 6]
    wanted = ratings["rater"].isin([*people, "gpt-4o"]) & (ratings["category"] == "voice")
    ratings = ratings[wanted & (ratings["pass"] == 1)]
    path = inputs.save(ratings, scratch / "voice.csv")
    options = ["--scale", "1,2,3,4,5,6", "--machine", "gpt-4o", "--html", scratch / "voice.html"]
    ours = middle([command("agree", path, *options) for _ in range(5)])
    configuration = speed_peers.rsmeval_configuration(
        ratings, scratch, machine="gpt-4o", people=people, scale=scale
    )
    # Its report is a notebook, run by whichever Python comes first on the path.
    env = os.environ | {"PATH": f"{Path(rsmeval).parent}{os.pathsep}{os.environ['PATH']}"}
    peer = [process(rsmeval, configuration, scratch / f"rsm{n}", env=env) for n in range(3)]
    ratio = middle(peer).seconds / ours.seconds
    figures = f"{ours}; rsmeval {middle(peer)}; {ratio:.1f} times"
    goal("agree --machine --html on one asap8 trait (10 times)", ratio >= 10, figures)


def window(scratch, rng):
    """From files in the inbox to the daily table, by the command line."""

    def to_the_daily_table(folder):
        return command("ingest", folder) + command("monitor", folder)

    loads = {}
    for size in (MEDIUM, LARGE):
        folder = inputs.window(scratch / f"window{size}", inputs.item_ids(size, rng), rng)
        command("freeze", folder)
        loads[size] = to_the_daily_table(folder)
    sittings = []
    for number in range(3):
        inputs.sitting(folder, rng, number)
        sittings.append(to_the_daily_table(folder))
    first, share = loads[LARGE], middle(sittings).seconds / loads[LARGE].seconds
    figures = f"{middle(sittings)}; the first load {first}; {share:.2f} of it"
    goal("a new sitting into 5M ratings (a third)", share <= 1 / 3, figures)
    growth = first.seconds / loads[MEDIUM].seconds
    figures = f"{first}; 500,000 {loads[MEDIUM]}; {growth:.1f} times"
    goal("5M ratings (10 times 500,000, 2 GB)", growth <= 10 and first.megabytes < 2000, figures)
    sitting_from_python(scratch, rng)


def sitting_from_python(scratch, rng):
    """The same in one running process, which pays for no imports."""

    def to_the_daily_table(study):
        began = time.perf_counter()
        study.ingest()
        study.monitor()
        return time.perf_counter() - began

    for size in (SMALL, LARGE):
        folder = inputs.window(scratch / f"python{size}", inputs.item_ids(size, rng), rng)
        study = secondpass.Study(folder)
        study.freeze()
        first = to_the_daily_table(study)
    sittings = []
    for number in range(3):
        inputs.sitting(folder, rng, number)
        sittings.append(to_the_daily_table(study))
    share = median(sittings) / first
    figures = f"{median(sittings):.2f} s; the first load {first:.2f} s; {share:.2f} of it"
    goal("a new sitting, from Python (a third)", share <= 1 / 3, figures)


def life_of_a_study(folder, size, rng):
    """Each feature in turn: its name, its command, and the same call from Python."""
    items = inputs.item_ids(size, rng)
    ratings = inputs.pool(items, rng)
    path = inputs.save(ratings, folder / "ratings.csv")
    yield "agree", ["agree", path], lambda: secondpass.agree(ratings)
    scored = inputs.with_machine(items, rng)
    options = [inputs.save(scored, folder / "model.csv"), "--machine", "model"]
    yield "agree --machine", ["agree", *options], lambda: secondpass.agree(scored, machines="model")

    study = inputs.study(folder / "pool", items, design="raters", sample={"holdout": 0.35})
    shutil.copy2(path, inputs.save(ratings[:0], study / "inbox/ratings.csv"))
    anchors = folder / "anchors.yaml"
    anchors.write_text("voice: {3: A writer can be heard in places.}")
    steps = ["plan", "freeze", "ingest", "status", "analyze", "report", "verify", "rebuild"]
    yield from (step(study, name) for name in steps + ["sheet"] * (size == SMALL))
    yield step(study, "sql", "SELECT category, avg(gap) FROM pairs GROUP BY ALL")
    yield step(study, "amend", drop=items[0], reason="lost")
    yield step(study, "rewrite", anchors, hypothesis="clearer")
    yield step(study, "validate")

    live = inputs.window(folder / "window", items, rng)
    secondpass.Study(live).freeze()
    for name in ("ingest", "monitor", "queue", "finals", "report"):
        yield f"window: {name}", *step(live, name)[1:]


def step(study, name, *given, **options):
    flags = [part for key, value in options.items() for part in (f"--{key}", value)]
    call = getattr(secondpass.Study(study), name)
    return name, [name, study, *given, *flags], lambda: call(*given, **options)


def flows(folder, size, rng):
    """The whole flow on a temporary server, whose start is part of the time."""
    items = inputs.item_ids(size, rng)
    study = inputs.study(folder / "flow", items, design="raters")
    inputs.save(inputs.pool(items, rng), study / "inbox/ratings.csv")
    live = inputs.window(folder / "live", items, rng)
    for name, each in (("run", study), ("window: run", live)):
        secondpass.Study(each).freeze()
        yield name, command("run", each)
    yield "run, nothing new", command("run", study)


def features(scratch, rng):
    table = {"--help": {("command", SMALL): command("--help")}}
    for _, _, call in life_of_a_study(scratch / "warm", SMALL, rng):
        call()
    for size in (SMALL, LARGE):
        for name, arguments, _ in life_of_a_study(scratch / f"command{size}", size, rng):
            table.setdefault(name, {})["command", size] = command(*arguments)
        for name, _, call in life_of_a_study(scratch / f"python{size}", size, rng):
            began = time.perf_counter()
            call()
            table[name]["Python", size] = f"{time.perf_counter() - began:.2f} s"
        for name, cost in flows(scratch / f"flows{size}", size, rng):
            table.setdefault(name, {})["command", size] = cost
    columns = [(way, size) for size in (SMALL, LARGE) for way in ("command", "Python")]
    print("| Feature |", " | ".join(f"{way}, {size:,} items" for way, size in columns), "|")
    for name, costs in table.items():
        print(f"| {name} |", " | ".join(str(costs.get(column, "")) for column in columns), "|")
    for page in sorted(scratch.glob(f"command{LARGE}/*/reports/index.html")):
        print(f"{page.parts[-3]} report: {page.stat().st_size / 2**20:.2f} MB")


def main():
    parts = {part.__name__: part for part in (statistics, agree, machine, window, features)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    for name in asked.parts:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["PREFECT_HOME"] = f"{scratch}/prefect"
            parts[name](Path(scratch), np.random.default_rng(asked.seed))
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())

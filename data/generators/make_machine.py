"""Write the simulated machine-scorer study from its study.yaml.

python data/generators/make_machine.py
"""

import runpy
import sys
from datetime import UTC, datetime
from pathlib import Path

from secondpass.files import write
from secondpass.protocol.manifest import build_manifest
from secondpass.protocol.model import Protocol
from secondpass.protocol.settings import read_yaml

_PILOT = runpy.run_path(str(Path(__file__).with_name("make_pilot.py")))
normal, uniform, as_csv = _PILOT["normal"], _PILOT["uniform"], _PILOT["as_csv"]

STUDY = Path(__file__).parents[2] / "data" / "machine"
FROZEN_AT = datetime(2025, 5, 5, 9, tzinfo=UTC)
DAYS = {"reader-1": "2025-05-06", "reader-2": "2025-05-07"}
MACHINE_DAYS = {1: "2025-05-08", 2: "2025-05-09"}
ESSAYS = 600
NOISE = {"reader-1": 0.4, "reader-2": 0.4, "judge-v1": 0.4, "judge-v2": 0.42}


def make_essay(number, seed):
    item = f"e{number:03}"
    language = "other" if uniform(seed, "language", item) < 0.45 else "english"
    return {"item": item, "first_language": language, "is_test": "yes" if number % 6 else "no"}


def score(essay, category, rater, run, seed):
    item, machine = essay["item"], rater.startswith("judge")
    true = 2 + 0.85 * normal(seed, "true", item) + 0.4 * normal(seed, "true", item, category)
    noise = 0.05 if machine and essay["is_test"] == "no" else NOISE[rater]
    seen = true + noise * normal(seed, "seen", item, category, rater)
    seen += 0.12 * machine * normal(seed, "run", item, category, rater, run)
    if rater == "judge-v1":
        if uniform(seed, "fails", item, run) < 0.01:
            return "ERR"
        other = essay["first_language"] == "other"
        seen += 0.5 if category == "content" else (-0.4 if other else 0.3)
    return min(4, max(0, round(seen, 1) if rater == "judge-v2" else round(seen)))


def rows(essays, rater, run, day, protocol):
    return [
        {"item": essay["item"], "rater": rater, "pass": run, "scored_at": day}
        | {
            name: score(essay, name, rater, run, protocol.seed)
            for name in protocol.rubric.categories
        }
        for essay in essays
    ]


def main(folder):
    protocol = read_yaml((STUDY / "study.yaml").read_bytes(), "study.yaml", Protocol)
    essays = [make_essay(number, protocol.seed) for number in range(1, ESSAYS + 1)]
    pool = {column: [essay[column] for essay in essays] for column in essays[0]}
    write(folder / "items.csv", as_csv(essays))
    write(folder / "manifest.json", build_manifest(protocol, pool, frozen_at=FROZEN_AT).to_text())
    for reader, day in DAYS.items():
        write(folder / "inbox" / f"{reader}.csv", as_csv(rows(essays, reader, 1, day, protocol)))
    for machine in protocol.machines.names:
        runs = (rows(essays, machine, run, day, protocol) for run, day in MACHINE_DAYS.items())
        write(folder / "inbox" / f"{machine}.csv", as_csv([row for run in runs for row in run]))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else STUDY)

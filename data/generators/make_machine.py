"""Write the simulated machine-scorer study from its study.yaml.

    python data/generators/make_machine.py [FOLDER]

data/machine/README.md lists the faults that are planted in the scores.
"""

import sys
from datetime import UTC, datetime
from pathlib import Path

# The tests load this file by its path, which does not put its folder on sys.path.
sys.path.insert(0, str(Path(__file__).parent))

from make_pilot import as_csv, normal, uniform

from secondpass.files import write
from secondpass.protocol.manifest import build_manifest
from secondpass.protocol.settings import read_yaml
from secondpass.protocol.study_yaml import Protocol

STUDY = Path(__file__).parents[2] / "data" / "machine"
FROZEN_AT = datetime(2025, 5, 5, 9, tzinfo=UTC)
READER_DAYS = {"reader-1": "2025-05-06", "reader-2": "2025-05-07"}
MACHINE_RUN_DAYS = {1: "2025-05-08", 2: "2025-05-09"}
ESSAY_COUNT = 600
# The standard deviation of a rater's score around the true one, in scale points.
NOISE = {"reader-1": 0.4, "reader-2": 0.4, "judge-v1": 0.4, "judge-v2": 0.42}


def make_essay(number, seed):
    item = f"e{number:03}"
    language = "other" if uniform(seed, "language", item) < 0.45 else "english"
    return {"item": item, "first_language": language, "is_test": "yes" if number % 6 else "no"}


def score_essay(essay, category, rater, run, seed):
    item, is_machine = essay["item"], rater.startswith("judge")
    score = 2 + 0.85 * normal(seed, "true", item) + 0.4 * normal(seed, "true", item, category)
    # A machine is nearly perfect on the essays that it was tuned on.
    noise = 0.05 if is_machine and essay["is_test"] == "no" else NOISE[rater]
    score += noise * normal(seed, "seen", item, category, rater)
    if is_machine:
        score += 0.12 * normal(seed, "run", item, category, rater, run)
    if rater == "judge-v1":
        if uniform(seed, "fails", item, run) < 0.01:
            return "ERR"
        score += judge_v1_bias(essay, category)
    return min(4, max(0, round(score, 1) if rater == "judge-v2" else round(score)))


def judge_v1_bias(essay, category):
    if category == "content":
        return 0.5
    return -0.4 if essay["first_language"] == "other" else 0.3


def rating_rows(essays, rater, run, day, protocol):
    return [
        {"item": essay["item"], "rater": rater, "pass": run, "scored_at": day}
        | {
            name: score_essay(essay, name, rater, run, protocol.seed)
            for name in protocol.rubric.categories
        }
        for essay in essays
    ]


def main(folder):
    protocol = read_yaml((STUDY / "study.yaml").read_bytes(), "study.yaml", Protocol)
    essays = [make_essay(number, protocol.seed) for number in range(1, ESSAY_COUNT + 1)]
    pool = {column: [essay[column] for essay in essays] for column in essays[0]}
    write(folder / "items.csv", as_csv(essays))
    write(folder / "manifest.json", build_manifest(protocol, pool, frozen_at=FROZEN_AT).to_text())
    for reader, day in READER_DAYS.items():
        write(
            folder / "inbox" / f"{reader}.csv",
            as_csv(rating_rows(essays, reader, 1, day, protocol)),
        )
    for machine in protocol.machines.names:
        runs = (
            rating_rows(essays, machine, run, day, protocol)
            for run, day in MACHINE_RUN_DAYS.items()
        )
        write(folder / "inbox" / f"{machine}.csv", as_csv([row for run in runs for row in run]))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else STUDY)

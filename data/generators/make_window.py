"""Write the simulated example window from its study.yaml: python data/generators/make_window.py

Every random number is drawn from the study's seed and the name of what it decides. The scores are
written as another system would export them, with no list from `secondpass queue` behind them.
"""

import sys
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from statistics import NormalDist

from secondpass.files import write
from secondpass.protocol.draws import ranked, subseed
from secondpass.protocol.manifest import build_manifest
from secondpass.protocol.model import Protocol
from secondpass.protocol.settings import read_yaml
from secondpass.window.workload import drawn_for_double

WINDOW = Path(__file__).parents[2] / "data" / "window"
PROTOCOL = read_yaml((WINDOW / "study.yaml").read_bytes(), "study.yaml", Protocol)
SEED, CRITERIA = PROTOCOL.seed, list(PROTOCOL.rubric.categories)
FROZEN_AT = datetime(2025, 4, 3, 15, tzinfo=UTC)
TRAINING = datetime(2025, 4, 4, 9)
DAYS = [datetime(2025, 4, day, 9) for day in (7, 8, 9, 10, 11, 14)]
SCORERS = [f"s{number}" for number in range(1, 9)]
DRIFTING, TIRING, SLOW_STARTER = "s3", "s5", "s8"
RESPONSES_A_DAY, CHECKS_A_DAY, SET_SIZE = 250, 13, 10
MINUTES_A_PAPER = 4

# Key papers take their ids from among the responses', so that none stands out.
IDS = ranked((f"e{number:04}" for number in range(1, 1631)), seed=SEED, purpose="ids")
SETS = {name: IDS[n * SET_SIZE :][:SET_SIZE] for n, name in enumerate("ABC")}
CHECKS, RESPONSES = IDS[30:130], IDS[130:]


def uniform(*name):
    return (subseed(SEED, "simulation", ":".join(map(str, name))) + 0.5) / 2**64


def normal(*name):
    return NormalDist().inv_cdf(uniform(*name))


def level(value):
    return min(5, max(1, round(value)))


def truth(item, criterion):
    return level(3 + 0.85 * normal("paper", item) + 0.45 * normal("trait", item, criterion))


def scores(rater, item, *, day=0.0, hours=0.0, noise=0.34):
    """`day` runs from 0 to 1 over the window, and `hours` count from the start of the sitting."""
    if rater == TIRING:
        noise += 0.016 * hours**2
    tired = -0.04 * hours**2 * (rater == TIRING)
    return [
        level(
            truth(item, criterion)
            + noise * normal("view", rater, item, criterion)
            + 0.95 * day**1.5 * (rater == DRIFTING and criterion == "evidence")
            + tired
        )
        for criterion in CRITERIA
    ]


def qualifying():
    attempts = [(rater, "A", 0, 0.7 if rater == SLOW_STARTER else 0.28) for rater in SCORERS]
    for rater, name, hour, noise in [*attempts, (SLOW_STARTER, "B", 4, 0.28)]:
        for place, item in enumerate(SETS[name]):
            at = TRAINING + timedelta(hours=hour, minutes=MINUTES_A_PAPER * place)
            yield item, rater, at, "", scores(rater, item, noise=noise)


def lists_of(number):
    items = RESPONSES[number * RESPONSES_A_DAY :][:RESPONSES_A_DAY]
    lists, turn = {rater: [] for rater in SCORERS}, count()
    for item, double in zip(items, drawn_for_double(PROTOCOL, items), strict=True):
        first = SCORERS[next(turn) % len(SCORERS)]
        others = ranked(set(SCORERS) - {first}, seed=SEED, purpose=f"partner:{item}")
        for rater in [first, others[0]][: 1 + double]:
            lists[rater].append(item)
    for rater, papers in lists.items():
        own = ranked(CHECKS, seed=SEED, purpose=f"check:{rater}")
        papers += own[number * CHECKS_A_DAY :][:CHECKS_A_DAY]
        yield rater, ranked(papers, seed=SEED, purpose=f"order:{rater}")


def scoring_day(number):
    """A sitting for each scorer. The lead adjudicates in the afternoon, but on the last day."""
    given = {}
    for rater, papers in lists_of(number):
        for place, item in enumerate(papers):
            minutes = MINUTES_A_PAPER * (place + 0.8 * uniform("time", rater, item))
            own = scores(rater, item, day=number / (len(DAYS) - 1), hours=minutes / 60)
            given.setdefault(item, []).append(own)
            yield item, rater, DAYS[number] + timedelta(minutes=minutes), "", own
    for item, views in given.items():
        apart = any(max(each) - min(each) > 1 for each in zip(*views, strict=True))
        if apart and item not in CHECKS and number < len(DAYS) - 1:
            ruling = scores("lead", item, noise=0.2)
            yield item, "lead", DAYS[number] + timedelta(hours=6), "adjudication", ruling


def as_csv(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows])


def export(scorings):
    rows = ([i, rater, f"{at:%Y-%m-%d %H:%M}", role, *own] for i, rater, at, role, own in scorings)
    return as_csv(["item", "rater", "scored_at", "role", *CRITERIA], rows)


def main(folder):
    uses = [(item, "qualify", name) for name, items in SETS.items() for item in items]
    uses += [(item, "check", "") for item in CHECKS]
    key = ([item, c, truth(item, c), use, name] for item, use, name in uses for c in CRITERIA)
    write(folder / "key.csv", as_csv(["item", "category", "score", "use", "set"], key))
    write(folder / "items.csv", as_csv(["item"], ([item] for item in sorted(RESPONSES))))
    write(folder / "manifest.json", build_manifest(PROTOCOL, {}, frozen_at=FROZEN_AT).to_text())
    write(folder / "inbox" / f"{TRAINING:%Y-%m-%d}.csv", export(qualifying()))
    for number, day in enumerate(DAYS):
        write(folder / "inbox" / f"{day:%Y-%m-%d}.csv", export(scoring_day(number)))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else WINDOW)

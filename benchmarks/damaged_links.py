"""Measure what one changed character does to a share link, and how fast links are read.

    python benchmarks/damaged_links.py

Links are encoded by the tests' own encoders, which are independent of the reader.
"""

import random
import string
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from secondpass.intake.read import read_ratings
from support.links import SITE, checked_link, link, study

PAYLOAD = {"item": "c01", "scores": {"motion": 4, "light": 2}}
RULES = study(default_rater="ana")
TRIALS = 2000


def count_outcomes(text, rng):
    """Count damaged copies of a link that are rejected, read the same, or read differently."""
    positions = [rng.randrange(len(SITE) + 1, len(text)) for _ in range(TRIALS)]
    letters = string.ascii_letters + string.digits
    lines = [
        text[:at] + rng.choice(letters.replace(text[at], "")) + text[at + 1 :] for at in positions
    ]
    batch = read_ratings("\n".join(lines).encode(), "pass1.txt", RULES)
    rejected = set(batch.rejects["row"])
    ratings_by_row = {row: set() for row in range(1, TRIALS + 1)}
    for row, *rating in batch.ratings[["row", "item", "category", "score"]].itertuples(index=False):
        ratings_by_row[row].add(tuple(rating))
    original = {("c01", category, score) for category, score in PAYLOAD["scores"].items()}
    return Counter(
        "rejected" if row in rejected else "same" if ratings == original else "different"
        for row, ratings in ratings_by_row.items()
    )


def main():
    links = {"ours": checked_link(PAYLOAD)}
    links |= {packer: link(PAYLOAD, packer) for packer in ("gzip", "zlib", "base64", "percent")}
    for name, text in links.items():
        print(f"{name:8}", dict(count_outcomes(text, random.Random(1))))
    started = time.process_time()
    read_ratings("\n".join([links["ours"]] * 20_000).encode(), "pass1.txt", RULES)
    print(f"20,000 links: {time.process_time() - started:.1f} s of CPU")


if __name__ == "__main__":
    main()

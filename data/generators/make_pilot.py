"""Write the simulated example pilot from its study.yaml: python data/generators/make_pilot.py

Every random number is drawn from the study's seed and the name of what it decides, so a change to
one part of the simulation leaves the rest as it was.
"""

import base64
import csv
import io
import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import NormalDist

from secondpass.files import write
from secondpass.intake.links.address import CHECKSUM_FIELD, checksum
from secondpass.protocol.draws import subseed
from secondpass.protocol.manifest import build_manifest
from secondpass.protocol.model import Protocol
from secondpass.protocol.settings import read_yaml

PILOT = Path(__file__).parents[2] / "data" / "pilot"
FROZEN_AT = datetime(2025, 3, 3, 8, 30, tzinfo=UTC)
SITTINGS = {
    1: [datetime(2025, 3, 3, 14, tzinfo=UTC), datetime(2025, 3, 4, 9, 30, tzinfo=UTC)],
    2: [datetime(2025, 3, 11, 14, tzinfo=UTC), datetime(2025, 3, 12, 9, 30, tzinfo=UTC)],
}
POOL_SIZE = 90
QUALITY = {"low": 1.9, "medium": 3.1, "high": 4.2}
SUBJECTS = {
    "person": ["a baker", "a cyclist in a red coat", "two dancers"],
    "animal": ["a grey heron", "a fox", "a brown horse"],
    "object": ["a paper boat", "a yellow tram", "a kite"],
    "landscape": ["a wheat field", "a waterfall", "a bank of fog"],
}
SHOTS = {"still": "fixed shot of", "slow": "slow pan across", "fast": "fast tracking shot of"}
LIGHT = ["at dawn", "in light rain", "under street lamps", "at noon", "in falling snow"]
MIX = {
    "generator": ["gen-a", "gen-b", "gen-c", "gen-d"],
    "quality": list(QUALITY),
    "subject": list(SUBJECTS),
    "motion": list(SHOTS),
    "defect": ["none", "flicker", "morphing", "blur"],
}
HARMS = {
    "flicker": "temporal_stability",
    "morphing": "subject_consistency",
    "blur": "visual_fidelity",
}
NOISE = {
    "visual_fidelity": 0.3,
    "subject_consistency": 0.4,
    "motion": 1.6,
    "composition": 0.55,
    "temporal_stability": 0.05,
    "prompt_adherence": 0.45,
}
"""How far one viewing strays from a clip's true level, as a standard deviation in scale points."""
NOTES = [
    "Smooth, but the weight looks wrong. Unsure which counts for more.",
    "Hardly anything moves, so there is little to judge.",
    "The camera is steady and the subject stutters.",
]


def uniform(seed, *purpose):
    return (subseed(seed, "simulation", ":".join(map(str, purpose))) + 0.5) / 2**64


def normal(seed, *purpose):
    return NormalDist().inv_cdf(uniform(seed, *purpose))


def pick(options, seed, *purpose):
    return options[int(uniform(seed, *purpose) * len(options))]


def make_clip(item, seed):
    clip = {"item": item} | {name: pick(levels, seed, name, item) for name, levels in MIX.items()}
    subject, light = pick(SUBJECTS[clip["subject"]], seed, "noun", item), pick(LIGHT, seed, item)
    prompt = f"A {SHOTS[clip['motion']]} {subject} {light}."
    return clip | {"prompt": prompt if uniform(seed, "prompted", item) < 0.75 else ""}


def score_clip(clip, pass_, seed):
    scores = {"frame_integrity": 5}
    for category, noise in NOISE.items():
        true = QUALITY[clip["quality"]] + 0.6 * normal(seed, "true", clip["item"], category)
        true -= HARMS.get(clip["defect"]) == category
        seen = true + noise * normal(seed, "seen", clip["item"], category, pass_)
        if clip["prompt"] or category != "prompt_adherence":
            scores[category] = min(5, max(1, round(seen)))
    return scores


def share_link(payload):
    text = json.dumps(payload, separators=(",", ":"))
    packed = base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")
    return f"https://example.org/score#{CHECKSUM_FIELD}={checksum(text)}&s={packed}"


def sitting(clips, pass_, start, protocol):
    seed, clock, lines = protocol.seed, start, []
    for clip in clips:
        clock += timedelta(seconds=int(70 + 110 * uniform(seed, "time", clip["item"], pass_)))
        payload = {
            "study": protocol.name,
            "item": clip["item"],
            "pass": pass_,
            "scored_at": f"{clock:%Y-%m-%dT%H:%M:%SZ}",
            "scores": score_clip(clip, pass_, seed),
        }
        if uniform(seed, "noted", clip["item"], pass_) < 0.12:
            payload["note"] = NOTES[1] if clip["motion"] == "still" else NOTES[2 * (pass_ - 1)]
        lines.append(share_link(payload) + "\n")
    return "".join(lines)


def as_csv(clips):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(clips[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(clips)
    return text.getvalue()


def main(folder):
    protocol = read_yaml((PILOT / "study.yaml").read_bytes(), "study.yaml", Protocol)
    clips = [make_clip(f"c{number:02}", protocol.seed) for number in range(1, POOL_SIZE + 1)]
    pool = {column: [clip[column] for clip in clips] for column in clips[0]}
    manifest = build_manifest(protocol, pool, frozen_at=FROZEN_AT)
    write(folder / "items.csv", as_csv(clips))
    write(folder / "manifest.json", manifest.to_text())
    by_id = {clip["item"]: clip for clip in clips}
    for pass_, starts in SITTINGS.items():
        order = [by_id[item] for item in manifest.document["orders"][f"pass-{pass_}"]]
        halves = (order[: len(order) // 2], order[len(order) // 2 :])
        for half, start in zip(halves, starts, strict=True):
            path = folder / "inbox" / f"pass-{pass_}" / f"{start:%Y-%m-%d}.txt"
            write(path, sitting(half, pass_, start, protocol))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else PILOT)

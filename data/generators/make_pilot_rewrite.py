"""Write the example pilot's simulated scores under its rewritten anchors.

    python data/generators/make_pilot_rewrite.py [FOLDER]

It reads the pilot's manifest, so run make_pilot.py first.
"""

import sys
from pathlib import Path

from make_pilot import PILOT, normal, round_to_scale, share_link, true_score

from secondpass.files import write
from secondpass.protocol.manifest import Manifest
from secondpass.rewrites.draws import draw_round
from secondpass.study.record import Record

# The standard deviation of one viewing around a clip's true motion level, under the new anchors.
NOISE = 0.3


def motion_score(item, quality, pass_, seed):
    error = NOISE * normal(seed, "rewritten", item, pass_)
    return round_to_scale(true_score(item, quality, "motion", seed) + error)


def main(folder):
    record = Record(Manifest.parse((PILOT / "manifest.json").read_bytes()))
    protocol = record.protocol
    quality = dict(zip(record.pool["item"], record.pool["quality"], strict=True))
    for order in draw_round(record, third_pass=False, size=None)["orders"]:
        header = {"study": protocol.name, "version": 2, "pass": order["pass"]}
        links = []
        for item in order["items"]:
            score = motion_score(item, quality[item], order["pass"], protocol.seed)
            links.append(share_link(header | {"item": item, "scores": {"motion": score}}) + "\n")
        write(folder / "v2" / f"pass-{order['pass']}.txt", "".join(links))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else PILOT.with_name("pilot-rewrite"))

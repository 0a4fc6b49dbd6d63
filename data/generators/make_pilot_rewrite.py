"""Write the pilot's simulated second round: python data/generators/make_pilot_rewrite.py"""

import sys
from pathlib import Path

from make_pilot import PILOT, QUALITY, normal, share_link

from secondpass.files import write
from secondpass.protocol.manifest import Manifest
from secondpass.rewrites.draws import draw_round
from secondpass.study.record import Record

NOISE = 0.3
"""How far one viewing strays from a clip's true motion level under the new anchors."""


def motion_score(item, quality, pass_, seed):
    true = QUALITY[quality] + 0.6 * normal(seed, "true", item, "motion")
    return min(5, max(1, round(true + NOISE * normal(seed, "rewritten", item, pass_))))


def main(folder):
    record = Record(Manifest.parse((PILOT / "manifest.json").read_bytes()))
    protocol = record.protocol
    quality = dict(zip(record.pool["item"], record.pool["quality"], strict=True))
    for order in draw_round(record, third_pass=False, size=None)["orders"]:
        known = {"study": protocol.name, "version": 2, "pass": order["pass"]}
        links = []
        for item in order["items"]:
            score = motion_score(item, quality[item], order["pass"], protocol.seed)
            links.append(share_link(known | {"item": item, "scores": {"motion": score}}) + "\n")
        write(folder / "v2" / f"pass-{order['pass']}.txt", "".join(links))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else PILOT.with_name("pilot-rewrite"))

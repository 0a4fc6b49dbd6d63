"""Score columns whose meaning shows only beside the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from secondpass.errors import InputError
from secondpass.intake import headers, names, scores
from secondpass.intake.headers import Label
from secondpass.intake.reading import Reading
from secondpass.intake.table import Table

_JOINT = re.compile(r"\s+[–|/-]\s+|\s*[:|/]\s*|[\s_.-]+[(\[]?")


def named_in_rows(table: Table, labels: Mapping[int, Label], reading: Reading) -> dict[int, int]:
    """In `rater1,score1,rater2,score2`, the column that names the rater of each one of scores."""
    slots: dict[str, dict[int, str]] = defaultdict(dict)
    for place, label in labels.items():
        if named := headers.slot_of(label.rest):
            slots[named[0]][place] = named[1]
    found: dict[int, int] = {}
    for slot in slots.values():
        for place, rest in slot.items():
            if rest not in ("", "id", "name"):
                continue
            plainly = rest or not scores.look_at(table.columns[place], reading).numeric
            found |= {
                other: place
                for other, its in slot.items()
                if its in headers.SCORE_WORDS
                or (plainly and its not in ("", "id", "name") and labels[other].category)
            }
    return found if len(set(found.values())) > 1 else {}


def crossed(labels: Mapping[int, Label], reading: Reading) -> dict[int, Label]:
    """Headers such as `Ana - Motion` and `ben_light`, split into their rater and category."""
    plain = {place: label for place, label in labels.items() if not (label.category or label.rater)}
    for joint in (0, -1):
        halves = {
            place: pair for place, label in plain.items() if (pair := _halves(label.rest, joint))
        }
        if (side := _side_of_rater(list(dict.fromkeys(halves.values())), reading)) is not None:
            return {
                place: Label(plain[place].rest, plain[place].number, pair[1 - side], pair[side])
                for place, pair in halves.items()
            }
    return {}


def _halves(text: str, joint: int) -> tuple[str, str] | None:
    """Split at the first or last joint, or at the one that is set off by a dash or a colon."""
    joints = [each for each in _JOINT.finditer(text) if 0 < each.start() < each.end() < len(text)]
    joints = [each for each in joints if re.search(r"[:|/–]|\s-", each.group())] or joints
    if not joints:
        return None
    return text[: joints[joint].start()], text[joints[joint].end() :].rstrip(")]")


def _side_of_rater(pairs: Sequence[tuple[str, str]], reading: Reading) -> int | None:
    """None unless at least two first halves each come with at least two of the same second ones."""
    if pairs and reading.settings.headers:
        return int(reading.settings.headers == "category-first")
    firsts, lasts = ([pair[side] for pair in pairs] for side in (0, 1))
    before, after = Counter(firsts), Counter(lasts)
    if sum(before[one] > 1 < after[other] for one, other in pairs) < 4:
        return None
    for side, (one, other) in enumerate([(firsts, lasts), (lasts, firsts)]):
        if any(map(reading.is_rater, one)) or any(map(reading.category_named, other)):
            return side
        if {names.fold(each) for each in other} & set(headers.SCORE_WORDS):
            raise InputError(
                f"{reading.name} has several columns for each rater. List those with the scores, "
                f"as in {reading.setting('scores', '*score' if side == 0 else 'score*')}."
            )
    if reading.settings.layout or any(each.isdigit() for each in (*firsts, *lasts)):
        return None
    raise InputError(
        f'{reading.name}: a header seems to name both a rater and a category, as "{firsts[0]}" and '
        f'"{lasts[0]}" do. Say which comes first with {reading.setting("headers", "rater-first")}, '
        "or `category-first`. If each column is a rater, use "
        f"{reading.setting('layout', 'raters')}."
    )

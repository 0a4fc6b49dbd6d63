"""Score columns whose meaning shows only beside the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from secondpass.errors import InputError
from secondpass.intake import headers, scores, times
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


def dated_in_rows(table: Table, labels: Mapping[int, Label]) -> dict[int, int]:
    """The column that dates each pass, as `pass2_date` does."""
    return {
        label.number: place
        for place, label in labels.items()
        if label.number
        and (headers.role_of(label.rest) or ("",))[0] == "scored_at"
        and times.look_like_times(table.columns[place])
    }


def crossed(labels: Mapping[int, Label], axis: str, reading: Reading) -> dict[int, Label]:
    """Headers such as `Ana - Motion` or `c01 [Light]`, split into the `axis` and the category."""
    plain = {n: e for n, e in labels.items() if axis == "item" or not (e.category or e.rater)}
    for joint in (0, -1):
        halves = {n: pair for n, label in plain.items() if (pair := _halves(label.rest, joint))}
        side = _side_of(axis, list(dict.fromkeys(halves.values())), reading)
        if side is not None:
            uses = Counter(pair[1 - side] for pair in halves.values())
            return {
                place: Label(
                    pair[side],
                    plain[place].number,
                    reading.category_named(pair[1 - side]) or pair[1 - side],
                    pair[side] if axis == "rater" else None,
                )
                for place, pair in halves.items()
                if uses[pair[1 - side]] > 1 or reading.category_named(pair[1 - side])
            }
    return {}


def is_grid(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether at least two first halves each come with at least two of the same second ones."""
    firsts, lasts = (Counter(pair[side] for pair in set(pairs)) for side in (0, 1))
    return sum(firsts[one] > 1 < lasts[other] for one, other in set(pairs)) >= 4


def _halves(text: str, joint: int) -> tuple[str, str] | None:
    """Split at the first or last joint, or at the one that is set off by a dash or a colon."""
    joints = [each for each in _JOINT.finditer(text) if 0 < each.start() < each.end() < len(text)]
    joints = [each for each in joints if re.search(r"[:|/–(\[]|\s-", each.group())] or joints
    if not joints:
        return None
    return text[: joints[joint].start()], text[joints[joint].end() :].rstrip(")]")


def _side_of(axis: str, pairs: Sequence[tuple[str, str]], reading: Reading) -> int | None:
    """Which half of the headers names the rater or the item, if they are in two halves at all."""
    if pairs and reading.settings.headers:
        return int(reading.settings.headers == "category-first")
    firsts, lasts = ([pair[side] for pair in pairs] for side in (0, 1))
    known, grid = reading.is_item if axis == "item" else reading.is_rater, is_grid(pairs)
    for side, (one, other) in enumerate([(firsts, lasts), (lasts, firsts)]):
        signs = any(map(known, one)), any(map(reading.category_named, other))
        enough = signs[0] if axis == "item" and reading.items else any(signs)
        if all(signs) or (grid and enough):
            return side
    numbered = any(each.isdigit() for each in (*firsts, *lasts))
    meant = reading.settings.layout if axis == "rater" else reading.items
    if not grid or numbered or meant or reading.settings.category:
        return None
    raise InputError(
        f"{reading.name}: a header seems to name both the {axis} and the category, as "
        f'"{firsts[0]}" and "{lasts[0]}" do. Say which comes first with '
        f"{reading.setting('headers', f'{axis}-first')}, or `category-first`. If all the scores "
        f"are of one category, name it with {reading.setting('category', 'NAME')}."
    )

"""Walks JSON that holds many scorings, such as a dataset that pairs two passes per clip."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from secondpass.intake import names
from secondpass.intake.batch import IntakeRules
from secondpass.intake.links import tree
from secondpass.intake.links.address import SCHEME, carries_payload
from secondpass.intake.links.faults import LinkError
from secondpass.intake.links.payloads import find_fields, known_item

_COLLECTIONS = ("clips", "items", "videos", "links")


@dataclass(frozen=True)
class Place:
    """Where a link or payload stands, and what its surroundings say about it."""

    row: int = 0
    column: str = ""
    item: str = ""
    rater: str = ""
    pass_: str = ""
    version: str = ""
    scored_at: str = ""
    note: str = ""
    item_written: str = ""

    def inside(self, key: str) -> "Place":
        return replace(self, column=f"{self.column}.{tree.text_of(key):.60}".lstrip("."))


Record = tuple[Place, Any]
"""A link as text, an inline payload, or the LinkError that kept one from being read."""


def pass_key(key: str) -> tuple[str, str]:
    """The pass that a key or header names, and the rest of it: `pass1Url` is 1 and `url`."""
    spaced = re.sub(r"(?<=\d)(?=[A-Za-z])|(?<=Pass)(?=[A-Z])", " ", key[:200])
    number = names.pass_in(spaced)
    return (str(number), names.fold(names.without_pass(spaced))) if number else ("", "")


def records(node: Any, place: Place, rules: IntakeRules) -> Iterator[Record]:
    """Each scoring in `node`. A position in a list never stands for a pass."""
    try:
        if isinstance(node, dict):
            yield from _in_object(node, place, rules)
        elif isinstance(node, list) and (_lists_records(node, rules) or not place.item):
            for position, each in enumerate(node):
                yield from records(each, place.inside(str(position)), rules)
        elif node:
            yield place, node
    except LinkError as error:
        yield place, error


def _in_object(node: dict[str, Any], place: Place, rules: IntakeRules) -> Iterator[Record]:
    passes = _by_pass(node)
    links = {key: value for key, value in node.items() if _is_link(key, value)}
    groups = {key: value for key, value in node.items() if _holds_records(key, value, rules)}
    scored = any(_is_scores(key, node[key]) for key in node.keys() - groups.keys())
    if _is_list(node) and any(names.fold(key) in _COLLECTIONS for key in groups):
        # Beside a list of clips, `pass1` or `ratings` may only describe the study.
        passes, scored = [], False
    if passes:
        place = _told(node, place, rules)
        for key, number, value in passes:
            dated = _date_of_pass(node, number) or place.scored_at
            here = replace(place.inside(key), pass_=number, scored_at=dated)
            yield from records(value, here, rules)
    elif not place.item and _keyed_by_item(node, rules, sure=_in_collection(place)):
        for key, value in node.items():
            yield from records(value, replace(place.inside(key), item=tree.text_of(key)), rules)
    elif links or (groups and not scored):
        told = _told(node, place, rules)
        for key, value in (links or groups).items():
            yield from records(value, told.inside(key), rules)
        if scored:
            yield place, node
    elif node:
        bare = place.item and place.pass_ and not scored and rules.rubric is None
        yield place, _as_scores(node) if bare else node


def _as_scores(node: dict[str, Any]) -> dict[str, Any]:
    """With no rubric to go by, all that one item's pass holds is scores, but for known fields."""
    usual = {"noprefill", *(name for each in tree.USUAL.values() for name in each)}
    fields = {key: value for key, value in node.items() if names.fold(key) in usual}
    return fields | {"scores": {key: node[key] for key in node if key not in fields}}


def _by_pass(node: dict[str, Any]) -> list[tuple[str, str, Any]]:
    """The key, the number and the content of each pass that `node` sets side by side."""
    keyed = [
        (key, number, node[key])
        for key in node
        for number, rest in [pass_key(key)]
        if number and rest in ("", *tree.LINKS, *tree.SCORES)
    ]
    # `{"pass1": 3, "pass2": 4}` is a row of a table, and `{"pass1": null}` an unscored clip.
    if any(_is_content(value) for *_, value in keyed) or not any(value for *_, value in keyed):
        keyed = keyed or _numbered(node)
    else:
        keyed = []
    return keyed or _pass_within_category(node)


def _numbered(node: dict[str, Any]) -> list[tuple[str, str, Any]]:
    passes = node.get("passes")
    if not isinstance(passes, dict) or not all(re.fullmatch("[0-9]", key) for key in passes):
        return []
    return [(f"passes.{key}", key, value) for key, value in passes.items()]


def _pass_within_category(node: dict[str, Any]) -> list[tuple[str, str, Any]]:
    """`scores: {motion: {pass1: 3, pass2: 4}}`, turned into one object of scores a pass."""
    passes: dict[str, dict[str, Any]] = {}
    for key, group in node.items():
        if names.fold(key) in tree.SCORES and isinstance(group, dict):
            for category, pair in group.items():
                for name, score in pair.items() if isinstance(pair, dict) else ():
                    if (named := pass_key(name))[0] and not named[1] and not _is_content(score):
                        passes.setdefault(named[0], {})[category] = score
    return [(f"pass{number}", number, {"scores": scores}) for number, scores in passes.items()]


def _date_of_pass(node: dict[str, Any], number: str) -> str:
    wanted = {(number, name) for name in tree.USUAL["scored_at"]}
    return next((tree.text_of(node[key]) for key in node if pass_key(key) in wanted), "")


def _told(node: dict[str, Any], place: Place, rules: IntakeRules) -> Place:
    """`place`, with what an object says of the scorings inside it.

    The name and date at the top of a file are the file's own, unless they are those of an item.
    """
    single = {key: value for key, value in node.items() if not isinstance(value, list)}
    outermost = not place.column
    fields = find_fields(single, rules, item=place.item, lenient=outermost or _is_list(node))
    said = {name: found.written or found.value for name, found in fields.items()}
    return replace(
        place,
        item=place.item or said.get("item", ""),
        rater=said.get("rater", place.rater),
        pass_=place.pass_ or said.get("pass", ""),
        scored_at=said.get("scored_at", place.scored_at) if "pass" in said or place.pass_ else "",
    )


def _is_list(node: dict[str, Any]) -> bool:
    return any(names.fold(key) in _COLLECTIONS[:3] for key in node)


def _in_collection(place: Place) -> bool:
    return names.fold(place.column.rpartition(".")[2]) in _COLLECTIONS


def _is_content(value: Any) -> bool:
    if isinstance(value, str):
        return carries_payload(value) or SCHEME.search(value[:20]) is not None
    return isinstance(value, dict | list)


def _is_link(key: str, value: Any) -> bool:
    """A plain `url` may be the clip's own, so it counts only if it carries a payload."""
    if not isinstance(value, str) or names.fold(key) not in tree.LINKS:
        return False
    return carries_payload(value) or names.fold(key).startswith("share")


def _is_scores(key: str, value: Any) -> bool:
    rows = isinstance(value, list) and any(map(tree.is_row, value[:1]))
    return names.fold(key) in tree.SCORES and isinstance(value, dict | list) and not rows


def _keyed_by_item(node: dict[str, Any], rules: IntakeRules, *, sure: bool) -> bool:
    if not all(value is None or _is_content(value) for value in node.values()):
        return False
    if any(known_item(key, rules) for key in node):
        return True
    fields = (*tree.LINKS, *tree.SCORES, *_COLLECTIONS, *tree.USUAL["item"])
    of_links = all(isinstance(value, str) for value in node.values())
    return (sure or of_links) and not any(names.fold(key) in fields for key in node)


def _holds_records(key: str, value: Any, rules: IntakeRules) -> bool:
    if isinstance(value, list):
        return _lists_records(value, rules)
    if not isinstance(value, dict) or not value:
        return False
    if _by_pass(value) or _keyed_by_item(value, rules, sure=names.fold(key) in _COLLECTIONS):
        return True
    return any(_holds_records(*member, rules) for member in value.items())


def _lists_records(entries: list[Any], rules: IntakeRules) -> bool:
    return any(is_record(each, rules) for each in entries[:50])


def is_record(node: Any, rules: IntakeRules) -> bool:
    """Whether `node` is plainly a link, or an object with links, passes or a set of scores."""
    if not isinstance(node, dict):
        return isinstance(node, str) and carries_payload(node)
    if any(_is_link(*member) or _is_scores(*member) for member in node.items()):
        return True
    rubric = rules.rubric
    flat = rubric is not None and any(names.category_of(key, rubric) for key in node)
    return flat or "passes" in node or bool(_by_pass(node))

"""Finding the scores in a payload. Where two places could hold them and differ, neither is used."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from secondpass.errors import some_of
from secondpass.intake import names
from secondpass.intake.links import tree
from secondpass.intake.links.faults import MAP_FIELDS, LinkError
from secondpass.intake.links.tree import Found, Path
from secondpass.protocol.inputs import LinkFields
from secondpass.protocol.rubric import Rubric

_NOT_SCORES = re.compile(
    "note|comment|reason|rationale|weight|anchor|label|description|confidence|time|touched|thresh"
)
_NOT_THE_RATERS = re.compile(
    "auto|default|prefill|suggest|predict|machine|baseline|initial|previous|history|expected|gold"
    r"|^(ai|model|prev|old|min|max|avg|mean)(scores?|ratings?)?$"
)


@dataclass(frozen=True)
class Scores:
    """The scores in one place, by category. `others` are beside them under other names.

    `skipped` are the categories that the payload flags as skipped or not applicable.
    """

    path: Path
    found: dict[str, Found]
    others: dict[str, Found] = field(default_factory=dict)
    unclear: tuple[str, ...] = ()
    skipped: frozenset[str] = frozenset()

    @property
    def named(self) -> bool:
        return any(names.fold(key) in tree.SCORES for key in self.path) and not self.suspect

    @property
    def suspect(self) -> bool:
        return any(_NOT_THE_RATERS.search(names.fold(key)) for key in self.path)


def find_scores(document: Any, rubric: Rubric | None, fields: LinkFields) -> Scores:
    mapped = fields.scores or fields.categories
    scores = _mapped(document, rubric, fields) if mapped else _unmapped(document, rubric)
    listed = (names.category_of(name, rubric) if rubric else name for name in _voided(document))
    flagged = (name for name, score in scores.found.items() if score.void)
    skipped = frozenset([*filter(None, listed), *flagged])
    found = {
        name: Found(score.path, "") if name in skipped else score
        for name, score in scores.found.items()
    }
    return replace(scores, found=found, skipped=skipped)


def _voided(document: Any) -> Iterator[str]:
    """The names in `na: ["light"]` or `skipped: {"light": true}`. A slider keeps its value then."""
    for path, inside in tree.objects(document):
        if path and names.fold(path[-1]) in tree.VOID:
            yield from (key if on is True else tree.text_of(on) for key, on in inside.items())


def _unmapped(document: Any, rubric: Rubric | None) -> Scores:
    places = candidates(document, rubric)
    if not places:
        raise LinkError("no score was found under the name of a category.", MAP_FIELDS)
    chosen = [each for each in places if each.named] or [p for p in places if not p.suspect]
    if not chosen:
        raise LinkError(
            f"the only scores are under {tree.dotted(places[0].path)}, which may not be the "
            "rater's own.",
            MAP_FIELDS,
        )
    found = {name: score for each in chosen for name, score in each.found.items()}
    for place in places:
        _must_agree(place, found, rubric, chosen=place in chosen, among=places)
    return Scores(
        _shared_start([each.path for each in chosen]),
        found,
        {name: score for each in chosen for name, score in each.others.items()},
        tuple(name for each in chosen for name in each.unclear),
    )


def candidates(document: Any, rubric: Rubric | None) -> list[Scores]:
    """Each place that has scores: under a category's name or, with no rubric, a usual name."""
    places = []
    for path, inside in tree.objects(document):
        keys = [names.fold(key) for key in path]
        if rubric is None:
            wanted = bool(keys) and keys[-1].endswith(tree.SCORES)
        else:
            own_keys = (names.fold(key) for key in path if not names.category_of(key, rubric))
            wanted = not any(map(_NOT_SCORES.search, own_keys))
        if wanted and (place := _scores_at(path, inside, rubric)).found:
            places.append(place)
    return places


def _scores_at(path: Path, inside: dict[str, Any], rubric: Rubric | None) -> Scores:
    found: dict[str, Found] = {}
    others: dict[str, Found] = {}
    unclear = []
    for key, value in inside.items():
        name = tree.text_of(key)
        category = names.category_of(name, rubric) if rubric else name
        if (score := tree.score_in((*path, key), value)) is None:
            unclear += [name] if category and value else []
        elif category is None:
            others[name] = score
        elif found.setdefault(category, score).value != score.value:
            raise LinkError(
                f"{found[category].place} and {score.place} both name {category}, and differ.",
                MAP_FIELDS,
            )
    # Outside an object of scores, the neighbours are other fields, not misspelt categories.
    beside = {} if {names.fold(key) for key in others} & {*tree.USUAL["item"]} else others
    return Scores(path, found, beside if path else {}, tuple(unclear))


def _must_agree(
    place: Scores,
    found: dict[str, Found],
    rubric: Rubric | None,
    *,
    chosen: bool,
    among: list[Scores],
) -> None:
    for category, score in place.found.items():
        # A clip may be described as `motion: fast` beside its score for motion.
        rival = chosen or _could_be_score(score.value, category, rubric)
        if rival and score.value != (found[category].value if category in found else ""):
            places = some_of(tree.dotted(each.path) for each in among)
            raise LinkError(
                f"more than one place holds scores, and they differ: {places}.", MAP_FIELDS
            )


def _could_be_score(text: str, category: str, rubric: Rubric | None) -> bool:
    return bool(text) and (rubric is None or rubric.scale_of(category).value(text) is not None)


def _mapped(document: Any, rubric: Rubric | None, fields: LinkFields) -> Scores:
    path = () if fields.scores in (None, ".") else (fields.scores or "",)
    inside = tree.members(tree.at(document, fields.scores)) if fields.scores else {}
    named = _scores_at(path, inside, rubric)
    found, unclear = dict(named.found), list(named.unclear)
    for name, place in fields.categories.items():
        category = (names.category_of(name, rubric) if rubric else None) or name
        if (value := tree.at(document, place)) is None:
            found.pop(category, None)
        elif score := tree.score_in((place,), value):
            found[category] = score
        else:
            unclear.append(place)
    if not found and not unclear:
        raise LinkError("`input.links` leads to no score in this payload.", MAP_FIELDS)
    used = {score.place for score in found.values()}
    others = {name: score for name, score in named.others.items() if score.place not in used}
    return Scores(path, found, others, tuple(unclear))


def _shared_start(paths: list[Path]) -> Path:
    first = paths[0]
    same = (n for n in range(len(first), 0, -1) if all(p[:n] == first[:n] for p in paths))
    return first[: next(same, 0)]

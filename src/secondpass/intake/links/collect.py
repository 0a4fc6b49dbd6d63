"""Gathers a file's links and payloads into entries, checking each against where it stands."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from secondpass.errors import some_of
from secondpass.intake import names
from secondpass.intake.batch import IntakeRules, Raw
from secondpass.intake.links.address import Link, open_link
from secondpass.intake.links.datasets import Place, records
from secondpass.intake.links.faults import MAP_FIELDS, LinkError
from secondpass.intake.links.payloads import Reading, known_item, read_payload
from secondpass.ratings import Reject

_COLUMNS = [
    *("item", "rater", "pass", "version", "note", "noprefill", "link", "row"),
    *("category", "score", "scored_at", "column"),
]


@dataclass
class Collector:
    name: str
    expected: IntakeRules
    entries: list[tuple[Any, ...]] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    passed_over: dict[str, None] = field(default_factory=dict)

    def add(self, place: Place, content: Any, link: Link | None = None) -> None:
        """Take a link or a payload whole, or reject it whole."""
        try:
            if isinstance(content, LinkError):
                raise content
            if isinstance(content, str) and link is None:
                self.add_link(place, open_link(content))
            else:
                self.entries += self._entries(place, content, link)
        except LinkError as error:
            self.reject(place, error)

    def add_link(self, place: Place, link: Link) -> None:
        inside = list(records(link.document, Place(), self.expected))
        if not inside:
            raise LinkError("the link holds no scores.", "Score the item, then copy its link.")
        for within, content in inside:
            try:
                self.add(self._merged(place, within), content, link)
            except LinkError as error:
                self.reject(place, error)

    def reject(self, place: Place, error: LinkError) -> None:
        item = place.item if known_item(place.item, self.expected) else ""
        self.rejects.append(
            Reject(self.name, place.row or None, place.column, item, error.problem, error.remedy)
        )

    def raw(self, exclude: tuple[str, ...] = ()) -> Raw:
        notes = list(self.notes)
        if self.passed_over:
            names_ = some_of(self.passed_over)
            notes.append(f"Passed over {names_}, which the rubric does not have.")
        types = dict.fromkeys(_COLUMNS, "str") | {"row": "int64"}
        entries = pd.DataFrame(self.entries, columns=_COLUMNS).astype(types)
        return Raw(entries, tuple(self.rejects), tuple(notes), exclude)

    def _entries(self, place: Place, document: Any, link: Link | None) -> list[tuple[Any, ...]]:
        values = link.values if link else None
        reading = read_payload(document, self.expected, item=place.item, values=values)
        said = Place(
            0, "", *map(reading.text, ("item", "rater", "pass", "version", "scored_at", "note"))
        )
        key = self._merged(place, said)
        if not key.item:
            raise LinkError("nothing says which item was scored.", MAP_FIELDS)
        if not place.pass_ and (of_file := names.pass_of_path(self.name)):
            _agree("pass", str(of_file), key.pass_, "the file's name")
        scores = self._scores(reading)
        if link and not scores and not reading.own:
            raise LinkError("the link holds no scores.", "Score the item, then copy its link.")
        plain = (link and link.noprefill) or reading.text("noprefill") in ("1", "true")
        shared = (key.item, key.rater, key.pass_, key.version, key.note)
        return [
            (
                *(*shared, "1" if plain else "", link.digest if link else "", place.row),
                *(category, score, reading.times.get(category) or key.scored_at),
                f"{place.column} {category:.60}".lstrip(),
            )
            for category, score in scores.items()
        ]

    def _scores(self, reading: Reading) -> dict[str, str]:
        """A name outside the rubric is passed over, unless it may be a category that is missing."""
        found, rubric = reading.scores.found, self.expected.rubric
        others = {name: each for name, each in reading.scores.others.items() if each.value}
        categories = rubric.categories.items() if rubric else ()
        if any(name not in found and not category.optional for name, category in categories):
            found = found | others
        else:
            self.passed_over |= dict.fromkeys(f'"{name:.60}"' for name in others)
        return {name: score.value for name, score in found.items() if score.value}

    def _merged(self, outer: Place, inner: Place) -> Place:
        aliases = self.expected.settings.aliases
        items = [known_item(e.item, self.expected) or e.item for e in (outer, inner)]
        known = all(known_item(item, self.expected) for item in items)
        if known or items[0].casefold() != items[1].casefold():
            _agree("item", *(aliases.get(item, item) for item in items))
        _agree("rater", *(aliases.get(e.rater, e.rater) for e in (outer, inner)))
        _agree("pass", _number(outer.pass_), _number(inner.pass_))
        _agree("version", _number(outer.version), _number(inner.version))
        return replace(
            outer,
            item=items[1] or items[0],
            rater=inner.rater or outer.rater,
            pass_=_number(inner.pass_ or outer.pass_),
            version=inner.version or outer.version,
            scored_at=inner.scored_at or outer.scored_at,
            note=inner.note or outer.note,
        )


def _number(text: str) -> str:
    return str(names.pass_in(text) or names.version_in(text) or text).removesuffix(".0")


def _agree(name: str, stated: str, carried: str, where: str = "its place in the file") -> None:
    same = names.fold(stated) == names.fold(carried) if name == "rater" else stated == carried
    if stated and carried and not same:
        raise LinkError(
            f'the link is for {name} "{carried:.60}", but {where} says "{stated:.60}".',
            "Put it where it belongs, and the right link here.",
        )

"""Gathers a file's links and payloads into entries, checking each against where it stands."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from secondpass.errors import some_of
from secondpass.intake import cells, names
from secondpass.intake.batch import IntakeRules, Raw
from secondpass.intake.links.address import Link, open_link
from secondpass.intake.links.datasets import Place, records
from secondpass.intake.links.faults import MAP_FIELDS, LinkError
from secondpass.intake.links.payloads import ParsedPayload, known_item, read_payload
from secondpass.intake.links.tree import Path, dotted
from secondpass.intake.scores import SKIPPED
from secondpass.ratings import Reject

_COLUMNS = [
    *("item", "rater", "pass", "version", "note", "noprefill", "link", "item_written"),
    *("category", "score", "scored_at", "column"),
]


@dataclass
class Collector:
    """Each of `entries` has the fields `_COLUMNS`, then its row.

    For the mapping, `paths` has where payloads held each field, and `columns` describes the table
    that the links stood in, if any.
    """

    name: str
    rules: IntakeRules
    entries: list[tuple[Any, ...]] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    passed_over: dict[str, None] = field(default_factory=dict)
    encodings: set[str] = field(default_factory=set)
    paths: set[tuple[str, Path]] = field(default_factory=set)
    score_paths: set[tuple[str, Path]] = field(default_factory=set)
    columns: dict[str, Any] = field(default_factory=dict)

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
        inside = list(records(link.document, Place(), self.rules))
        if not inside:
            raise LinkError("the link holds no scores.", "Score the item, then copy its link.")
        for within, content in inside:
            try:
                self.add(self._merged(place, within), content, link)
            except LinkError as error:
                self.reject(place, error)

    def reject(self, place: Place, error: LinkError) -> None:
        item = place.item if known_item(place.item, self.rules) else ""
        self.rejects.append(
            Reject(self.name, place.row or None, place.column, item, error.problem, error.remedy)
        )

    def raw(self, exclude: tuple[str, ...] = ()) -> Raw:
        notes = list(self.notes)
        if self.passed_over:
            names_ = some_of(self.passed_over)
            notes.append(f"Passed over {names_}, which the rubric does not have.")
        entries = {
            name: cells.of_texts([entry[place] for entry in self.entries])
            for place, name in enumerate(_COLUMNS)
        }
        rows = np.array([entry[-1] for entry in self.entries], dtype=np.int32)
        mapping = {
            "layout": "links",
            **self.columns,
            "encodings": sorted(self.encodings),
            "paths": _by_name(self.paths),
            "score_paths": _by_name(self.score_paths),
        }
        return Raw(entries, rows, tuple(self.rejects), tuple(notes), exclude, (mapping,))

    def _entries(self, place: Place, document: Any, link: Link | None) -> list[tuple[Any, ...]]:
        values = link.values if link else None
        parsed = read_payload(document, self.rules, item=place.item, values=values)
        carried = map(parsed.text, ("item", "rater", "pass", "version", "scored_at", "note"))
        written = parsed.fields["item"].written if "item" in parsed.fields else ""
        key = self._merged(place, Place(0, "", *carried, item_written=written))  # type: ignore[misc]
        if not key.item:
            raise LinkError("nothing says which item was scored.", MAP_FIELDS)
        if not place.pass_ and (of_file := names.pass_of_path(self.name)):
            _agree("pass", str(of_file), key.pass_, "the file's name")
        scores = self._scores(parsed)
        if link and not scores and not parsed.own:
            raise LinkError("the link holds no scores.", "Score the item, then copy its link.")
        scores |= dict.fromkeys(self._skips(parsed), SKIPPED)
        self.encodings.add(link.encoding if link else "JSON")
        self.paths |= {(name, found.path) for name, found in parsed.fields.items()}
        self.score_paths |= {(name, found.path) for name, found in parsed.scores.found.items()}
        plain = (link and link.noprefill) or parsed.text("noprefill") in ("1", "true")
        shared = (key.item, key.rater, key.pass_, key.version, key.note)
        shared_by_link = ("1" if plain else "", link.digest if link else "", key.item_written)
        return [
            (
                *shared,
                *shared_by_link,
                *(category, score, parsed.times.get(category) or key.scored_at),
                *(f"{place.column} {category:.60}".lstrip(), place.row),
            )
            for category, score in scores.items()
        ]

    def _skips(self, parsed: ParsedPayload) -> list[str]:
        rubric, skippable = self.rules.rubric, self.rules.skippable
        skipped = parsed.skipped(rubric) if rubric and skippable else ()
        return [category for category in skippable if category in skipped]

    def _scores(self, parsed: ParsedPayload) -> dict[str, str]:
        """A name outside the rubric is passed over, unless it may be a category that is missing."""
        found, rubric = parsed.scores.found, self.rules.rubric
        others = {name: each for name, each in parsed.scores.others.items() if each.value}
        categories = rubric.categories.items() if rubric else ()
        if any(name not in found and not category.optional for name, category in categories):
            found = found | others
        else:
            self.passed_over |= dict.fromkeys(f'"{name:.60}"' for name in others)
        return {name: score.value for name, score in found.items() if score.value}

    def _merged(self, outer: Place, inner: Place) -> Place:
        aliases = self.rules.settings.aliases
        items = [known_item(e.item, self.rules) or e.item for e in (outer, inner)]
        known = all(known_item(item, self.rules) for item in items)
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
            item_written=inner.item_written or inner.item or outer.item_written or outer.item,
        )


def _by_name(paths: set[tuple[str, Path]]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for name, path in sorted(paths):
        grouped.setdefault(name, []).append(dotted(path))
    return grouped


def _number(text: str) -> str:
    return str(names.pass_in(text) or names.version_in(text) or text).removesuffix(".0")


def _agree(name: str, stated: str, carried: str, where: str = "its place in the file") -> None:
    same = names.fold(stated) == names.fold(carried) if name == "rater" else stated == carried
    if stated and carried and not same:
        raise LinkError(
            f'the link is for {name} "{carried:.60}", but {where} says "{stated:.60}".',
            "Put it where it belongs, and the right link here.",
        )

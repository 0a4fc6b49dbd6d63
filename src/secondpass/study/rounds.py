"""Rounds of rewritten anchors: what the log records of them, and how their items are drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from secondpass.protocol.draws import ranked
from secondpass.protocol.manifest import Order
from secondpass.protocol.rubric import Rubric
from secondpass.protocol.study_yaml import Protocol
from secondpass.study.log import Entry

Route = Literal["holdout", "fresh", "third_pass"]
"""What a rewrite is tested on: the holdout, items not yet drawn, or the whole sample again."""
Anchors = Mapping[str, Mapping[str, str]]
"""Anchor text by category, then by level."""


@dataclass(frozen=True, kw_only=True)
class Round:
    """One rewrite. `test_items` are the items that test it, and `look` is the entry of that test.

    `anchors` has the whole new wording of each category tested. `end` is the entry after which
    the round takes no score at all: its closing, or the next rewrite.
    """

    version: int
    anchors: Anchors
    hypothesis: str
    route: Route
    test_items: tuple[str, ...]
    development: tuple[str, ...]
    orders: tuple[Order, ...]
    entry: Entry
    look: Entry | None = None
    end: Entry | None = None

    @property
    def categories(self) -> tuple[str, ...]:
        """The categories that must be scored again, and that get a verdict."""
        return tuple(self.anchors)

    def also_scored(self, rubric: Rubric) -> tuple[str, ...]:
        """One required category to score too, if all those tested are optional.

        A skipped optional category leaves no rating, so the item would look unscored.
        """
        required = [name for name, category in rubric.categories.items() if not category.optional]
        return tuple(required[:1]) if set(required).isdisjoint(self.anchors) else ()

    @property
    def items(self) -> tuple[str, ...]:
        """Every item that may be scored under this version."""
        return self.test_items + self.development

    @property
    def hidden(self) -> frozenset[str]:
        """The items whose scores under this version may not be shown yet."""
        if self.look:
            return frozenset()
        return frozenset(self.test_items if self.end else self.items)

    @property
    def open(self) -> bool:
        """Whether its test items are still being scored."""
        return not (self.look or self.end)


def rounds_in(entries: Sequence[Entry]) -> tuple[Round, ...]:
    """The rounds that the log's `rewrite` and `look` entries describe, oldest first."""
    rounds: list[Round] = []
    for entry in entries:
        if entry.kind == "rewrite":
            if rounds:
                rounds[-1] = replace(rounds[-1], end=rounds[-1].end or entry)
            rounds.append(_new_round(entry))
        elif entry.kind == "look":
            # Closing a round before any test item was scored does not use up its one look.
            look = rounds[-1].look or (entry if entry.data["categories"] else None)
            rounds[-1] = replace(rounds[-1], look=look, end=entry if entry.data["closed"] else None)
    return tuple(rounds)


def _new_round(entry: Entry) -> Round:
    data = entry.data
    return Round(
        version=data["version"],
        anchors=data["anchors"],
        hypothesis=data["hypothesis"],
        route=data["route"],
        test_items=tuple(data["evidence"]),
        development=tuple(data["development"]),
        orders=tuple(
            Order(row["name"], row["rater"], row["pass"], row["version"], tuple(row["items"]))
            for row in data["orders"]
        ),
        entry=entry,
    )


def round_orders(
    protocol: Protocol, items: Sequence[str], version: int, route: Route
) -> tuple[Order, ...]:
    """A round's lists, each with the items in its own seeded order."""
    design, seed = protocol.design, protocol.seed
    lists = design.third_pass_lists if route == "third_pass" else design.lists
    owners = {f"v{version}-{name}": owner for name, owner in lists(protocol.raters).items()}
    return tuple(
        Order(name, rater, pass_, version, tuple(ranked(items, seed=seed, purpose=f"order:{name}")))
        for name, (rater, pass_) in owners.items()
    )

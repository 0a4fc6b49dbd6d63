"""Rounds of rewritten anchors: what the log records of them, and how their items are drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from secondpass.errors import InputError, counted, some_of
from secondpass.protocol.draws import ranked
from secondpass.protocol.log import Entry
from secondpass.protocol.manifest import EVIDENCE_SIZE, Order, draw_unused, order_names
from secondpass.protocol.rubric import Rubric
from secondpass.result import plain

if TYPE_CHECKING:
    from secondpass.protocol.record import Record

Route = Literal["holdout", "fresh", "third_pass"]
Anchors = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True, kw_only=True)
class Round:
    """One rewrite. `evidence` holds the items that test it, and `look` the entry of that test.

    `anchors` has the whole new wording of each category tested. `end` is the entry after which
    the round takes no score at all: its closing, or the next rewrite.
    """

    version: int
    anchors: Anchors
    hypothesis: str
    route: Route
    evidence: tuple[str, ...]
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
        """A required category, if all those tested are optional: a skip alone leaves no trace."""
        required = [name for name, each in rubric.categories.items() if not each.optional]
        return tuple(required[:1]) if set(required).isdisjoint(self.anchors) else ()

    @property
    def items(self) -> tuple[str, ...]:
        """All that may be scored under this version."""
        return self.evidence + self.development

    @property
    def hidden(self) -> frozenset[str]:
        """The items whose scores under this version may not be shown yet."""
        return frozenset(() if self.look else self.evidence if self.end else self.items)

    @property
    def open(self) -> bool:
        """Its evidence is still being collected."""
        return not (self.look or self.end)


def rounds_in(entries: Sequence[Entry]) -> tuple[Round, ...]:
    rounds: list[Round] = []
    for entry in entries:
        if entry.kind == "rewrite":
            if rounds:
                rounds[-1] = replace(rounds[-1], end=rounds[-1].end or entry)
            rounds.append(_registered(entry))
        elif entry.kind == "look":
            # A round that is closed before any evidence came has nothing to look at or to spend.
            look = rounds[-1].look or (entry if entry.data["categories"] else None)
            rounds[-1] = replace(rounds[-1], look=look, end=entry if entry.data["closed"] else None)
    return tuple(rounds)


def _registered(entry: Entry) -> Round:
    data = entry.data
    return Round(
        version=data["version"],
        anchors=data["anchors"],
        hypothesis=data["hypothesis"],
        route=data["route"],
        evidence=tuple(data["evidence"]),
        development=tuple(data["development"]),
        orders=tuple(
            Order(each["name"], each["rater"], each["pass"], each["version"], tuple(each["items"]))
            for each in data["orders"]
        ),
        entry=entry,
    )


def spent(record: "Record") -> frozenset[str]:
    """The items that a look has used up."""
    return frozenset(item for each in record.rounds if each.look for item in each.evidence)


def unspent(record: "Record") -> list[str]:
    """The items that were set aside to test a rewrite, and still can."""
    drawn = (item for each in record.rounds if each.route != "third_pass" for item in each.evidence)
    aside = {*record.holdout, *record.manifest.reserve, *drawn}
    return sorted(aside - spent(record) - record.dropped)


def untouched(record: "Record") -> list[str]:
    """The rows of items.csv that no draw has taken."""
    taken = {*record.manifest.splits, *record.manifest.reserve, *record.dropped}
    taken.update(*(each.evidence for each in record.rounds))
    return [item for item in record.pool["item"] if item not in taken]


def draw_round(record: "Record", *, third_pass: bool, size: int | None) -> dict[str, Any]:
    """The next round's items and orders, as the log records them.

    A study that set nothing aside gets a third pass, unless `size` asks for fresh items.
    """
    version, used_up = len(record.rounds) + 2, spent(record)
    third_pass = third_pass or not (size or used_up or unspent(record))
    evidence = _whole_sample(record, size) if third_pass else _unseen(record, size, version)
    development = sorted({*record.sample, *used_up}.difference(evidence, record.dropped))
    held_out = not record.holdout.isdisjoint(evidence)
    route: Route = "third_pass" if third_pass else "holdout" if held_out else "fresh"
    # Among the development items, a scorer cannot tell which ones are held out.
    listed = [*evidence, *development] if route == "holdout" else evidence
    return {
        "version": version,
        "route": route,
        "size": size,
        "evidence": evidence,
        "development": development,
        "orders": plain(_orders(record, listed, version, third_pass=third_pass)),
    }


def _whole_sample(record: "Record", size: int | None) -> list[str]:
    if size:
        raise InputError("A third pass covers the whole sample. Leave out --size or --third-pass.")
    if not spent(record).isdisjoint(record.sample):
        raise InputError(
            "The sample has already tested a rewrite, so a third pass over it would be a second "
            "look at the same items. Leave out --third-pass to draw fresh ones."
        )
    return sorted(record.sample)


def _unseen(record: "Record", size: int | None, version: int) -> list[str]:
    kept, rest = unspent(record), untouched(record)
    if len(kept) + len(rest) < (size or 2):
        raise InputError(
            f"A round needs {size or 'at least 2'} items that have not been studied, and items.csv "
            f"has {len(kept) + len(rest):,} left. Add rows to it and record them with "
            f"`secondpass amend`; about {EVIDENCE_SIZE} can validate a good rewrite."
        )
    wanted = size or (EVIDENCE_SIZE if spent(record) else 2)
    used = sorted(set(record.pool["item"]).difference(rest))
    more = min(max(wanted - len(kept), 0), len(rest))
    fresh = draw_unused(record.protocol, record.pool, used, more, purpose=f"round:{version}")
    return sorted(kept + fresh)


def _orders(record: "Record", items: list[str], version: int, *, third_pass: bool) -> list[Order]:
    protocol, orders = record.protocol, []
    for first_name, (rater, pass_) in order_names(protocol).items():
        later = third_pass and protocol.design == "retest"
        name = f"v{version}-" + (f"pass-{pass_ + 2}" if later else first_name)
        listed = ranked(items, seed=protocol.seed, purpose=f"order:{name}")
        orders.append(Order(name, rater, pass_ + 2 * later, version, tuple(listed)))
    return orders


def orders_of(record: "Record", each: Round) -> Sequence[Order]:
    """An open round waits for every rater, so one who is added by amendment gets a list too."""
    if not each.open:
        return each.orders
    listed = list(each.orders[0].items)
    return _orders(record, listed, each.version, third_pass=each.route == "third_pass")


def redraw_faults(record: "Record") -> list[str]:
    """Where a round's recorded items or orders are not those that the seed gives."""
    faults = []
    for each in record.rounds:
        logged, place = each.entry.data, f"log.jsonl line {each.entry.number}"
        before = record.until(each.entry.number - 1)
        try:
            due = draw_round(before, third_pass=each.route == "third_pass", size=logged["size"])
        except InputError as error:
            faults.append(f"{place}: version {each.version} could not have been drawn. {error}")
            continue
        faults += [
            f"{place}, {key} of version {each.version}: {_mismatch(logged[key], value)}"
            for key, value in due.items()
            if logged[key] != value
        ]
    return faults


def _mismatch(logged: Any, due: Any) -> str:
    if not isinstance(due, list):
        return f"recorded as {logged}, where the seed gives {due}."
    if due and isinstance(due[0], dict):
        names = [order["name"] for order in due if order not in logged] or ["a further list"]
        return f"{some_of(names)} is not the order that the seed gives."
    odd = sorted(set(logged).symmetric_difference(due))
    return f"the seed's draw differs in {counted(len(odd), 'item')}: {some_of(odd)}."

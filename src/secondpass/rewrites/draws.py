"""Drawing the items that test a rewrite, and checking a recorded draw against the seed."""

from typing import Any

from secondpass.errors import InputError, counted, some_of
from secondpass.protocol.manifest import DEFAULT_TEST_ITEMS, draw_unused
from secondpass.result import to_jsonable
from secondpass.study.record import Record
from secondpass.study.rounds import Route, round_orders

_MIN_TEST_ITEMS = 2


def spent_items(record: Record) -> frozenset[str]:
    """The items that a look has used up."""
    return frozenset(item for round_ in record.rounds if round_.look for item in round_.test_items)


def unspent_items(record: Record) -> list[str]:
    """The items that were set aside to test a rewrite, and still can."""
    set_aside = {*record.holdout, *record.manifest.reserve}
    for round_ in record.rounds:
        if round_.route != "third_pass":
            set_aside.update(round_.test_items)
    return sorted(set_aside - spent_items(record) - record.dropped)


def undrawn_items(record: Record) -> list[str]:
    """The rows of items.csv that no draw has taken."""
    taken = {*record.manifest.splits, *record.manifest.reserve, *record.dropped}
    taken.update(*(round_.test_items for round_ in record.rounds))
    return [item for item in record.pool["item"] if item not in taken]


def draw_round(record: Record, *, third_pass: bool, size: int | None) -> dict[str, Any]:
    """The next round's items and orders, as the log records them.

    A study that set nothing aside gets a third pass, unless `size` asks for fresh items.
    """
    version, spent = len(record.rounds) + 2, spent_items(record)
    route: Route
    if third_pass or not (size or spent or unspent_items(record)):
        test_items, route = _third_pass_items(record, size), "third_pass"
    else:
        test_items = _draw_unseen_items(record, size, version)
        route = "fresh" if record.holdout.isdisjoint(test_items) else "holdout"
    development = sorted({*record.sample, *spent}.difference(test_items, record.dropped))
    # Mixing in the development items keeps a scorer from telling which ones are held out.
    listed = [*test_items, *development] if route == "holdout" else test_items
    return {
        "version": version,
        "route": route,
        "size": size,
        "evidence": test_items,
        "development": development,
        "orders": to_jsonable(round_orders(record.protocol, listed, version, route)),
    }


def _third_pass_items(record: Record, size: int | None) -> list[str]:
    if size:
        raise InputError("A third pass covers the whole sample. Leave out --size or --third-pass.")
    if not spent_items(record).isdisjoint(record.sample):
        raise InputError(
            "The sample has already tested a rewrite, so a third pass over it would be a second "
            "look at the same items. Leave out --third-pass to draw fresh ones."
        )
    return sorted(record.sample)


def _draw_unseen_items(record: Record, size: int | None, version: int) -> list[str]:
    """All the unspent items, topped up with fresh ones.

    Without a `size`, a study's first test makes do with what was set aside, and a later one is
    topped up to the usual size.
    """
    unspent, undrawn = unspent_items(record), undrawn_items(record)
    available = len(unspent) + len(undrawn)
    if available < (size or _MIN_TEST_ITEMS):
        raise InputError(
            f"A round needs {size or f'at least {_MIN_TEST_ITEMS}'} items that have not been "
            f"studied, and items.csv has {available:,} left. Add rows to it and record them with "
            f"`secondpass amend`; about {DEFAULT_TEST_ITEMS} can validate a good rewrite."
        )
    wanted = size or (DEFAULT_TEST_ITEMS if spent_items(record) else _MIN_TEST_ITEMS)
    top_up = min(max(wanted - len(unspent), 0), len(undrawn))
    taken = sorted(set(record.pool["item"]).difference(undrawn))
    fresh = draw_unused(record.protocol, record.pool, taken, top_up, purpose=f"round:{version}")
    return sorted(unspent + fresh)


def check_round_draws(record: Record, *, orders: bool = True) -> list[str]:
    """Redraw each round from the seed, and describe every way in which the log differs.

    Leave out the `orders` where the log has stand-ins for the raters whose names seeded them.
    """
    problems = []
    for round_ in record.rounds:
        logged, location = round_.entry.data, f"log.jsonl line {round_.entry.number}"
        try:
            redrawn = draw_round(
                record.until(round_.entry.number - 1),
                third_pass=round_.route == "third_pass",
                size=logged["size"],
            )
        except InputError as error:
            problems.append(
                f"{location}: version {round_.version} could not have been drawn. {error}"
            )
            continue
        for key, expected in redrawn.items():
            if logged[key] != expected and (orders or key != "orders"):
                mismatch = _describe_mismatch(logged[key], expected)
                problems.append(f"{location}, {key} of version {round_.version}: {mismatch}")
    return problems


def _describe_mismatch(logged: Any, expected: Any) -> str:
    """`expected` is a single value, a list of orders, or a list of items."""
    if not isinstance(expected, list):
        return f"recorded as {logged}, where the seed gives {expected}."
    if expected and isinstance(expected[0], dict):
        names = [order["name"] for order in expected if order not in logged] or ["a further list"]
        return f"{some_of(names)} is not the order that the seed gives."
    differing = sorted(set(logged).symmetric_difference(expected))
    return f"the seed's draw differs in {counted(len(differing), 'item')}: {some_of(differing)}."

"""Drawing the items that test a rewrite, and checking a recorded draw against the seed."""

from typing import Any

from secondpass.errors import InputError, counted, some_of
from secondpass.protocol.manifest import EVIDENCE_SIZE, draw_unused
from secondpass.result import to_jsonable
from secondpass.study.record import Record
from secondpass.study.rounds import Route, round_orders


def spent(record: Record) -> frozenset[str]:
    """The items that a look has used up."""
    return frozenset(item for each in record.rounds if each.look for item in each.test_items)


def unspent(record: Record) -> list[str]:
    """The items that were set aside to test a rewrite, and still can."""
    drawn = (
        item for each in record.rounds if each.route != "third_pass" for item in each.test_items
    )
    aside = {*record.holdout, *record.manifest.reserve, *drawn}
    return sorted(aside - spent(record) - record.dropped)


def untouched(record: Record) -> list[str]:
    """The rows of items.csv that no draw has taken."""
    taken = {*record.manifest.splits, *record.manifest.reserve, *record.dropped}
    taken.update(*(each.test_items for each in record.rounds))
    return [item for item in record.pool["item"] if item not in taken]


def draw_round(record: Record, *, third_pass: bool, size: int | None) -> dict[str, Any]:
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
        "orders": to_jsonable(round_orders(record.protocol, listed, version, route)),
    }


def _whole_sample(record: Record, size: int | None) -> list[str]:
    if size:
        raise InputError("A third pass covers the whole sample. Leave out --size or --third-pass.")
    if not spent(record).isdisjoint(record.sample):
        raise InputError(
            "The sample has already tested a rewrite, so a third pass over it would be a second "
            "look at the same items. Leave out --third-pass to draw fresh ones."
        )
    return sorted(record.sample)


def _unseen(record: Record, size: int | None, version: int) -> list[str]:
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


def check_round_draws(record: Record) -> list[str]:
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

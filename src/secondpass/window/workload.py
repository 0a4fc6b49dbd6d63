"""The scores that a window still needs, once those given and those handed out are counted."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from secondpass.protocol.draws import ticket
from secondpass.protocol.model import Protocol
from secondpass.ratings import positions
from secondpass.stats.arrays import Ints
from secondpass.window.scorings import Role
from secondpass.window.state import WindowState

SCORING = ("first", "second", "rescore")
KEYED = ("check", "qualify")


def drawn_for_double(protocol: Protocol, items: Collection[str]) -> np.ndarray:
    """A response is drawn if its ticket, read as a fraction, is under the share.

    No other response enters into it, so the draw never changes as more arrive.
    """
    seed, bound = protocol.seed, int(protocol.window.double_share * 2**64)
    tickets = (int.from_bytes(ticket(seed, "double", item)[:8]) < bound for item in items)
    return np.fromiter(tickets, dtype=bool, count=len(items))


@dataclass(frozen=True, kw_only=True)
class Responses:
    """Every live response that is listed, scored or handed out, in order of id.

    `scored` gives each one's place among the scored items, or -1. `of_scoring` and `of_queue`
    give the response of each scoring and each row of the queue, or -1 for a key paper.
    `open` marks the rows of the queue that have no score yet.
    """

    ids: pd.Index
    scored: Ints
    of_scoring: Ints
    of_queue: Ints
    open: np.ndarray

    def spread_out(self, by_scored_item: np.ndarray) -> np.ndarray:
        """A figure of the scored items as one of the responses, and 0 for those not scored."""
        found: np.ndarray = np.append(by_scored_item, by_scored_item.dtype.type(0))[self.scored]
        return found

    def count(self, responses: Ints) -> Ints:
        return np.bincount(responses[responses >= 0], minlength=len(self.ids))


def responses_of(state: WindowState) -> Responses:
    scorings, queue = state.scorings, state.evidence.queue
    live = np.bincount(scorings.item[state.role < Role.CHECK], minlength=len(scorings.items)) > 0
    listed = pd.Index(state.evidence.items["item"], dtype="str")
    handed = pd.Index(queue["item"][~queue["purpose"].isin(KEYED)].astype("str"))
    ids = scorings.items[live].append([listed, handed]).unique()
    dropped = state.evidence.record.dropped
    ids = ids[~ids.isin([*state.key.papers, *dropped])].sort_values()
    scored = positions(ids, scorings.items)
    of_item = np.full(len(scorings.items) + 1, -1)
    of_item[scored] = np.arange(len(ids))
    item, rater = (
        positions(queue["item"], scorings.items),
        positions(queue["rater"], scorings.raters),
    )
    width = np.int64(len(scorings.raters))
    done = np.isin(item * width + rater, scorings.item * width + scorings.rater)
    return Responses(
        ids=ids,
        scored=scored,
        of_scoring=of_item[scorings.item],
        of_queue=positions(queue["item"], ids),
        open=(~done | (item < 0) | (rater < 0)) & ~queue["item"].isin(dropped).to_numpy(),
    )


def scores_wanted(state: WindowState, responses: Responses, among: np.ndarray) -> Ints:
    """1 for each response, and 2 for those of `among` that are drawn for a second score."""
    wanted = np.ones(len(responses.ids), dtype=np.int8)
    wanted[among] += drawn_for_double(state.protocol, responses.ids[among].tolist())
    return wanted

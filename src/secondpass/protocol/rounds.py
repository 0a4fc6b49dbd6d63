"""Rounds of rewritten anchors, as the log records them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from secondpass.protocol.log import Entry
from secondpass.protocol.manifest import Order


@dataclass(frozen=True)
class Round:
    """`evidence` holds the items that test the rewrite, and `look` the entry of that test."""

    version: int
    anchors: Mapping[str, Mapping[str, str]]
    evidence: tuple[str, ...]
    development: tuple[str, ...]
    orders: tuple[Order, ...]
    look: Entry | None

    @property
    def items(self) -> tuple[str, ...]:
        """All that may be scored under this version."""
        return self.evidence + self.development

    @property
    def hidden(self) -> frozenset[str]:
        """The items whose scores under this version may not be shown yet."""
        return frozenset(() if self.look else self.items)


def rounds_in(entries: Sequence[Entry]) -> tuple[Round, ...]:
    return ()

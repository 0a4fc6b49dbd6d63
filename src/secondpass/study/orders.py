"""The lists in orders/ that raters score from."""

from collections.abc import Iterable

import pandas as pd

from secondpass.files import file_name, write
from secondpass.protocol.manifest import Order
from secondpass.report.csvs import to_csv
from secondpass.study.folder import Folder


def write_orders(folder: Folder, orders: Iterable[Order]) -> tuple[str, ...]:
    """The lists to score from, which show no split. One that is there already is left alone."""
    names = []
    for order in orders:
        names.append(f"orders/{file_name(order.name)}.csv")
        # People type their scores into these lists.
        if not (folder / names[-1]).exists():
            listing = {"position": range(1, len(order.items) + 1), "item": order.items}
            # Typed-in scores must stay this rater's, whatever the file is then called.
            owner = {"rater": order.rater} if order.rater else {}
            write(folder / names[-1], to_csv(pd.DataFrame({**listing, **owner})))
    return tuple(names)

"""The lists in orders/ that raters score from."""

from collections.abc import Iterable

import pandas as pd

from secondpass.files import file_name, write
from secondpass.protocol.manifest import Order
from secondpass.report.csvs import to_csv
from secondpass.study.folder import Folder


def write_orders(folder: Folder, orders: Iterable[Order]) -> tuple[str, ...]:
    """Write each list that is not there yet, and return the names of them all.

    An existing list is left alone, since people type their scores into these files.
    """
    names = []
    for order in orders:
        name = f"orders/{file_name(order.name)}.csv"
        if not (folder / name).exists():
            write(folder / name, to_csv(_order_table(order)))
        names.append(name)
    return tuple(names)


def _order_table(order: Order) -> pd.DataFrame:
    """It has no column for the split, so that a rater cannot tell which items are held out."""
    table = pd.DataFrame({"position": range(1, len(order.items) + 1), "item": order.items})
    # The rater's column keeps typed-in scores theirs, whatever the file is renamed to.
    return table.assign(rater=order.rater) if order.rater else table

"""Items that may be one item, written in two ways. Ids are text, so they are never merged."""

import numpy as np
import pandas as pd

from secondpass.errors import InputError
from secondpass.intake.reading import Reading

_CHANCE = 1 / 1000
"""Random ids, such as those of hosted videos, differ only by case less often than this."""


def check_items(ratings: pd.DataFrame, reading: Reading) -> list[str]:
    """Stop where `007` has one rater's scores and `7` another's, so that neither is compared."""
    ids = ratings["item"].cat.categories
    plain = ids.str.lower().str.removesuffix(".0").str.lstrip("0")
    if (ids == plain).all():
        return []
    group = pd.factorize(plain)[0]
    alike = np.bincount(group)[group] > 1
    if not alike.any():
        return []
    rows = ratings.loc[alike[ratings["item"].cat.codes], ["item", "rater", "pass", "file", "row"]]
    rows = rows.drop_duplicates(["item", "rater", "pass"])
    rows = rows.assign(group=group[rows["item"].cat.codes])
    # Whoever scored both spellings took them for two items.
    told_apart = rows["group"][rows.duplicated(["group", "rater", "pass"])]
    rows = rows[~rows["group"].isin(told_apart) & rows.duplicated("group", keep=False)]
    if rows.empty:
        return []
    pair = rows[rows["group"] == rows["group"].iloc[0]].drop_duplicates("item")
    one, other = pair.iloc[0], pair.iloc[-1]
    alias = reading.setting(f"aliases.{other['item']}", one["item"])
    said = (
        f'{other["file"]} row {other["row"]}: "{other["item"]}" looks like "{one["item"]}", which '
        f"another rater or pass has. If they are one item, spell them alike or use {alias}."
    )
    if rows["group"].nunique() < _CHANCE * len(ids):
        return [f"{said} They count as two."]
    raise InputError(f"{said} If they are two, give one of them another id in the same way.")

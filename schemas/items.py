"""What a valid row of items.csv is. Its other columns describe the item and may hold any text."""

import pandera.pandas as pa

from secondpass.schemas.checks import id_checks, require

ITEMS = pa.DataFrameSchema(
    {
        "item": pa.Column(
            "str",
            [
                *id_checks("item"),
                require("item.unique", lambda ids: ~ids.duplicated() | ids.isna()),
            ],
            nullable=True,
        )
    },
    name="items",
)

"""What a valid row of key.csv is, beyond its scores being valid ratings (see `ratings`)."""

import pandas as pd
import pandera.pandas as pa

from secondpass.schemas.checks import require

USES = ("qualify", "check")


def _has_one_purpose(key: pd.DataFrame) -> pd.Series:
    """A paper keeps the use and the set of its first row. Each other pair fails once."""
    purposes = key[key["use"].isin(USES)].drop_duplicates(["item", "use", "set"])
    return ~purposes.duplicated("item").reindex(key.index, fill_value=False)


KEY_ROWS = pa.DataFrameSchema(
    {
        "item": pa.Column("str"),
        "use": pa.Column("str", require("use.known", lambda uses: uses.isin(USES))),
        "set": pa.Column("str"),
        # An agreed score is a score, so a code such as "off task" cannot stand in for it.
        "code": pa.Column("category", require("code.absent", pd.isna), nullable=True),
    },
    checks=[require("use.consistent", _has_one_purpose)],
    name="key",
)

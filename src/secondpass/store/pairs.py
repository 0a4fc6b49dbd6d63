"""The scores that the analysis compares, which the `pairs` view joins and names."""

import pandas as pd
import pyarrow as pa

from secondpass.ratings import positions
from secondpass.store.database import Connection, load, rows


def stamp_of_pairs(db: Connection) -> str | None:
    """The state of the study that they were stored for, or None if there are none."""
    return next((stamp for (stamp,) in rows(db, "SELECT stamp FROM stored.paired")), None)


def replace_pairs(db: Connection, stamp: str, compared: pd.DataFrame) -> None:
    """`compared` has the columns of stored.compared_scores, with text as categoricals."""
    columns = {name: compared[name].to_numpy() for name in compared.select_dtypes("number")}
    for kind in ("item", "rater", "category"):
        query = "SELECT name FROM stored.names WHERE kind = ? ORDER BY id"
        names = db.sql(query, params=[kind]).to_arrow_table()["name"].to_pandas()
        columns[kind] = positions(compared[kind], names)
    db.execute("DELETE FROM stored.compared_scores; DELETE FROM stored.paired")
    load(db, "INSERT INTO stored.compared_scores BY NAME FROM incoming", pa.table(columns))
    db.execute("INSERT INTO stored.paired VALUES (?)", [stamp])

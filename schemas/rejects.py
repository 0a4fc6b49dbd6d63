"""The shape of rejects: where each stands, what is wrong with it, and what to do."""

import pandas as pd
import pandera.pandas as pa


class Rejects(pa.DataFrameModel):
    """`row` is null for a fault of a whole sheet, and a part of the key where it was unreadable."""

    file: str
    row: pd.Int64Dtype = pa.Field(nullable=True)
    column: str
    value: str
    problem: str
    remedy: str
    item: str = pa.Field(nullable=True)
    rater: str = pa.Field(nullable=True)
    category: str = pa.Field(nullable=True)
    pass_: pd.Int64Dtype = pa.Field(alias="pass", nullable=True)
    version: pd.Int64Dtype = pa.Field(nullable=True)
    source: pa.Int32

    class Config:
        strict = True
        ordered = True

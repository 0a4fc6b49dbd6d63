"""The answer to a query."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from secondpass.result import Result, plain


@dataclass(frozen=True)
class Rows(Result):
    table: pa.Table

    def to_dict(self) -> dict[str, Any]:
        return {"columns": self.table.column_names, "rows": plain(self.table.to_pylist())}

    def to_frame(self, table: str | None = None) -> pd.DataFrame:
        frame: pd.DataFrame = self.table.to_pandas()
        return frame

"""items.csv and key.csv."""

import io

import pandas as pd

from secondpass.files import decode
from secondpass.intake.batch import Expected
from secondpass.protocol.inputs import InputSettings


def read_items(data: bytes, name: str, settings: InputSettings) -> pd.DataFrame:
    table = pd.read_csv(io.StringIO(decode(data, name)), dtype=str, keep_default_na=False)
    return table[["item", *table.columns.drop("item")]]


def read_key(data: bytes, name: str, expected: Expected) -> pd.DataFrame:
    return read_items(data, name, expected.settings).astype({"score": float})

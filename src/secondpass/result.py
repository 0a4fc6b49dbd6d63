"""What every result can do: become JSON, a frame, a page, or a display in a notebook."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from decimal import Decimal
from functools import singledispatch
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import pandas as pd

UNLISTED = {"listed": False}
"""Field metadata for what a page needs and the JSON leaves out."""


class Layout(Protocol):
    def to_frame(self, table: str | None = None) -> "pd.DataFrame": ...
    def to_html(self) -> str: ...
    def to_text(self) -> str: ...


@singledispatch
def layout(result: object) -> Layout:
    """The result laid out for reading. `secondpass.report.pages` registers one for each kind."""
    raise TypeError(f"no page is registered for {type(result).__name__}")


class Result:
    """The base of the frozen dataclasses that commands answer with."""

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        document: dict[str, Any] = plain(self)
        return document

    def to_frame(self, table: str | None = None) -> "pd.DataFrame":
        """The main table, or the one named, with unrounded values."""
        return layout(self).to_frame(table)

    def to_html(self) -> str:
        """One self-contained page."""
        return layout(self).to_html()

    def __str__(self) -> str:
        return layout(self).to_text()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """IPython's display where it has no HTML; a dataclass's own would fill the screen."""
        printer.text(str(self))

    def _repr_html_(self) -> str:
        from html import escape

        # A frame keeps the page's styles away from the notebook's.
        style = "width:100%;height:40rem;border:0"
        return f'<iframe sandbox style="{style}" srcdoc="{escape(self.to_html())}"></iframe>'


def plain(value: Any) -> Any:
    """`value` in the types of strict JSON. A field named `pass_` becomes `pass`."""
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if is_dataclass(value):
        listed = (field.name for field in fields(value) if field.metadata.get("listed", True))
        return {name.rstrip("_"): plain(getattr(value, name)) for name in listed}
    if isinstance(value, Mapping):
        return {str(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [plain(entry) for entry in value]
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, PurePath):
        return str(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)

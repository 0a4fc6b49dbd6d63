"""Pages in a browser. Templates escape everything that they are given."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from secondpass.report.blocks import tone_of


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("secondpass.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["tone"] = tone_of
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)

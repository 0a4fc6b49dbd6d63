"""Pages as HTML. Templates escape everything that they are given."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from secondpass import __version__
from secondpass.errors import printable
from secondpass.report.blocks import Block, Bullets, Contrasts, Facts, HeatMap, Table, cell_tone


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = _block_kind
    environment.filters["tone"] = cell_tone
    environment.filters["runs"] = _group_by_kind
    # Splits text so that every second part is a command or an option that was in backticks.
    environment.filters["commands"] = re.compile(r"`((?:--|secondpass )[^`]*)`").split
    # Splits "0.42 [0.10, 0.70]" at the bracket.
    environment.filters["interval"] = lambda text: text.partition(" [")
    environment.globals["version"] = __version__
    return environment


def render(package: str, template: str, **values: Any) -> str:
    """Fill a template from the `templates` folder of a package."""
    return printable(_environment(package).get_template(template).render(**values))


def _block_kind(block: Block) -> str:
    return type(block).__name__


def _group_by_kind(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    """The blocks that have something to show, with neighbours of one kind together."""
    return [(kind, list(run)) for kind, run in groupby(_visible(blocks), _block_kind)]


def _visible(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        match block:
            case Table() if not (block.rows and block.page_rows):
                continue
            case Bullets() | Facts() | Contrasts() if not block.entries:
                continue
            case HeatMap() if not block.cells:
                continue
        yield block

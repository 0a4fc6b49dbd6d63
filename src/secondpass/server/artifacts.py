"""Parts of a page as Prefect artifacts. They show what the page shows and nothing more."""

from base64 import b64encode
from collections.abc import Iterator

from prefect.artifacts import (
    create_image_artifact,
    create_markdown_artifact,
    create_table_artifact,
)

from secondpass.errors import printable
from secondpass.files import file_name
from secondpass.report.blocks import Column, Figure, Table
from secondpass.report.markdown import escaped, to_markdown
from secondpass.report.page import Page


def publish_answer(study: str, name: str, page: Page) -> None:
    create_markdown_artifact(to_markdown(page), _key(study, name), escaped(page.answer.text))


def publish_table(study: str, name: str, table: Table, description: str) -> None:
    """The UI shows a table's cells literally, so they need no escaping."""
    shown = table.shown()
    columns = dict(_headed(shown))
    rows = [
        {head: printable(column.text(row.get(column.key))) for head, column in columns.items()}
        for row in (*shown.rows, *shown.footer)
    ]
    create_table_artifact(rows, _key(study, name), escaped(f"{description} {shown.note}"))


def publish_figure(study: str, name: str, figure: Figure) -> None:
    address = f"data:image/svg+xml;base64,{b64encode(figure.draw().encode()).decode()}"
    create_image_artifact(address, _key(study, name), escaped(figure.caption))


def _headed(table: Table) -> Iterator[tuple[str, Column]]:
    """Rows are keyed by heading, so a label that is empty or repeated takes its column's key."""
    labels = [column.label for column in table.columns]
    for column in table.columns:
        distinct = column.label and labels.count(column.label) == 1
        yield (column.label if distinct else f"{column.label} ({column.key})".strip()), column


def _key(study: str, name: str) -> str:
    """Prefect keeps a history under each key, which may hold lower case, digits and dashes."""
    return f"{file_name(study)}-{name}".replace("_", "-")

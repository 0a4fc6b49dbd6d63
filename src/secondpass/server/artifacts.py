"""Parts of a page as Prefect artifacts. They show what the page shows and nothing more."""

from base64 import b64encode

from prefect.artifacts import (
    create_image_artifact,
    create_markdown_artifact,
    create_table_artifact,
)

from secondpass.errors import printable
from secondpass.files import file_name
from secondpass.pipeline.results import StudyResults
from secondpass.report.blocks import Column, Figure, Table
from secondpass.report.markdown import escaped, to_markdown
from secondpass.report.page import Page
from secondpass.result import Result

# The tables and figures that become artifacts: each one's name on the page, and its key.
# None of them lists items, whose scores may be sealed.
_TABLE_KEYS = {
    "agreement": "agreement",
    "quarantined": "quarantined",
    "machines": "machines",
    "rewrite_verdicts": "validation",
    "daily": "daily",
}
_FIGURE_KEYS = {
    "agreement": "plot",
    "machine_difference": "machines-plot",
    "rewrite": "validation-plot",
}


def publish_result(study_name: str, key: str, result: Result) -> None:
    """Publish a result's main figures and tables, and its text under `key`."""
    page = result.page()
    for figure in page.figures.values():
        if figure.name in _FIGURE_KEYS:
            _publish_figure(study_name, _FIGURE_KEYS[figure.name], figure)
    for section in page.sections:
        for block in section.blocks:
            if isinstance(block, Table) and block.name in _TABLE_KEYS and block.rows:
                caption = _caption(block.title or section.title, page, result)
                publish_table(study_name, _TABLE_KEYS[block.name], block, caption)
    create_markdown_artifact(
        to_markdown(page), _full_key(study_name, key), escaped(page.answer.text)
    )


def publish_table(study_name: str, key: str, table: Table, caption: str) -> None:
    """The UI shows a table's cells literally, so only the caption is escaped."""
    shown = table.shown()
    columns = {_heading(column, shown): column for column in shown.columns}
    rows = [
        {
            heading: printable(column.text(row.get(column.key)))
            for heading, column in columns.items()
        }
        for row in (*shown.rows, *shown.footer)
    ]
    create_table_artifact(rows, _full_key(study_name, key), escaped(f"{caption} {shown.note}"))


def _publish_figure(study_name: str, key: str, figure: Figure) -> None:
    data_url = f"data:image/svg+xml;base64,{b64encode(figure.draw().encode()).decode()}"
    create_image_artifact(data_url, _full_key(study_name, key), escaped(figure.caption))


def _caption(title: str, page: Page, result: Result) -> str:
    """A table is read apart from its page, so its caption repeats the page's day and badges."""
    parts = [title] if title else []
    if isinstance(result, StudyResults) and result.window and result.window.day:
        parts.append(f"up to {result.window.day}")
    parts += [badge.text for badge in page.badges]
    return " · ".join(parts) + "."


def _heading(column: Column, table: Table) -> str:
    """Rows are keyed by heading, so a label that is empty or repeated gets its column's key."""
    labels = [sibling.label for sibling in table.columns]
    if column.label and labels.count(column.label) == 1:
        return column.label
    return f"{column.label} ({column.key})".strip()


def _full_key(study_name: str, key: str) -> str:
    """Prefect keeps a history under each key, which may hold lower case, digits and dashes."""
    return f"{file_name(study_name)}-{key}".replace("_", "-")

"""`sql`: an ad-hoc query."""

import secondpass.report.pages.rows  # noqa: F401
from secondpass.analysis.rows import Rows
from secondpass.steps.drift import refuse_edits
from secondpass.steps.folder import Folder, StudyPath
from secondpass.steps.session import open_study
from secondpass.store.database import query


def sql(study: StudyPath, statement: str) -> Rows:
    """Query the read-only copy of the database. It neither waits for a run nor holds one up."""
    folder = Folder.at(study)
    if not (folder / "study.duckdb").exists():
        with open_study(study, "sql"):
            pass
    refuse_edits(folder, folder.record(), folder.protocol())
    return Rows(query(folder / "study.duckdb", statement))

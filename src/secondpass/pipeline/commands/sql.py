"""`sql`: an ad-hoc query."""

from secondpass.pipeline.results import Rows
from secondpass.store.database import query
from secondpass.study.folder import Folder, StudyPath
from secondpass.study.session import open_study
from secondpass.study.unrecorded_edits import refuse_edits


def sql(study: StudyPath, statement: str) -> Rows:
    """Query the read-only copy of the database. It neither waits for a run nor holds one up."""
    folder = Folder.at(study)
    if not (folder / "study.duckdb").exists():
        # Opening the study publishes the copy.
        with open_study(study, "sql"):
            pass
    refuse_edits(folder, folder.record(), folder.protocol())
    return Rows(query(folder / "study.duckdb", statement))

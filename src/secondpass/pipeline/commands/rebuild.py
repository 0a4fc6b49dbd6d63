"""`rebuild`: make the database again from the record."""

from secondpass.pipeline.commands.analyze import run_analysis
from secondpass.pipeline.commands.status import session_status
from secondpass.pipeline.results import Status
from secondpass.study.folder import StudyPath
from secondpass.study.session import open_study


def rebuild(study: StudyPath) -> Status:
    """Make the database again from the manifest, the log and the kept rows."""
    with open_study(study, "rebuild", rebuild=True) as session:
        data = session.data()
        # Analysing goes on the record, so the stored results are refilled only if it has happened.
        if session.record.last("first_read") or session.record.last("interim"):
            run_analysis(session, data)
        return session_status(session, data)

"""`close`: end collection, on the record."""

from secondpass.errors import InputError
from secondpass.pipeline.commands.ingest import ingest
from secondpass.pipeline.commands.status import session_status
from secondpass.pipeline.results import Status
from secondpass.study.folder import StudyPath
from secondpass.study.session import open_study


def close(study: StudyPath, *, reason: str = "") -> Status:
    """Read the inbox one last time, then end collection on the record, with the gaps listed."""
    if waiting := ingest(study).waiting:
        raise InputError(f"{waiting[0]} is still being written. Close once it is all there.")
    with open_study(study, "close") as session:
        data = session.data()
        if not session.record.closing:
            if data.ratings.empty:
                raise InputError("No score is stored, so there is nothing to close.")
            progress = data.progress
            missing, gaps = (progress.need - progress.have, progress.gaps) if progress else (0, ())
            session.log("close", {"reason": reason.strip(), "missing": missing, "gaps": gaps})
        return session_status(session, data)

"""`status`, `close` and `rebuild`: where a study stands."""

from secondpass.errors import InputError
from secondpass.pipeline.commands.analyze import run_analysis
from secondpass.pipeline.commands.ingest import ingest
from secondpass.pipeline.commands.report import is_current
from secondpass.pipeline.results import Status
from secondpass.pipeline.status import frozen_status, unfrozen_status
from secondpass.store import ledger
from secondpass.study import inbox
from secondpass.study.data import StudyData
from secondpass.study.folder import Folder, StudyPath
from secondpass.study.session import Session, open_study
from secondpass.study.unrecorded_edits import unrecorded_edits


def status(study: StudyPath) -> Status:
    """What is done and what comes next. It shows no score."""
    folder = Folder.at(study)
    if not folder.frozen:
        return unfrozen_status(folder.protocol(), str(folder.root))
    with open_study(study, "status", allow_edits=True) as session:
        return session_status(session, session.data())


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


def rebuild(study: StudyPath) -> Status:
    """Make the database again from the manifest, the log and the archived inputs."""
    with open_study(study, "rebuild", rebuild=True) as session:
        data = session.data()
        # Analysing goes on the record, so the stored results are refilled only if it has happened.
        if session.record.last("first_read") or session.record.last("interim"):
            run_analysis(session, data)
        return session_status(session, data)


def session_status(session: Session, data: StudyData) -> Status:
    folder, record = session.folder, session.record
    return frozen_status(
        data.with_record(record),
        folder=str(folder.root),
        unread=tuple(inbox.unread(folder, record)),
        open_rejects=ledger.open_rejects(session.db)[1],
        edits=tuple(unrecorded_edits(folder, record, folder.protocol())),
        reported=is_current(folder, record),
    )

"""`status`, `close` and `rebuild`: where a study stands."""

from secondpass.errors import InputError
from secondpass.pipeline.commands.analyze import analysis
from secondpass.pipeline.commands.ingest import ingest
from secondpass.pipeline.commands.report import is_current
from secondpass.pipeline.results import Status
from secondpass.pipeline.status import status_of, unfrozen_status
from secondpass.store import ledger
from secondpass.study import inbox
from secondpass.study.folder import Folder, StudyPath
from secondpass.study.progress import collection_progress
from secondpass.study.session import Session, open_study
from secondpass.study.unrecorded_edits import unrecorded_edits


def status(study: StudyPath) -> Status:
    """What is done and what comes next. It shows no score."""
    folder = Folder.at(study)
    if not folder.frozen:
        return unfrozen_status(folder.protocol(), str(folder.root))
    with open_study(study, "status", allow_edits=True) as session:
        return _status(session)


def close(study: StudyPath, *, reason: str = "") -> Status:
    """Read the inbox one last time, then end collection on the record, with the gaps listed."""
    if waiting := ingest(study).waiting:
        raise InputError(f"{waiting[0]} is still being written. Close once it is all there.")
    with open_study(study, "close") as session:
        if not session.record.closing:
            evidence = session.data()
            if evidence.ratings.empty:
                raise InputError("No score is stored, so there is nothing to close.")
            done = collection_progress(
                evidence.protocol, evidence.version(1), evidence.record.sample
            )
            gaps = {"missing": done.need - done.have, "gaps": done.gaps}
            session.log("close", {"reason": reason.strip(), **gaps})
        return _status(session)


def rebuild(study: StudyPath) -> Status:
    """Make the database again from the manifest, the log and the archived inputs."""
    with open_study(study, "rebuild", rebuild=True) as session:
        if session.record.last("first_read") or session.record.last("interim"):
            analysis(session)
        return _status(session)


def _status(session: Session) -> Status:
    folder, record = session.folder, session.record
    return status_of(
        session.data(),
        folder=str(folder.root),
        unread=tuple(inbox.unread(folder, record)),
        open_rejects=ledger.open_rejects(session.db)[1],
        edits=tuple(unrecorded_edits(folder, record, folder.protocol())),
        reported=is_current(folder, record),
    )

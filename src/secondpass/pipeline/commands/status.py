"""`status`, `close` and `rebuild`: where a study stands."""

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

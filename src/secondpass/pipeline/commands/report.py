"""`report`: write the reports folder."""

import json
from collections.abc import Iterable
from typing import Any

from secondpass.activity import report_progress
from secondpass.files import write
from secondpass.pipeline.commands.analyze import results_stamp, run_analysis
from secondpass.pipeline.publishing.public_data import public_study
from secondpass.pipeline.publishing.reports_folder import report_files
from secondpass.pipeline.publishing.reports_swap import (
    finish_swap,
    last_publication,
    replace_reports,
)
from secondpass.pipeline.publishing.stand_ins import choose_stand_ins
from secondpass.pipeline.results import Reported, StudyResults
from secondpass.study.folder import Folder, StudyPath
from secondpass.study.record import Record
from secondpass.study.session import open_study


def report(
    study: StudyPath, results: StudyResults | None = None, *, anonymous: bool | None = None
) -> Reported:
    """Write reports/: the page, every table and, once collection has ended, the dataset.

    `results` from `analyze` are used if they are still current. A current report is left alone.
    `anonymous` replaces raters' names in the folder; left out, it stays as it last was. The results
    that are returned have the real names and ids.
    """
    with open_study(study, "report") as session:
        folder, reports, data = session.folder, session.folder / "reports", None
        if results is None or results.record_digest != session.record.head:
            data = session.data()
            results = run_analysis(session, data)
        finish_swap(reports)
        # The folder's own word travels with a clone, and the stamp outlasts a deleted folder.
        published, stamp = last_publication(reports), _read_stamp(folder)
        was_anonymous = bool(published.get("anonymous") or stamp.get("anonymous"))
        anonymous = was_anonymous if anonymous is None else anonymous
        changed = anonymous != was_anonymous or not is_current(folder, session.record)
        if changed:
            report_progress("Writing the report")
            data = data.with_record(session.record) if data else session.data()
            stand_ins = choose_stand_ins(data, folder.archived, anonymous=anonymous)
            files = report_files(public_study(data, results, stand_ins), anonymous=anonymous)
            replace_reports(reports, files, ours=(published or stamp).get("files", ()))
            stamp = {"anonymous": anonymous, **_state(folder, session.record, files)}
            write(folder.private / "reported", json.dumps(stamp))
            session.changed = True
        return Reported(reports / "index.html", changed, results)


def is_reported(study: StudyPath) -> bool:
    """Whether the report already shows all that is on the record."""
    folder = Folder.at(study)
    return is_current(folder, folder.record())


def is_current(folder: Folder, record: Record) -> bool:
    stamp = _read_stamp(folder)
    return _state(folder, record, stamp.get("files", ())).items() <= stamp.items()


def _state(folder: Folder, record: Record, names: Iterable[str]) -> dict[str, Any]:
    """This changes with the results, and when a file of the report is lost or changes in size."""
    paths = {name: folder / "reports" / name for name in names}
    sizes = {name: path.stat().st_size for name, path in paths.items() if path.is_file()}
    return {"results": results_stamp(record), "files": sizes}


def _read_stamp(folder: Folder) -> dict[str, Any]:
    try:
        return dict(json.loads((folder.private / "reported").read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}

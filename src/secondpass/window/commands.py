"""The live window: `queue`, `monitor` and `finals`."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path

import pandas as pd

from secondpass.activity import report_progress
from secondpass.errors import InputError, did_you_mean, some_of
from secondpass.files import check_destination, write
from secondpass.protocol.settings import normalize_text
from secondpass.report.csvs import to_csv
from secondpass.study.folder import Folder, StudyPath
from secondpass.study.orders import write_orders
from secondpass.study.record import Record
from secondpass.study.session import Session, open_study
from secondpass.window import finals as final_scores
from secondpass.window import monitor as monitoring
from secondpass.window.check_paper_ids import blank_columns, telling_ids
from secondpass.window.queueing import hand_out
from secondpass.window.results import Finals, Monitor, Queued
from secondpass.window.state import WindowState, roster, state_of

_OWN = (
    *("study.yaml", "manifest.json", "log.jsonl", "study.duckdb"),
    *("inbox", "orders", "sheets", "reports", ".secondpass"),
)


def queue(
    study: StudyPath,
    *,
    scorers: Collection[str] = (),
    away: Collection[str] = (),
    limit: int | None = None,
    accept_ids: bool = False,
) -> Queued:
    """Hand out the work that is due, as a new list for each scorer in orders/.

    `scorers` join the window, or come back. Those who are `away` get nothing until they do, and
    their open work also goes to others. Nobody is left holding more than `limit` responses.
    Check papers whose ids give them away are refused without `accept_ids`.
    """
    if limit is not None and limit < 1:
        raise InputError(f"A limit of {limit} hands out nothing. Give 1 or more.")
    with _open_window(study, "queue") as session:
        if session.record.closing:
            raise InputError("The window is closed. Reopen it with `secondpass amend --reopen`.")
        state, before = state_of(session.data()), _team(session.record)
        team = _next_team(state, before, _names(scorers), _names(away))
        report_progress("Dealing the work")
        rows, queued = hand_out(state, joining=team["joined"], away=team["away"], limit=limit)
        accepted = accept_ids or any(e.data["accept_ids"] for e in session.record.all("queue"))
        checks = sorted(set(rows["item"][rows["purpose"] == "check"]))
        if not accepted:
            _refuse_telling_ids(checks, rows, state)
        if len(rows) or team != before:
            content = to_csv(rows)
            session.attach(
                "queue", "queue.csv", content, papers=len(rows), accept_ids=accepted, **team
            )
        notes = (*queued.notes, *blank_columns(checks, state.evidence.items))
        return replace(_with_files(session, queued), notes=notes)


def monitor(
    study: StudyPath, *, day: date | str | None = None, html: StudyPath | None = None
) -> Monitor:
    """Each scorer's status and agreement, for one day and to date, from the scores stored.

    `day` is a date in the study's time zone, and by default the last with a score. The result is
    the window as it stood at the end of that day. `html` is a file to write the page to.
    """
    wanted = _date(day) if isinstance(day, str) else day
    with _open_window(study, "monitor") as session:
        page = None if html is None else _export_path(session.folder, html)
        if page:
            check_destination(page)
        evidence = session.data()
    if wanted and len(evidence.ratings) and evidence.ratings["scored_at"].isna().all():
        raise InputError("No score has a date, so no day can be shown. Add a column `scored_at`.")
    report_progress("Comparing the scorers")
    result = monitoring.monitor(evidence, day=wanted)
    if page is not None:
        write(page, result.to_html())
    return result


def finals(study: StudyPath, *, out: StudyPath | None = None) -> Finals:
    """Write each response's final scores, with how each came about, and list those still open.

    They go to `out`, which is finals.csv in the study's folder by default.
    """
    with _open_window(study, "finals") as session:
        path = _export_path(session.folder, session.folder / "finals.csv" if out is None else out)
        evidence = session.data()
    report_progress("Settling the final scores")
    result = final_scores.finals(state_of(evidence))
    write(path, to_csv(result.scores))
    return replace(result, path=path)


@contextmanager
def _open_window(study: StudyPath, step: str) -> Iterator[Session]:
    with open_study(study, step) as session:
        if not (design := session.record.protocol.design).monitored:
            raise InputError(
                f"`{step}` is for a live window, and this study has `design: {design.name}`. Use "
                "`secondpass analyze`, or start one with `secondpass init DIR --design window`."
            )
        session.log_tables()
        yield session


def _export_path(folder: Folder, given: StudyPath) -> Path:
    path = Path(given).expanduser()
    place = path.resolve()
    roster = place.parent == folder.root.resolve() and place.stem in ("items", "key")
    if roster or any(place.is_relative_to((folder / name).resolve()) for name in _OWN):
        raise InputError(f"{path} is among the study's own files. Write the export elsewhere.")
    return path


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise InputError(f'"{text}" is not a day. Write it like 2025-03-31.') from None


def _names(given: Collection[str]) -> set[str]:
    return {normalize_text(name) for name in ([given] if isinstance(given, str) else given)} - {""}


def _team(record: Record) -> dict[str, list[str]]:
    last = record.last("queue")
    return {name: list(last.data[name]) if last else [] for name in ("joined", "away")}


def _next_team(
    state: WindowState, before: dict[str, list[str]], joining: set[str], leaving: set[str]
) -> dict[str, list[str]]:
    known, protocol = roster(state, before["joined"]), state.protocol
    spelled = {name.casefold(): name for name in known}
    for name in sorted(joining - set(known)):
        if name in protocol.machines.names:
            raise InputError(f'"{name}" is a machine, and machines get no lists. Leave it out.')
        if (usual := spelled.setdefault(name.casefold(), name)) != name:
            raise InputError(f'"{name}" is already here as "{usual}". Spell it that way.')
    for name in sorted(leaving):
        if name not in known or name in joining:
            hint = did_you_mean(name, set(known) - {name}) or " Check the name."
            raise InputError(f'"{name}" cannot be away: it is no scorer, or is joining too.{hint}')
    if not known and not joining:
        raise InputError("The window has no scorers yet. Name each with --scorer NAME.")
    return {
        "joined": sorted({*before["joined"], *joining}),
        "away": sorted({*before["away"], *leaving} - joining),
    }


def _refuse_telling_ids(checks: list[str], rows: pd.DataFrame, state: WindowState) -> None:
    listed = state.evidence.items["item"]
    responses = pd.concat([listed, rows["item"]])
    responses = responses[~responses.isin(state.key.papers)].drop_duplicates()
    if telling := telling_ids(checks, responses):
        raise InputError(
            f"Nothing was handed out: the ids {some_of(telling, 3)} would give those check papers "
            f"away among responses such as {some_of(responses[:2])}. Rename them in key.csv to "
            "look like responses. If scorers never see an id, as on the pages that `secondpass "
            "sheet` writes, queue with --accept-ids."
        )


def _with_files(session: Session, queued: Queued) -> Queued:
    """Write every list that is not there, so that one lost to a crash comes back."""
    orders = session.rosters.queued_orders(session.record)
    paths = write_orders(session.folder, orders)
    latest = {order.rater: path for order, path in zip(orders, paths, strict=True)}
    lists = (
        replace(each, file=latest[each.rater] if each.papers else None) for each in queued.lists
    )
    return replace(queued, lists=tuple(lists))

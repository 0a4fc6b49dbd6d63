"""One Prefect event for each time that a scorer is stopped, however often a flow runs or dies.

An event's id follows from the study, the scorer and the stop. It is sent only if the server does
not hold it, and noted in the study only once the server does: the note outlasts Prefect's
retention of events, and the server's copy covers a crash before the note is written.
"""

import time
from collections.abc import Collection
from uuid import NAMESPACE_URL, UUID, uuid5

from prefect import get_client
from prefect.events import emit_event

from secondpass.files import file_name, write
from secondpass.result import to_jsonable
from secondpass.study.folder import Folder
from secondpass.window.results import Stop

STOPPED = "secondpass.scorer.stopped"
_SECONDS_TO_CONFIRM = 120
_PAGE = 50  # the most events that Prefect returns at once


def announce(folder: Folder, study: str, stops: Collection[Stop]) -> list[Stop]:
    """Send the stops that were never sent, and return them."""
    note = folder.private / "announced"
    noted = set(note.read_text().split()) if note.exists() else set()
    due = {str(uuid5(NAMESPACE_URL, stop.id)): stop for stop in stops if stop.id not in noted}
    unsent = _not_held(due)
    for id_ in unsent:
        stop = due[id_]
        resource = {
            "prefect.resource.id": f"secondpass.scorer.{file_name(study)}.{file_name(stop.rater)}",
            "prefect.resource.name": stop.rater,
            "secondpass.study": study,
        }
        emit_event(STOPPED, resource, payload={"study": study, **to_jsonable(stop)}, id=UUID(id_))
    _confirm(unsent)
    if due:
        write(note, "\n".join(sorted(noted | {stop.id for stop in due.values()})))
    return [due[id_] for id_ in unsent]


def _not_held(ids: Collection[str]) -> list[str]:
    asked, held = list(ids), set()
    with get_client(sync_client=True) as client:
        for start in range(0, len(asked), _PAGE):
            query = {"filter": {"id": {"id": asked[start : start + _PAGE]}}, "limit": _PAGE}
            answer = client.request("POST", "/events/filter", json=query)
            held |= {event["id"] for event in answer.json()["events"]}
    return [id_ for id_ in asked if id_ not in held]


def _confirm(ids: Collection[str]) -> None:
    deadline = time.monotonic() + _SECONDS_TO_CONFIRM
    while ids := _not_held(ids):
        if time.monotonic() > deadline:
            raise TimeoutError(
                f"The server did not store {len(ids)} of the events. The next run sends them."
            )
        time.sleep(0.25)

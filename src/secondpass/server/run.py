"""`run`: one flow run in this process, whether or not a Prefect server is up."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.context import FlowRunContext
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import get_current_settings, temporary_settings

from secondpass.pipeline.commands.analyze import analyze
from secondpass.pipeline.commands.report import is_current
from secondpass.pipeline.results import Reported
from secondpass.protocol.designs import Design
from secondpass.server import connection, faults
from secondpass.server.decorators import UpdateFlow, tasks_started
from secondpass.server.process import ServerProcess
from secondpass.server.run_log import quiet_console
from secondpass.study.folder import Folder, StudyPath

_RECORD_TIMEOUT_SECONDS = 60
# These take 14 s. Prefect's five take a minute, and a run needs several calls to fail.
_MAX_RETRIES = 3


@dataclass(frozen=True)
class FlowOutcome:
    reported: Reported
    warnings: tuple[str, ...]


def run_flow(
    study: StudyPath, flow_for: Callable[[Design], UpdateFlow], standby: ServerProcess | None
) -> FlowOutcome:
    """Bring a study up to date with its design's flow. `standby` is from `standby_server`."""
    folder = Folder.at(study)
    record = folder.record()
    flow, was_reported = flow_for(record.protocol.design), is_current(folder, record)
    root = folder.root.resolve()
    with quiet_console() as warnings, _connect(standby):
        new_results = flow(str(root))
    results = new_results or analyze(root)
    # A run may have had only artifacts to publish.
    unchanged = not new_results or (was_reported and results.record_digest == record.head)
    reported = Reported(root / "reports" / "index.html", not unchanged, results)
    return FlowOutcome(reported, tuple(warnings))


@contextmanager
def _connect(standby: ServerProcess | None) -> Iterator[None]:
    """Use the user's own server, else that of a running `secondpass serve`, else the standby."""
    with ExitStack() as stack:
        if "max_retries" not in get_current_settings().client.model_fields_set:
            stack.enter_context(temporary_settings({"client.max_retries": _MAX_RETRIES}))
        if standby is None or connection.configured_url():
            if standby:
                standby.stop()
            faults.check_reachable()
        elif url := connection.advertised_url():
            standby.stop()
            stack.enter_context(connection.use_local_server(url))
        else:
            url = standby.start(connection.prefect_home())
            stack.enter_context(connection.use_local_server(url))
            stack.enter_context(_keep_task_records())
        # Inside a flow of the user's own, logs and events are still being sent for that flow.
        if not FlowRunContext.get():
            stack.callback(_send_logs_and_events)
        stack.enter_context(faults.explain_server_faults())
        yield


def _send_logs_and_events() -> None:
    """Wait for what Prefect sends in the background, which it does itself only at exit.

    Prefect has no public call for this: `drain_all` is inherited from an internal class. It blocks
    only where no event loop is running, and a notebook has one, so it is called in other threads.
    """
    with ThreadPoolExecutor(2) as pool:
        for worker in (EventsWorker, APILogWorker):
            pool.submit(worker.drain_all, timeout=_RECORD_TIMEOUT_SECONDS)


@contextmanager
def _keep_task_records() -> Iterator[None]:
    """A server makes its task records from events, and loses those still queued when it stops."""
    started = Counter[str]()
    token = tasks_started.set(started)
    try:
        yield
    finally:
        tasks_started.reset(token)
        deadline = time.monotonic() + _RECORD_TIMEOUT_SECONDS
        with suppress(httpx.HTTPError), get_client(sync_client=True) as client:
            for flow_run_id, n_started in started.items():
                while time.monotonic() < deadline:
                    if _count_finished_tasks(client, flow_run_id) >= n_started:
                        break
                    time.sleep(0.05)


def _count_finished_tasks(client: SyncPrefectClient, flow_run_id: str) -> int:
    this_run = FlowRunFilter(id=FlowRunFilterId(any_=[UUID(flow_run_id)]))
    task_runs = client.read_task_runs(flow_run_filter=this_run)
    return sum(task_run.state.is_final() for task_run in task_runs if task_run.state)

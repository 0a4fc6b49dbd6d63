"""`run`: one flow run in this process, whether or not a Prefect server is up."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from uuid import UUID

from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.context import FlowRunContext
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker

from secondpass.pipeline.commands.analyze import analyze
from secondpass.pipeline.results import Reported
from secondpass.protocol.designs import Design
from secondpass.server import connection
from secondpass.server.decorators import UpdateFlow, tasks_started
from secondpass.server.process import ServerProcess
from secondpass.server.run_log import quiet_console
from secondpass.study.folder import Folder, StudyPath

_RECORD_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class FlowOutcome:
    reported: Reported
    warnings: tuple[str, ...]


def run_flow(
    study: StudyPath, flow_for: Callable[[Design], UpdateFlow], standby: ServerProcess | None
) -> FlowOutcome:
    """Bring a study up to date with its design's flow. `standby` is from `standby_server`."""
    folder = Folder.at(study)
    flow = flow_for(folder.record().protocol.design)
    root = folder.root.resolve()
    with quiet_console() as warnings, _connect(standby):
        new_results = flow(str(root))
        results = new_results or analyze(root)
    reported = Reported(root / "reports" / "index.html", new_results is not None, results)
    return FlowOutcome(reported, tuple(warnings))


@contextmanager
def _connect(standby: ServerProcess | None) -> Iterator[None]:
    """Use the user's own server, else that of a running `secondpass serve`, else the standby."""
    with ExitStack() as stack:
        if standby is None or connection.configured_url():
            if standby:
                standby.stop()
            connection.check_reachable()
        elif url := connection.advertised_url():
            standby.stop()
            stack.enter_context(connection.use_local_server(url))
        else:
            url = standby.start(connection.prefect_home())
            stack.enter_context(connection.use_local_server(url))
            stack.callback(_wait_for_task_records)
        # Inside a flow of the user's own, logs and events are still being sent for that flow.
        if not FlowRunContext.get():
            stack.callback(_send_logs_and_events)
        yield


def _send_logs_and_events() -> None:
    """Wait for what Prefect sends in the background, which it does itself only at exit.

    Prefect has no public call for this: `drain_all` is inherited from an internal class. It blocks
    only where no event loop is running, and a notebook has one, so it is called in other threads.
    """
    with ThreadPoolExecutor(2) as pool:
        for worker in (EventsWorker, APILogWorker):
            pool.submit(worker.drain_all, timeout=_RECORD_TIMEOUT_SECONDS)


def _wait_for_task_records() -> None:
    """A server makes its task records from events, and loses those still queued when it stops."""
    deadline = time.monotonic() + _RECORD_TIMEOUT_SECONDS
    with get_client(sync_client=True) as client:
        while tasks_started:
            flow_run_id, n_started = tasks_started.popitem()
            while _count_finished_tasks(client, flow_run_id) < n_started:
                if time.monotonic() > deadline:
                    return
                time.sleep(0.05)


def _count_finished_tasks(client: SyncPrefectClient, flow_run_id: str) -> int:
    this_run = FlowRunFilter(id=FlowRunFilterId(any_=[UUID(flow_run_id)]))
    task_runs = client.read_task_runs(flow_run_filter=this_run)
    return sum(task_run.state.is_final() for task_run in task_runs if task_run.state)

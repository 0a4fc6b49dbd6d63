"""`serve`: Prefect's server, its UI and a schedule for each study, until a signal stops them."""

import asyncio
import logging
import os
import signal
import socket
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.schemas.schedules import CronSchedule
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner
from prefect.settings import get_current_settings
from prefect.types.entrypoint import EntrypointType

from secondpass.errors import InputError
from secondpass.files import file_name
from secondpass.protocol.designs import Design
from secondpass.server import connection, faults
from secondpass.server.decorators import AnyFlow, UpdateFlow
from secondpass.server.idle import CATCH_UP_TAG, prune_idle_runs
from secondpass.server.process import HOST, ServerProcess, api_url
from secondpass.study.folder import Folder

DEFAULT_PORT = 4200
_POLL_SECONDS = 3
_PRUNE_SECONDS = 60
# How long a server that is not ours may be away, as for a restart.
_MAX_OUTAGE_SECONDS = 60
_OWN_SERVER_LOST = "Prefect's server has stopped. Run `secondpass serve` again."
_STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


@dataclass(frozen=True)
class ScheduledStudy:
    """A study with its scheduled `flow`, and the `forms` that people start from the UI."""

    folder: Path
    flow: UpdateFlow
    forms: Sequence[AnyFlow]
    name: str
    schedule: CronSchedule

    @property
    def deployment_name(self) -> str:
        return f"{self.flow.name}/{self.name}"

    def to_deployment(self, flow: AnyFlow) -> RunnerDeployment:
        # No concurrency limit: the study's lock does that job, and a crash cannot leave it held.
        return RunnerDeployment.from_flow(
            flow,
            self.name,
            schedules=[self.schedule] if flow is self.flow else [],
            parameters={"study": str(self.folder)},
            entrypoint_type=EntrypointType.MODULE_PATH,
        )


def schedule_studies(
    studies: Sequence[Path],
    flow_for: Callable[[Design], UpdateFlow],
    forms_for: Callable[[Design], Sequence[AnyFlow]],
    cron: str | None = None,
) -> list[ScheduledStudy]:
    """Give each study a schedule, under its name, or under its path where names are shared."""
    folders = [Folder(Folder.at(study).root.resolve()) for study in studies]
    protocols = {
        folder.root: folder.record().protocol if folder.frozen else folder.protocol()
        for folder in folders
    }
    name_counts = Counter(protocol.name for protocol in protocols.values())
    scheduled = []
    for root, protocol in protocols.items():
        name = protocol.name if name_counts[protocol.name] == 1 else "/".join(root.parts[-3:])
        design = protocol.design
        schedule = _parse_cron(cron or design.cron, protocol.timezone)
        scheduled.append(
            ScheduledStudy(root, flow_for(design), forms_for(design), file_name(name), schedule)
        )
    return scheduled


def _parse_cron(cron: str, timezone: str) -> CronSchedule:
    try:
        return CronSchedule(cron=cron, timezone=timezone)
    except ValueError:
        raise InputError(
            f'--cron "{cron}" is not a cron schedule. Give minute, hour, day, month and weekday, '
            f'in quotes: "0 7 * * *" is every day at 07:00.'
        ) from None


def serve(
    studies: Sequence[ScheduledStudy], *, port: int | None, on_ready: Callable[[str], None]
) -> None:
    """Run the studies on schedule until a signal arrives. `on_ready` gets the UI's address."""
    # Until the runner is up, every stop signal raises KeyboardInterrupt.
    for stop_signal in _STOP_SIGNALS:
        signal.signal(stop_signal, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        server = None
        if port is None and _can_use_configured_server():
            ui_url = get_current_settings().ui_url or str(connection.configured_url())
        else:
            ui_url = f"http://{HOST}:{port or DEFAULT_PORT}"
            server = stack.enter_context(_start_server(port or DEFAULT_PORT))
        with faults.explain_server_faults():
            asyncio.run(_run_schedules(studies, server, lambda: on_ready(ui_url)))


def _can_use_configured_server() -> bool:
    """A configured server that is down is an error, unless ours would start at its address."""
    url = connection.configured_url()
    if not url:
        return False
    try:
        faults.check_reachable()
    except InputError:
        if url.replace("localhost", HOST).rstrip("/") == api_url(DEFAULT_PORT):
            return False
        raise
    return True


@contextmanager
def _start_server(port: int) -> Iterator[ServerProcess]:
    _check_port_is_free(port)
    if running_at := connection.advertised_url():
        raise InputError(
            f"`secondpass serve` is already running at {running_at.removesuffix('/api')}. Stop it "
            "and give all the studies to one, or set PREFECT_HOME to another folder for this one."
        )
    home = connection.prefect_home()
    settings = {
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # Left unset, the UI copies itself into site-packages.
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
    }
    # The server's process and each run's process inherit this.
    os.environ["PREFECT_API_URL"] = api_url(port)
    with ServerProcess(port=port, settings=settings) as server:
        url = server.start(home)
        with connection.use_local_server(url), connection.advertise(url):
            yield server


def _check_port_is_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0].rstrip(".").lower()
        raise InputError(
            f"Port {port} cannot be used: {reason}. Choose another with --port. If a Prefect "
            f"server is there, set PREFECT_API_URL={api_url(port)} to use it."
        ) from None


async def _run_schedules(
    studies: Sequence[ScheduledStudy], server: ServerProcess | None, on_ready: Callable[[], None]
) -> None:
    runner = Runner("secondpass", query_seconds=_POLL_SECONDS)
    scheduled: dict[UUID, Path] = {}
    async with get_client() as client:
        for study in studies:
            for form in study.forms:
                await runner.aadd_deployment(study.to_deployment(form))
            deployment_id = await runner.aadd_deployment(study.to_deployment(study.flow))
            scheduled[deployment_id] = study.folder
            # A first run catches up with what arrived while nothing was serving.
            await client.create_flow_run_from_deployment(deployment_id, tags=[CATCH_UP_TAG])
    _block_sigint()
    polling = asyncio.create_task(runner.start())
    while not (runner.started or polling.done()):
        await asyncio.sleep(0.05)
    # The runner sets a handler of its own as it starts, so ours are set after it.
    stop_requested = threading.Event()
    for stop_signal in _STOP_SIGNALS:
        signal.signal(stop_signal, lambda *_: stop_requested.set())
    on_ready()
    pruning = asyncio.create_task(_keep_pruning(scheduled))
    server_lost = asyncio.create_task(_wait_for_loss(server))
    # After three failed polls the runner prints their tracebacks. Its log is on standard error.
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
        while not (stop_requested.is_set() or _sigint_is_pending() or polling.done()):
            if server_lost.done():
                await _abandon(runner, polling)
                raise InputError(_OWN_SERVER_LOST if server else faults.describe_loss())
            await asyncio.sleep(0.1)
    pruning.cancel()
    server_lost.cancel()
    if not polling.done():
        await runner.astop()
    await polling


async def _wait_for_loss(server: ServerProcess | None) -> None:
    """Return once our own server has ended, or another has long failed to answer."""
    if server:
        while server.running:
            await asyncio.sleep(0.1)
        return
    answered_at = time.monotonic()
    while time.monotonic() - answered_at < _MAX_OUTAGE_SECONDS:
        await asyncio.sleep(_POLL_SECONDS)
        async with get_client() as client:
            if await client.api_healthcheck() is None:
                answered_at = time.monotonic()


async def _abandon(runner: Runner, polling: asyncio.Task[None]) -> None:
    """End the runner and its runs without the server. All that it would log is that it cannot."""
    logging.disable()
    runner.pause_on_shutdown = False
    polling.cancel()
    await asyncio.wait([polling], timeout=_POLL_SECONDS)


async def _keep_pruning(scheduled: Mapping[UUID, Path]) -> None:
    while True:
        # What a busy server leaves is pruned the next time round.
        with suppress(httpx.HTTPError):
            for deployment_id, folder in scheduled.items():
                await prune_idle_runs(deployment_id, folder)
        await asyncio.sleep(_PRUNE_SECONDS)


def _block_sigint() -> None:
    """Ctrl-C would crash the runs. Their processes inherit this block and are cancelled."""
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _sigint_is_pending() -> bool:
    return sys.platform != "win32" and signal.SIGINT in signal.sigpending()

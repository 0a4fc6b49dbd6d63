"""`serve`: Prefect's server, its UI and a schedule for each study, until a signal stops them."""

import asyncio
import os
import signal
import socket
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from prefect import get_client
from prefect.client.schemas.schedules import CronSchedule
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner
from prefect.settings import get_current_settings
from prefect.types.entrypoint import EntrypointType

from secondpass.errors import InputError
from secondpass.files import file_name
from secondpass.protocol.designs import Design
from secondpass.server import connection
from secondpass.server.decorators import UpdateFlow
from secondpass.server.process import HOST, ServerProcess, api_url
from secondpass.study.folder import Folder

DEFAULT_PORT = 4200
_POLL_SECONDS = 3
_STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


@dataclass(frozen=True)
class ScheduledStudy:
    folder: Path
    flow: UpdateFlow
    name: str
    schedule: CronSchedule

    @property
    def deployment_name(self) -> str:
        return f"{self.flow.name}/{self.name}"

    def to_deployment(self) -> RunnerDeployment:
        # No concurrency limit: the study's lock does that job, and a crash cannot leave it held.
        return RunnerDeployment.from_flow(
            self.flow,
            self.name,
            schedules=[self.schedule],
            parameters={"study": str(self.folder)},
            entrypoint_type=EntrypointType.MODULE_PATH,
        )


def schedule_studies(
    studies: Sequence[Path], flow_for: Callable[[Design], UpdateFlow], cron: str | None = None
) -> list[ScheduledStudy]:
    """Give each study a schedule, under its name, or under its path where names are shared."""
    roots = [Folder.at(study).root.resolve() for study in studies]
    protocols = {root: Folder(root).record().protocol for root in roots}
    name_counts = Counter(protocol.name for protocol in protocols.values())
    scheduled = []
    for root, protocol in protocols.items():
        name = protocol.name if name_counts[protocol.name] == 1 else "/".join(root.parts[-3:])
        schedule = _parse_cron(cron or protocol.design.cron, protocol.timezone)
        scheduled.append(ScheduledStudy(root, flow_for(protocol.design), file_name(name), schedule))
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
    with suppress(KeyboardInterrupt):
        if port is None and _can_use_configured_server():
            ui_url = get_current_settings().ui_url or str(connection.configured_url())
            asyncio.run(_run_schedules(studies, None, lambda: on_ready(ui_url)))
        else:
            ui_url = f"http://{HOST}:{port or DEFAULT_PORT}"
            with _start_server(port or DEFAULT_PORT) as server:
                asyncio.run(_run_schedules(studies, server, lambda: on_ready(ui_url)))


def _can_use_configured_server() -> bool:
    """A configured server that is down is an error, unless ours would start at its address."""
    url = connection.configured_url()
    if not url:
        return False
    try:
        connection.check_reachable()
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
        raise InputError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0).lower()}. Choose another "
            f"with --port. If a Prefect server is there, set PREFECT_API_URL={api_url(port)} to "
            "use it."
        ) from None


async def _run_schedules(
    studies: Sequence[ScheduledStudy], server: ServerProcess | None, on_ready: Callable[[], None]
) -> None:
    runner = Runner("secondpass", query_seconds=_POLL_SECONDS)
    async with get_client() as client:
        for study in studies:
            deployment_id = await runner.aadd_deployment(study.to_deployment())
            # A first run catches up with what arrived while nothing was serving.
            await client.create_flow_run_from_deployment(deployment_id)
    _block_sigint()
    polling = asyncio.create_task(runner.start())
    while not (runner.started or polling.done()):
        await asyncio.sleep(0.05)
    # The runner sets a handler of its own as it starts, so ours are set after it.
    stop_requested = threading.Event()
    for stop_signal in _STOP_SIGNALS:
        signal.signal(stop_signal, lambda *_: stop_requested.set())
    on_ready()
    while not (stop_requested.is_set() or _sigint_is_pending() or polling.done()):
        if server and not server.running:
            polling.cancel()
            raise InputError("Prefect's server has stopped. Run `secondpass serve` again.")
        await asyncio.sleep(0.1)
    if not polling.done():
        await runner.astop()
    await polling


def _block_sigint() -> None:
    """Ctrl-C would crash the runs. Their processes inherit this block and are cancelled."""
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _sigint_is_pending() -> bool:
    return sys.platform != "win32" and signal.SIGINT in signal.sigpending()

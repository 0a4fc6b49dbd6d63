"""`serve`: Prefect's server, its UI and a schedule for each study, until told to stop."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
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
from secondpass.flows.study import flow_for
from secondpass.protocol.designs import Design
from secondpass.server import servers
from secondpass.study.folder import Folder

DEFAULT_PORT = 4200
_SECONDS_BETWEEN_POLLS = 3
_STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


@dataclass(frozen=True)
class Scheduled:
    folder: Path
    design: Design
    name: str
    schedule: CronSchedule

    @property
    def deployment(self) -> str:
        return f"{flow_for(self.design).name}/{self.name}"


def serve(
    studies: Sequence[Path],
    *,
    port: int | None,
    cron: str | None,
    on_ready: Callable[[str, Sequence[Scheduled]], None],
) -> None:
    """`on_ready` gets the UI's address and the schedules. Returns once a signal has stopped it."""
    planned = plan(studies, cron)
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), _server(port) as (ui, server):
        asyncio.run(_poll(planned, server, lambda: on_ready(ui, planned)))


def plan(studies: Sequence[Path], cron: str | None) -> list[Scheduled]:
    """One deployment a study, under the study's name, or its folder's where names are shared."""
    folders = dict.fromkeys(Folder(Folder.at(study).root.resolve()) for study in studies)
    protocols = {folder.root: folder.record().protocol for folder in folders}
    names = [protocol.name for protocol in protocols.values()]
    planned = []
    for root, protocol in protocols.items():
        name = protocol.name if names.count(protocol.name) == 1 else "/".join(root.parts[-3:])
        schedule = _schedule(cron or protocol.design.cron, protocol.timezone)
        planned.append(Scheduled(root, protocol.design, file_name(name), schedule))
    return planned


def _schedule(cron: str, timezone: str) -> CronSchedule:
    try:
        return CronSchedule(cron=cron, timezone=timezone)
    except ValueError:
        raise InputError(
            f'--cron "{cron}" is not a cron schedule. Give minute, hour, day, month and weekday, '
            f'in quotes: "0 7 * * *" is every day at 07:00.'
        ) from None


@contextmanager
def _server(port: int | None) -> Iterator[tuple[str, servers.Server | None]]:
    """The user's own server, unless they chose a port or it is the one that we would start."""
    own, ours = servers.users_own(), servers.api_url(port or DEFAULT_PORT)
    if own and port is None:
        try:
            servers.refuse_unreachable()
        except InputError:
            if own.replace("localhost", servers.HOST).rstrip("/") != ours:
                raise
        else:
            yield get_current_settings().ui_url or own, None
            return
    servers.refuse_busy(port or DEFAULT_PORT)
    if other := servers.served():
        raise InputError(
            f"`secondpass serve` is already running at {other.removesuffix('/api')}. Stop it and "
            "give all the studies to one, or set PREFECT_HOME to another folder for this one."
        )
    settings = {
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # Left unset, the UI copies itself into site-packages.
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(servers.home() / "ui"),
    }
    os.environ["PREFECT_API_URL"] = ours
    with ExitStack() as stack:
        server = stack.enter_context(servers.Server(port=port or DEFAULT_PORT, settings=settings))
        stack.enter_context(servers.using(server.start()))
        stack.enter_context(servers.advertised(ours))
        yield ours.removesuffix("/api"), server


async def _poll(
    planned: Sequence[Scheduled], server: servers.Server | None, on_ready: Callable[[], None]
) -> None:
    runner = Runner("secondpass", query_seconds=_SECONDS_BETWEEN_POLLS)
    async with get_client() as client:
        for each in planned:
            deployment = await runner.aadd_deployment(_deployment(each))
            # Catches up at once with what arrived while nothing was serving.
            await client.create_flow_run_from_deployment(deployment)
    _shield_runs()
    polling = asyncio.create_task(runner.start())
    while not (runner.started or polling.done()):
        await asyncio.sleep(0.05)
    asked: list[int] = []
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda number, _: asked.append(number))
    on_ready()
    while not (asked or _interrupted() or polling.done()):
        if server and not server.running:
            polling.cancel()
            raise InputError("Prefect's server has stopped. Run `secondpass serve` again.")
        await asyncio.sleep(0.1)
    if not polling.done():
        await runner.astop()
    await polling


def _shield_runs() -> None:
    """Ctrl-C reaches the runs too. They inherit this block, and so are cancelled in good order."""
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _interrupted() -> bool:
    return sys.platform != "win32" and signal.SIGINT in signal.sigpending()


def _deployment(scheduled: Scheduled) -> RunnerDeployment:
    # No concurrency limit: the study's lock does that job, and a crash cannot leave it held.
    return RunnerDeployment.from_flow(
        flow_for(scheduled.design),
        scheduled.name,
        schedules=[scheduled.schedule],
        parameters={"study": str(scheduled.folder)},
        entrypoint_type=EntrypointType.MODULE_PATH,
    )

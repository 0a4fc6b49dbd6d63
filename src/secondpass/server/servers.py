"""Prefect servers of our own, on loopback: a temporary one for a run, a lasting one for `serve`.

Nothing here imports Prefect before it must, so that a server can start while the caller imports.
"""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from secondpass.errors import InputError

HOST = "127.0.0.1"
_SECONDS_TO_STOP = 30
_EVERY_SERVER = {"PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "0.5"}
_TEMPORARY = {"PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false"}


class Server:
    """A server's process. It starts to import at once, and touches nothing until `start`."""

    def __init__(self, *, port: int | None = None, settings: Mapping[str, str] = {}) -> None:
        """Without a `port`, the server is temporary: any free port, no scheduler and no UI."""
        self._options = {"port": port or 0, "temporary": port is None}
        self.started = False
        # By default a page of any website could read and command a server on this machine.
        origin = {"PREFECT_SERVER_CORS_ALLOWED_ORIGINS": f"http://{HOST}:{port or 0}"}
        own = _EVERY_SERVER | origin | (_TEMPORARY if port is None else dict(settings))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "secondpass.server.process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=own | dict(os.environ),
            # Ctrl-C must leave it up until the runs that were cut short are recorded.
            start_new_session=True,
        )

    def start(self) -> str:
        """Wait until it serves, and return the address of its API."""
        assert self._process.stdin and self._process.stdout
        # A server migrates Prefect's database as it starts, which two must not do at once.
        with FileLock(home() / "secondpass-start.lock"), suppress(BrokenPipeError):
            self.started = True
            print(json.dumps(self._options), file=self._process.stdin, flush=True)
            for line in self._process.stdout:
                if line.strip().isdigit():
                    return api_url(int(line))
        raise InputError(
            f"Prefect's server did not start; its reason is printed above. If its database in "
            f"{home()} is at fault, set PREFECT_HOME to another folder."
        )

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        if self._process.returncode is not None:
            return
        with suppress(subprocess.TimeoutExpired):
            self._process.communicate(timeout=_SECONDS_TO_STOP if self.started else 0)
        self._process.kill()
        self._process.communicate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def api_url(port: int) -> str:
    return f"http://{HOST}:{port}/api"


def refuse_busy(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0).lower()}. Choose another "
            f"with --port. If a Prefect server is there, set PREFECT_API_URL={api_url(port)} to "
            "use it."
        ) from None


def home() -> Path:
    from prefect.settings import get_current_settings

    folder = get_current_settings().home
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def users_own() -> str | None:
    """The server that PREFECT_API_URL, a profile or another of Prefect's settings names."""
    from prefect.settings import get_current_settings

    return get_current_settings().api.url


def refuse_unreachable() -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise InputError(
                f"The Prefect server at {client.api_url} does not answer "
                f"({str(error).partition(chr(10))[0]}). Start it, or unset PREFECT_API_URL in "
                "your environment or profile to work without one."
            )


@contextmanager
def advertised(url: str) -> Iterator[None]:
    """Let other commands find this server. The lock goes with the process, so it is never stale."""
    (home() / "secondpass-serve.url").write_text(url)
    with FileLock(home() / "secondpass-serve.lock"):
        yield


def served() -> str | None:
    """The address of a `secondpass serve` that is running on this Prefect home."""
    try:
        with FileLock(home() / "secondpass-serve.lock", timeout=0.2):
            return None
    except Timeout:
        return (home() / "secondpass-serve.url").read_text()


@contextmanager
def using(url: str) -> Iterator[None]:
    """Point Prefect at a server of ours, which is never reached through a proxy."""
    from prefect.settings import temporary_settings

    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if HOST not in direct and direct != "*":
        os.environ["no_proxy"] = f"{direct},{HOST}".lstrip(",")
    with temporary_settings({"api.url": url}):
        yield

"""A Prefect server of our own, in a child process and on loopback only.

This module does not import Prefect, so that a server can start before its caller has done so.
"""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Self

from filelock import FileLock

from secondpass.activity import report_progress
from secondpass.errors import InputError

HOST = "127.0.0.1"
_STOP_TIMEOUT_SECONDS = 30


def api_url(port: int) -> str:
    return f"http://{HOST}:{port}/api"


class ServerProcess:
    """A server that begins to import at once, and opens no port or database until `start`.

    Without a `port` it is temporary: it takes any free port, and has no scheduler and no UI.
    The user's own environment overrides `settings`.
    """

    def __init__(self, *, port: int | None = None, settings: Mapping[str, str]) -> None:
        self._options = {"port": port or 0, "temporary": port is None}
        self._started = False
        defaults = {
            # By default a page of any website could read and command a server on this machine.
            "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": f"http://{HOST}:{port or 0}",
            # A flow that announces a stop waits until the event is stored.
            "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "0.5",
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "secondpass.server.process_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**defaults, **settings, **os.environ},
            # Ctrl-C must leave the server up until the runs that were cut short are recorded.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def start(self, prefect_home: Path) -> str:
        """Wait until the server answers, and return the address of its API."""
        assert self._process.stdin and self._process.stdout
        # A server migrates Prefect's database as it starts, which two must not do at once.
        with FileLock(prefect_home / "secondpass-start.lock"), suppress(BrokenPipeError):
            self._started = True
            print(json.dumps(self._options), file=self._process.stdin, flush=True)
            for line in self._process.stdout:
                if line.strip().isdigit():
                    return api_url(int(line))
        raise InputError(
            f"Prefect's server did not start; its reason is printed above. If its database in "
            f"{prefect_home} is at fault, set PREFECT_HOME to another folder."
        )

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        """Close the server's standard input, which asks it to end, and kill it if it does not."""
        if self._process.returncode is not None:
            return
        with suppress(subprocess.TimeoutExpired):
            self._process.communicate(timeout=_STOP_TIMEOUT_SECONDS if self._started else 0)
        self._process.kill()
        self._process.communicate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def standby_server() -> AbstractContextManager[ServerProcess | None]:
    """A temporary server in case a run needs one, or None if another is known to be set.

    Enter this before importing the flows. The server then does its own importing during the
    0.9 s that they take, in a small run of 4.7 s.
    """
    report_progress("Starting Prefect")
    if _known_to_have_server():
        return nullcontext()
    settings = {
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        # Even a temporary server would copy the UI into site-packages, which may be read-only.
        "PREFECT_SERVER_UI_ENABLED": "false",
    }
    return ServerProcess(settings=settings)


def _known_to_have_server() -> bool:
    """Whether a server is set, as far as can be told without the cost of importing Prefect."""
    if "prefect" not in sys.modules:
        return bool(os.getenv("PREFECT_API_URL"))
    from prefect.context import FlowRunContext
    from prefect.settings import get_current_settings

    return bool(get_current_settings().api.url or FlowRunContext.get())

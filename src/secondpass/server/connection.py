"""Finding a Prefect server, and pointing Prefect's client at it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from prefect.settings import get_current_settings, temporary_settings

from secondpass.server.process import HOST

_SERVE_URL_FILE = "secondpass-serve.url"
_SERVE_LOCK_FILE = "secondpass-serve.lock"


def prefect_home() -> Path:
    """The folder of Prefect's database, created if it is missing."""
    home = get_current_settings().home
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def configured_url() -> str | None:
    """The user's own server, as named by PREFECT_API_URL, a profile or another setting."""
    return get_current_settings().api.url


@contextmanager
def advertise(url: str) -> Iterator[None]:
    """Let other commands find the server of `secondpass serve`.

    The address counts only while the lock is held, so a crash cannot leave a stale one.
    """
    (prefect_home() / _SERVE_URL_FILE).write_text(url)
    with FileLock(prefect_home() / _SERVE_LOCK_FILE):
        yield


def advertised_url() -> str | None:
    """The address of a `secondpass serve` that is running on this Prefect home."""
    try:
        with FileLock(prefect_home() / _SERVE_LOCK_FILE, timeout=0.2):
            return None
    except Timeout:
        return (prefect_home() / _SERVE_URL_FILE).read_text()


@contextmanager
def use_local_server(url: str) -> Iterator[None]:
    """Point Prefect at a server of ours, which must not be reached through a proxy."""
    no_proxy = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if HOST not in no_proxy and no_proxy != "*":
        os.environ["no_proxy"] = f"{no_proxy},{HOST}".lstrip(",")
    with temporary_settings({"api.url": url}):
        yield

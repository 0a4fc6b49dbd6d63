"""A Prefect server that is down, goes down or refuses us, told in a sentence and no traceback."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty

import httpx
from prefect import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import PrefectConsoleHandler
from prefect.settings import get_current_settings
from prefect.utilities.services import ServiceErrorThresholdExceeded
from websockets.exceptions import WebSocketException

from secondpass.errors import InputError


def check_reachable() -> None:
    """Raise InputError unless the server that Prefect is pointed at answers, and lets us in."""
    with get_client(sync_client=True) as client:
        try:
            # Not the health check, which needs no credentials.
            client.hello()
        except httpx.HTTPError as error:
            raise InputError(
                _describe_refusal(error)
                or f"The Prefect server at {client.api_url} does not answer ({_reason(error)}). "
                "Start it, or unset PREFECT_API_URL in your environment or profile to work "
                "without one."
            ) from None


@contextmanager
def explain_server_faults() -> Iterator[None]:
    """Turn the loss of the server, part of the way through some work, into an InputError."""
    try:
        yield
    except Exception as error:
        if not (fault := _server_fault(error)):
            raise
        if isinstance(fault, httpx.ConnectError):
            _drop_unsent_events()
        raise InputError(_describe_refusal(fault) or describe_loss()) from None


def describe_loss() -> str:
    return (
        f"The Prefect server at {get_current_settings().api.url} stopped answering. The study has "
        "lost nothing. Run this again once the server is back."
    )


def _server_fault(error: BaseException | None) -> BaseException | None:
    """The failure to reach or use the server that lies behind `error`, if there is one."""
    match error:
        case None | httpx.TransportError() | WebSocketException() | ConnectionRefusedError():
            return error
        case ServiceErrorThresholdExceeded():
            return error
        case httpx.HTTPStatusError():
            return error if error.response.is_server_error or _describe_refusal(error) else None
        case BaseExceptionGroup():
            return next(filter(None, map(_server_fault, error.exceptions)), None)
    return _server_fault(error.__cause__)


def _describe_refusal(error: BaseException) -> str | None:
    if not isinstance(error, httpx.HTTPStatusError) or error.response.status_code not in (401, 403):
        return None
    api = get_current_settings().api
    fault = "refused the credentials" if api.auth_string or api.key else "needs credentials"
    return (
        f"The Prefect server at {api.url} {fault}. Set PREFECT_API_AUTH_STRING to its "
        "user:password, or PREFECT_API_KEY for Prefect Cloud."
    )


def _reason(error: BaseException) -> str:
    return str(error).partition("\n")[0] or type(error).__name__


def _drop_unsent_events() -> None:
    """At exit Prefect would try each of thirty events for 7 s, and has no public way not to."""
    with suppress(Empty):
        while True:
            EventsWorker.instance()._queue.get_nowait()


class _SayOnce(logging.Filter):
    """Drops a record that repeats the one before it, apart from its arguments."""

    last: object = None

    def filter(self, record: logging.LogRecord) -> bool:
        is_new, self.last = record.msg != self.last, record.msg
        return is_new or record.levelno < logging.WARNING


def _strip_traceback(record: logging.LogRecord) -> bool:
    if record.exc_info and _server_fault(record.exc_info[1]):
        record.exc_info = record.exc_text = None
    return True


def _is_not_event_dump(record: logging.LogRecord) -> bool:
    return not record.getMessage().startswith("Service 'EventsWorker' failed")


# For each event that it cannot send, Prefect logs that it has no connection, and the whole event.
logging.getLogger("prefect.events.clients").addFilter(_SayOnce())
logging.getLogger("prefect._internal.concurrency").addFilter(_is_not_event_dump)
for _handler in logging.root.handlers:
    if isinstance(_handler, PrefectConsoleHandler):
        _handler.addFilter(_strip_traceback)

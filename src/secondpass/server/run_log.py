"""What goes into a flow run's log, and what of that reaches the terminal."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

from prefect import get_client, get_run_logger, runtime
from prefect.exceptions import MissingContextError
from prefect.logging.handlers import PrefectConsoleHandler

from secondpass import activity
from secondpass.errors import InputError, counted, printable
from secondpass.result import Result

R = TypeVar("R", bound=Result)

_TASK_LOGGER = logging.getLogger("prefect.task_runs")
_RUN_LOGGERS = {
    logger.name: logger for logger in (logging.getLogger("prefect.flow_runs"), _TASK_LOGGER)
}
_MAX_WARNINGS_PER_TASK = 20
_task_lines: ContextVar[Counter[int] | None] = ContextVar("task_lines", default=None)


def log_info(message: str) -> None:
    get_run_logger().info("%s", printable(message))


def log_warning(message: str) -> None:
    get_run_logger().warning("%s", printable(message))


def log_answer(result: R) -> R:
    """Log the sentence that heads a result's page, and pass the result on."""
    log_info(result.page().answer.text)
    return result


def label_run(label: str, *, tag: str) -> None:
    """Add to the run's name and tags, so that the list of runs shows which ones matter.

    A state with a name of its own would do that too, but automations that expect
    `prefect.flow-run.Completed` would miss it.
    """
    with get_client(sync_client=True) as client:
        run = client.read_flow_run(runtime.flow_run.id)
        client.update_flow_run(run.id, name=f"{run.name} ({label})", tags=[*run.tags, tag])


@contextmanager
def limit_lines() -> Iterator[None]:
    """Inside a task, forward only the first warnings: there may be one for each of 6,000 files.

    Progress is left out, since the task's name says as much and the task logs what it found.
    """
    lines_by_level = Counter[int]()
    token = _task_lines.set(lines_by_level)
    try:
        yield
    finally:
        _task_lines.reset(token)
        if (n_left_out := lines_by_level[logging.WARNING] - _MAX_WARNINGS_PER_TASK) > 0:
            log_warning(f"And {counted(n_left_out, 'more warning')}.")


class _RunLogHandler(logging.Handler):
    """Logs each message again as the current task's or flow's own.

    PREFECT_LOGGING_EXTRA_LOGGERS and APILogHandler send a message to the server only: a worker's
    console would not show it under its run, and control codes in file names would stay in it.
    """

    def emit(self, record: logging.LogRecord) -> None:
        if (lines_by_level := _task_lines.get()) is not None:
            lines_by_level[record.levelno] += 1
            is_progress = record.levelno < logging.WARNING
            if is_progress or lines_by_level[record.levelno] > _MAX_WARNINGS_PER_TASK:
                return
        with suppress(MissingContextError):
            get_run_logger().log(record.levelno, "%s", printable(record.getMessage()))


# One instance, so that runs in several threads do not each log every message.
_RUN_LOG_HANDLER = _RunLogHandler()


@contextmanager
def forward_activity() -> Iterator[None]:
    """Send the commands' progress and warnings to the run's log."""
    logger = activity.logger
    level, propagate = logger.level, logger.propagate
    logger.setLevel(logging.INFO)
    logger.propagate = False
    logger.addHandler(_RUN_LOG_HANDLER)
    try:
        yield
    finally:
        logger.removeHandler(_RUN_LOG_HANDLER)
        logger.setLevel(level)
        logger.propagate = propagate


@contextmanager
def quiet_console() -> Iterator[list[str]]:
    """Keep the run's log off the terminal, and collect its tasks' warnings.

    The server still gets the whole log.
    """
    warnings: list[str] = []

    def collect_warning(record: logging.LogRecord) -> bool:
        if record.levelno == logging.WARNING:
            warnings.append(record.getMessage())
        return True

    def is_warning_from_elsewhere(record: logging.LogRecord) -> bool:
        return record.levelno >= logging.WARNING and record.name not in _RUN_LOGGERS

    with ExitStack() as stack:
        # Otherwise Prefect writes to standard error for each batch of lines that it cannot send.
        stack.callback(setattr, logging, "raiseExceptions", logging.raiseExceptions)
        logging.raiseExceptions = False
        stack.enter_context(_filtered(_TASK_LOGGER, collect_warning))
        for handler in logging.root.handlers:
            if isinstance(handler, PrefectConsoleHandler):
                stack.enter_context(_filtered(handler, is_warning_from_elsewhere))
        yield warnings


@contextmanager
def _filtered(
    target: logging.Filterer, keep: Callable[[logging.LogRecord], bool]
) -> Iterator[None]:
    target.addFilter(keep)
    try:
        yield
    finally:
        target.removeFilter(keep)


def _is_not_input_traceback(record: logging.LogRecord) -> bool:
    """Prefect logs a traceback at each level that an error passes. Bad input needs none."""
    return not (record.exc_info and isinstance(record.exc_info[1], InputError))


def _is_not_routine_ending(record: logging.LogRecord) -> bool:
    """Prefect ends each task's log with its state, which would be half of a run's lines."""
    return not activity.flow_run.get() or record.getMessage() != "Finished in state Completed()"


_TASK_LOGGER.addFilter(_is_not_routine_ending)
for _logger in _RUN_LOGGERS.values():
    _logger.addFilter(_is_not_input_traceback)

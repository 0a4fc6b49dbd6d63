"""What every flow and task of a study has in common."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from prefect import Flow, Task, get_client, get_run_logger, runtime
from prefect.cache_policies import NO_CACHE
from prefect.exceptions import MissingContextError
from prefect.states import Failed
from prefect.utilities.annotations import quote

from secondpass import __version__, activity
from secondpass.errors import InputError, printable
from secondpass.study.folder import Folder
from secondpass.study.session import locked

P = ParamSpec("P")
R = TypeVar("R")

tasks_run: Counter[str] = Counter()
"""For each flow run of this process, how many task records its server is owed."""


def study_flow(name: str) -> Callable[[Callable[P, R]], Flow[P, R]]:
    """A flow that has its `study` to itself, and that bad input fails with the message alone."""

    def decorate(body: Callable[P, R]) -> Flow[P, R]:
        @wraps(body)
        def attended(*args: P.args, **kwargs: P.kwargs) -> Any:
            try:
                with _attending(runtime.flow_run.parameters["study"]):
                    return body(*args, **kwargs)
            except InputError as error:
                get_run_logger().error("%s", printable(str(error)))
                return Failed(message=printable(str(error)), data=error)

        # A stored result would be a copy of the study outside its folder.
        return Flow(
            attended, name=name, version=__version__, flow_run_name=_run_name, persist_result=False
        )

    return decorate


def study_task(name: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """A task that always runs: the study, not a cache, knows what has been done."""

    def decorate(body: Callable[P, R]) -> Callable[P, R]:
        task: Callable[..., R] = Task(
            body, name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False
        )

        @wraps(body)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            tasks_run[str(runtime.flow_run.id)] += 1
            # Quoted, or Prefect would search every result, however large, for futures.
            return task(*map(quote, args), **kwargs)

        return call

    return decorate


def say_nothing_new() -> None:
    """In the log, and in the run's name, so that the list of runs shows which ones matter."""
    get_run_logger().info("Nothing new: the report is up to date and was left as it is.")
    with get_client(sync_client=True) as client:
        name = f"{runtime.flow_run.name} (nothing new)"
        client.set_flow_run_name(runtime.flow_run.id, name)


def _run_name() -> str:
    place = Path(runtime.flow_run.parameters["study"]).expanduser().resolve()
    folder = place.parent if place.name == "study.yaml" else place
    return f"{printable(folder.name)} {datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"


class _ToRunLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(MissingContextError):
            get_run_logger().log(record.levelno, "%s", printable(record.getMessage()))


_TO_RUN_LOG = _ToRunLog()


@contextmanager
def _attending(study: str) -> Iterator[None]:
    logger = activity.logger
    level, propagate = logger.level, logger.propagate
    logger.setLevel(logging.INFO)
    logger.propagate = False
    logger.addHandler(_TO_RUN_LOG)
    token = activity.flow_run.set(runtime.flow_run.name)
    try:
        with locked(Folder.at(study), "run"):
            yield
    finally:
        activity.flow_run.reset(token)
        logger.removeHandler(_TO_RUN_LOG)
        logger.setLevel(level)
        logger.propagate = propagate


def _is_news(record: logging.LogRecord) -> bool:
    """Prefect logs a traceback at each level that an error passes; bad input is told once."""
    return not (record.exc_info and isinstance(record.exc_info[1], InputError))


for _name in ("prefect.flow_runs", "prefect.task_runs"):
    logging.getLogger(_name).addFilter(_is_news)

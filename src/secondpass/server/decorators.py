"""`study_flow` and `study_task`: Prefect's decorators, with the settings that a study needs."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeAlias, TypeVar

from prefect import Flow, Task, get_run_logger, runtime
from prefect.cache_policies import NO_CACHE
from prefect.states import Failed
from prefect.utilities.annotations import quote

from secondpass import __version__, activity
from secondpass.errors import InputError, printable
from secondpass.pipeline.results import StudyResults
from secondpass.server.run_log import forward_activity
from secondpass.study.folder import Folder
from secondpass.study.session import locked

P = ParamSpec("P")
R = TypeVar("R")

UpdateFlow: TypeAlias = "Flow[[str], StudyResults | None]"
"""A flow that brings a study up to date, and returns None if nothing was new."""

tasks_started: Counter[str] = Counter()
"""How many tasks each flow run of this process has started, by the run's id."""


def study_flow(name: str) -> Callable[[Callable[P, R]], Flow[P, R]]:
    """Make a flow of a function that has a parameter `study`, the path of a study's folder.

    A run holds the study's lock. Bad input fails it with the message and no traceback.
    """

    def decorate(function: Callable[P, R]) -> Flow[P, R]:
        @wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> Any:
            try:
                with forward_activity(), _hold_study(runtime.flow_run.parameters["study"]):
                    return function(*args, **kwargs)
            except InputError as error:
                message = printable(str(error))
                get_run_logger().error("%s", message)
                return Failed(message=message, data=error)

        # A persisted result would be a copy of the study outside its folder.
        return Flow(
            run, name=name, version=__version__, flow_run_name=_run_name, persist_result=False
        )

    return decorate


def study_task(name: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make a task that is never cached: the study's own record says what has been done."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        task: Callable[..., R] = Task(
            function, name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False
        )

        @wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> R:
            tasks_started[str(runtime.flow_run.id)] += 1
            # Unless they are quoted, Prefect searches the arguments, however large, for futures.
            return task(*map(quote, args), **{key: quote(value) for key, value in kwargs.items()})

        return run

    return decorate


def _run_name() -> str:
    """The folder's name and the time. A path that is no study must still give a name."""
    path = Path(runtime.flow_run.parameters["study"]).expanduser().resolve()
    folder = path.parent if path.name == "study.yaml" else path
    return f"{printable(folder.name)} {datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"


@contextmanager
def _hold_study(study: str) -> Iterator[None]:
    """Keep other runs out of the study, and put this run's name on what it changes."""
    token = activity.flow_run.set(runtime.flow_run.name)
    try:
        with locked(Folder.at(study), "run"):
            yield
    finally:
        activity.flow_run.reset(token)

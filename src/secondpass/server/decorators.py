"""`study_flow` and `study_task`: Prefect's decorators, with the settings that a study needs."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeAlias, TypeVar

from prefect import Flow, Task, get_run_logger, runtime
from prefect.cache_policies import NO_CACHE
from prefect.states import Failed
from prefect.utilities.annotations import opaque

from secondpass import __version__, activity
from secondpass.errors import InputError, printable
from secondpass.pipeline.results import StudyResults
from secondpass.result import Result
from secondpass.server.concealment import ConcealedError, concealing_errors
from secondpass.server.faults import explain_server_faults
from secondpass.server.run_log import forward_activity, limit_lines, log_answer
from secondpass.study.folder import Folder
from secondpass.study.session import locked

P = ParamSpec("P")
R = TypeVar("R")
ResultT = TypeVar("ResultT", bound=Result)

AnyFlow: TypeAlias = "Flow[..., Any]"
UpdateFlow: TypeAlias = "Flow[[str], StudyResults | None]"
"""A flow that brings a study up to date, and returns None if nothing was new."""

tasks_started: ContextVar[Counter[str] | None] = ContextVar("tasks_started", default=None)
"""Where this is set, it counts the tasks that each flow run starts, by the run's id."""


class FallsShortError(Exception):
    """A result fell short in a run that was asked to be strict."""


def study_flow(name: str) -> Callable[[Callable[P, R]], Flow[P, R]]:
    """Make a flow of a function that has a parameter `study`, the path of a study's folder.

    A run holds the study's lock. Bad input fails it with the message and no traceback.
    """

    def decorate(function: Callable[P, R]) -> Flow[P, R]:
        @wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> Any:
            study = runtime.flow_run.parameters["study"]
            try:
                with (
                    forward_activity(),
                    explain_server_faults(),
                    concealing_errors(),
                    _hold_study(study),
                ):
                    return function(*args, **kwargs)
            except (InputError, FallsShortError) as error:
                message = printable(str(error))
                get_run_logger().error("%s", message)
                # `data` stays in this process, where it is raised to whoever called the flow.
                raised = error.original if isinstance(error, ConcealedError) else error
                return Failed(message=message, data=raised)

        return Flow(
            run,
            name=name,
            version=__version__,
            description=(inspect.getdoc(function) or "").partition("\n\nArgs:")[0],
            flow_run_name=_run_name,
            # A persisted result would be a copy of the study outside its folder.
            persist_result=False,
        )

    return decorate


def study_task(name: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make a task that is never cached: the study's own record says what has been done."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def body(*args: P.args, **kwargs: P.kwargs) -> R:
            with limit_lines(), concealing_errors():
                return function(*args, **kwargs)

        task: Callable[..., R] = Task(
            body, name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False
        )

        @wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> R:
            if (counts := tasks_started.get()) is not None:
                counts[str(runtime.flow_run.id)] += 1
            # Prefect links an opaque argument to the task that made it, and does not search it.
            return task(*map(opaque, args), **{key: opaque(value) for key, value in kwargs.items()})

        return run

    return decorate


def command_task(name: str, command: Callable[P, ResultT]) -> Callable[P, ResultT]:
    """Make a task that runs a command and logs its answer."""

    @study_task(name)
    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> ResultT:
        return log_answer(command(*args, **kwargs))

    return run


def path_in(study: str, path: str) -> Path:
    """A path from a form, which is found from the study's folder if it is relative."""
    return Folder.at(study).root / Path(path).expanduser()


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

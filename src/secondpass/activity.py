"""Progress and warnings for whoever is watching: a spinner in a terminal, the log in a flow run."""

import logging
from contextvars import ContextVar

logger = logging.getLogger("secondpass")

flow_run: ContextVar[str | None] = ContextVar("flow_run", default=None)
"""The name of the flow run that the current step belongs to, for the `runs` view."""


def report_progress(message: str) -> None:
    """Say what a command is starting to do, as in "Writing the report"."""
    logger.info(message)

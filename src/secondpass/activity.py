"""What is going on, for whoever is watching: a spinner in a terminal, a log in a flow."""

import logging
from contextvars import ContextVar

logger = logging.getLogger("secondpass")

flow_run: ContextVar[str | None] = ContextVar("flow_run", default=None)
"""The name of the flow run that the current step belongs to, for the `runs` view."""


def report_progress(what: str) -> None:
    logger.info(what)

"""Every flow, in one place. Deployments name this file, as in `flows/study.py:daily`."""

from secondpass.flows.after_session import after_session
from secondpass.flows.analyze import analyze
from secondpass.flows.daily import daily
from secondpass.flows.freeze import freeze
from secondpass.flows.ingest import ingest
from secondpass.flows.split import split
from secondpass.flows.validate import validate
from secondpass.protocol.designs import Design
from secondpass.server.decorators import UpdateFlow

__all__ = ["after_session", "analyze", "daily", "flow_for", "freeze", "ingest", "split", "validate"]


def flow_for(design: Design) -> UpdateFlow:
    """The flow that keeps a study of this design up to date."""
    return {flow.name: flow for flow in (after_session, daily)}[design.flow]

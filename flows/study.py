"""The flows. They take paths and never a threshold: those are in the frozen protocol."""

from prefect import Flow

from secondpass.flows import tasks
from secondpass.pipeline.commands.report import is_reported
from secondpass.pipeline.results import StudyResults
from secondpass.protocol.designs import Design
from secondpass.server.runtime import say_nothing_new, study_flow
from secondpass.study.folder import Folder


@study_flow("after-session")
def after_session(study: str) -> StudyResults | None:
    """Store what is new in the inbox, analyze it and write the report.

    Scores under rewritten anchors are picked up too, and the rewrite is tested once they are in.

    Args:
        study: The study's folder.
    """
    return _bring_up_to_date(study)


@study_flow("daily")
def daily(study: str) -> StudyResults | None:
    """Store a live window's new scores, publish the daily table and announce each new stop.

    Args:
        study: The window's folder.
    """
    return _bring_up_to_date(study)


def _bring_up_to_date(study: str) -> StudyResults | None:
    """None where nothing was new."""
    ingested = tasks.ingest(study)
    live = Folder.at(study).record().protocol.design.monitored
    if not ingested.files and is_reported(study):
        say_nothing_new()
        if live:
            # Commands typed by hand bring the report up to date and announce nothing.
            tasks.announce_stops(study, tasks.analyze(study))
        return None
    tasks.publish_rejects(ingested)
    results = tasks.analyze(study)
    if live:
        tasks.announce_stops(study, results)
    tasks.publish(study, "answer", results)
    # The report comes last: until it is written, the next run does all of this again.
    tasks.report(study, results)
    return results


@study_flow("freeze")
def freeze(study: str) -> None:
    """Draw the sample, the split and the orders, and lock the protocol.

    Args:
        study: The study's folder.
    """
    tasks.publish(study, "frozen", tasks.freeze(study))


@study_flow("ingest")
def ingest(study: str) -> None:
    """Validate and store what is new in the inbox.

    Args:
        study: The study's folder.
    """
    tasks.publish_rejects(tasks.ingest(study))


@study_flow("analyze")
def analyze(study: str) -> None:
    """Analyze the stored scores and publish the results.

    Args:
        study: The study's folder.
    """
    tasks.publish(study, "answer", tasks.analyze(study))


@study_flow("split")
def split(study: str, anchors: str, hypothesis: str = "") -> None:
    """Register rewritten anchors, with the items to develop them on and the items to test them on.

    Args:
        study: The study's folder.
        anchors: The YAML file of new anchors. A relative path is found from the study's folder.
        hypothesis: What was wrong with the old wording, for the record.
    """
    tasks.publish(study, "rewrite", tasks.rewrite(study, anchors, hypothesis))


@study_flow("validate")
def validate(study: str) -> None:
    """Store new scores, test the latest rewrite if its evidence is complete, and write the report.

    Args:
        study: The study's folder.
    """
    tasks.publish_rejects(tasks.ingest(study))
    tasks.publish(study, "verdict", tasks.validate(study))
    tasks.report(study)


def flow_for(design: Design) -> Flow[[str], StudyResults | None]:
    """The flow that keeps a study of this design up to date."""
    return {flow.name: flow for flow in (after_session, daily)}[design.flow]

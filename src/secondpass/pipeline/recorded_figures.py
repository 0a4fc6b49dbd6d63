"""The figures that a log or a report recorded, worked out again to check a migration."""

from typing import Any

from secondpass.pipeline.compute import compute_results, recorded_verdicts
from secondpass.result import to_jsonable
from secondpass.rewrites.validation import look_entry
from secondpass.study.data import StudyData


def figures_for_log(data: StudyData, version: int) -> dict[str, Any]:
    """By subject: those of the first read for version 1, and else those of that version's look."""
    if version == 1:
        figures = recorded_verdicts(compute_results(data))
    else:
        figures = look_entry(data, data.record.rounds[version - 2])["categories"]
    return dict(to_jsonable(figures))

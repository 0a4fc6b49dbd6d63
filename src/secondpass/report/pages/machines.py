"""What the analysis of machine scorers shows."""

from collections.abc import Sequence

from secondpass.analysis.machines import MachineResult
from secondpass.report.blocks import Section, Text


def machine_answer(results: Sequence[MachineResult]) -> Text:
    return Text("")


def machine_sections(results: Sequence[MachineResult]) -> list[Section]:
    return []

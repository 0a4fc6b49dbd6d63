"""What a live window shows of causes, and of its machine scorers."""

from collections.abc import Sequence

from secondpass.analysis.window.pointers import Pointers
from secondpass.analysis.window.tracking import MachineTrack
from secondpass.report.blocks import Section


def pointer_sections(pointers: Pointers) -> list[Section]:
    return []


def tracking_sections(tracks: Sequence[MachineTrack]) -> list[Section]:
    return []

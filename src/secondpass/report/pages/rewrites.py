"""What `validate` shows, and the report's before and after."""

from secondpass.analysis.rewrites import Validation
from secondpass.report.blocks import Section


def validation_sections(validation: Validation) -> list[Section]:
    return []

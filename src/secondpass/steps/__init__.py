"""Load, call, save: what the flows, the command line and `Study` all call."""

import secondpass.report.pages  # noqa: F401  (every result that a step returns can lay itself out)

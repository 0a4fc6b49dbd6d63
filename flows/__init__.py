"""The Prefect flows: a file for each, with its tasks first and the flow at the foot.

A flow takes its command's options and never a target, since targets are in the frozen protocol.
Its docstring describes its form in Prefect's UI. To add one, write its file with `study_task` and
`study_flow`, and list it in study.py and in prefect.yaml.
"""

# This switches Prefect's telemetry off before any flow's module imports Prefect.
import secondpass.server  # noqa: F401

"""The Prefect flows: a file for each, with its tasks first and the flow at the foot.

A flow takes paths and never a threshold, since thresholds are in the frozen protocol. To add one,
write its file with `study_task` and `study_flow`, and list it in study.py and in prefect.yaml.
"""

# This switches Prefect's telemetry off before any flow's module imports Prefect.
import secondpass.server  # noqa: F401

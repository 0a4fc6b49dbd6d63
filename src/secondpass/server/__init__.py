"""Starting and stopping Prefect, and what flows need from it while they run.

Prefect reports its use from the moment it is imported, so that is switched off here, ahead of
every module that imports it.
"""

import os

os.environ.update(
    DO_NOT_TRACK="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
)

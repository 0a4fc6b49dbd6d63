"""Starting and stopping Prefect, and what the flows need from it while they run.

- `run` and `serve` are behind the commands of those names. Their callers pass the flows in.
- `process` starts and stops a server of our own, whose main program is `process_main`.
- `connection` finds a server and points Prefect's client at it.
- `decorators` makes flows and tasks; `run_log`, `artifacts` and `stop_events` record their work.

Prefect reports its use from the moment it is imported, so importing this package switches that off.
"""

import os

TELEMETRY_OFF = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}
os.environ.update(TELEMETRY_OFF)

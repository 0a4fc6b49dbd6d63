"""Starting and stopping Prefect, and what the flows need from it while they run.

- `run` and `serve` are behind the commands of those names. Their callers pass the flows in.
- `process` starts and stops a server of our own, whose main program is `process_main`.
- `connection` finds a server and points Prefect's client at it; `faults` explains its loss.
- `decorators` makes flows and tasks; `run_log`, `artifacts` and `stop_events` record their work.
- `concealment` keeps a window's key off the server.
- `idle` tells when a scheduled run has nothing to do, and prunes such runs.

Prefect reports its use from the moment it is imported, so importing this package switches that off.
"""

import os

TELEMETRY_OFF = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}
os.environ.update(TELEMETRY_OFF)

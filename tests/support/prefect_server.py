"""Prefect as its users meet it: commands, and the REST API that the UI reads."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from base64 import b64decode
from pathlib import Path

import httpx

from secondpass.server import TELEMETRY_OFF

CHECKOUT = Path(__file__).parents[2]
FINAL_STATES = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")
TIMEOUT_SECONDS = 600
"""Nothing should take a tenth of this, but a loaded machine must not fail a test."""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment(home, **settings):
    """This process's environment, with a Prefect home and settings of its own."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    return kept | TELEMETRY_OFF | {"PREFECT_HOME": str(home), **settings}


def wait_for(condition, description):
    """Call `condition` until it returns something true, and return that."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {description}"
        time.sleep(0.2)
    return value


def _as_python_module(command):
    return [sys.executable, "-m", *map(str, command)]


def run_command(command, env, cwd=CHECKOUT):
    return subprocess.run(
        _as_python_module(command),
        env=env,
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )


@contextlib.contextmanager
def in_background(command, env, log, cwd=CHECKOUT):
    """A command in a process group of its own, as a shell would start it."""
    with log.open("w") as out:
        process = subprocess.Popen(
            _as_python_module(command),
            env=env,
            cwd=cwd,
            stdout=out,
            stderr=out,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _content(artifact):
    if artifact["type"] == "table":
        return json.loads(artifact["data"])
    if artifact["type"] == "image":
        return b64decode(artifact["data"].split(",")[1]).decode()
    return artifact["data"]


class Api:
    """A client for a Prefect server. `env` is the environment in which commands reach it."""

    def __init__(self, url, env=None):
        self.url = url
        self.env = env
        self.http = httpx.Client(base_url=url, timeout=TIMEOUT_SECONDS, trust_env=False)

    def answers(self):
        with contextlib.suppress(httpx.TransportError):
            return self.http.get("/health").is_success

    def send(self, method, path, body=None):
        """A server whose database is busy answers 503, and means "try again"."""

        def attempt():
            response = self.http.request(method, path, json=body)
            return None if response.status_code == 503 else response

        response = wait_for(attempt, path).raise_for_status()
        return response.json() if response.content else None

    def post(self, path, **body):
        return self.send("POST", path, body)

    def runs(self, study):
        """The flow runs on a study that have begun, oldest first."""
        begun = {"start_time": {"is_null_": False}}
        runs = self.post("/flow_runs/filter", flow_runs=begun, sort="START_TIME_ASC")
        return [run for run in runs if run["parameters"].get("study") == str(study)]

    def wait_for_end(self, run):
        """The run once it has reached a final state."""

        def run_if_final():
            current = self.send("GET", f"/flow_runs/{run['id']}")
            return current if current["state_type"] in FINAL_STATES else None

        return wait_for(run_if_final, f"{run['name']} to end")

    def deployment(self, name):
        return self.send("GET", f"/deployments/name/{name}")

    def start(self, name, **parameters):
        path = f"/deployments/{self.deployment(name)['id']}/create_flow_run"
        return self.post(path, parameters={key: str(value) for key, value in parameters.items()})

    def artifacts(self, run):
        """Each artifact's content by its key, less the digest: rows for a table, else text."""
        return {
            re.sub("-[0-9a-f]{6}-", "-", artifact["key"]): _content(artifact)
            for artifact in self.whole_artifacts(run)
        }

    def whole_artifacts(self, run):
        return self.post("/artifacts/filter", artifacts={"flow_run_id": {"any_": [run["id"]]}})

    def log(self, run):
        """The whole log, which reaches the server a little after the run has ended."""

        def log_if_complete():
            lines = self.post("/logs/filter", logs={"flow_run_id": {"any_": [run["id"]]}})
            flow_messages = [line["message"] for line in lines if not line["task_run_id"]]
            if any(message.startswith("Finished in state") for message in flow_messages):
                return "\n".join(line["message"] for line in lines)
            return None

        return wait_for(log_if_complete, "the log")

    def tasks(self, run):
        return [(task["name"], task["state_type"]) for task in self.whole_tasks(run)]

    def whole_tasks(self, run):
        this_run = {"id": {"any_": [run["id"]]}}
        return self.post("/task_runs/filter", flow_runs=this_run, sort="EXPECTED_START_TIME_ASC")

    def events(self, name):
        return self.post("/events/filter", filter={"event": {"name": [name]}})["events"]

"""Prefect as its users meet it: commands, and the REST API that the UI reads."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from base64 import b64decode
from pathlib import Path

import httpx

CHECKOUT = Path(__file__).parents[2]
PATIENCE = 600
"""Seconds. Nothing should take a tenth of this, but a loaded machine must not fail a test."""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment(home, **settings):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    quiet = {"PREFECT_SERVER_ANALYTICS_ENABLED": "false", "DO_NOT_TRACK": "1"}
    return kept | quiet | {"PREFECT_HOME": str(home), **settings}


def until(found, what):
    deadline = time.monotonic() + PATIENCE
    while not (value := found()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.4)
    return value


def _module(command):
    return [sys.executable, "-m", *map(str, command)]


def finished(command, env, cwd=CHECKOUT):
    return subprocess.run(
        _module(command), env=env, cwd=cwd, capture_output=True, text=True, timeout=PATIENCE
    )


@contextlib.contextmanager
def background(command, env, log, cwd=CHECKOUT):
    """A command in a process group of its own, as a shell would start it."""
    with log.open("w") as out:
        process = subprocess.Popen(
            _module(command), env=env, cwd=cwd, stdout=out, stderr=out, start_new_session=True
        )
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Api:
    def __init__(self, url):
        self.url, self.http = url, httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False)

    def answers(self):
        with contextlib.suppress(httpx.TransportError):
            return self.http.get("/health").is_success

    def send(self, method, path, body=None):
        """A server whose database is busy answers 503, and means "try again"."""

        def answered():
            response = self.http.request(method, path, json=body)
            return response.status_code != 503 and response

        response = until(answered, path).raise_for_status()
        return response.json() if response.content else None

    def post(self, path, **body):
        return self.send("POST", path, body)

    def runs(self, study):
        """The flow runs on a study that have begun, oldest first."""
        begun = {"start_time": {"is_null_": False}}
        found = self.post("/flow_runs/filter", flow_runs=begun, sort="START_TIME_ASC")
        return [run for run in found if run["parameters"].get("study") == str(study)]

    def ended(self, run):
        """The run once it has reached a final state."""

        def final():
            now = self.send("GET", f"/flow_runs/{run['id']}")
            return now["state_type"] in ("COMPLETED", "FAILED", "CRASHED", "CANCELLED") and now

        return until(final, f"{run['name']} to end")

    def deployment(self, name):
        return self.send("GET", f"/deployments/name/{name}")

    def start(self, name, **parameters):
        path = f"/deployments/{self.deployment(name)['id']}/create_flow_run"
        return self.post(path, parameters={key: str(each) for key, each in parameters.items()})

    def artifacts(self, run):
        """Each artifact's content by its key: rows for a table, else text."""
        found = self.post("/artifacts/filter", artifacts={"flow_run_id": {"any_": [run["id"]]}})
        read = {"table": json.loads, "image": lambda data: b64decode(data.split(",")[1]).decode()}
        return {each["key"]: read.get(each["type"], str)(each["data"]) for each in found}

    def log(self, run):
        """The whole log, which reaches the server a little after the run has ended."""

        def whole():
            found = self.post("/logs/filter", logs={"flow_run_id": {"any_": [run["id"]]}})
            own = [each["message"] for each in found if not each["task_run_id"]]
            over = any(message.startswith("Finished in state") for message in own)
            return over and "\n".join(each["message"] for each in found)

        return until(whole, "the log")

    def tasks(self, run):
        own = {"id": {"any_": [run["id"]]}}
        found = self.post("/task_runs/filter", flow_runs=own, sort="EXPECTED_START_TIME_ASC")
        return [(each["name"], each["state_type"]) for each in found]

    def events(self, name):
        return self.post("/events/filter", filter={"event": {"name": [name]}})["events"]

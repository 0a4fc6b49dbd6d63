"""One real Prefect server for all these tests, on a free loopback port and a home of its own."""

import pytest

from support.prefect_server import Api, background, environment, free_port, until


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("prefect"), free_port()
    api = Api(f"http://127.0.0.1:{port}/api")
    api.env = environment(
        home,
        PREFECT_API_URL=api.url,
        PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL="0.5",
        PREFECT_SERVER_SERVICES_SCHEDULER_RECENT_DEPLOYMENTS_LOOP_SECONDS="1",
        PREFECT_SERVER_SERVICES_SCHEDULER_MIN_RUNS="1",
        PREFECT_SERVER_SERVICES_SCHEDULER_MAX_RUNS="1",
        PREFECT_WORKER_QUERY_SECONDS="1",
    )
    command = ["prefect", "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui"]
    with background(command, api.env, home / "server.log"):
        until(api.answers, "the server to start")
        yield api


@pytest.fixture
def api(server):
    """The server, with the flows that this process runs pointed at it."""
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import temporary_settings

    with temporary_settings({"api.url": server.url, "home": server.env["PREFECT_HOME"]}):
        yield server
        APILogWorker.drain_all()

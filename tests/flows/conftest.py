"""One real Prefect server for all these tests, on a free loopback port and a home of its own.

A module that uses it joins the xdist group "flows", so that a parallel run starts only one.
"""

import pytest

from support.prefect_server import Api, environment, free_port, in_background, wait_for


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("prefect"), free_port()
    url = f"http://127.0.0.1:{port}/api"
    env = environment(
        home,
        PREFECT_API_URL=url,
        PREFECT_SERVER_REGISTER_BLOCKS_ON_START="false",
        # Short intervals, so that no test waits for the server's or a worker's next round.
        PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL="0.5",
        PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS="1",
        PREFECT_SERVER_SERVICES_SCHEDULER_MIN_RUNS="1",
        PREFECT_SERVER_SERVICES_SCHEDULER_MAX_RUNS="1",
        PREFECT_WORKER_QUERY_SECONDS="0.5",
        PREFECT_LOGGING_TO_API_BATCH_INTERVAL="0.3",
    )
    api = Api(url, env)
    command = ["prefect", "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui"]
    with in_background(command, env, home / "server.log"):
        wait_for(api.answers, "the server to start")
        yield api


@pytest.fixture
def api(server):
    """The server, with the flows that this process runs pointed at it."""
    from prefect.logging.handlers import APILogHandler
    from prefect.settings import temporary_settings

    settings = {
        "api.url": server.url,
        "home": server.env["PREFECT_HOME"],
        "logging.to_api.batch_interval": 0.3,
    }
    with temporary_settings(settings):
        yield server
        APILogHandler().flush()

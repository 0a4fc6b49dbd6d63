"""A server that is down, refuses us or dies part of the way gives one sentence and exit code 2."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from prefect.settings import temporary_settings

from support.prefect_server import free_port
from support.studies import cli, make_study


@contextmanager
def stand_in(status):
    """A server that answers every GET with `status`, and hangs up on any other request."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path.endswith("/health") else status)
            self.end_headers()
            self.wfile.write(b'"3.10.0"')

        def do_POST(self):
            self.close_connection = True

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/api"
        finally:
            server.shutdown()


def error_of_run(study, url, **settings):
    quick = {"client.max_retries": 0, "client.csrf_support_enabled": False}
    with temporary_settings({"api.url": url, **quick, **settings}):
        outcome = cli("run", make_study(study))
    assert outcome.code == 2
    assert f"The Prefect server at {url}" in outcome.err
    return outcome.err


def test_a_server_that_does_not_answer_is_named(tmp_path):
    assert "does not answer" in error_of_run(tmp_path, f"http://127.0.0.1:{free_port()}/api")


@pytest.mark.parametrize(("given", "fault"), [(None, "needs"), ("ann:hunter", "refused the")])
def test_missing_and_wrong_credentials_are_told_apart(tmp_path, given, fault):
    with stand_in(401) as url:
        error = error_of_run(tmp_path, url, **{"api.auth_string": given})
    assert f"{fault} credentials" in error
    assert "hunter" not in error


def test_a_server_that_goes_away_after_the_first_check(tmp_path):
    with stand_in(200) as url:
        assert "stopped answering" in error_of_run(tmp_path, url)

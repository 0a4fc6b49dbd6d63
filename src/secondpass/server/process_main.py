"""The main program of a `ServerProcess`.

It imports Prefect's server, reads one line of options, prints its port once it answers, and
serves until its standard input closes. So it ends with its parent, however the parent ends.
"""

import gc
import json
import socket
import sys
import threading
import time

from secondpass.server.process import HOST


def main() -> None:
    # Start-up makes millions of objects and little garbage. With the collector paused until the
    # server answers, it takes 2.1 s of CPU instead of 2.6 s.
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app

    if not (line := sys.stdin.readline()):
        return
    options = json.loads(line)
    listener = socket.create_server((HOST, options["port"]))
    app = create_app(ephemeral=options["temporary"])
    config = uvicorn.Config(app, log_level="error", lifespan="on", timeout_graceful_shutdown=2)
    server = uvicorn.Server(config)

    def follow_parent() -> None:
        while not server.started:
            time.sleep(0.02)
        gc.freeze()
        gc.enable()
        try:
            print(listener.getsockname()[1], flush=True)
            sys.stdin.read()
        finally:
            server.should_exit = True

    threading.Thread(target=follow_parent, daemon=True).start()
    server.run([listener])


if __name__ == "__main__":
    main()

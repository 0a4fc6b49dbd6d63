"""The process that holds a Prefect server. `flows.servers.Server` is the other end of its pipes.

It imports while its parent is still deciding whether a server is needed, reads one line of
options, answers with one line, and serves until its standard input closes. So it ends with its
parent, however that ends.
"""

import gc
import json
import os
import socket
import sys
import threading
import time


def main() -> None:
    # Start-up makes millions of objects and next to no garbage.
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app

    if not (line := sys.stdin.readline()):
        return
    options = json.loads(line)
    listener = socket.create_server(("127.0.0.1", options["port"]))
    app = create_app(ephemeral=options["temporary"])
    config = uvicorn.Config(app, log_level="error", lifespan="on", timeout_graceful_shutdown=2)
    server = uvicorn.Server(config)

    def attend() -> None:
        while not server.started:
            time.sleep(0.02)
        gc.freeze()
        gc.enable()
        try:
            print(listener.getsockname()[1], flush=True)
            sys.stdin.read()
        finally:
            server.should_exit = True

    threading.Thread(target=attend, daemon=True).start()
    server.run([listener])
    # Everything is stored, and taking the interpreter apart would keep the parent waiting.
    os._exit(0)


if __name__ == "__main__":
    main()

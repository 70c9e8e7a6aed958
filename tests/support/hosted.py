"""An ASGI app of this process on a loopback port, for clients that need a real socket."""

import threading
from contextlib import contextmanager

import uvicorn

from tests.support.processes import free_port, listening, wait_until


@contextmanager
def hosted(app, lifespan="off"):
    port = free_port()
    server = uvicorn.Server(uvicorn.Config(app, port=port, lifespan=lifespan, log_config=None, interface="asgi3"))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        wait_until(lambda: listening(port))
        yield f"http://127.0.0.1:{port}"
    finally:
        server.should_exit = server.force_exit = True
        thread.join()

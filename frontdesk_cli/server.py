"""Running an app on this machine."""

import gc
import signal
import socket
import sys

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from frontdesk.problems import UserError
from frontdesk.web.paths import GATEWAY_PREFIX, RESOURCE_METADATA, SERVER_METADATA, SIGN_IN_API

SIGN_IN_PREFIXES = (f"{SIGN_IN_API}/", f"{RESOURCE_METADATA}/", f"{SERVER_METADATA}/")


def claim_port(host: str, port: int) -> socket.socket:
    """Bind the port without listening, so that a busy one is reported before a long build and nobody connects."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, proto=socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, OverflowError) as error:
        listener.close()
        raise UserError(f"Cannot listen on {host} port {port}: {error}. Choose another with --port.") from error
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def route_like_the_stack(docs: ASGIApp, gateway: ASGIApp, sign_in: ASGIApp) -> ASGIApp:
    """Route each request to one of the three apps, as the stack's HTTP API does."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if f"{scope['path']}/".startswith(SIGN_IN_PREFIXES):
            await sign_in(scope, receive, send)
        elif scope["path"].startswith(GATEWAY_PREFIX):
            await gateway(scope, receive, send)
        else:
            await docs(scope, receive, send)

    return app


def stop_on_termination() -> None:
    """Make SIGTERM a normal end, with status 0 and with temporary folders removed."""
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))


def run_app(app: ASGIApp, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=2,
    )
    gc.freeze()  # What is loaded by now stays, so the collector need not walk it during requests.
    gc.enable()
    uvicorn.Server(config).run([listener])

"""moto on a local port, for the services that Frontdesk uses and no others."""

import io
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from moto.moto_server.werkzeug_app import MotoRequestHandler, create_backend_app
from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

from frontdesk.web.origins import LOOPBACK_NAMES, hostname
from frontdesk_cli.sandbox.transactions import keep_transactions_quick
from frontdesk_cli.server import url_of

SERVICES = ("dynamodb", "s3", "sqs", "secretsmanager")
SERVICE_IN_SIGNATURE = re.compile(r"/([a-z0-9-]+)/aws4_request")
DOCKER_HOST = "host.docker.internal"  # how a container of `sam local` names this machine


class Moto:
    """Answers one request at a time for each service, since moto's conditional writes race."""

    def __init__(self) -> None:
        keep_transactions_quick()
        self._locks = {service: threading.Lock() for service in SERVICES}
        self._apps: dict[str, WSGIApplication] = {}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        signature = SERVICE_IN_SIGNATURE.search(environ.get("HTTP_AUTHORIZATION", ""))
        service: Any = signature[1] if signature else "s3"  # A presigned URL has no such header.
        if service not in SERVICES:
            return Response(f"The sandbox has no {service}.", 400)(environ, start_response)
        body = Request(environ).get_data()  # It is read outside the lock, so that a slow upload blocks nobody.
        environ |= {"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))}
        with self._locks[service]:
            if service not in self._apps:
                self._apps[service] = create_backend_app(service)
            return Response.from_app(self._apps[service], environ, buffered=True)(environ, start_response)


def refuse_browsers(app: WSGIApplication, host: str) -> WSGIApplication:
    """Refuse browsers, and remove the CORS headers with which moto would let any page read its answers."""
    hosts = LOOPBACK_NAMES | {DOCKER_HOST, host}

    def guarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if "HTTP_ORIGIN" in environ or hostname(environ.get("HTTP_HOST", "")) not in hosts:
            return Response("The sandbox answers programs on this machine only.", 403)(environ, start_response)

        def start(status: str, headers: list[tuple[str, str]], *exc_info: Any) -> Callable[[bytes], object]:
            kept = [header for header in headers if not header[0].lower().startswith("access-control-")]
            return start_response(status, [*kept, ("Cross-Origin-Resource-Policy", "same-origin")], *exc_info)

        return app(environ, start)

    return guarded


class _QuietHandler(MotoRequestHandler):
    disable_nagle_algorithm = True

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Log nothing, since a line for each call would bury the server's own output and print presigned URLs."""


@contextmanager
def serving(app: WSGIApplication, host: str = "127.0.0.1") -> Iterator[str]:
    """Serve the app in a thread until the context ends, and yield its URL."""
    server = make_server(host, 0, refuse_browsers(app, host), threaded=True, request_handler=_QuietHandler)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield url_of(server.socket)
    finally:
        server.shutdown()

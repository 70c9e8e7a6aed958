"""The ASGI app. It does what every request needs, whatever its route: CORS, errors, caching and the log line."""

import logging
import os
import time
from collections.abc import Callable
from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from frontdesk import trace
from frontdesk.problems import Problem
from frontdesk.web.caching import apply_etag_and_gzip
from frontdesk.web.errors import error_response
from frontdesk.web.origins import OriginPolicy, add_cors_headers
from frontdesk.web.request import BodyLimit, Request

# Lambda returns at most 6 MiB, and base64 makes a body a third larger.
MAX_REPLY_BYTES = 4_500_000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class App:
    handle: Callable[[Request], Response]
    origins: OriginPolicy
    body_limit: BodyLimit
    # This is called with the fields of each request's log line, once the response is ready.
    record: Callable[[trace.Facts], None] | None = None
    reply_limit: int | None = MAX_REPLY_BYTES
    # A local server sets this to handle each request in a thread, so that a slow one does not block the others.
    blocking: bool = False
    mcp_path: str = "/mcp"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        try:
            request = await Request.read(scope, receive, self.body_limit)
        except ClientDisconnect:
            return
        if self.blocking:
            response = await run_in_threadpool(self.answer, request)
        else:
            response = self.answer(request)
        await response(scope, receive, send)

    def answer(self, request: Request) -> Response:
        started = time.perf_counter()
        request_id = _request_id(request)
        facts = trace.begin(request_id=request_id, method=request.method)
        allowed_origin = None
        try:
            allowed_origin = self.origins(request)
            response = self._respond(request)
        except Problem as problem:
            facts["error"] = problem.code
            response = error_response(problem, request, self.mcp_path)
        except Exception:
            logger.exception("A request failed")
            facts["fault"] = True
            response = error_response(_internal_error(request_id), request, self.mcp_path)

        add_cors_headers(request, response, allowed_origin)
        _add_standard_headers(response, request_id)
        if request.method == "HEAD":
            response.body = b""
        if self.record:
            elapsed_ms = (time.perf_counter() - started) * 1000
            self.record(facts | {"status": response.status_code, "ms": round(elapsed_ms, 2)})
        return response

    def _respond(self, request: Request) -> Response:
        if request.method == "OPTIONS":
            return Response(status_code=204)
        response = apply_etag_and_gzip(request, self.handle(request))
        sends_body = request.method != "HEAD"
        if sends_body and self.reply_limit and len(response.body) > self.reply_limit:
            detail = f"The reply would be over {self.reply_limit:,} bytes."
            raise Problem(413, "REPLY_TOO_LARGE", detail, "Ask for less at a time, or accept gzip.")
        return response


def _request_id(request: Request) -> str:
    """Return API Gateway's id if there is one, so that its access log and ours can be joined."""
    request_context = request.scope.get("aws.event", {}).get("requestContext", {})
    return str(request_context.get("requestId") or os.urandom(8).hex())


def _internal_error(request_id: str) -> Problem:
    resolution = f"Try again. If it lasts, give the owner the request id {request_id}."
    return Problem(500, "INTERNAL_ERROR", "Something failed here.", resolution)


def _add_standard_headers(response: Response, request_id: str) -> None:
    response.raw_headers.append((b"x-request-id", request_id.encode()))
    response.raw_headers.append((b"x-content-type-options", b"nosniff"))
    if "cache-control" not in response.headers:
        response.raw_headers.append((b"cache-control", b"no-store"))

"""An app as a Lambda handler behind an HTTP API, with payload format 2.0.

An event holds a whole request and its result a whole reply, so the app is called directly, with no event loop.
"""

from base64 import b64decode, b64encode
from collections.abc import Callable
from functools import cache
from typing import Any

from starlette.responses import Response
from starlette.types import Scope

from frontdesk.hosting.telemetry import record
from frontdesk.web.app import App
from frontdesk.web.request import BodyLimit, Request
from frontdesk.web.streaming import StreamedResponse

Event = dict[str, Any]


def http_handler(assemble: Callable[[], App]) -> Callable[[Event, Any], Event]:
    """The app is assembled on the first call. If that fails, so does the request, and the next one tries again."""
    assembled = cache(assemble)

    def handler(event: Event, context: Any) -> Event:
        try:
            app = assembled()
        except Exception as error:  # noqa: BLE001 - raised again inside an app, which logs it and answers
            app = _app_that_raises(error)
        request = Request(_scope(event), _body(event), app.body_limit)
        return _reply(request, app.answer(request))

    return handler


def _app_that_raises(error: Exception) -> App:
    def fail(request: Request) -> Any:
        raise error

    # The body is read only to recognise an MCP client, which needs the error as JSON-RPC.
    return App(fail, lambda request: None, BodyLimit(65_536, ""), record)


def _scope(event: Event) -> Scope:
    headers = {name.lower(): value for name, value in (event.get("headers") or {}).items()}
    if event.get("cookies"):  # API Gateway moves them out of the headers.
        headers["cookie"] = "; ".join(event["cookies"])
    return {
        "type": "http",
        "method": event["requestContext"]["http"]["method"],
        "scheme": "https" if headers.get("x-forwarded-proto") == "https" else "http",
        "path": _bytes(event["rawPath"]).decode(),  # API Gateway has decoded it already.
        "query_string": _bytes(event.get("rawQueryString") or ""),
        "headers": [(_bytes(name), _bytes(value)) for name, value in headers.items()],
        "aws.event": event,
    }


def _body(event: Event) -> bytes:
    body = event.get("body") or ""
    if event.get("isBase64Encoded"):
        return b64decode(body)
    return _bytes(body)


def _bytes(text: str) -> bytes:
    """An event's JSON can hold a lone surrogate, which UTF-8 cannot encode."""
    return text.encode(errors="replace")


def _reply(request: Request, response: Response) -> Event:
    headers: dict[str, str] = {}
    cookies = []
    for name, value in response.headers.items():
        if name == "set-cookie":
            cookies.append(value)
        elif name in headers:
            headers[name] += f", {value}"
        else:
            headers[name] = value

    body = response.body
    if isinstance(response, StreamedResponse) and request.method != "HEAD":
        body = b"".join(response.content())
    # Text is encoded too, since JSON's escapes could push it past Lambda's 6 MB.
    encoded = b64encode(body).decode()
    reply = {"statusCode": response.status_code, "headers": headers, "body": encoded, "isBase64Encoded": True}
    if cookies:
        reply["cookies"] = cookies
    return reply

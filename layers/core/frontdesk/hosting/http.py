"""An app as a Lambda handler behind an HTTP API."""

from base64 import b64encode
from collections.abc import Callable
from functools import cache
from typing import Any

from mangum import Mangum
from mangum.handlers import HTTPGateway
from mangum.types import Response, Scope

from frontdesk.hosting.telemetry import record
from frontdesk.web.app import App
from frontdesk.web.request import BodyLimit, Request

Event = dict[str, Any]


def http_handler(assemble: Callable[[], App]) -> Callable[[Event, Any], Event]:
    """The app is assembled on the first call. If that fails, so does the request, and the next one tries again."""

    @cache
    def assembled() -> Mangum:
        return _adapt(assemble())

    def handler(event: Event, context: Any) -> Event:
        try:
            adapter = assembled()
        except Exception as error:  # noqa: BLE001 - raised again inside an app, which logs it and answers
            adapter = _adapt(_app_that_raises(error))
        return adapter(event, context)

    return handler


def _adapt(app: App) -> Mangum:
    return Mangum(app, lifespan="off", custom_handlers=[_HttpApi])


def _app_that_raises(error: Exception) -> App:
    def fail(request: Request) -> Any:
        raise error

    # The body is read only to recognise an MCP client, which needs the error as JSON-RPC.
    return App(fail, lambda request: None, BodyLimit(65_536, ""), record)


class _HttpApi(HTTPGateway):
    """Translates an HTTP API's events and replies.

    Mangum's own adapter decodes the path a second time and fails on an IPv6 host. It also sends text unencoded, so that
    JSON escaping can push a reply past Lambda's 6 MB.
    """

    @property
    def scope(self) -> Scope:
        headers = {name.lower(): value for name, value in (self.event.get("headers") or {}).items()}
        if self.event.get("cookies"):  # API Gateway moves them out of the headers.
            headers["cookie"] = "; ".join(self.event["cookies"])
        return {
            "type": "http",
            "method": self.event["requestContext"]["http"]["method"],
            "scheme": "https" if headers.get("x-forwarded-proto") == "https" else "http",
            "path": _bytes(self.event["rawPath"]).decode(),
            "query_string": _bytes(self.event.get("rawQueryString") or ""),
            "headers": [(_bytes(name), _bytes(value)) for name, value in headers.items()],
            "aws.event": self.event,
        }

    @property
    def body(self) -> bytes:
        if self.event.get("isBase64Encoded"):
            return super().body
        return _bytes(self.event.get("body") or "")

    def __call__(self, response: Response) -> Event:
        headers: dict[str, str] = {}
        cookies = []
        for raw_name, raw_value in response["headers"]:
            name = raw_name.decode("latin-1")
            value = raw_value.decode("latin-1")
            if name == "set-cookie":
                cookies.append(value)
                continue
            if name in headers:
                value = f"{headers[name]}, {value}"
            headers[name] = value
        body = b64encode(response["body"]).decode()
        reply = {"statusCode": response["status"], "headers": headers, "body": body, "isBase64Encoded": True}
        if cookies:
            reply["cookies"] = cookies
        return reply


def _bytes(text: str) -> bytes:
    """An event's JSON can hold a lone surrogate, which UTF-8 cannot encode."""
    return text.encode(errors="replace")

"""A request whose body has been read, so that handlers can be plain functions."""

from functools import cached_property
from typing import Any, NamedTuple, Self

from pydantic_core import from_json
from starlette import requests
from starlette.types import Receive, Scope

from frontdesk.problems import Problem


class BodyLimit(NamedTuple):
    size: int
    resolution: str  # The 413 tells the caller this, as what to do instead.


class Request(requests.Request):
    def __init__(self, scope: Scope, content: bytes, limit: BodyLimit) -> None:
        super().__init__(scope)
        self._content = content
        self._limit = limit

    @classmethod
    async def read(cls, scope: Scope, receive: Receive, limit: BodyLimit) -> Self:
        """Read the body, and stop once it is over the limit."""
        content = bytearray()
        more = True
        while more and len(content) <= limit.size:
            message = await receive()
            if message["type"] == "http.disconnect":
                raise requests.ClientDisconnect
            content += message.get("body", b"")
            more = message.get("more_body", False)
        return cls(scope, bytes(content), limit)

    @property
    def content(self) -> bytes:
        """The body. One that is over the limit raises a Problem here, so only the routes that read it refuse it."""
        if len(self._content) > self._limit.size:
            detail = f"The body is over {self._limit.size:,} bytes."
            raise Problem(413, "BODY_TOO_LARGE", detail, self._limit.resolution)
        return self._content

    @cached_property
    def header(self) -> dict[str, str]:
        """The headers by lower-case name. Starlette's own mapping scans the whole list at each look-up."""
        return dict(self.headers.items())

    @property
    def path(self) -> str:
        """The decoded path, without the trailing slash that some gateways strip and others keep."""
        return str(self.scope["path"]).rstrip("/") or "/"

    @property
    def origin(self) -> str:
        """The scheme and host that the caller asked for."""
        return f"{self.scope['scheme']}://{self.header.get('host', 'localhost').lower()}"

    @property
    def bearer_token(self) -> str | None:
        scheme, _, token = self.header.get("authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            return None
        return token.strip() or None

    def json_object(self) -> dict[str, Any]:
        try:
            value = from_json(self.content or b"{}", allow_inf_nan=False)
        except ValueError as error:
            raise Problem(400, "INVALID_JSON", f"The body is not JSON: {error}.", "Send one JSON object.") from error
        if not isinstance(value, dict):
            raise Problem(400, "INVALID_JSON", "The body is not a JSON object.", "Send one JSON object.")
        return value

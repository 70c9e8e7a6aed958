"""A client for MCP's Streamable HTTP transport, in both eras. The executor and `capability sync` both use it."""

import os
from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from http.client import HTTPResponse
from io import TextIOWrapper
from typing import Any, NamedTuple

from frontdesk import VERSION
from frontdesk.capabilities.executors.connections import ConnectionPool, OutgoingRequest, read_body, retry_after
from frontdesk.capabilities.executors.errors import BackendError, OutcomeUnknown
from frontdesk.capabilities.json_text import compact_json
from frontdesk.capabilities.reports import decode_json
from frontdesk.mcp.messages import META_PREFIX, METHOD_NOT_FOUND, STATELESS_VERSION

MAX_REPLY_BYTES = 20_000_000
EVENT_STREAM = "text/event-stream"
CLIENT_INFO = {"name": "frontdesk", "version": VERSION}

Message = dict[str, Any]


class McpSession(NamedTuple):
    version: str
    id: str | None = None  # The stateless era has no sessions, and some older servers keep none.


class McpReply(NamedTuple):
    status: int
    retry_after: float | None
    session_id: str | None
    body: bytes  # This is empty for an event stream.
    message: Message  # The JSON-RPC response. It is empty if there is none.

    @property
    def result(self) -> Message | None:
        result = self.message.get("result")
        if self.status < 300 and isinstance(result, dict):
            return result
        return None

    @property
    def error(self) -> Message | None:
        error = self.message.get("error")
        if isinstance(error, dict):
            return error
        return None


class HandshakeRefused(Exception):
    def __init__(self, reply: McpReply) -> None:
        super().__init__(f"The server answered initialize with status {reply.status} and no usable result.")
        self.reply = reply


@dataclass(frozen=True)
class McpClient:
    """It declares no capabilities, so a server may ask it for nothing but a ping. Any method can raise BackendError."""

    connections: ConnectionPool
    url: str
    headers: dict[str, str]
    deadline: float

    def open_session(self, version: str) -> McpSession:
        """Raises HandshakeRefused."""
        if version == STATELESS_VERSION:
            return McpSession(version)
        params = {"protocolVersion": version, "capabilities": {}, "clientInfo": CLIENT_INFO}
        reply = self.request(McpSession(version), "initialize", params, repeatable=True)
        agreed = (reply.result or {}).get("protocolVersion")
        if not isinstance(agreed, str) or not _fits_a_header(agreed):
            raise HandshakeRefused(reply)
        session = McpSession(agreed, reply.session_id)
        self._post(session, {"method": "notifications/initialized"}, {}, repeatable=True)
        return session

    def close_session(self, session: McpSession) -> None:
        if session.id:
            request = OutgoingRequest("DELETE", self.url, self._headers(session), repeatable=True)
            with suppress(BackendError):
                self.connections.send(request, partial(read_body, max_bytes=0), self.deadline)

    def request(
        self,
        session: McpSession,
        method: str,
        params: Message,
        *,
        repeatable: bool,
        mirrored: dict[str, str] | None = None,
    ) -> McpReply:
        """`mirrored` has the headers that repeat parts of `params`. Only the stateless era sends them."""
        headers = {}
        if session.version == STATELESS_VERSION:
            meta = {"protocolVersion": session.version, "clientCapabilities": {}, "clientInfo": CLIENT_INFO}
            params = params | {"_meta": {META_PREFIX + name: value for name, value in meta.items()}}
            headers = {name: _header_text(value) for name, value in (mirrored or {}).items()} | {"Mcp-Method": method}
        message = {"id": os.urandom(8).hex(), "method": method, "params": params}
        return self._post(session, message, headers, repeatable=repeatable)

    def _headers(self, session: McpSession) -> dict[str, str]:
        headers = self.headers | {"MCP-Protocol-Version": session.version}
        if session.id:
            headers["Mcp-Session-Id"] = session.id
        return headers

    def _post(self, session: McpSession, message: Message, headers: dict[str, str], *, repeatable: bool) -> McpReply:
        headers = headers | {"Content-Type": "application/json", "Accept": f"application/json, {EVENT_STREAM}"}
        body = compact_json({"jsonrpc": "2.0"} | message).encode()
        request = OutgoingRequest("POST", self.url, headers | self._headers(session), body, repeatable=repeatable)
        return self.connections.send(request, partial(self._read_reply, session, message), self.deadline)

    def _read_reply(self, session: McpSession, sent: Message, response: HTTPResponse) -> McpReply:
        body = b""
        message: Message = {}
        if response.headers.get_content_type() != EVENT_STREAM:
            body = read_body(response, MAX_REPLY_BYTES)
            message = _as_message(body)
        elif "params" in sent:  # Only a request gets a response.
            message = self._response_in_stream(session, sent["id"], response)
        return McpReply(response.status, retry_after(response), response.getheader("Mcp-Session-Id"), body, message)

    def _response_in_stream(self, session: McpSession, request_id: str, response: HTTPResponse) -> Message:
        for data in _event_data(response):
            message = _as_message(data)
            if "method" in message and "id" in message:
                self._answer_server(session, message)
            elif message.get("id") == request_id:
                return message
        return {}

    def _answer_server(self, session: McpSession, request: Message) -> None:
        """A server that asks something waits for the answer, so even a refusal must be sent."""
        answer: Message = {"error": {"code": METHOD_NOT_FOUND, "message": "This client does not support that."}}
        if request["method"] == "ping":
            answer = {"result": {}}
        # The job is running by now, so a failure here must not count as a job that never started.
        with suppress(BackendError):
            self._post(session, {"id": request["id"]} | answer, {}, repeatable=True)


def _event_data(response: HTTPResponse) -> Iterator[bytes]:
    """Yield the data of each server-sent event. Lines may end with CR, LF or both."""
    # Latin-1 maps each byte to one character, so the data is passed on unchanged.
    stream = TextIOWrapper(response, encoding="latin-1")
    lines: list[str] = []
    bytes_left = MAX_REPLY_BYTES
    try:
        while bytes_left > 0:
            line = stream.readline(bytes_left)
            if not line:
                return
            bytes_left -= len(line)
            field, _, value = line.removesuffix("\n").partition(":")
            if field == "data":
                lines.append(value.removeprefix(" "))
            elif line == "\n" and lines:
                yield "\n".join(lines).encode("latin-1")
                lines = []
    finally:
        # Otherwise the wrapper would close the response, and a stream with unread events would pass for a finished one.
        with suppress(ValueError):
            stream.detach()
    raise OutcomeUnknown(f"The event stream is over {MAX_REPLY_BYTES:,} bytes.")


def _as_message(body: bytes) -> Message:
    with suppress(ValueError):
        message = decode_json(body)
        if isinstance(message, dict):
            return message
    return {}


def _fits_a_header(text: str) -> bool:
    return text.isascii() and text.isprintable() and text == text.strip()


def _header_text(text: str) -> str:
    """Wrap a value that a header cannot carry as it is (SEP-2243)."""
    if _fits_a_header(text) and not text.startswith("=?base64?"):
        return text
    return f"=?base64?{b64encode(text.encode()).decode()}?="

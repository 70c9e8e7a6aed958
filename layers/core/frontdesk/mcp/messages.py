"""Parsing and validating a JSON-RPC message.

MCP has two eras. In the handshake era a client first calls `initialize` to agree on a version. In the stateless era,
from 2026-07-28, each request carries its version in `params._meta` and repeats parts of its body in headers.
"""

from base64 import b64decode
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from frontdesk.problems import shorten

HANDSHAKE_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26")
BATCHING_VERSION = "2025-03-26"
STATELESS_VERSION = "2026-07-28"
VERSIONS = (STATELESS_VERSION, *HANDSHAKE_VERSIONS)

META_PREFIX = "io.modelcontextprotocol/"
VERSION_HEADER = "mcp-protocol-version"
# For these methods, the Mcp-Name header must repeat this parameter (SEP-2243).
NAME_PARAMETERS = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
RESOURCE_NOT_FOUND = -32002
HEADER_MISMATCH = -32020
UNSUPPORTED_VERSION = -32022


class RpcError(Exception):
    """A JSON-RPC error. `status` is the HTTP status that it is sent with."""

    def __init__(self, code: int, message: str, *, status: int = 200, data: object = None) -> None:
        super().__init__(message)
        self.code = code
        self.status = status
        self.data = data

    def to_message(self, request_id: str | int | None) -> dict[str, Any]:
        error: dict[str, Any] = {"code": self.code, "message": str(self)}
        if self.data is not None:
            error["data"] = self.data
        return {"jsonrpc": "2.0", "id": request_id, "error": error}


class MalformedMessage(RpcError):
    """The body is not a valid JSON-RPC message. The docs and the gateway send this with different HTTP statuses."""


@dataclass(frozen=True, slots=True)
class RpcRequest:
    method: str
    params: dict[str, Any]
    stateless: bool  # This is false for a request of the handshake era.


def id_of(message: object) -> str | int | None:
    """Return the message's id, or None if it has no valid one."""
    if not isinstance(message, dict):
        return None
    request_id = message.get("id")
    if type(request_id) not in {str, int}:  # `isinstance` would accept true and false as integers.
        return None
    return request_id


def is_json_rpc(body: object) -> bool:
    """Return whether a parsed body claims to be a JSON-RPC message, or a batch of them."""
    match body:
        case {"jsonrpc": "2.0"} | [{"jsonrpc": "2.0"}, *_]:
            return True
    return False


def is_stateless(message: object, headers: Mapping[str, str]) -> bool:
    """Tell the eras apart by the version. Having `_meta` is not enough: older clients put a progress token there."""
    return headers.get(VERSION_HEADER, "").strip() == STATELESS_VERSION or "protocolVersion" in _meta(message)


def parse_request(message: object, headers: Mapping[str, str]) -> RpcRequest | None:
    """Return the request in a message, or None for a notification or a response, which need no answer."""
    if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
        raise MalformedMessage(INVALID_REQUEST, 'A message must be an object with "jsonrpc": "2.0".')
    if "method" not in message and ("result" in message or "error" in message):
        return None
    method = message.get("method")
    params = message.get("params")
    if not isinstance(method, str):
        raise MalformedMessage(INVALID_REQUEST, '"method" must be a string.')
    if not isinstance(params, dict | None):
        raise MalformedMessage(INVALID_REQUEST, '"params" must be an object.')
    if "id" not in message:
        return None
    if id_of(message) is None:
        raise MalformedMessage(INVALID_REQUEST, '"id" must be a string or an integer.')

    request = RpcRequest(method, params or {}, is_stateless(message, headers))
    if request.stateless:
        _validate_stateless(request, _meta(message), headers)
    elif method != "initialize":  # `initialize` negotiates the version in its body, so its header is ignored.
        version = headers.get(VERSION_HEADER, BATCHING_VERSION).strip()
        if version not in HANDSHAKE_VERSIONS:
            raise _unsupported_version(version)
    return request


def _meta(message: object) -> dict[str, Any]:
    """Return the protocol's own `_meta` entries, without their prefix."""
    match message:
        case {"params": {"_meta": dict(meta)}}:
            return {key.removeprefix(META_PREFIX): value for key, value in meta.items() if key.startswith(META_PREFIX)}
    return {}


def _validate_stateless(request: RpcRequest, meta: dict[str, Any], headers: Mapping[str, str]) -> None:
    version = meta.get("protocolVersion")
    if not isinstance(version, str) or not isinstance(meta.get("clientCapabilities"), dict):
        needed = f"{META_PREFIX}protocolVersion and {META_PREFIX}clientCapabilities"
        raise RpcError(INVALID_PARAMS, f"params._meta must hold {needed}.", status=400)

    expected_headers = {VERSION_HEADER: version, "mcp-method": request.method}
    if request.method in NAME_PARAMETERS:
        name = request.params.get(NAME_PARAMETERS[request.method])
        if isinstance(name, str):
            expected_headers["mcp-name"] = name
    for header, expected in expected_headers.items():
        if _header_value(headers, header) != expected:
            raise RpcError(HEADER_MISMATCH, f"The {header} header must be {shorten(expected)!r}.", status=400)

    if version != STATELESS_VERSION:
        raise _unsupported_version(version)


def _header_value(headers: Mapping[str, str], header: str) -> str | None:
    """Return a header's value. A name that is not ASCII is sent as `=?base64?...?=`, and is decoded here."""
    value = headers.get(header)
    if value is None:
        return None
    value = value.strip()
    if header == "mcp-name" and value.startswith("=?base64?") and value.endswith("?="):
        try:
            return b64decode(value.removeprefix("=?base64?").removesuffix("?="), validate=True).decode()
        except ValueError:
            return None
    return value


def _unsupported_version(version: str) -> RpcError:
    return RpcError(
        UNSUPPORTED_VERSION,
        f"Unsupported protocol version. Supported: {', '.join(VERSIONS)}.",
        status=400,
        data={"supported": VERSIONS, "requested": shorten(version)},
    )

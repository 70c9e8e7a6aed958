"""MCP's Streamable HTTP transport, with JSON replies only. Each POST gets one status and one body."""

import logging
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from frontdesk import trace
from frontdesk.mcp.messages import (
    BATCHING_VERSION,
    INTERNAL_ERROR,
    INVALID_REQUEST,
    PARSE_ERROR,
    VERSION_HEADER,
    MalformedMessage,
    RpcError,
    id_of,
    is_stateless,
    parse_request,
)
from frontdesk.mcp.server import McpServer

MAX_BATCH = 20
# Once a batch's answers pass this size, its other requests are not run. A reply too large to send would lose them all.
MAX_BATCH_REPLY_BYTES = 1_000_000

logger = logging.getLogger(__name__)


class HttpReply(NamedTuple):
    status: int
    body: bytes


ACCEPTED = HttpReply(202, b"")


def respond(server: McpServer[Any], headers: Mapping[str, str], body: bytes) -> HttpReply:
    """Answer the message or the batch in a POST's body. The names in `headers` must be in lower case."""
    try:
        parsed = from_json(body, allow_inf_nan=False)
    except ValueError as error:
        return _error_reply(server, headers, None, MalformedMessage(PARSE_ERROR, f"Parse error: {error}."))
    if isinstance(parsed, list):
        return _answer_batch(server, headers, parsed)
    return _answer_message(server, headers, parsed)


def count_messages(body: bytes) -> int:
    """Return the number of messages in a batch. Any other body counts as one, as does a batch that is refused."""
    if not body.lstrip().startswith(b"["):
        return 1
    try:
        count = len(from_json(body))
    except ValueError:
        return 1
    if not 1 <= count <= MAX_BATCH:
        return 1
    return count


def _answer_batch(server: McpServer[Any], headers: Mapping[str, str], messages: list[Any]) -> HttpReply:
    try:
        _validate_batch(headers, messages)
    except MalformedMessage as error:
        return _error_reply(server, headers, None, error)
    for message in messages:
        if is_stateless(message, headers):
            no_batches = MalformedMessage(INVALID_REQUEST, "This version has no batches.")
            return _error_reply(server, headers, message, no_batches)

    answers: list[bytes] = []
    for message in messages:
        is_full = sum(map(len, answers)) > MAX_BATCH_REPLY_BYTES
        if is_full and id_of(message) is not None:
            not_run = RpcError(
                INVALID_REQUEST, "The batch's reply is full, so this request was not run. Send it again."
            )
            reply = _error_reply(server, headers, message, not_run)
        else:
            reply = _answer_message(server, headers, message)
        if reply.body:
            answers.append(reply.body)
    if not answers:
        return ACCEPTED
    return HttpReply(200, b"[" + b",".join(answers) + b"]")


def _validate_batch(headers: Mapping[str, str], messages: list[Any]) -> None:
    if headers.get(VERSION_HEADER, BATCHING_VERSION).strip() != BATCHING_VERSION:
        raise MalformedMessage(INVALID_REQUEST, f"Only protocol version {BATCHING_VERSION} has batches.")
    if not 1 <= len(messages) <= MAX_BATCH:
        raise MalformedMessage(INVALID_REQUEST, f"A batch holds 1 to {MAX_BATCH} messages.")
    if any(isinstance(message, dict) and message.get("method") == "initialize" for message in messages):
        raise MalformedMessage(INVALID_REQUEST, "initialize cannot be part of a batch.")


def _answer_message(server: McpServer[Any], headers: Mapping[str, str], message: Any) -> HttpReply:
    try:
        request = parse_request(message, headers)
        if request is None:
            return ACCEPTED
        result = server.answer(request)
        return HttpReply(200, to_json({"jsonrpc": "2.0", "id": message["id"], "result": result}))
    except RpcError as error:
        return _error_reply(server, headers, message, error)
    except Exception:
        logger.exception("An MCP call failed")
        trace.note(fault=True)
        return _error_reply(server, headers, message, RpcError(INTERNAL_ERROR, "Internal error."))


def _error_reply(server: McpServer[Any], headers: Mapping[str, str], message: object, error: RpcError) -> HttpReply:
    trace.note(rpc_error=error.code)
    if not isinstance(error, MalformedMessage):
        status = error.status
    elif is_stateless(message, headers):
        status = 400
    else:
        status = server.malformed_status
    return HttpReply(status, to_json(error.to_message(id_of(message))))

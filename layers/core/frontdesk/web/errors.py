"""Turning a Problem into the response that the caller's client can read."""

from http import HTTPStatus
from urllib.parse import quote

from pydantic_core import from_json, to_json
from starlette.responses import Response

from frontdesk.mcp.messages import INTERNAL_ERROR, INVALID_REQUEST, RpcError, id_of, is_json_rpc
from frontdesk.problems import Problem
from frontdesk.web.request import Request

# These statuses mean that the path is not an MCP route.
NO_ROUTE_STATUSES = frozenset({404, 405})


def error_response(problem: Problem, request: Request, mcp_path: str) -> Response:
    """Return a JSON-RPC error to an MCP client, and an RFC 9457 document to any other.

    MCP clients show their user the message of a JSON-RPC error, and discard any other body.
    """
    document = _problem_document(problem, request)
    if request.method == "POST" and problem.status not in NO_ROUTE_STATUSES:
        # The owner can move the docs' MCP route, and a request may be refused before that setting is read.
        # So a JSON-RPC body also marks an MCP client, whatever the path.
        message = _parse_body(request)
        if request.path == mcp_path or is_json_rpc(message):
            error = RpcError(_rpc_code(problem), str(problem), data=document)
            body = to_json(error.to_message(id_of(message)))
            return Response(body, problem.status, problem.headers, "application/json")
    return Response(to_json(document), problem.status, problem.headers, "application/problem+json; charset=utf-8")


def _problem_document(problem: Problem, request: Request) -> dict[str, object]:
    return {
        "type": "about:blank",
        "title": HTTPStatus(problem.status).phrase,
        "status": problem.status,
        "code": problem.code,
        "detail": problem.detail,
        "resolution": problem.resolution,
        "instance": quote(request.path, errors="replace"),
        **problem.members,
    }


def _parse_body(request: Request) -> object:
    """Return None for a body that is too large or is not JSON."""
    try:
        return from_json(request.content)
    except (Problem, ValueError):
        return None


def _rpc_code(problem: Problem) -> int:
    if problem.status >= 500:
        return INTERNAL_ERROR
    return INVALID_REQUEST

"""The REST routes of the capability operations."""

from starlette.responses import Response

from frontdesk import trace
from frontdesk.capabilities.service import CapabilityContext
from frontdesk.capabilities.tools import MAX_IDEMPOTENCY_KEY_CHARS, OPERATIONS, execute_open_capability
from frontdesk.problems import Problem
from frontdesk.web.request import Request
from frontdesk.web.routes import Route, json_response, rest_route


def _execute(context: CapabilityContext, request: Request) -> Response:
    """Execute a capability, taking the Idempotency-Key header as the `idempotencyKey` argument.

    The MCP tool ignores that header, because an MCP client sends the same headers with every call.
    """
    trace.note(operation=execute_open_capability.name)
    arguments = execute_open_capability.parse(request.json_object() | request.path_params)
    header = request.header.get("idempotency-key")
    if header is not None:
        key = _read_idempotency_key(header)
        is_valid = 0 < len(key) <= MAX_IDEMPOTENCY_KEY_CHARS
        if not is_valid or arguments.idempotency_key not in {None, key}:
            detail = (
                f"Idempotency-Key must be 1 to {MAX_IDEMPOTENCY_KEY_CHARS} characters, and agree with idempotencyKey."
            )
            raise Problem(400, "INVALID_ARGUMENTS", detail, "Send the key once.")
        arguments.idempotency_key = key
    return json_response(execute_open_capability.run(context, arguments).to_json())


def _read_idempotency_key(header: str) -> str:
    """Return the key as the client wrote it, so that it equals the same key sent in a JSON body."""
    # A header is decoded as Latin-1, so UTF-8 text such as `é` arrives as `Ã©`. Behind API Gateway that can
    # happen twice. Text that really is Latin-1 is not valid UTF-8, and stays as it is.
    key = header
    for _ in range(2):
        try:
            key = key.encode("latin-1").decode("utf-8")
        except UnicodeError:
            break
    # The IETF draft for this header puts the key in quotes. Most clients do not.
    return key.strip().removeprefix('"').removesuffix('"')


def _routes() -> list[Route[CapabilityContext]]:
    routes = []
    for operation in OPERATIONS:
        route = rest_route(operation)
        if operation is execute_open_capability:
            route = Route(route.method, route.path, _execute)
        routes.append(route)
    return routes


ROUTES = _routes()

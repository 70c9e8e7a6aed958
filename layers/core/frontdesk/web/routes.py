"""Routing, and the routes that serve operations over REST and over MCP."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic

from starlette.responses import Response

from frontdesk import trace
from frontdesk.mcp.server import McpServer
from frontdesk.mcp.transport import respond
from frontdesk.operations import Context, Operation, Rest
from frontdesk.problems import Problem, shorten
from frontdesk.web.request import Request

JSON = "application/json"
PATH_PARAMETER = re.compile(r"\{(\w+)(:path)?\}")


@dataclass(frozen=True)
class Route(Generic[Context]):
    """In `path`, `{name}` matches one segment and `{name:path}` any number."""

    method: str
    path: str
    handle: Callable[[Context, Request], Response]

    def match(self, path: str) -> dict[str, str] | None:
        """Return the path's parameters, or None if the path is not this route's."""
        if "{" not in self.path:
            return {} if path == self.path else None
        # Checking the fixed prefix first means that most routes never compile their pattern.
        fixed_prefix = self.path.partition("{")[0]
        if not path.startswith(fixed_prefix):
            return None
        found = self._pattern.fullmatch(path)
        if found is None:
            return None
        return found.groupdict()

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        escaped = self.path.replace(".", r"\.")
        return re.compile(PATH_PARAMETER.sub(_named_group, escaped), re.DOTALL)


def _named_group(parameter: re.Match[str]) -> str:
    name, spans_segments = parameter.groups()
    if spans_segments:
        return f"(?P<{name}>.+)"
    return f"(?P<{name}>[^/]+)"


def find_route(routes: Iterable[Route[Context]], request: Request) -> Route[Context] | None:
    """Return the first route for the request's path and method, and set `request.path_params`.

    If the path has routes only for other methods, raise a 405.
    """
    method = "GET" if request.method == "HEAD" else request.method
    path = request.path
    allowed = []
    for route in routes:
        parameters = route.match(path)
        if parameters is None:
            continue
        if route.method == method:
            request.scope["path_params"] = parameters
            trace.note(route=route.path)
            return route
        allowed.append(route.method)
    if allowed:
        allow = ", ".join(dict.fromkeys(allowed))
        detail = f"{shorten(request.method)} is not allowed here."
        raise Problem(405, "METHOD_NOT_ALLOWED", detail, f"Use {allow}.", headers={"Allow": allow})
    return None


def rest_route(operation: Operation[Context, Any, Any]) -> Route[Context]:
    rest = operation.rest
    if rest is None:
        raise ValueError(f"{operation.name} has no REST route")

    def handle(context: Context, request: Request) -> Response:
        arguments = _read_arguments(rest, request)
        output = operation.call(context, arguments)
        return json_response(output.to_json(), rest.status)

    return Route(rest.method, rest.path, handle)


def _read_arguments(rest: Rest, request: Request) -> dict[str, Any]:
    if rest.has_body:
        return request.json_object() | request.path_params
    arguments = query_arguments(request)
    for argument, query_name in rest.query_names.items():
        if query_name in arguments:
            arguments[argument] = arguments.pop(query_name)
    return arguments | request.path_params


def mcp_route(path: str, make_server: Callable[[Context], McpServer[Any]]) -> Route[Context]:
    def handle(context: Context, request: Request) -> Response:
        reply = respond(make_server(context), request.header, request.content)
        if not reply.body:
            return Response(status_code=reply.status)
        return Response(reply.body, reply.status, media_type=JSON)

    return Route("POST", path, handle)


def json_response(body: str | bytes, status: int = 200) -> Response:
    return Response(body, status, media_type=f"{JSON}; charset=utf-8")


def query_arguments(request: Request) -> dict[str, Any]:
    """Read the query string as arguments. A repeated name gives a list, and `name[key]=value` gives an object."""
    plain: dict[str, Any] = {}
    objects: dict[str, dict[str, Any]] = {}
    for name, values in _query_values_by_name(request).items():
        value = values if len(values) > 1 else values[0]
        if name.endswith("]") and "[" in name:
            object_name, _, key = name.removesuffix("]").partition("[")
            objects.setdefault(object_name, {})[key] = value
        else:
            plain[name] = value

    given_both_ways = objects.keys() & plain.keys()
    if given_both_ways:
        name = shorten(min(given_both_ways))
        raise Problem(400, "INVALID_ARGUMENTS", f"{name} is given in two ways.", f"Use only {name}[key]=value.")
    return plain | objects


def _query_values_by_name(request: Request) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for name, value in request.query_params.multi_items():
        # An HTML form also sends the fields that were left empty, so an empty plain value counts as absent.
        if value or "[" in name:
            values.setdefault(name, []).append(value)
    return values

"""The gateway's routes, over MCP and REST, and the credential that each one needs."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from pydantic_core import to_json
from starlette.responses import Response

from frontdesk import trace
from frontdesk.access.caller import ASSET_SERVICE, entry_grant
from frontdesk.access.control import RequestReader
from frontdesk.assets import api as asset_api
from frontdesk.assets.limits import HOW_TO_UPLOAD
from frontdesk.assets.scope import AssetScope
from frontdesk.capabilities import api as capability_api
from frontdesk.capabilities import callbacks
from frontdesk.capabilities import tools as capability_tools
from frontdesk.gateway.context import CallerContext, GatewayContext
from frontdesk.gateway.named_tools import NamedTools
from frontdesk.gateway.prefetch import likely_item
from frontdesk.gateway.services import Services
from frontdesk.gateway.usage import get_usage
from frontdesk.mcp.server import McpServer
from frontdesk.mcp.transport import count_messages
from frontdesk.operations import Operation
from frontdesk.paging import MAX_AGENT_REPLY_BYTES, MAX_PROGRAM_REPLY_BYTES
from frontdesk.problems import Problem
from frontdesk.web.app import App
from frontdesk.web.event_size import check_event_size
from frontdesk.web.origins import OriginPolicy, no_origin
from frontdesk.web.paths import GATEWAY_MCP, GATEWAY_OPENAPI
from frontdesk.web.request import BodyLimit, Request
from frontdesk.web.routes import Route, find_route, json_response, mcp_route, rest_route

# This fits in a Lambda event, and holds a file of 4 MiB as base64.
BODY_LIMIT = BodyLimit(6_000_000, HOW_TO_UPLOAD)

Tool = Operation[Any, Any, Any]

CAPABILITY_TOOLS: list[Tool] = [*capability_tools.OPERATIONS]
ASSET_TOOLS: list[Tool] = [*asset_api.OPERATIONS]
ALL_TOOLS = [*CAPABILITY_TOOLS, *ASSET_TOOLS]
KEYED_ROUTES: list[Route[Any]] = [*capability_api.ROUTES, *asset_api.ROUTES, rest_route(get_usage)]


def gateway_app(
    services: Services, *, record: Callable[[trace.Facts], None] | None = None, origins: OriginPolicy | None = None
) -> App:
    """Return the gateway. By default no web page may call it, since a page cannot keep a key secret."""
    settings = services.settings
    tools = _ToolRegistry(settings.namespace, dotted=settings.dotted_tool_names)
    mcp = mcp_route(GATEWAY_MCP, tools.server_for)
    routes = [_require_key(mcp, MAX_AGENT_REPLY_BYTES, entry_grant(settings.namespace))]
    routes += [_require_key(route, MAX_PROGRAM_REPLY_BYTES) for route in KEYED_ROUTES]
    # Backends call these routes with a task's token instead of a key.
    routes += [Route(route.method, route.path, route.handle) for route in callbacks.ROUTES]
    routes += asset_api.backend_routes(_admit_backend)
    routes.append(Route("GET", GATEWAY_OPENAPI, _serve_openapi))
    return App(partial(_handle, services, routes), origins or no_origin, BODY_LIMIT, record, mcp_path=GATEWAY_MCP)


def _handle(services: Services, routes: list[Route[GatewayContext]], request: Request) -> Response:
    route = find_route(routes, request)
    # An unknown path gets 404 even without a key. A 401 would send a client that probes for OAuth on to a sign-in.
    if route is None:
        resolution = f"MCP is at {GATEWAY_MCP}. {GATEWAY_OPENAPI} lists the rest."
        raise Problem(404, "ROUTE_NOT_FOUND", "No such route.", resolution)
    check_event_size(request)
    return route.handle(GatewayContext(services, request, time.monotonic()), request)


def _require_key(route: Route[CallerContext], max_result_bytes: int, entry: str | None = None) -> Route[GatewayContext]:
    """Wrap a route so that it runs only for an authorised caller. `entry` is a grant that the route needs."""

    def handle(context: GatewayContext, request: Request) -> Response:
        likely = likely_item(request)
        reader = RequestReader([(context.services.access_table, likely)] if likely else [])
        caller = context.services.access.admit(request, entry=entry, reader=reader)
        caller_context = CallerContext(context.services, request, context.started, caller, max_result_bytes, reader)
        return _with_quota_state(route, caller_context)

    return Route(route.method, route.path, handle)


def _with_quota_state(route: Route[CallerContext], context: CallerContext) -> Response:
    """Handle the request, and say in the reply's headers what is left of the caller's quotas."""
    quotas = context.caller.quotas
    try:
        response = route.handle(context, context.request)
    except Problem as problem:
        problem.headers = {**problem.headers, **quotas.headers}
        raise
    # A tool turns a refusal into its result. That suits only a batch, whose other calls may have run.
    if quotas.refusal and count_messages(context.request.content) == 1:
        raise quotas.refusal
    response.headers.update(quotas.headers)
    return response


def _admit_backend(context: GatewayContext, task_id: str, token: str | None) -> asset_api.BackendAssetContext:
    task, caller = context.capabilities.authoriser.authorise_assets(task_id, token)
    scope = AssetScope(caller, task.id, frozenset(task.assets))
    return asset_api.BackendAssetContext(context.services.assets, scope)


class _ToolRegistry:
    """The tools by name. Each can be called as `NAMESPACE_tool` or `NAMESPACE.tool`, and one spelling is listed."""

    def __init__(self, namespace: str, *, dotted: bool) -> None:
        def by_name(tools: Iterable[Tool], separator: str) -> dict[str, Tool]:
            return {f"{namespace}{separator}{tool.name}": tool for tool in tools}

        listed_separator = "." if dotted else "_"
        self._namespace = namespace
        self._all_spellings = by_name(ALL_TOOLS, ".") | by_name(ALL_TOOLS, "_")
        self._listed_with_assets = by_name(ALL_TOOLS, listed_separator)
        self._listed_without_assets = by_name(CAPABILITY_TOOLS, listed_separator)

    def server_for(self, context: CallerContext) -> McpServer[CallerContext]:
        """List the asset tools only to a caller who may use them. Any other who calls one is refused by the tool."""
        listed = self._listed_without_assets
        if context.caller.may(ASSET_SERVICE):
            listed = self._listed_with_assets
        return McpServer(
            self._namespace,
            context,
            listed,
            unlisted_tools=self._all_spellings,
            extras=NamedTools(context),
            malformed_status=200,
        )


def _serve_openapi(context: GatewayContext, request: Request) -> Response:
    """This needs no key, since the document describes Frontdesk's own routes and names no capability."""
    from frontdesk.gateway.openapi import describe_gateway  # Few requests need it, so a cold start skips it.

    document = describe_gateway(context.namespace, context.origin, [*ALL_TOOLS, get_usage])
    return json_response(to_json(document))

"""The gateway app: every feature behind one key check, over MCP and REST."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from pydantic_core import to_json
from starlette.responses import Response

from frontdesk import trace
from frontdesk.access.caller import ASSET_SERVICE, entry_grant
from frontdesk.assets import api as asset_api
from frontdesk.assets.limits import HOW_TO_UPLOAD
from frontdesk.assets.scope import AssetScope
from frontdesk.capabilities import api as capability_api
from frontdesk.capabilities import callbacks
from frontdesk.capabilities import tools as capability_tools
from frontdesk.capabilities.reply_limits import MAX_AGENT_REPLY_BYTES, MAX_PROGRAM_REPLY_BYTES
from frontdesk.gateway.context import CallerContext, GatewayContext
from frontdesk.gateway.services import Services
from frontdesk.mcp.server import Server
from frontdesk.operations import Operation
from frontdesk.problems import Problem
from frontdesk.web.app import App
from frontdesk.web.event_size import check_event_size
from frontdesk.web.origins import OriginPolicy, no_origin
from frontdesk.web.paths import GATEWAY_API
from frontdesk.web.request import BodyLimit, Request
from frontdesk.web.routes import Route, find_route, json_response, mcp_route

MCP_PATH = f"{GATEWAY_API}/mcp"
OPENAPI_PATH = f"{GATEWAY_API}/openapi.json"
# What fits a Lambda event: a file of 4 MB, as base64.
BODY_LIMIT = BodyLimit(6_000_000, HOW_TO_UPLOAD)

Tool = Operation[Any, Any, Any]

CAPABILITY_TOOLS: list[Tool] = [*capability_tools.OPERATIONS]
ASSET_TOOLS: list[Tool] = [*asset_api.OPERATIONS]
ALL_TOOLS = [*CAPABILITY_TOOLS, *ASSET_TOOLS]
KEYED_ROUTES: list[Route[Any]] = [*capability_api.ROUTES, *asset_api.ROUTES]


def gateway_app(
    services: Services, *, record: Callable[[trace.Facts], None] | None = None, origins: OriginPolicy | None = None
) -> App:
    """By default no web page may call it, since a page cannot keep a key."""
    settings = services.settings
    mcp = mcp_route(MCP_PATH, _Toolbox(settings.namespace, dotted=settings.dotted_tool_names).server)
    routes: list[Route[GatewayContext]] = [
        _keyed(mcp, MAX_AGENT_REPLY_BYTES, entry_grant(settings.namespace)),
        *(_keyed(route, MAX_PROGRAM_REPLY_BYTES) for route in KEYED_ROUTES),
        # A task's token stands in for a key on these.
        *(Route[GatewayContext](route.method, route.path, route.handle) for route in callbacks.ROUTES),
        *asset_api.backend_routes(_admit_backend),
        Route("GET", OPENAPI_PATH, _openapi),
    ]
    return App(partial(_handle, services, routes), origins or no_origin, BODY_LIMIT, record, mcp_path=MCP_PATH)


def _handle(services: Services, routes: list[Route[GatewayContext]], request: Request) -> Response:
    route = find_route(routes, request)
    if route is None:  # Also for OAuth probes, which a 401 would send on to a sign-in that does not exist.
        raise Problem(404, "ROUTE_NOT_FOUND", "No such route.", f"MCP is at {MCP_PATH}. {OPENAPI_PATH} lists the rest.")
    check_event_size(request)
    return route.handle(GatewayContext(services, request, time.monotonic()), request)


def _keyed(route: Route[CallerContext], max_result_bytes: int, entry: str | None = None) -> Route[GatewayContext]:
    def handle(context: GatewayContext, request: Request) -> Response:
        caller = context.services.access.admit(request, entry=entry)
        return route.handle(
            CallerContext(context.services, request, context.started, caller, max_result_bytes), request
        )

    return Route(route.method, route.path, handle)


def _admit_backend(context: GatewayContext, task_id: str, token: str | None) -> asset_api.BackendAssetContext:
    task, caller = context.capabilities.authoriser.authorise_assets(task_id, token)
    scope = AssetScope(caller, task.id, frozenset(task.assets))
    return asset_api.BackendAssetContext(context.services.assets, scope)


class _Toolbox:
    """Both spellings of a tool's name work, and one is listed. A tool that is not listed refuses for itself."""

    def __init__(self, namespace: str, *, dotted: bool) -> None:
        def named(tools: Iterable[Tool], separator: str) -> dict[str, Tool]:
            return {f"{namespace}{separator}{tool.name}": tool for tool in tools}

        listed = "." if dotted else "_"
        self.namespace = namespace
        self.callable = named(ALL_TOOLS, ".") | named(ALL_TOOLS, "_")
        self.with_assets = named(ALL_TOOLS, listed)
        self.without_assets = named(CAPABILITY_TOOLS, listed)

    def server(self, context: CallerContext) -> Server[CallerContext]:
        listed = self.with_assets if context.caller.may(ASSET_SERVICE) else self.without_assets
        return Server(self.namespace, context, listed, self.callable, malformed_status=200)


def _openapi(context: GatewayContext, request: Request) -> Response:
    """Needs no key: it describes Frontdesk's own routes, and names no capability."""
    from frontdesk.gateway.openapi import describe_gateway  # Few cold starts need it.

    return json_response(to_json(describe_gateway(context.namespace, context.origin, ALL_TOOLS)))

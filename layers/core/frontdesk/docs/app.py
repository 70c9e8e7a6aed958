"""The docs app: access control, and routing to MCP, the JSON API, the discovery documents and the pages."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from starlette.responses import Response

from frontdesk import trace
from frontdesk.docs.context import DocsContext
from frontdesk.docs.markdown import asks_for_markdown, serve_page
from frontdesk.docs.metering import count_docs_calls
from frontdesk.docs.provider import ReleaseProvider
from frontdesk.docs.resources import PageResources
from frontdesk.docs.responses import deliver
from frontdesk.docs.tools import tools_for
from frontdesk.mcp.server import McpServer
from frontdesk.problems import Problem
from frontdesk.web.app import MAX_REPLY_BYTES, App
from frontdesk.web.origins import OriginPolicy, any_origin, listed_origins
from frontdesk.web.request import BodyLimit, Request
from frontdesk.web.routes import find_route, mcp_route

BODY_LIMIT = BodyLimit(65_536, "Send a shorter query.")
OAUTH_PROBE = re.compile(r"/\.well-known/(oauth-|openid-)")

# A meter counts a number of docs calls. It returns headers for the reply, or raises a Problem if a quota is used up.
Meter = Callable[[int], Mapping[str, str]]
Guard = Callable[[Request], Meter | None]


def docs_app(
    provider: ReleaseProvider,
    *,
    guard: Guard | None = None,
    origins: OriginPolicy | None = None,
    public_url: str | None = None,
    record: Callable[[trace.Facts], None] | None = None,
    reply_limit: int | None = MAX_REPLY_BYTES,
    has_gateway: bool = False,
) -> App:
    """With a `guard`, the docs are private: it raises a Problem for each request that may not read them."""

    def allowed_origins() -> tuple[str, ...]:
        release = provider.current()
        return release.manifest.settings.allowed_origins if release else ()

    if origins is None:
        origins = listed_origins(allowed_origins) if guard else any_origin
    handler = DocsHandler(provider, guard, (public_url or "").rstrip("/"), has_gateway)
    return App(handler.handle, origins, BODY_LIMIT, record, reply_limit)


@dataclass(frozen=True)
class DocsHandler:
    provider: ReleaseProvider
    guard: Guard | None
    public_url: str
    has_gateway: bool

    def handle(self, request: Request) -> Response:
        if OAUTH_PROBE.search(request.path) or (request.method, request.path) == ("POST", "/register"):
            raise Problem(
                404, "NO_OAUTH", "There is no OAuth at this path.", "Where a key is needed, send it as a Bearer token."
            )
        origin = self.public_url or request.origin
        meter = None
        try:
            if self.guard:
                meter = self.guard(request)
        except Problem as refusal:
            return self._how_to_connect(request, origin, refusal)
        release = self.provider.current()
        if release is None:
            advice = "The owner can publish some with `frontdesk publish DOCS`."
            unpublished = Problem(503, "NOTHING_PUBLISHED", "There are no docs yet.", advice)
            return self._how_to_connect(request, origin, unpublished)

        trace.note(release=release.manifest.id)
        context = DocsContext(release, origin, private=self.guard is not None, has_gateway=self.has_gateway)
        response = self._answer(context, request)
        if meter:
            calls = count_docs_calls(request, response, context.urls.mcp_route)
            if calls:
                response.headers.update(meter(calls))
        return response

    def _answer(self, context: DocsContext, request: Request) -> Response:
        if request.path == context.urls.mcp_route:
            route = find_route([mcp_route(request.path, _mcp_server)], request)
            if route:
                return route.handle(context, request)
        response = deliver(self.provider, context, request, _answer_http(context, request))
        if response.status_code == 200:
            response.headers.setdefault("cache-control", "public, max-age=0, must-revalidate")
        if context.private:
            response.headers["cache-control"] = "private, no-store"
        return response

    def _how_to_connect(self, request: Request, origin: str, refusal: Problem) -> Response:
        """Answer with the page at `/` or a server card, which reveal no content. For other paths, raise `refusal`."""
        from frontdesk.docs import discovery

        if request.method not in {"GET", "HEAD"}:
            raise refusal
        response = discovery.without_key(request, origin, self.provider.current(), private=self.guard is not None)
        if response is None:
            raise refusal
        return response


def _mcp_server(context: DocsContext) -> McpServer[DocsContext]:
    settings = context.settings
    return McpServer(
        settings.mcp_name,
        context,
        tools_for(settings.title),
        resources=PageResources(context),
        instructions=settings.mcp.instructions,
        public=not context.private,
    )


def _answer_http(context: DocsContext, request: Request) -> Response:
    """Answer any request but an MCP call. The imports are late, since most cold starts never need them."""
    if request.path.startswith("/api/docs/"):
        from frontdesk.docs import api

        route = find_route(api.ROUTES, request)
        if route:
            return route.handle(context, request)

    if not asks_for_markdown(context, request):
        from frontdesk.docs import discovery

        route = find_route(discovery.routes(context), request)
        if route:
            return route.handle(context, request)
    return serve_page(context, request)

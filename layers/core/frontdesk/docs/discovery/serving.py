"""The discovery documents and the page at `/` as replies."""

from collections.abc import Callable

from starlette.responses import Response

from frontdesk.docs import home
from frontdesk.docs.context import DocsContext
from frontdesk.docs.discovery import llms
from frontdesk.docs.discovery.catalogs import home_links
from frontdesk.docs.discovery.documents import DiscoveryDocument, documents, server_cards
from frontdesk.docs.discovery.site import LLMS_FULL, SERVER_CARD, DiscoverySite
from frontdesk.docs.provider import Release
from frontdesk.docs.responses import LargeDocument, cached_response
from frontdesk.docs.settings import DocsSettings, McpSettings
from frontdesk.docs.urls import DocsUrls
from frontdesk.web.app import MAX_REPLY_BYTES
from frontdesk.web.request import Request
from frontdesk.web.routes import Route


def routes(context: DocsContext) -> list[Route[DocsContext]]:
    """Return the routes that this release has. A feature that is switched off has no route."""
    site = DiscoverySite(
        context.release, context.origin, server=context.origin, private=context.private, has_gateway=context.has_gateway
    )
    offered = documents(site)
    handlers: dict[str, Callable[[DocsContext, Request], Response]] = {
        "/": lambda context, request: home.page(context, site.mcp_url, {"link": home_links(site)}),
        LLMS_FULL: lambda context, request: _full_text(context, site, offered[LLMS_FULL]),
    }
    mcp_url = site.mcp_url
    if mcp_url:
        handlers[home.SCRIPT] = lambda context, request: home.script(request, mcp_url, keyed=context.private)
        cards = server_cards(site.settings, site.website, mcp_url, keyed=context.private)
        offered[f"{context.urls.mcp_route}/server-card"] = cards.standard
    for path in offered:
        handlers.setdefault(path, lambda context, request: _reply(context, request.path, offered[request.path]))
    return [Route("GET", path, handle) for path, handle in handlers.items()]


def without_key(request: Request, origin: str, release: Release | None, *, private: bool) -> Response | None:
    """Return what anyone may see of private or unpublished docs, which is how to connect. None for other paths."""
    route = DocsUrls(release.directory, origin).mcp_route if release else McpSettings().route
    mcp_url = route and origin + route
    if request.path == "/":
        return home.private_page(origin, mcp_url) if release else home.unpublished_page()
    if mcp_url and request.path == home.SCRIPT:
        return home.script(request, mcp_url, keyed=private)
    if mcp_url and release and request.path in {SERVER_CARD, f"{route}/server-card"}:
        cards = server_cards(DocsSettings(title="Private docs"), origin, mcp_url, keyed=True)
        media_type, write = cards.well_known if request.path == SERVER_CARD else cards.standard
        return Response(write(), media_type=media_type)
    return None


def _full_text(context: DocsContext, site: DiscoverySite, document: DiscoveryDocument) -> Response:
    if llms.full_text_size(site) <= MAX_REPLY_BYTES:
        return _reply(context, LLMS_FULL, document)
    return LargeDocument(context, LLMS_FULL, document.media_type, lambda: llms.full_text(site))


def _reply(context: DocsContext, path: str, document: DiscoveryDocument) -> Response:
    return cached_response(context, path, document.media_type, document.write)

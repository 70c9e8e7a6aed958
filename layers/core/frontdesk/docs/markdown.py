"""Pages over plain HTTP. Requests that match no other route end here, so this also writes the 404 replies."""

from urllib.parse import quote

from starlette.responses import Response

from frontdesk import trace
from frontdesk.docs.context import DocsContext
from frontdesk.docs.directory import PageMatch
from frontdesk.docs.resources import MARKDOWN
from frontdesk.docs.tools.reading import page_not_found
from frontdesk.problems import Problem
from frontdesk.web.caching import parse_accept_header
from frontdesk.web.request import Request

API_LINKS = [{"href": "/openapi.json", "label": "OpenAPI document"}, {"href": "/api/docs/pages.json", "label": "Pages"}]


def asks_for_markdown(context: DocsContext, request: Request) -> bool:
    """Whether a page should answer even where one of our own documents has the same path."""
    asks = request.path.endswith(".md") or (request.path == "/" and _prefers_markdown(request))
    return asks and _find(context, request) is not None


def serve_page(context: DocsContext, request: Request) -> Response:
    found = _find(context, request)
    if found is None:
        raise _not_found(context, request)
    if request.method not in {"GET", "HEAD"}:
        raise Problem(405, "METHOD_NOT_ALLOWED", "Pages can only be read.", "Use GET.", headers={"Allow": "GET"})
    trace.note(route="/{route}.md")
    page = context.release.files.pages[found.number]
    markdown = context.release.files.text(found.number)
    links = [
        _link(context.urls.page(page, found.route), 'rel="canonical"'),
        _link(context.urls.json(page, found.route), 'rel="alternate"; type="application/json"'),
        _link(f"{context.origin}/llms.txt", 'rel="describedby"; type="text/plain"'),
    ]
    headers = {"link": ", ".join(links), "vary": "Accept", "x-markdown-tokens": str(len(markdown) // 4)}
    return Response(markdown, headers=headers, media_type=MARKDOWN)


def _prefers_markdown(request: Request) -> bool:
    weights = parse_accept_header(request.header.get("accept", ""))
    markdown = max(weights.get(MARKDOWN, 0), weights.get("text/x-markdown", 0))
    return markdown > 0 and markdown >= weights.get("text/html", 0)


def _find(context: DocsContext, request: Request) -> PageMatch | None:
    return context.urls.find(context.origin + quote(request.path))


def _link(url: str, parameters: str) -> str:
    return f"<{quote(url, safe='/:%@+,=[]$')}>; {parameters}"


def _not_found(context: DocsContext, request: Request) -> Problem:
    if request.path.startswith("/api/") and not request.path.endswith(".md"):
        resolution = "The routes are in /openapi.json."
        return Problem(404, "API_ROUTE_NOT_FOUND", "No such API route.", resolution, members={"links": API_LINKS})
    if request.method in {"GET", "HEAD"}:
        return page_not_found(context, request.path)
    resolution = (
        f"MCP is at {context.origin}{context.urls.mcp_route}."
        if context.urls.mcp_route
        else "MCP is switched off here."
    )
    return Problem(404, "ROUTE_NOT_FOUND", "Nothing here takes this request.", resolution)

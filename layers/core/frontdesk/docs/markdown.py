"""Pages over plain HTTP. This is the last door, so it also says what to try when nothing is there."""

from urllib.parse import quote

from starlette.responses import Response

from frontdesk import trace
from frontdesk.docs.directory import Found
from frontdesk.docs.resources import MARKDOWN
from frontdesk.docs.tools.reading import page_not_found
from frontdesk.docs.visit import Visit
from frontdesk.problems import Problem
from frontdesk.web.caching import parse_accept_header
from frontdesk.web.request import Request

API_LINKS = [{"href": "/openapi.json", "label": "OpenAPI document"}, {"href": "/api/docs/pages.json", "label": "Pages"}]


def asks_for_markdown(visit: Visit, request: Request) -> bool:
    """Whether a page should answer even where one of our own documents has the same path."""
    wanted = _prefers_markdown(request) if request.path == "/" else request.path.endswith(".md")
    return wanted and _find(visit, request) is not None


def serve_page(visit: Visit, request: Request) -> Response:
    files, found = visit.release.files, _find(visit, request)
    if found is None:
        raise _nothing_here(visit, request)
    if request.method not in {"GET", "HEAD"}:
        raise Problem(405, "METHOD_NOT_ALLOWED", "Pages can only be read.", "Use GET.", headers={"Allow": "GET"})
    trace.note(route="/{route}.md")
    page, markdown = files.pages[found.number], files.text(found.number)
    links = [
        _link(visit.page_url(page, found.route), 'rel="canonical"'),
        _link(visit.json_url(page, found.route), 'rel="alternate"; type="application/json"'),
        _link(f"{visit.origin}/llms.txt", 'rel="describedby"; type="text/plain"'),
    ]
    headers = {"link": ", ".join(links), "vary": "Accept", "x-markdown-tokens": str(len(markdown) // 4)}
    return Response(markdown, headers=headers, media_type=MARKDOWN)


def _prefers_markdown(request: Request) -> bool:
    weights = parse_accept_header(request.header.get("accept", ""))
    markdown = max(weights.get(MARKDOWN, 0), weights.get("text/x-markdown", 0))
    return markdown > 0 and markdown >= weights.get("text/html", 0)


def _find(visit: Visit, request: Request) -> Found | None:
    return visit.find(visit.origin + quote(request.path))


def _link(url: str, parameters: str) -> str:
    return f"<{quote(url, safe='/:%@+,=[]$')}>; {parameters}"


def _nothing_here(visit: Visit, request: Request) -> Problem:
    if request.path.startswith("/api/") and not request.path.endswith(".md"):
        resolution = "The routes are in /openapi.json."
        return Problem(404, "API_ROUTE_NOT_FOUND", "No such API route.", resolution, members={"links": API_LINKS})
    if request.method in {"GET", "HEAD"}:
        return page_not_found(visit, request.path)
    resolution = f"MCP is at {visit.origin}{visit.mcp_route}." if visit.mcp_route else "MCP is switched off here."
    return Problem(404, "ROUTE_NOT_FOUND", "Nothing here takes this request.", resolution)

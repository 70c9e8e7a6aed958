"""Which requests to private docs count as work. Searches and page reads do, and handshakes and listings do not."""

from typing import Any

from pydantic_core import from_json
from starlette.responses import Response

from frontdesk.web.request import Request

WORK_TOOLS = ("search_docs", "get_page")
FREE_PATHS = frozenset(
    {
        "/",
        "/api/docs/navigation.json",
        "/api/docs/pages.json",
        "/connect.js",
        "/llms.txt",
        "/openapi.json",
        "/robots.txt",
        "/sitemap.xml",
        "/skill.md",
    }
)


def count_docs_calls(request: Request, response: Response, mcp_route: str | None) -> int:
    if response.status_code >= 400:
        return 0
    path = request.path
    if path == mcp_route and request.method == "POST":
        return sum(map(_is_work, _messages(request)))
    if path in FREE_PATHS or path == f"{mcp_route}/server-card" or path.startswith("/.well-known/"):
        return 0
    return 1


def _messages(request: Request) -> list[Any]:
    parsed = from_json(request.content)
    if isinstance(parsed, list):
        return parsed
    return [parsed]


def _is_work(message: Any) -> bool:
    match message:
        case {"id": _, "method": "resources/read"}:
            return True
        case {"id": _, "method": "tools/call", "params": {"name": name}}:
            return name in WORK_TOOLS
    return False

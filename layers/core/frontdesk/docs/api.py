"""The JSON API: the tools' logic, for programs that do not speak MCP."""

from dataclasses import replace
from typing import Any

from pydantic import Field
from starlette.responses import Response

from frontdesk import GENERATOR, trace
from frontdesk.content import Page
from frontdesk.docs.context import DocsContext
from frontdesk.docs.paging import list_in_scope
from frontdesk.docs.responses import cached_response
from frontdesk.docs.scopes import scope_of
from frontdesk.docs.tools import searching
from frontdesk.docs.tools.browsing import Navigation, TreeArguments, navigation_of
from frontdesk.docs.tools.listing import ListArguments, ListedPage
from frontdesk.docs.tools.reading import find_page, section_span
from frontdesk.docs.tools.replies import reference_fields
from frontdesk.models import Arguments, Model, TextOrNull
from frontdesk.operations import Operation, Rest, operation
from frontdesk.problems import Problem
from frontdesk.web.request import Request
from frontdesk.web.routes import JSON, Route, rest_route

MAX_INDEX_PAGES = 5_000
MAX_INDEX_BYTES = 4_000_000


class PageSummary(ListedPage):
    locale: str
    source: str
    markdown_url: str
    json_url: str = Field(serialization_alias="json")


class PagesIndex(Model):
    count: int
    total: int
    generator: str
    site: TextOrNull
    pages: list[PageSummary]
    next_cursor: str | None = None


class IndexArguments(ListArguments):
    version: str | None = Field("all", description="An archived version's id, or `current`.")


class PageArguments(Arguments):
    route: str = Field(description="The page's route without its leading slash; `index` for the home page.")
    section: str | None = Field(None, description="Only this section and its subsections, by its anchor or heading.")


class PageDocument(PageSummary):
    markdown: str


class QueryArguments(searching.SearchArguments):
    query: str = Field(pattern=r"\S", description="A question, keywords, an identifier or a pasted error message.")
    limit: searching.Limit = Field(
        searching.DEFAULT_HITS, allow_inf_nan=False, description=f"How many pages, up to {searching.MAX_HITS}."
    )


@operation("List pages", rest=Rest("GET", "/api/docs/pages.json"))
def list_pages(context: DocsContext, arguments: IndexArguments) -> PagesIndex:
    """Every listed page in route order, up to 5,000 at a time."""
    directory = context.release.directory
    scope = scope_of(context, arguments)

    def describe(page: Page) -> PageSummary:
        return PageSummary(**summary_fields(context, page))

    pages, cursor = list_in_scope(
        directory, scope, arguments.cursor, describe, budget=MAX_INDEX_BYTES, limit=MAX_INDEX_PAGES
    )
    return PagesIndex(
        count=len(pages),
        total=len(directory.select(scope)),
        generator=GENERATOR,
        site=context.settings.site or "",
        pages=pages,
        next_cursor=cursor,
    )


@operation("Get a page", rest=Rest("GET", "/api/docs/pages/{route:path}.json"))
def get_page(context: DocsContext, arguments: PageArguments) -> PageDocument:
    """A page's summary and all of its Markdown, or that of one section."""
    files = context.release.files
    found = find_page(context, f"/{arguments.route.lstrip('/')}")
    fields = summary_fields(context, files.pages[found.number], found.route)
    span = range(files.sizes[found.number])
    if arguments.section:
        span = section_span(files.outline(found.number), arguments.section, span.stop)
    return PageDocument(**fields, markdown=files.text(found.number, span.start, span.stop).decode())


@operation("Get navigation", rest=Rest("GET", "/api/docs/navigation.json"))
def get_navigation(context: DocsContext, arguments: TreeArguments) -> Navigation:
    """The whole tree of groups and pages."""
    return navigation_of(context, arguments)


search_docs = replace(
    searching.search_docs,
    description="The best pages first, each with an excerpt. The best have `content`: the Markdown that answers.",
    input=QueryArguments,
    rest=Rest("GET", "/api/docs/search", query_names={"query": "q"}),
)


def summary_fields(context: DocsContext, page: Page, route: str | None = None) -> dict[str, Any]:
    """Return the fields of a PageSummary. Programs read them, so they are not shortened as in a tool's reply."""
    return reference_fields(context, page, route) | {
        "title": page.title,
        "facets": page.facets or None,
        "description": page.description or None,
        "last_modified": page.last_modified or "",
        "locale": page.locale,
        "source": page.source,
        "markdown_url": context.urls.markdown(page, route),
        "json_url": context.urls.json(page, route),
    }


def _search(context: DocsContext, request: Request) -> Response:
    if not (request.query_params.get("q") or request.query_params.get("query", "")).strip():
        raise Problem(400, "MISSING_QUERY", "The search has no query.", "Add one: /api/docs/search?q=install.")
    return _SEARCH_ROUTE.handle(context, request)


def _cached_route(listing: Operation[DocsContext, Any, Any]) -> Route[DocsContext]:
    route = rest_route(listing)

    def handle(context: DocsContext, request: Request) -> Response:
        trace.note(operation=listing.name)
        name = f"{route.path}?{request.scope['query_string']!r}"

        def write() -> bytes:
            return bytes(route.handle(context, request).body)

        return cached_response(context, name, f"{JSON}; charset=utf-8", write)

    return replace(route, handle=handle)


_SEARCH_ROUTE = rest_route(search_docs)

OPERATIONS: list[Operation[DocsContext, Any, Any]] = [search_docs, list_pages, get_page, get_navigation]
ROUTES = [
    replace(_SEARCH_ROUTE, handle=_search),
    rest_route(get_page),
    _cached_route(list_pages),
    _cached_route(get_navigation),
]

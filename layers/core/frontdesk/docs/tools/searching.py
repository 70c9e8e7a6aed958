"""The `search_docs` tool."""

from typing import Annotated

from pydantic import AfterValidator, Field

from frontdesk import trace
from frontdesk.content import Scope
from frontdesk.docs.context import DocsContext
from frontdesk.docs.paging import PAYLOAD_BYTES, json_size
from frontdesk.docs.scopes import PageFilters, chosen_locale, filter_hints, scope_of
from frontdesk.docs.tools.replies import PageReference, reference_fields, text_blocks, usable_anchor
from frontdesk.models import Model
from frontdesk.operations import operation
from frontdesk.paging import take_within_budget
from frontdesk.problems import shorten
from frontdesk.search.results import Hit, Results

MAX_HITS = 20

Limit = Annotated[float, AfterValidator(lambda limit: min(max(limit, 1), MAX_HITS))]


class SearchArguments(PageFilters):
    query: str = Field(description="A question, keywords, an identifier or a pasted error message.")
    limit: Limit = Field(
        8,
        allow_inf_nan=False,
        description="How many pages to return.",
        json_schema_extra={"type": "integer", "minimum": 1, "maximum": MAX_HITS},
    )


class SearchHit(PageReference):
    section: str | None = None
    anchor: str | None = None
    excerpt: str
    fallback: bool | None = None  # true if the page has no translation into the locale that was asked for


class SearchResponse(Model):
    count: int
    query: str
    results: list[SearchHit]
    hint: str | None = None


@operation("Search documentation", present=lambda found: text_blocks(found.results, hint=found.hint))
def search_docs(context: DocsContext, arguments: SearchArguments) -> SearchResponse:
    """Search the docs. Returns the best pages first, each with the passage that matched and its section.
    To read on, pass a hit's route, or route#anchor for just that section, to get_page."""
    query = arguments.query.strip()
    limit = int(arguments.limit)
    scope = scope_of(context, arguments, with_fallbacks=True)
    found = _search(context, query, limit, scope)
    trace.note(hits=len(found.hits), query=query)

    locale = chosen_locale(context.settings, arguments.locale)
    described = (_describe(context, hit, locale) for hit in found.hits)
    hits, _ = take_within_budget(described, json_size, PAYLOAD_BYTES)
    hints = filter_hints(context, arguments)
    if found.corrected_query:
        hints.append(f"Searched for {shorten(found.corrected_query)!r}.")
    if found.caveat:
        hints.append(found.caveat)
    if not hits:
        hints.append(_no_hits_hint(context, query, scope))
    return SearchResponse(count=len(hits), query=query, results=hits, hint=" ".join(hints) or None)


def _search(context: DocsContext, query: str, limit: int, scope: Scope) -> Results:
    if query:
        return context.release.search.search(query, limit, scope)
    # An empty query matches every page.
    pages = context.release.files.pages
    numbers = [number for number in context.release.directory.select(scope) if pages[number].searchable][:limit]
    return Results([Hit(number, "", "", shorten(pages[number].description)) for number in numbers])


def _describe(context: DocsContext, hit: Hit, locale: str | None) -> SearchHit:
    page = context.release.files.pages[hit.page]
    fallback_route = page.fallback_routes.get(locale or "")
    below_title = hit.heading and hit.heading != page.title
    return SearchHit(
        **reference_fields(context, page, fallback_route),
        section=shorten(hit.heading) if below_title else None,
        anchor=usable_anchor(hit.anchor) if below_title else None,
        excerpt=hit.excerpt,
        fallback=True if fallback_route else None,
    )


def _no_hits_hint(context: DocsContext, query: str, scope: Scope) -> str:
    elsewhere = []
    if query and scope:
        elsewhere = context.release.search.search(query, 3).hits
    if elsewhere:
        routes = ", ".join(context.release.files.pages[hit.page].route for hit in elsewhere)
        return f"Nothing matches within these filters and this version. Outside them: {routes}."
    return "Nothing matches. Try other words, or see what the docs cover with get_navigation or list_pages."

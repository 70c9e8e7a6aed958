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

DEFAULT_HITS = 8
MAX_HITS = 20
DEFAULT_MAX_CHARS = 8_000
MAX_CHARS = 100_000
MAX_COUNTED_QUERY_CHARS = 500
MIN_EXCERPT_CHARS = 40
WEAK_HINT = "These docs probably do not cover this: no page matches most of the query."

Limit = Annotated[float, AfterValidator(lambda limit: min(max(limit, 1), MAX_HITS))]


class SearchArguments(PageFilters):
    query: str = Field(description="A question, keywords, an identifier or a pasted error message.")
    limit: Limit = Field(
        DEFAULT_HITS,
        allow_inf_nan=False,
        description="How many pages to return.",
        json_schema_extra={"type": "integer", "minimum": 1, "maximum": MAX_HITS},
    )
    max_chars: int = Field(
        DEFAULT_MAX_CHARS,
        ge=1,
        description="The most characters in the reply. It shortens `content`, and never drops a hit.",
    )


class SearchHit(PageReference):
    section: str | None = None
    anchor: str | None = None
    excerpt: str
    fallback: bool | None = None  # true if the page has no translation into the locale that was asked for
    content: str | None = None


class SearchResponse(Model):
    count: int
    query: str
    results: list[SearchHit]
    weak: bool | None = None  # true if the docs probably do not cover the query
    hint: str | None = None


def _present(found: SearchResponse) -> list[str]:
    return text_blocks(found.results, weak=found.weak, hint=found.hint)


@operation("Search documentation", present=_present)
def search_docs(context: DocsContext, arguments: SearchArguments) -> SearchResponse:
    """Search these docs. Pages come best first, and the best have `content`: their Markdown that most likely answers,
    with […] where text is left out. If it answers the question, use it and cite the hit's url: you need not call
    get_page. Otherwise pass a hit's route, or route#anchor for one section, to get_page. If a second block says
    `weak`, the docs probably do not cover the question: try other words, or say so, and do not guess."""
    query = arguments.query.strip()
    scope = scope_of(context, arguments, with_fallbacks=True)
    found = _search(context, query, int(arguments.limit), scope)
    trace.note(hits=len(found.hits), weak=found.weak, query=query)

    locale = chosen_locale(context.settings, arguments.locale)
    hits = [_describe(context, hit, locale) for hit in found.hits]
    hints = filter_hints(context, arguments)
    if found.corrected_query:
        hints.append(f"Searched for {shorten(found.corrected_query)!r}.")
    if found.caveat:
        hints.append(found.caveat)
    if not hits:
        hints.append(_no_hits_hint(context, query, scope))
    elif found.weak:
        hints.append(WEAK_HINT)
    hint = " ".join(hints) or None
    response = SearchResponse(count=len(hits), query=query, results=hits, weak=found.weak or None, hint=hint)
    _fit(response, found, min(arguments.max_chars, MAX_CHARS))
    return response


def _fit(response: SearchResponse, found: Results, max_chars: int) -> None:
    """Give the room that the hits leave to `content`. If they leave none, shorten their excerpts."""
    encoded = response.to_json()
    # MCP does not repeat the query, so a long one must not take the room of the content.
    room = max_chars - len(encoded) + max(len(response.query) - MAX_COUNTED_QUERY_CHARS, 0)
    if room > 0 and found.content:
        contents = found.content(room)
        for hit, described in zip(found.hits, response.results, strict=True):
            if contents.get(hit.page):
                described.content = contents[hit.page]
    elif room < 0:
        _shorten_excerpts(response.results, -room)
        if len(encoded.encode()) > PAYLOAD_BYTES:  # Only very long titles and facets can cause this.
            response.results, _ = take_within_budget(response.results, json_size, PAYLOAD_BYTES)
            response.count = len(response.results)


def _shorten_excerpts(hits: list[SearchHit], excess: int) -> None:
    """Take `excess` characters from the excerpts, starting with those of the worst hits."""
    for hit in reversed(hits):
        shortened = shorten(hit.excerpt, max(len(hit.excerpt) - excess, MIN_EXCERPT_CHARS))
        excess -= len(hit.excerpt) - len(shortened)
        hit.excerpt = shortened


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

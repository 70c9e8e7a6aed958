"""The `list_pages` tool."""

from pydantic import Field

from frontdesk.content import Page
from frontdesk.docs.context import DocsContext
from frontdesk.docs.navigation import MAX_DESCRIPTION_LENGTH
from frontdesk.docs.paging import list_in_scope
from frontdesk.docs.scopes import PageFilters, filter_hints, scope_of
from frontdesk.docs.tools.replies import (
    CONTINUE_HINT,
    PageReference,
    reference_fields,
    text_blocks,
    truncate_facets,
    truncate_values,
)
from frontdesk.models import Model, TextOrNull
from frontdesk.operations import operation
from frontdesk.problems import shorten

CONTENT_TYPES_BYTES = 600


class ListArguments(PageFilters):
    cursor: str | None = Field(None, description="The nextCursor of the previous reply.")


class ListedPage(PageReference):
    description: str | None = None
    last_modified: TextOrNull


class PageList(Model):
    pages: list[ListedPage]
    total: int
    next_cursor: str | None = None
    content_types: list[str]
    facets: dict[str, str | list[str]]
    hint: str | None = None


def _present(listed: PageList) -> list[str]:
    return text_blocks(listed.pages, **listed.model_dump(exclude={"pages"}))


@operation("List pages", present=_present)
def list_pages(context: DocsContext, arguments: ListArguments) -> PageList:
    """List pages in route order. A second block gives the total, the content types and facet values
    that you can filter by, and nextCursor when there are more pages."""
    directory = context.release.directory
    scope = scope_of(context, arguments)

    def describe(page: Page) -> ListedPage:
        fields = reference_fields(context, page)
        description = shorten(page.description, MAX_DESCRIPTION_LENGTH) or None
        return ListedPage(**fields, description=description, last_modified=page.last_modified or "")

    pages, cursor = list_in_scope(directory, scope, arguments.cursor, describe)
    facets = truncate_facets(directory.facets)
    hints = filter_hints(context, arguments)
    if not pages and not hints:
        hints.append(_empty_list_hint(context, arguments))
    if facets != directory.facets:
        hints.append("Only the first facet values are shown here; each page lists its own.")
    if cursor:
        hints.append(CONTINUE_HINT)
    return PageList(
        pages=pages,
        total=len(directory.select(scope)),
        next_cursor=cursor,
        content_types=truncate_values(directory.content_types, CONTENT_TYPES_BYTES),
        facets=facets,
        hint=" ".join(hints) or None,
    )


def _empty_list_hint(context: DocsContext, arguments: ListArguments) -> str:
    in_any_version = scope_of(context, arguments.model_copy(update={"version": "all"}))
    if context.release.directory.select(in_any_version):
        return "Only other versions have such pages. Set version to `all` to list them."
    return "No page matches all of these arguments. Leave one out."

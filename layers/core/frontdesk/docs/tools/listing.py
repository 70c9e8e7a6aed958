from pydantic import Field

from frontdesk.content import Page
from frontdesk.docs.context import DocsContext
from frontdesk.docs.navigation import LONGEST_DESCRIPTION
from frontdesk.docs.paging import page_through
from frontdesk.docs.scopes import Narrowing, remarks, scope_of
from frontdesk.docs.tools.blocks import CONTINUE, PageReference, reference_fields, some_facets, some_values, text_blocks
from frontdesk.models import Model, TextOrNull
from frontdesk.operations import operation
from frontdesk.problems import shorten

CONTENT_TYPES_BYTES = 600


class ListArguments(Narrowing):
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
    directory, scope = context.release.directory, scope_of(context, arguments)

    def describe(page: Page) -> ListedPage:
        fields = reference_fields(context, page)
        description = shorten(page.description, LONGEST_DESCRIPTION) or None
        return ListedPage(**fields, description=description, last_modified=page.last_modified or "")

    pages, cursor = page_through(directory, scope, arguments.cursor, describe)
    facets = some_facets(directory.facets)
    hints = remarks(context, arguments)
    if not pages and not hints:
        hints.append(_why_none(context, arguments))
    if facets != directory.facets:
        hints.append("Only the first facet values are shown here; each page lists its own.")
    return PageList(
        pages=pages,
        total=len(directory.select(scope)),
        next_cursor=cursor,
        content_types=some_values(directory.content_types, CONTENT_TYPES_BYTES),
        facets=facets,
        hint=" ".join([*hints, CONTINUE] if cursor else hints) or None,
    )


def _why_none(context: DocsContext, arguments: ListArguments) -> str:
    if context.release.directory.select(scope_of(context, arguments.model_copy(update={"version": "all"}))):
        return "Only other versions have such pages. Set version to `all` to list them."
    return "No page matches all of these arguments. Leave one out."

"""The `get_page` tool."""

import re
from contextlib import suppress

from pydantic import Field

from frontdesk.content import Page, Section
from frontdesk.docs.context import DocsContext
from frontdesk.docs.directory import URL_START, PageMatch
from frontdesk.docs.paging import PAYLOAD_BYTES, json_size
from frontdesk.docs.tools.replies import CONTINUE_HINT, text_blocks, truncate_facets, usable_anchor
from frontdesk.docs.windows import read_window
from frontdesk.models import Arguments, Model
from frontdesk.operations import operation
from frontdesk.paging import InvalidCursor, decode_cursor, encode_cursor, take_within_budget
from frontdesk.problems import Problem, shorten
from frontdesk.wording import listed

OUTLINE_BYTES = 3_500
MAX_CHARS = 1_000_000
MAX_DESCRIPTION_LENGTH = 500
MAX_NEAREST_PAGES = 5

_CURSOR_POSITION = re.compile(r"([0-9]{1,12})-([0-9]{1,12})")


class ReadArguments(Arguments):
    route: str = Field(description="A page's route or URL, such as `/guides/install`. Add `#anchor` for one section.")
    section: str | None = Field(None, description="Only this section, by its anchor or heading.")
    max_chars: int | None = Field(None, ge=1, description="The most characters to return. Default: about 32,000.")
    cursor: str | None = Field(None, description="The nextCursor of the previous reply.")


class OutlineEntry(Model):
    section: str
    anchor: str | None = None
    level: int


class PageMetadata(Model):
    """What the author said of the page in its front matter."""

    description: str | None = None
    content_type: str | None = None
    facets: dict[str, str | list[str]] | None = None
    last_modified: str | None = None


class AddedText(Model):
    """How many characters at each end of a window repeat a table's header or a fence, and are not the page's own."""

    before: int
    after: int


class Window(Model):
    markdown: str
    metadata: PageMetadata
    added: AddedText | None = None
    next_cursor: str | None = None
    outline: list[OutlineEntry] | None = None
    hint: str | None = None


def _present(window: Window) -> list[str]:
    paging = {"nextCursor": window.next_cursor, "hint": window.hint, "added": window.added, "outline": window.outline}
    return text_blocks(window.markdown, **window.metadata.model_dump(), **paging)


@operation("Get page Markdown", present=_present)
def get_page(context: DocsContext, arguments: ReadArguments) -> Window:
    """Read a page, or one section of it, as Markdown. Use it when the `content` of search_docs is not enough, or to
    follow a link. A long page comes in windows: a second block then gives its outline and nextCursor."""
    files = context.release.files
    match = find_page(context, arguments.route)
    page = files.pages[match.number]
    hints = []
    if match.route != page.route:
        hints.append(f"This page is not translated; it is shown in {page.locale}.")

    wanted = arguments.section or match.anchor
    listing = f"{files.digests[match.number]} {wanted}"
    span = range(files.sizes[match.number])
    metadata = PageMetadata()
    outline = []
    if arguments.cursor:
        span = _decode_span(listing, arguments.cursor, span)
    else:
        metadata = _metadata(page)
        outline = files.outline(match.number)
        if arguments.section:
            span = section_span(outline, arguments.section, span.stop)
        elif wanted:
            linked = _find_section(outline, wanted, span.stop)
            span = linked or span
            if linked is None:  # Links also point at anchors that are not headings.
                hints.append(f"No heading has the anchor {shorten(wanted)!r}, so this is the whole page.")

    max_chars = arguments.max_chars and min(arguments.max_chars, MAX_CHARS)
    part = read_window(files, match.number, span, max_bytes=PAYLOAD_BYTES - json_size(metadata), max_chars=max_chars)
    window = Window(markdown=part.markdown, metadata=metadata)
    if part.opening or part.closing:
        window.added = AddedText(before=len(part.opening), after=len(part.closing))
    if len(part.text) < len(span):
        # The cursor holds the section's end too, so that later windows need not read the outline.
        window.next_cursor = encode_cursor(listing, f"{span.start + len(part.text)}-{span.stop}")
        window.outline = _outline_entries([section for section in outline if section.start in span])
        hints += [CONTINUE_HINT, "Or ask for one section."]
    window.hint = " ".join(hints) or None
    return window


def find_page(context: DocsContext, reference: str) -> PageMatch:
    match = context.urls.find(reference)
    if match is None:
        raise page_not_found(context, reference)
    return match


def page_not_found(context: DocsContext, reference: str) -> Problem:
    resolution = "Find pages with search_docs or list_pages, or at /api/docs/pages.json."
    path = URL_START.sub("", reference[-200:]).removesuffix(".md")
    query = " ".join(re.findall(r"[^\W_]+", path))
    hits = []
    if query:
        with suppress(Problem):  # Search may be down while pages are not.
            hits = context.release.search.search(query, MAX_NEAREST_PAGES).hits
    if hits:
        routes = ", ".join(context.release.files.pages[hit.page].route for hit in hits)
        resolution = f"Nearest: {routes}. {resolution}"
    return Problem(404, "PAGE_NOT_FOUND", f"No page is at {shorten(reference)!r}.", resolution)


def _decode_span(listing: str, cursor: str, whole_page: range) -> range:
    position = _CURSOR_POSITION.fullmatch(decode_cursor(listing, cursor))
    if position is None:
        raise InvalidCursor
    span = range(int(position[1]), int(position[2]))
    if not span or span.stop > whole_page.stop:
        raise InvalidCursor
    return span


def _metadata(page: Page) -> PageMetadata:
    return PageMetadata(
        description=shorten(page.description, MAX_DESCRIPTION_LENGTH),
        content_type=None if page.content_type == "doc" else page.content_type,
        facets=truncate_facets(page.facets),
        last_modified=page.last_modified,
    )


def _find_section(outline: list[Section], wanted: str, page_size: int) -> range | None:
    """Return the range of a section with its subsections. Sections that share the anchor are all in the range."""
    if not wanted:
        return None
    anchor = wanted.removeprefix("#")
    matches = [section for section in outline if section.anchor and section.anchor == anchor]
    if not matches:
        name = wanted.lstrip("# ").strip().casefold()
        matches = [section for section in outline if _has_name(section, name)][:1]
    if not matches:
        return None
    last = matches[-1]
    ends = (section.start for section in outline if section.start > last.start and section.level <= last.level)
    return range(matches[0].start, next(ends, page_size))


def _has_name(section: Section, name: str) -> bool:
    """A hit shows a long heading shortened, so that form counts too."""
    names = (section.heading, shorten(section.heading), section.anchor)
    return section.level > 0 and name in map(str.casefold, names)


def section_span(outline: list[Section], wanted: str, page_size: int) -> range:
    """Return the range of a section that must exist."""
    span = _find_section(outline, wanted, page_size)
    if span is None:
        names = listed(section.anchor or section.heading for section in outline if section.level)
        raise Problem(404, "SECTION_NOT_FOUND", f"The page has no section {shorten(wanted)!r}.", f"It has: {names}.")
    return span


def _outline_entries(sections: list[Section]) -> list[OutlineEntry]:
    """Return as many levels of the outline as fit. If only the title fits, add the first headings below it."""
    sections = [section for section in sections if section.level]
    shown: list[OutlineEntry] = []
    for deepest in sorted({section.level for section in sections}):
        entries = (_outline_entry(section) for section in sections if section.level <= deepest)
        fitting, has_more = take_within_budget(entries, json_size, OUTLINE_BYTES)
        if has_more:
            return shown if len(shown) > 1 else fitting
        shown = fitting
    return shown


def _outline_entry(section: Section) -> OutlineEntry:
    return OutlineEntry(section=shorten(section.heading), anchor=usable_anchor(section.anchor), level=section.level)

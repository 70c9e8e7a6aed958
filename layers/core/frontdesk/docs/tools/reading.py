import re
from contextlib import suppress

from pydantic import Field

from frontdesk.content import Page, Section
from frontdesk.docs.context import DocsContext
from frontdesk.docs.directory import URL_START, PageMatch
from frontdesk.docs.paging import PAYLOAD_BYTES, fitting, json_size, make_cursor, read_offset
from frontdesk.docs.tools.blocks import CONTINUE, some_facets, text_blocks, usable_anchor
from frontdesk.docs.windows import window_end
from frontdesk.models import Arguments, Model
from frontdesk.operations import operation
from frontdesk.problems import Problem, shorten
from frontdesk.wording import listed

OUTLINE_BYTES = 3_500
MOST_CHARS = 1_000_000


class ReadArguments(Arguments):
    route: str = Field(description="A page's route or URL, such as `/guides/install`. Add `#anchor` for one section.")
    section: str | None = Field(None, description="Only this section, by its anchor or heading.")
    max_chars: int | None = Field(None, ge=1, description="The most characters to return. Default: about 32,000.")
    cursor: str | None = Field(None, description="The nextCursor of the previous reply.")


class Heading(Model):
    section: str
    anchor: str | None = None
    level: int


class About(Model):
    """What the author said of the page in its front matter."""

    description: str | None = None
    content_type: str | None = None
    facets: dict[str, str | list[str]] | None = None
    last_modified: str | None = None


class Window(Model):
    markdown: str
    about: About
    next_cursor: str | None = None
    outline: list[Heading] | None = None
    hint: str | None = None


def _present(window: Window) -> list[str]:
    more = {"nextCursor": window.next_cursor, "hint": window.hint, "outline": window.outline}
    return text_blocks(window.markdown, **window.about.model_dump(), **more)


@operation("Get page Markdown", present=_present)
def get_page(context: DocsContext, arguments: ReadArguments) -> Window:
    """Read a page, or one section of it, as Markdown. A long page comes in windows: a second block
    then gives its outline and nextCursor."""
    files, found = context.release.files, find_page(context, arguments.route)
    page, outline = files.pages[found.number], files.outline(found.number)
    text = files.text(found.number)
    markdown = text.decode()
    if not text.isascii():
        outline = [section._replace(start=len(text[: section.start].decode())) for section in outline]
    hints = [] if found.route == page.route else [f"This page is not translated; it is shown in {page.locale}."]

    wanted = arguments.section or found.anchor
    span = _span(outline, wanted, len(markdown)) if wanted else None
    if span is None and arguments.section:
        sections = listed(section.anchor or section.heading for section in outline if section.level)
        raise Problem(404, "SECTION_NOT_FOUND", f"The page has no section {shorten(wanted)!r}.", f"It has: {sections}.")
    if span is None and wanted:  # Links also point at anchors that are not headings.
        hints.append(f"No heading has the anchor {shorten(wanted)!r}, so this is the whole page.")
    span = span or range(len(markdown))

    subject = f"{files.digests[found.number]} {span}"
    start = read_offset(subject, arguments.cursor, span) if arguments.cursor else span.start
    about = About() if arguments.cursor else _about(page)
    limit = start + _room(markdown, start, arguments.max_chars, PAYLOAD_BYTES - json_size(about))
    if limit >= span.stop:
        return Window(markdown=markdown[start : span.stop], about=about, hint=" ".join(hints) or None)
    end = window_end(markdown, max(section.start for section in outline if section.start <= start), start, limit)
    return Window(
        markdown=markdown[start:end],
        about=about,
        next_cursor=make_cursor(subject, end),
        outline=None if arguments.cursor else _headings([section for section in outline if section.start in span]),
        hint=" ".join([*hints, CONTINUE, "Or ask for one section."]),
    )


def find_page(context: DocsContext, reference: str) -> PageMatch:
    if found := context.urls.find(reference):
        return found
    raise page_not_found(context, reference)


def page_not_found(context: DocsContext, reference: str) -> Problem:
    resolution = "Find pages with search_docs or list_pages, or at /api/docs/pages.json."
    words = " ".join(re.findall(r"[^\W_]+", URL_START.sub("", reference[-200:]).removesuffix(".md")))
    with suppress(Problem):  # Search may be down while pages are not.
        if words and (hits := context.release.search.search(words, 5).hits):
            resolution = (
                f"Nearest: {', '.join(context.release.files.pages[hit.page].route for hit in hits)}. {resolution}"
            )
    return Problem(404, "PAGE_NOT_FOUND", f"No page is at {shorten(reference)!r}.", resolution)


def _about(page: Page) -> About:
    return About(
        description=shorten(page.description, 500),
        content_type=None if page.content_type == "doc" else page.content_type,
        facets=some_facets(page.facets),
        last_modified=page.last_modified,
    )


def _span(outline: list[Section], wanted: str, length: int) -> range | None:
    """A section with its subsections. Where an author gave several one anchor, all from the first to the last."""
    anchor, heading = wanted.removeprefix("#"), wanted.lstrip("# ").strip().casefold()
    named = [section for section in outline if section.anchor and section.anchor == anchor] or [
        section for section in outline if section.level and heading in map(str.casefold, _names(section))
    ][:1]
    if not named:
        return None
    last = named[-1]
    later = (section.start for section in outline if section.start > last.start and section.level <= last.level)
    return range(named[0].start, next(later, length))


def _names(section: Section) -> tuple[str, ...]:
    return section.heading, shorten(section.heading), section.anchor


def _room(markdown: str, start: int, max_chars: int | None, budget: int) -> int:
    if max_chars:
        return min(max_chars, MOST_CHARS)
    return len(markdown[start : start + budget].encode()[:budget].decode(errors="ignore"))


def _headings(sections: list[Section]) -> list[Heading]:
    """The outline, without its deepest levels if it is long."""
    sections = [section for section in sections if section.level]
    levels = sorted({section.level for section in sections})
    shown: list[Heading] = []
    for deepest in levels:
        wanted = [section for section in sections if section.level <= deepest]
        headings = (Heading(section=shorten(s.heading), anchor=usable_anchor(s.anchor), level=s.level) for s in wanted)
        fit = fitting(headings, json_size, OUTLINE_BYTES)
        if len(fit) < len(wanted):
            return shown if len(shown) > 1 else fit
        shown = fit
    return shown

"""One built page through the reader, the passes and the writer."""

from dataclasses import replace

from selectolax.lexbor import LexborNode

from build_index.built.losses import (
    HIDDEN_TEXT,
    NO_CONTENT,
    awaits_script,
    mark_unfilled,
    mark_unrendered,
    mark_unselected,
)
from build_index.built.site import BuiltSite
from build_index.diagnostics import Diagnostics, SourceError
from build_index.document.inline import literal_text
from build_index.document.nodes import Element, Heading, Link, Node, Rule, Text
from build_index.document.tree import as_blocks, is_blank, nodes_by_type
from build_index.document.writer import write_page
from build_index.files import read_bytes
from build_index.passes.components import convert_elements
from build_index.passes.elements import ShallowConverter
from build_index.passes.headings import MAX_TITLE
from build_index.passes.html import HTML_CONVERSIONS, block
from build_index.passes.links import LinkPass
from build_index.readers.html.cascade import Cascade
from build_index.readers.html.content import content_roots, has_own_text, outermost, remove_frame, title_heading
from build_index.readers.html.hidden import Gap, remove_hidden
from build_index.readers.html.layout import ClassLayout
from build_index.readers.html.page import PageReader
from build_index.readers.html.parsing import ancestors, parse_body, remove, select
from build_index.readers.html.react.page import CompletedPage, complete_page
from build_index.readers.html.tabs import label_panels
from build_index.release import CompiledPage
from build_index.site.metadata import describe_page
from build_index.site.names import humanize
from build_index.site.sources import SourceFile
from frontdesk.docs.navigation import MAX_DESCRIPTION_LENGTH
from frontdesk.problems import shorten


class HtmlCompiler:
    def __init__(self, site: BuiltSite) -> None:
        self._site = site
        self._content = site.config.content
        self._aliases = site.html_links.aliases()

    def compile(self, source: SourceFile, diagnostics: Diagnostics) -> CompiledPage:
        try:
            return self._compile(source, diagnostics)
        except RecursionError as error:
            raise SourceError(source.name, 1, "the page is nested too deeply.") from error

    def _compile(self, source: SourceFile, diagnostics: Diagnostics) -> CompiledPage:
        html = read_bytes(source.path, source.name)
        body = parse_body(html, source.name)
        has_script = body.parser.css_first("script") is not None
        completed = complete_page(body, html, source.name)
        cascade = self._site.style_sheets.cascade(body.parser, source.name)
        gaps, has_empty_tabs = self._remove_unseen(body, cascade, completed)
        roots = self._select_content(body)
        title_element = self._remove_frame(roots, gaps, source, diagnostics)
        if completed.may_lack_parts or has_empty_tabs:
            mark_unfilled(roots, source, diagnostics)
        blocks, title = _read(roots, title_element, cascade.layout, source, diagnostics)
        has_own_title = bool(title.children)

        found = nodes_by_type(blocks)
        if found[Element]:  # such as a list item that is in no list
            blocks = as_blocks(convert_elements(blocks, diagnostics))
            found = nodes_by_type(blocks)
        links = LinkPass(source, self._site.html_links, {}, [], diagnostics)
        for link in found[Link]:
            if link.target:
                links.resolve(link)
        for heading in [*found[Heading], title]:
            heading.text = shorten(" ".join(literal_text(heading.children).split()), MAX_TITLE)
        if not title.text:
            title.text = shorten(source.front_matter.text("title") or _title_from_name(source), MAX_TITLE)
            title.children = [Text(title.text)]
        title.level = 1
        blocks = [node for node in blocks if node is not title]

        if not roots:
            blocks = mark_unselected(source, diagnostics)
        elif has_script and awaits_script(blocks, roots, has_own_title):
            blocks = mark_unrendered(source, diagnostics)
        elif not has_own_title and is_blank(blocks):
            diagnostics.lose(NO_CONTENT, source.name)
        description = shorten(source.front_matter.text("description"), MAX_DESCRIPTION_LENGTH)
        page = describe_page(self._site, source, title.text, description)
        page = replace(page, aliases=tuple(self._aliases.get(source, ())))
        return CompiledPage(page, *write_page([title, *blocks]))

    def _remove_unseen(self, body: LexborNode, cascade: Cascade, completed: CompletedPage) -> tuple[list[Gap], bool]:
        """Return where style sheets hid something, and whether any tab is empty."""
        # The site's selectors are written for the page as it is, so they are matched before anything is moved.
        has_marks = cascade.mark_hidden(body)
        completed.withdraw_unreachable()
        for selector in self._content.remove:
            for element in select(body, selector):
                remove(element)
        panels = label_panels(body.parser, body)
        return remove_hidden(body, panels.ids, has_marks=has_marks), panels.has_empty

    def _select_content(self, body: LexborNode) -> list[LexborNode]:
        if self._content.selector:
            return outermost(select(body, self._content.selector))
        return content_roots(body)

    def _remove_frame(
        self, roots: list[LexborNode], gaps: list[Gap], source: SourceFile, diagnostics: Diagnostics
    ) -> LexborNode | None:
        """Return the heading that names the page."""
        repeated = self._site.repeated[source.name]
        title = title_heading(roots, source.front_matter.text("title"), repeated)
        if not self._content.selector:  # The owner's selector says exactly what the content is.
            for root in roots:
                remove_frame(root, title, repeated)
        root_ids = {root.mem_id for root in roots}
        for gap in gaps:
            is_in_content = not root_ids.isdisjoint(parent.mem_id for parent in ancestors(gap.marker))
            if is_in_content and has_own_text(gap.element, repeated):
                diagnostics.lose(HIDDEN_TEXT, gap.selector)
            remove(gap.marker)
        return title


def _read(
    roots: list[LexborNode], title: LexborNode | None, layout: ClassLayout, source: SourceFile, diagnostics: Diagnostics
) -> tuple[list[Node], Heading]:
    """Return the content, and what its title became, which is empty if there is none."""
    convert = ShallowConverter(HTML_CONVERSIONS, block, diagnostics).convert
    reader = PageReader(title, source.front_matter.text("description"), layout, convert)
    blocks = as_blocks(reader.read(roots))
    return _without_decorative_rules(blocks), reader.title or Heading([], 1)


def _without_decorative_rules(blocks: list[Node]) -> list[Node]:
    """A rule that underlines a heading, or that stood above the footer, separates nothing."""
    kept: list[Node] = []
    for node in blocks:
        if type(node) is not Rule or (kept and type(kept[-1]) not in {Heading, Rule}):
            kept.append(node)
    if kept and type(kept[-1]) is Rule:
        kept.pop()
    return kept


def _title_from_name(source: SourceFile) -> str:
    return humanize(source.route.rpartition("/")[2]) or "Home"

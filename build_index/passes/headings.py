"""The pass that gives each heading its text and its anchor, and makes the page open with its title."""

from build_index.document.inline import plain_text, visible_text, write_inline
from build_index.document.nodes import Anchor, Block, Heading, Label, Markup, Node, Paragraph, Parent, TableBlock
from build_index.document.slugs import Slugger
from build_index.document.tree import find_all, is_blank
from build_index.syntax import MarkdownSettings, SlugRule
from frontdesk.problems import shorten

MAX_TITLE = 300  # Titles and headings are repeated in lists and hits.


def name_headings(blocks: list[Node], settings: MarkdownSettings) -> list[Heading]:
    """Return the headings that have any text, in order."""
    found: list[tuple[Heading, str]] = []
    _collect(blocks, found)
    slugger = Slugger(settings)
    for heading, anchor_above in found:
        heading.text = shorten(plain_text(heading.children), MAX_TITLE)
        own_anchors = find_all(heading.children, Anchor)
        heading.anchor = own_anchors[0].id if own_anchors else anchor_above
        if heading.anchor:
            slugger.reserve(heading.anchor)
        elif heading.text:
            heading.anchor = slugger.anchor(_slug_source(heading, settings))
    return [heading for heading, _ in found if heading.text]


def _collect(blocks: list[Node], found: list[tuple[Heading, str]]) -> None:
    """Find each heading, with the first anchor of those that stand alone directly above it."""
    for index, block in enumerate(blocks):
        if type(block) is Paragraph:
            continue
        if type(block) is Heading:
            found.append((block, _anchor_above(blocks, index)))
        elif isinstance(block, Parent) and type(block) is not TableBlock:
            _collect(block.children, found)


def _anchor_above(blocks: list[Node], index: int) -> str:
    anchor = ""
    while index and isinstance(blocks[index - 1], Paragraph) and is_blank([blocks[index - 1]]):
        index -= 1
        anchors = find_all([blocks[index]], Anchor)
        if anchors:
            anchor = anchors[0].id
    return anchor


def _slug_source(heading: Heading, settings: MarkdownSettings) -> str:
    """Return the heading's text as the generator sees it: with no space added or removed."""
    nodes: list[Node] = []
    for node in heading.children:
        if isinstance(node, Markup) and settings.slug_rule is SlugRule.GITHUB_SMART_DASHES:
            nodes.append(Markup(node.markdown.replace("---", "—").replace("--", "–")))
        elif not isinstance(node, Label):
            nodes.append(node)
        elif node.in_anchor and settings.slug_rule is not SlugRule.BLUME:
            nodes += node.children
    return visible_text("".join(write_inline([node], []) for node in nodes))


def title_from_headings(blocks: list[Node], headings: list[Heading]) -> str:
    """A lesser heading names the page only if it is the first thing on it."""
    for heading in headings:
        if heading.level == 1:
            return heading.text
    if headings and _first_shown(blocks) is headings[0]:
        return headings[0].text
    return ""


def without_tab_suffix(title: str, blocks: list[Node], headings: list[Heading]) -> str:
    """A title such as "alias | Config" is for the browser's tab. Readers see the heading that opens the page."""
    if not headings or headings[0].level != 1 or _first_shown(blocks) is not headings[0]:
        return title
    own = headings[0].text
    starts_alike = title.casefold().startswith(tuple(f"{own.casefold()} {sign} " for sign in "-–—·"))
    return own if starts_alike or " | " in title else title


def _first_shown(blocks: list[Node]) -> Node | None:
    return next((block for block in blocks if not is_blank([block])), None)


def open_with_title(blocks: list[Node], headings: list[Heading], title: str, subtitle: list[Block]) -> list[Node]:
    """Move the heading that repeats the title to the top, or add one."""
    first = headings[0] if headings else None
    others = [block for block in blocks if block is not first]
    if first and first.level == 1 and first.text.casefold() == title.casefold() and len(others) < len(blocks):
        return [first, *subtitle, *others]
    return [Heading([Markup(title)], 1, text=title), *subtitle, *blocks]

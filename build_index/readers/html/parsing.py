"""Reading and parsing an HTML file, within limits."""

import re
from collections.abc import Iterator
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from build_index.diagnostics import SourceError

MAX_NESTING = 2_000
MAX_TAGS = 1_000_000
_MAX_REOPENED = 2_000_000
_FEW_TAGS = 2_000  # No arrangement of so few is slow to parse.

# Elements whose end tag is required. The parser closes the others by itself, so they do not pile up.
_PAIRED_TAG = re.compile(
    rb"<(/?)(?!(?:p|li|d[td]|t[rdh]|br|hr|wbr|img|input|meta|link|col|option|source|area|param|path|use)[\s/>])"
    rb"[a-z](?:[^<>]*+(?<!/)>)",
    re.IGNORECASE,
)
_FORMATTING_TAG = re.compile(rb"<(?:(/)|(?=\w+\s))(b|big|code|em|font|i|s|small|strike|strong|tt|u)\b([^<>]*+)", re.I)
_DEPTH_CHANGE = {b"": 1, b"/": -1}


def parse_page(html: bytes, name: str) -> LexborHTMLParser:
    """Raises SourceError for a page that would take the parser too much time or memory."""
    tags = html.count(b"<")
    if tags > MAX_TAGS:
        raise SourceError(name, 1, f"the page has more than {MAX_TAGS:,} tags. Split it.")
    if tags > _FEW_TAGS:
        _check_nesting(html, tags, name)
    return LexborHTMLParser(html, encoding=True, scripting=True)


def parse_body(html: bytes, name: str) -> LexborNode:
    """A page of frames has no body, and gives an empty one."""
    document = parse_page(html, name)
    return document.body or document.create_node("body")


def _check_nesting(html: bytes, tags: int, name: str) -> None:
    """The parser looks through the open elements at each tag, and copies unclosed formatting into each paragraph."""
    depths = accumulate(map(_DEPTH_CHANGE.__getitem__, _PAIRED_TAG.findall(html)))
    depth = max(depths, default=0)
    if depth > MAX_NESTING:
        raise SourceError(name, 1, f"elements are nested more than {MAX_NESTING:,} deep. Close those that are open.")
    if depth * tags > _MAX_REOPENED and _unclosed_formatting(html) * tags > _MAX_REOPENED:
        raise SourceError(name, 1, "too many elements such as <b> and <font> are never closed. Close them.")


def _unclosed_formatting(html: bytes) -> int:
    """The parser keeps no more than three that are alike, so only those that differ count."""
    unclosed: dict[bytes, list[bytes]] = {}
    for slash, tag, attributes in _FORMATTING_TAG.findall(html):
        opened = unclosed.setdefault(tag.lower(), [])
        if not slash:
            opened.append(attributes)
        elif opened:
            opened.pop()
    return sum(len(set(opened)) for opened in unclosed.values())


def attribute(element: LexborNode, name: str) -> str:
    return element.attrs.get(name) or ""


def words_in(element: LexborNode) -> str:
    """Return the element's text on one line."""
    return " ".join(element.text().split())


def select(root: LexborNode, selector: str) -> list[LexborNode]:
    """Return the matches in order, `root` included. lexbor repeats an element for each alternative that it matches."""
    return list({element.mem_id: element for element in root.css(selector)}.values())


def child_elements(element: LexborNode) -> list[LexborNode]:
    return [child for child in element.iter() if child.is_element_node]


def next_element(node: LexborNode) -> LexborNode | None:
    following = node.next
    while following is not None and not following.is_element_node:
        following = following.next
    return following


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None and parent.is_element_node:
        yield parent
        parent = parent.parent


def remove(node: LexborNode) -> None:
    node.decompose(recursive=False)  # Its descendants go with it, and stay valid for whoever holds one.

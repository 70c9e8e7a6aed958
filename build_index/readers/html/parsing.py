"""Reading and parsing an HTML file, within limits."""

import re
from collections import defaultdict
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from build_index.diagnostics import SourceError

MAX_NESTING = 2_000
MAX_ATTRIBUTES = 5_000
MAX_TAGS = 1_000_000
_MAX_COPIES = 2_000_000  # of unclosed formatting elements
_CHUNK = 4_096
_FEW_OPEN = 200

_TAG = re.compile(rb"<(/?)([a-z][\w-]*+)([^>]*+)")
_RAW_TEXT = re.compile(rb"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)", re.DOTALL)
_QUOTED = re.compile(rb"\"[^\"]*+\"?|'[^']*+'?")
# The parser closes these by itself, so they do not pile up.
_SELF_CLOSING = frozenset(
    b"p li dd dt tr td th br hr wbr img input meta link col option source area param track embed path use".split()
)
_FORMATTING = frozenset(b"b big code em font i nobr s small strike strong tt u".split())


def parse_page(html: bytes, name: str) -> LexborHTMLParser:
    """Raises SourceError for a page that would take the parser too much time or memory."""
    tags = html.count(b"<")
    if tags > MAX_TAGS:
        raise SourceError(name, 1, f"the page has more than {MAX_TAGS:,} tags. Split it.")
    if _may_be_slow_to_parse(html):
        _check_limits(html, tags, name)
    return LexborHTMLParser(html, encoding=True, scripting=True)


def parse_body(html: bytes, name: str) -> LexborNode:
    """A page of frames has no body, and gives an empty one."""
    document = parse_page(html, name)
    return document.body or document.create_node("body")


def _may_be_slow_to_parse(html: bytes) -> bool:
    """Count roughly, which takes a tenth of the time of parsing and clears nearly every page."""
    any_open = 0
    divisions_open = 0
    for start in range(0, len(html), _CHUNK):
        chunk = html[start : start + _CHUNK]
        any_open = max(0, any_open + chunk.count(b"<") - 2 * chunk.count(b"</") - chunk.count(b"/>"))
        divisions_open = max(0, divisions_open + chunk.count(b"<d") - chunk.count(b"</d"))
        if max(any_open, divisions_open) > _FEW_OPEN or b">" not in chunk:
            return True
    return False


def _check_limits(html: bytes, tags: int, name: str) -> None:
    """The parser looks through the open elements at each tag, and copies unclosed formatting into each paragraph."""
    opened: dict[bytes, list[bytes]] = defaultdict(list)  # the attributes of each open element, by its name
    depth = 0
    for found in _TAG.finditer(_RAW_TEXT.sub(b"", html.lower())):
        is_end, tag, attributes = found.groups()
        if is_end and opened[tag]:
            opened[tag].pop()
            depth -= 1
        elif not is_end and tag not in _SELF_CLOSING and tag != b"a" and not attributes.endswith(b"/"):
            opened[tag].append(attributes)
            depth += 1
        if len(attributes) > MAX_ATTRIBUTES and len(_QUOTED.sub(b"", attributes).split()) > MAX_ATTRIBUTES:
            raise SourceError(name, 1, f"a tag has more than {MAX_ATTRIBUTES:,} attributes. It may lack its '>'.")
        if depth > MAX_NESTING:
            raise SourceError(
                name, 1, f"elements are nested more than {MAX_NESTING:,} deep. Close those that are open."
            )
    # It keeps no more than three that are alike, so only those that differ count.
    if sum(len(set(opened[tag])) for tag in _FORMATTING) * tags > _MAX_COPIES:
        raise SourceError(name, 1, "too many elements such as <b> and <font> are never closed. Close them.")


def attribute(element: LexborNode, name: str) -> str:
    return element.attrs.get(name) or ""


def words_in(element: LexborNode) -> str:
    """Return the element's text on one line."""
    return " ".join(element.text().split())


def select(root: LexborNode, selector: str) -> list[LexborNode]:
    """Return the matches in order, `root` included. lexbor repeats an element for each alternative that it matches."""
    found = root.css(selector)
    if len(found) < 2:
        return found
    return list({element.mem_id: element for element in found}.values())


def child_elements(element: LexborNode) -> list[LexborNode]:
    return [child for child in element.iter() if child.is_element_node]


def next_element(node: LexborNode) -> LexborNode | None:
    following = node.next
    while following is not None and not following.is_element_node:
        following = following.next
    return following


def previous_element(node: LexborNode) -> LexborNode | None:
    previous = node.prev
    while previous is not None and not previous.is_element_node:
        previous = previous.prev
    return previous


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None and parent.is_element_node:
        yield parent
        parent = parent.parent


def remove(node: LexborNode) -> None:
    node.decompose(recursive=False)  # Its descendants go with it, and stay valid for whoever holds one.

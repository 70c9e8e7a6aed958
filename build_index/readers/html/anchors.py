"""The anchor that leads to a heading on the real site."""

import re
from itertools import islice
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from build_index.readers.html.parsing import ancestors, attribute

# Icon fonts use the private range.
_ONLY_SIGNS = re.compile(r"[\s¶§#🔗⚓↩◆∞\u200b\ufe0e\ufe0f\ue000-\uf8ff]*")
_LEVELS_TO_SECTION = 5
_MAX_EMPTY_SIBLINGS = 20


def own_anchor(element: LexborNode) -> str:
    """Return the id of the element, or of a target inside it."""
    if element.id:
        return element.id
    target = element.css_first("a[id], a[name], span[id], div[id]:empty")
    if target is None:
        return ""
    return target.id or attribute(target, "name")


def heading_anchor(heading: LexborNode) -> str:
    """Return an empty string where nothing leads to the heading. An invented anchor would lead nowhere."""
    anchor = own_anchor(heading)
    if anchor:
        return anchor
    for link in heading.css("a[href^='#']"):
        if is_permalink(link):
            return unquote(attribute(link, "href")[1:])
    for element in (heading, *islice(ancestors(heading), _LEVELS_TO_SECTION)):
        if element.id:
            return element.id
        anchor, is_first = _anchor_before(element)
        if anchor or not is_first:
            return anchor
    return ""


def _anchor_before(element: LexborNode) -> tuple[str, bool]:
    """Return the empty target that is directly before an element, and whether no text comes before it."""
    node = element.prev
    for _ in range(_MAX_EMPTY_SIBLINGS):
        if node is None:
            return "", True
        if not node.is_comment_node and node.text().strip():
            break
        anchor = own_anchor(node) if node.tag in {"a", "span", "p"} else ""
        if anchor:
            return anchor, False
        node = node.prev
    return "", False


def is_permalink(link: LexborNode) -> bool:
    """Whether a link to an anchor shows only a sign such as ¶."""
    return _ONLY_SIGNS.fullmatch(link.text()) is not None

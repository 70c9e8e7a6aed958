"""DocBook's tables of contents, which are laid out as terms, with the entries below each one as its definition."""

from collections.abc import Callable

from selectolax.lexbor import LexborNode

from build_index.document.nodes import Element, Node
from build_index.readers.html.parsing import attribute, child_elements

_MAX_DEPTH = 6


def is_contents(terms: LexborNode) -> bool:
    return "toc" in attribute(terms, "class").split()


def contents_list(
    terms: LexborNode,
    read_children: Callable[[LexborNode], list[Node]],
    convert: Callable[[list[Node]], list[Node]],
    depth: int = 0,
) -> list[Node]:
    items: list[Element] = []
    for child in child_elements(terms):
        if child.tag == "dt" or not items:
            items.append(Element([], "li", is_block=True))
        inner = child_elements(child)
        if child.tag == "dd" and [entry.tag for entry in inner] == ["dl"] and depth < _MAX_DEPTH:
            items[-1].children += contents_list(inner[0], read_children, convert, depth + 1)
        else:
            items[-1].children += read_children(child)
    return convert([Element([*items], "ul", is_block=True)])

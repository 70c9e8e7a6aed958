"""A piece of HTML as a tree of elements and text."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from build_index.document.html_names import BLOCK_ELEMENTS
from build_index.document.nodes import MAX_DEPTH, Element, Node, Text

_WHITE_SPACE = re.compile(r"[ \t\n\r\f]+")


def read_html(html: str) -> list[Node]:
    body = LexborHTMLParser(f"<body>{html}").body
    if body is None:
        return []
    return _read_children(body, 0, keeps_space=False)


def _read_children(parent: LexborNode, depth: int, *, keeps_space: bool) -> list[Node]:
    if depth > MAX_DEPTH:
        return [Text(parent.text())]
    nodes: list[Node] = []
    for node in parent.iter(include_text=True):
        name = node.tag or ""
        if node.is_text_node:
            text = node.text_content or ""
            nodes.append(Text(text if keeps_space else _WHITE_SPACE.sub(" ", text)))
        elif node.is_element_node:
            children = _read_children(node, depth + 1, keeps_space=keeps_space or name == "pre")
            props = {key: value or "" for key, value in node.attributes.items()}
            nodes.append(Element(children, name, props, is_block=name in BLOCK_ELEMENTS))
    return nodes

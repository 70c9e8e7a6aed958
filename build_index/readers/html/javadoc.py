"""Javadoc's summary tables, which are a run of cells that a style sheet lays out as a grid."""

from collections.abc import Callable

from selectolax.lexbor import LexborNode

from build_index.document.nodes import Element, Node
from build_index.readers.html.parsing import attribute, child_elements
from build_index.readers.html.roles import class_words


def summary_table(grid: LexborNode, read_children: Callable[[LexborNode], list[Node]]) -> Element | None:
    """Return None if no header cells say how wide the table is."""
    cells = child_elements(grid)
    width = sum("header" in class_words(attribute(cell, "class")) for cell in cells)
    if not width:
        return None
    for line_break in grid.css("code br"):  # It only wraps a long type, which must stay in its cell.
        line_break.replace_with(" ")
    nodes: list[Node] = [Element(read_children(cell), "td") for cell in cells]
    rows: list[Node] = [Element(nodes[start : start + width], "tr") for start in range(0, len(nodes), width)]
    return Element(rows, "table", is_block=True)

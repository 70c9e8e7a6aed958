"""What a style sheet sets apart although the markup has no space between, such as the items of a flex container.

Only rules for a single class are used, since those can be looked up as each element is read.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from selectolax.lexbor import LexborNode
from tinycss2.serializer import serialize_identifier

from build_index.readers.html.css import DisplayRule
from build_index.readers.html.parsing import attribute, child_elements, previous_element

_CONTAINERS = frozenset({"flex", "inline-flex", "grid", "inline-grid"})
_BLOCKS = frozenset({"block", "flex", "grid", "table", "list-item"})
_MAX_COLUMN_TITLE = 40
# A path or a signature may be laid out one token at a time, and a sentence may end after an element.
_JOINS_NEXT = re.compile(r"(?:[(\[{]|^[./])\Z")
_JOINS_PREVIOUS = re.compile(r"[.,;:?!)\]}]++(?:\s|\Z)|[(\[]\Z")


class ClassLayout:
    def __init__(self, rules: Iterable[DisplayRule]) -> None:
        own_rules = filter(_is_for_one_class, rules)
        ranked = sorted(own_rules, key=lambda rule: (rule.is_important, not rule.is_layered))
        # Each class has its winning rule's rank and value.
        self._displays = {min(rule.selector.names)[1:]: (rank, rule.value) for rank, rule in enumerate(ranked)}
        grids = [serialize_identifier(name) for name, (_, display) in self._displays.items() if display == "grid"]
        self._later_grid_rows = ", ".join(f"div.{grid} + div.{grid}" for grid in grids if grid.isprintable())
        self.separates_children = lru_cache(maxsize=4096)(lambda classes: self._display(classes) in _CONTAINERS)
        self.is_block = lru_cache(maxsize=4096)(lambda classes: self._display(classes) in _BLOCKS)

    def _display(self, classes: str) -> str:
        ranked = [self._displays[name] for name in classes.split() if name in self._displays]
        return max(ranked)[1] if ranked else ""

    def give_roles_to_grid_tables(self, root: LexborNode) -> None:
        """A run of grids with as many cells each is a table, if the first has only the titles of columns."""
        if not self._later_grid_rows:
            return
        for row in root.css(self._later_grid_rows):
            header = previous_element(row)
            if header is None or previous_element(header) is not None or row.parent is None:
                continue
            rows = child_elements(row.parent)
            if _is_header(header) and all(self._is_row(other, header) for other in rows):
                _give_table_roles(row.parent, rows)

    def _is_row(self, row: LexborNode, header: LexborNode) -> bool:
        is_grid = self._display(attribute(row, "class")) == "grid"
        is_as_wide = len(child_elements(row)) == len(child_elements(header))
        has_own_text = bool(row.text(deep=False).strip())
        return is_grid and is_as_wide and not has_own_text and row.css_first("pre, h2, h3, h4, table") is None


def space_children(parent: LexborNode) -> None:
    """Put a space between the children that have text, unless punctuation joins them."""
    previous = None
    previous_text = ""
    is_in_path = False
    for child in list(parent.iter(include_text=True)):
        text = child.text() if child.is_text_node or child.is_element_node else ""
        if not text:
            continue
        is_joined = (
            previous is None
            or (previous.is_text_node and child.is_text_node)
            or (is_in_path and text[0] in "/{")
            or _JOINS_NEXT.search(previous_text[-2:])
            or _JOINS_PREVIOUS.match(text)
        )
        if not is_joined:
            child.insert_before(" ")
            is_in_path = False
        is_in_path |= text[0] == "/"
        previous, previous_text = child, text


def _is_for_one_class(rule: DisplayRule) -> bool:
    selector = rule.selector
    is_one_class = selector.specificity == (0, 1, 0) and len(selector.names) == 1 and selector.text[0] == "."
    return is_one_class and rule.property == "display" and not rule.is_conditional


def _is_header(row: LexborNode) -> bool:
    cells = child_elements(row)
    return len(cells) > 1 and all(len(cell.text()) <= _MAX_COLUMN_TITLE and not child_elements(cell) for cell in cells)


def _give_table_roles(table: LexborNode, rows: list[LexborNode]) -> None:
    if table.text(deep=False).strip():  # A table has no place for it.
        return
    if table.tag != "div" or any(cell.tag != "div" for row in rows for cell in child_elements(row)):
        return
    table.attrs["role"] = "table"
    for position, row in enumerate(rows):
        row.attrs["role"] = "row"
        for cell in child_elements(row):
            cell.attrs["role"] = "cell" if position else "columnheader"

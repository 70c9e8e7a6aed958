"""What a style sheet sets apart although the markup has no space between, such as the items of a flex container.

Only rules for a single class are used, since those can be looked up as each element is read.
"""

from collections.abc import Iterable
from functools import lru_cache

from selectolax.lexbor import LexborNode

from build_index.readers.html.css import DisplayRule
from build_index.readers.html.parsing import child_elements, previous_element

_CONTAINERS = frozenset({"flex", "inline-flex", "grid", "inline-grid"})
_BLOCKS = frozenset({"block", "flex", "grid", "table", "list-item"})
_MAX_COLUMN_TITLE = 40


class ClassLayout:
    def __init__(self, rules: Iterable[DisplayRule]) -> None:
        self._displays: dict[str, str] = {}  # by class name
        self._selectors: dict[str, str] = {}  # by class name, which a selector may have to escape
        for rule in rules:
            selector = rule.selector
            is_one_class = selector.specificity == (0, 1, 0) and len(selector.names) == 1 and selector.text[0] == "."
            if is_one_class and rule.property == "display" and not rule.is_conditional:
                name = min(selector.names).removeprefix(".")
                self._displays[name] = rule.value
                self._selectors[name] = selector.text
        grids = [self._selectors[name] for name, display in self._displays.items() if display == "grid"]
        self._later_grid_rows = ", ".join(f"div{grid} + div{grid}" for grid in grids)
        self.separates_children = lru_cache(maxsize=4096)(lambda classes: self._has_display(classes, _CONTAINERS))
        self.is_block = lru_cache(maxsize=4096)(lambda classes: self._has_display(classes, _BLOCKS))

    def _has_display(self, classes: str, displays: frozenset[str]) -> bool:
        return any(self._displays.get(name) in displays for name in classes.split())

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
        is_grid = self._has_display(row.attrs.get("class") or "", frozenset({"grid"}))
        is_as_wide = len(child_elements(row)) == len(child_elements(header))
        has_own_text = bool(row.text(deep=False).strip())
        return is_grid and is_as_wide and not has_own_text and row.css_first("pre, h2, h3, h4, table") is None


def space_children(parent: LexborNode) -> None:
    """Put a space between the children that have text. Neighbouring texts are one item."""
    previous = None
    for child in list(parent.iter(include_text=True)):
        if child.is_text_node or (child.is_element_node and child.text()):
            if previous is not None and (child.is_element_node or previous.is_element_node):
                child.insert_before(" ")
            previous = child


def _is_header(row: LexborNode) -> bool:
    cells = child_elements(row)
    return len(cells) > 1 and all(len(cell.text()) <= _MAX_COLUMN_TITLE and not child_elements(cell) for cell in cells)


def _give_table_roles(table: LexborNode, rows: list[LexborNode]) -> None:
    if table.tag != "div" or any(cell.tag != "div" for row in rows for cell in child_elements(row)):
        return
    table.attrs["role"] = "table"
    for position, row in enumerate(rows):
        row.attrs["role"] = "row"
        for cell in child_elements(row):
            cell.attrs["role"] = "cell" if position else "columnheader"

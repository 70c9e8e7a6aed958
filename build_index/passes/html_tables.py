"""An HTML table as a Markdown table, or as a list of records where its cells hold too much for that."""

import re
from copy import deepcopy

from build_index.document.nodes import CodeBlock, Heading, List, ListItem, Markup, Node, Paragraph, TableBlock
from build_index.document.tree import as_blocks, as_inlines, bold, find_all, is_blank, table_of
from build_index.passes.elements import ElementView

MAX_SPAN = 50  # of a cell, in rows or columns
_MAX_REPEATED_NODES = 200_000  # Spans repeat their cell, which must not let a small table fill the memory.

Cell = list[Node]


def table(element: ElementView) -> list[Node]:
    rows: list[list[ElementView]] = []
    others: list[Node] = []  # the caption, and anything else that is in no cell
    _collect_rows(element, rows, others)
    rows = [row for row in rows if row]
    if not rows:
        return as_blocks(others)

    grid = _grid(rows)
    if not any(_needs_blocks(cell) for row in grid for cell in row):
        return [*as_blocks(others), table_of(grid)]
    has_header = len(rows) > 1 and all(cell.name == "th" for cell in rows[0])
    if has_header:
        return [*as_blocks(others), _records(grid[0], grid[1:])]
    # A table with no header and with blocks in its cells only lays out the page.
    return as_blocks([*others, *(node for row in grid for cell in row for node in as_blocks(cell))])


def _collect_rows(parent: ElementView, rows: list[list[ElementView]], others: list[Node]) -> None:
    for part in parent.parts():
        if not isinstance(part, ElementView):
            others += parent.convert(part)
        elif part.name in {"td", "th"}:
            if not rows:
                rows.append([])
            rows[-1].append(part)
        elif part.name in {"thead", "tbody", "tfoot", "tr"}:
            rows.append([])
            _collect_rows(part, rows, others)
        else:
            others += parent.convert(part)


def _grid(rows: list[list[ElementView]]) -> list[list[Cell]]:
    """Repeat a cell in each row and column that it spans, so that every value stays tied to its header."""
    grid: list[dict[int, Cell]] = [{} for _ in rows]
    repeated = 0
    for top, row in enumerate(rows):
        left = 0
        for cell in row:
            while left in grid[top]:
                left += 1
            content = cell.converter.convert_cell(cell.unconverted, cell)
            width = _span(cell, "colspan", "colSpan")
            for cells in grid[top : top + _span(cell, "rowspan", "rowSpan")]:
                for column in range(left, left + width):
                    cells[column] = []
                    is_first = cells is grid[top] and column == left
                    # A cell that is alone in its row is a subheading, and is not repeated across it.
                    is_subheading = len(row) == 1 and column > left
                    if is_first:
                        cells[column] = content
                    elif not is_subheading and repeated < _MAX_REPEATED_NODES:
                        repeated += len(find_all(content, Node)) + len(cell.body) // 100
                        cells[column] = deepcopy(content)
    return [[cells.get(column, []) for column in range(max(cells) + 1)] for cells in grid]


def _span(cell: ElementView, *names: str) -> int:
    size = cell.text(*names)
    if not re.fullmatch("[0-9]{1,4}", size):
        return 1
    return min(MAX_SPAN, max(1, int(size)))


def _needs_blocks(cell: Cell) -> bool:
    has_long_code = any("\n" in block.code for block in find_all(cell, CodeBlock))
    return has_long_code or bool(find_all(cell, TableBlock) or find_all(cell, Heading))


def _records(header: list[Cell], rows: list[list[Cell]]) -> List:
    items: list[Node] = []
    for row in rows:
        content: list[Node] = []
        for column, cell in enumerate(row):
            if is_blank(cell):
                continue
            name = bold(deepcopy(as_inlines(header[column]))) if column < len(header) else []
            blocks = as_blocks(cell)
            if name and isinstance(blocks[0], Paragraph):
                blocks[0] = Paragraph([*name, Markup(": "), *blocks[0].children])
            elif name:
                blocks.insert(0, Paragraph([*name, Markup(":")]))
            content += blocks
        items.append(ListItem(content))
    return List(items, is_tight=False)

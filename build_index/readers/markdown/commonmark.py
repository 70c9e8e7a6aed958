"""Parsing CommonMark and GFM with pyromark, and turning its events into blocks."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pyromark

from build_index.document.nodes import (
    MAX_DEPTH,
    CodeBlock,
    Footnote,
    Heading,
    List,
    ListItem,
    Markup,
    Node,
    Paragraph,
    Parent,
    Quote,
    Rule,
    TableBlock,
    TableCell,
    TableRow,
)
from build_index.document.tree import unwrap
from build_index.readers.markdown.escapes import tidy
from build_index.readers.markdown.inlines import Event, InlineReader, is_inline
from build_index.readers.markdown.slots import PLACEHOLDER, Slot, SlotTable

OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES

# These two are most of the events that start a block.
_PARAGRAPH_START = {"Start": "Paragraph"}
_ITEM_START = {"Start": "Item"}
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_LIST_MARKER = re.compile(rb"[-*+.)]")
_MAY_HOLD_NODES = re.compile(rf"[`\[{PLACEHOLDER}]")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


class ParseOptions(NamedTuple):
    has_indented_code: bool
    escapes_parentheses: bool
    find_definition: Callable[[Any], tuple[str, str] | None] | None  # for links that are defined outside this text


class NestedTooDeeply(Exception):
    def __init__(self, line: int) -> None:
        self.line = line  # counted from 0


def parse_blocks(text: str, slots: list[Slot], options: ParseOptions) -> list[Node]:
    return _BlockReader(text, slots, options).read()


def parse_inline(text: str, slots: list[Slot], options: ParseOptions) -> list[Node]:
    """Parse text in which nothing, not even a leading `-` or `#`, starts a block."""
    if not _MAY_HOLD_NODES.search(text):
        return [Markup(tidy(text, options.escapes_parentheses))]
    # The empty slots on both sides also keep the white space at the text's ends.
    nothing = Slot([], "")
    return unwrap(parse_blocks(f"{PLACEHOLDER}{text}{PLACEHOLDER}", [nothing, *slots, nothing], options))


class _BlockReader:
    def __init__(self, text: str, slots: list[Slot], options: ParseOptions) -> None:
        self._data = text.encode()
        self._options = options
        self._slots = SlotTable(self._data, slots)
        events: Any = pyromark.events_with_range(
            text, options=OPTIONS, merge_text=True, broken_link_callback=options.find_definition
        )
        self._events: Iterator[Event] = events
        self._inlines = InlineReader(self._data, self._slots, events, escapes_parentheses=options.escapes_parentheses)
        self._containers: list[Parent] = [Parent([])]

    def read(self) -> list[Node]:
        containers = self._containers
        for event, place in self._events:
            if event == _PARAGRAPH_START:
                self._read_paragraph()
                continue
            if event == _ITEM_START:
                self._open(ListItem([]), place)
                continue
            if "End" not in event and is_inline(event):
                # The parser reports no paragraphs in the items of a tight list.
                words, (event, place) = self._inlines.read((event, place))
                containers[-1].children.append(Paragraph(words))
            if "Start" in event:
                self._start(event["Start"], place)
            elif "End" not in event:
                containers[-1].children.append(Rule())
            elif type(containers.pop()) is Quote:
                self._inlines.quote_depth -= 1
        return containers[0].children

    def _read_paragraph(self) -> None:
        words, _ = self._inlines.read(next(self._events))
        self._containers[-1].children.append(Paragraph(words))
        if len(self._containers) > 2 and isinstance(self._containers[-2], List):
            self._containers[-2].is_tight = False

    def _start(self, tag: Any, place: dict[str, int]) -> None:
        blocks = self._containers[-1].children
        if tag == "Paragraph":
            self._read_paragraph()
        elif tag in ("TableRow", "TableHead"):
            blocks.append(self._read_row(place))
        elif tag == "HtmlBlock":
            blocks.append(self._read_html_block(place))
        elif "Heading" in tag:
            blocks.append(self._read_heading(tag["Heading"], place))
        elif "CodeBlock" in tag:
            blocks += self._read_code_block(tag["CodeBlock"], place)
        else:
            self._open(self._container(tag, place), place)

    def _container(self, tag: dict[str, Any], place: dict[str, int]) -> Parent:
        if "List" in tag:
            marker = _LIST_MARKER.search(self._data, place["start"])
            return List([], tag["List"], marker[0].decode() if marker else "-")
        if "Table" in tag:
            return TableBlock([])
        if "FootnoteDefinition" in tag:
            return Footnote([], tag["FootnoteDefinition"])
        self._inlines.quote_depth += 1
        return Quote([])

    def _open(self, container: Parent, place: dict[str, int]) -> None:
        if len(self._containers) > 2 * MAX_DEPTH:  # A list and its item count as one level.
            raise NestedTooDeeply(self._data.count(b"\n", 0, place["start"]))
        self._containers[-1].children.append(container)
        self._containers.append(container)

    def _read_heading(self, details: dict[str, str], place: dict[str, int]) -> Node:
        self._inlines.in_heading = True
        words, _ = self._inlines.read(next(self._events))
        self._inlines.in_heading = False
        if self._slots.is_block_at(place["start"]):
            return Paragraph(words)
        return Heading(words, int(details["level"][1]))

    def _read_row(self, place: dict[str, int]) -> TableRow:
        cells: list[Node] = []
        cells_end = place["start"]
        for event, cell_place in self._events:
            if "End" in event:
                break
            words, _ = self._inlines.read(next(self._events))
            cells.append(TableCell(words))
            cells_end = cell_place["end"]
        if self._data[cells_end : place["end"]].strip(b" \t|\n"):
            return self._read_long_row(place["start"], place["end"])
        return TableRow(cells)

    def _read_long_row(self, start: int, end: int) -> TableRow:
        """GFM drops the cells beyond the header's, which mostly come from a bare `|` in code. We keep them."""
        source = self._data[start:end].decode().strip().removeprefix("|").removesuffix("|")
        cells: list[Node] = []
        cell: list[Node] = []
        for node in parse_inline(source, self._slots.within(start, end), self._options):
            if not isinstance(node, Markup):
                cell.append(node)
                continue
            *finished, rest = _CELL_BORDER.split(node.markdown)
            for markdown in finished:
                cells.append(TableCell([*cell, Markup(markdown)]))
                cell = []
            cell.append(Markup(rest))
        return TableRow([*cells, TableCell(cell)])

    def _read_code_block(self, kind: Any, place: dict[str, int]) -> list[Node]:
        code = self._read_raw_text("Text")
        start, end = place["start"], place["end"]
        if kind != "Indented":
            info, _, code = self._slots.restore(f"{kind['Fenced']}\n{code}", start, end).partition("\n")
            return [CodeBlock(code.removesuffix("\n"), info)]
        slots = self._slots.within(start, end)
        # Hugo runs shortcodes before it reads Markdown, so their indentation does not make them code.
        starts_with_shortcode = bool(slots) and slots[0].source.startswith(("{{<", "{{%"))
        if self._options.has_indented_code and not starts_with_shortcode:
            return [CodeBlock(self._slots.restore(code, start, end).removesuffix("\n"))]
        return parse_blocks(_without_first_indent(code), slots, self._options)

    def _read_html_block(self, place: dict[str, int]) -> Paragraph:
        """The scanner takes every tag that it knows, so this is something else, such as `<?php` or a broken tag."""
        source = _COMMENT.sub(_placeholders_only, self._read_raw_text("Html"))
        return Paragraph(parse_inline(source.strip(), self._slots.within(place["start"], place["end"]), self._options))

    def _read_raw_text(self, kind: str) -> str:
        """Read the rest of a block that holds only text."""
        lines = []
        for event, _ in self._events:
            if "End" in event:
                break
            lines.append(event.get(kind, ""))
        return "".join(lines)


def _placeholders_only(comment: re.Match[str]) -> str:
    return PLACEHOLDER * comment[0].count(PLACEHOLDER)


def _without_first_indent(text: str) -> str:
    indent = len(text) - len(text.lstrip(" \t"))
    if not indent:
        return text
    return re.sub(rf"(?m)^[ \t]{{1,{indent}}}", "", text)

"""Turning pyromark's events into nodes.

The text that is parsed has a placeholder character wherever the scanner found a span. Only its position matters: the
span's nodes travel beside the text, as a Slot.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import Any, NamedTuple

import pyromark

from build_index.document.nodes import (
    MAX_DEPTH,
    Code,
    CodeBlock,
    Footnote,
    Heading,
    Link,
    List,
    ListItem,
    Markup,
    Node,
    Paragraph,
    Parent,
    Quote,
    Rule,
    Table,
    TableCell,
    TableRow,
)
from build_index.document.tree import unwrap
from build_index.readers.markdown.escapes import tidy

PLACEHOLDER = "\ufffc"  # Unicode's object replacement character
BLOCK_PLACEHOLDER = f"# {PLACEHOLDER}"  # A heading may interrupt any other block, and takes just one line.

OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES

_PLACEHOLDER_BYTES = re.compile(PLACEHOLDER.encode())
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_LIST_MARKER = re.compile(rb"[-*+.)]")
_MAY_HOLD_NODES = re.compile(rf"[`\[{PLACEHOLDER}]")
_AUTOLINKS = frozenset({"Autolink", "Email"})
_BACKSLASH = ord("\\")


class Slot(NamedTuple):
    nodes: list[Node]
    source: str  # what the placeholder stands for, in case it turns out to be in code or in a link's target
    is_block: bool = False


class Settings(NamedTuple):
    has_indented_code: bool
    escapes_parentheses: bool
    find_definition: Callable[[Any], tuple[str, str] | None] | None  # for links that are defined outside this text


class NestedTooDeeply(Exception):
    def __init__(self, line: int) -> None:
        self.line = line  # counted from 0


def parse_blocks(text: str, slots: list[Slot], settings: Settings) -> list[Node]:
    return _Builder(text, slots, settings).build()


def parse_inline(text: str, slots: list[Slot], settings: Settings) -> list[Node]:
    """Parse text in which nothing, not even a leading `-` or `#`, starts a block."""
    if not _MAY_HOLD_NODES.search(text):
        return [Markup(tidy(text, escapes_parentheses=settings.escapes_parentheses))]
    # The empty slots on both sides also keep the white space at the text's ends.
    nothing = Slot([], "")
    return unwrap(parse_blocks(f"{PLACEHOLDER}{text}{PLACEHOLDER}", [nothing, *slots, nothing], settings))


class _Builder:
    def __init__(self, text: str, slots: list[Slot], settings: Settings) -> None:
        self._text = text
        self._data = text.encode()
        self._settings = settings
        self._slots = slots
        self._slot_starts: list[int] = []
        self._slot_ends: list[int] = []
        if slots:
            self._locate_slots()
        self._containers: list[Parent] = [Parent([])]
        self._quote_depth = 0
        self._links: list[tuple[Link, str, list[Node]]] = []  # each open link, its type, and the nodes before it
        self._inlines: list[Node] = []
        self._copied = -1  # where the source that is not yet in a node starts, or -1 between blocks
        self._inline_end = 0
        self._cells_end = 0

    def _locate_slots(self) -> None:
        for slot, found in zip(self._slots, _PLACEHOLDER_BYTES.finditer(self._data), strict=True):
            self._slot_starts.append(found.start() - (2 if slot.is_block else 0))
            self._slot_ends.append(found.end())

    def build(self) -> list[Node]:
        events: Any = pyromark.events_with_range(
            self._text, options=OPTIONS, merge_text=True, broken_link_callback=self._settings.find_definition
        )
        for event, place in events:
            if "Text" in event:
                self._extend_inline(place)
            elif "Start" in event:
                self._start(event["Start"], place, events)
            elif "End" in event:
                self._end(event["End"], place)
            elif "Code" in event:
                self._add_inline(place, Code(self._restore(event["Code"], place)))
            elif event == "Rule":
                self._add_block(Rule())
            else:
                self._extend_inline(place)
        return self._containers[0].children

    # Blocks

    def _start(self, tag: Any, place: dict[str, int], events: Any) -> None:
        name: str = tag
        details: Any = None
        if isinstance(tag, dict):
            [(name, details)] = tag.items()
        if name in {"Emphasis", "Strong"}:
            self._extend_inline(place)
        elif name in {"Link", "Image"}:
            self._start_link(details, place, is_image=name == "Image")
        elif name == "CodeBlock":
            self._read_code_block(details, place, events)
        elif name == "HtmlBlock":
            self._read_html_block(place, events)
        elif name == "Paragraph":
            self._end_paragraph()
        else:
            self._open(self._container(name, details, place), place)

    def _container(self, name: str, details: Any, place: dict[str, int]) -> Parent:
        if name == "Item":
            return ListItem([])
        if name == "Heading":
            return Heading([], int(details["level"][1]))
        if name == "TableCell":
            return TableCell([])
        if name == "List":
            marker = _LIST_MARKER.search(self._data, place["start"])
            return List([], details, marker[0].decode() if marker else "-")
        if name == "BlockQuote":
            self._quote_depth += 1
            return Quote([])
        if name == "FootnoteDefinition":
            return Footnote([], details)
        return Table([]) if name == "Table" else TableRow([])

    def _open(self, container: Parent, place: dict[str, int]) -> None:
        if len(self._containers) > 2 * MAX_DEPTH:  # A list and its item count as one level.
            raise NestedTooDeeply(self._data.count(b"\n", 0, place["start"]))
        self._end_paragraph()
        self._containers.append(container)

    def _end(self, tag: Any, place: dict[str, int]) -> None:
        if tag == "Paragraph":
            self._end_paragraph()
            self._mark_list_loose()
        elif tag in ("Emphasis", "Strong"):
            self._extend_inline(place)
        elif tag in ("Link", "Image"):
            self._end_link(place)
        else:
            self._close(place)

    def _mark_list_loose(self) -> None:
        """The parser reports no paragraphs in the items of a tight list."""
        if len(self._containers) > 2 and isinstance(self._containers[-2], List):
            self._containers[-2].is_tight = False

    def _close(self, place: dict[str, int]) -> None:
        container = self._containers[-1]
        if isinstance(container, Heading | TableCell):
            container.children = self._take_inlines()
        else:
            self._end_paragraph()
        self._containers.pop()
        if isinstance(container, Quote):
            self._quote_depth -= 1
        elif isinstance(container, TableCell):
            self._cells_end = place["end"]
        elif isinstance(container, TableRow) and self._data[self._cells_end : place["end"]].strip(b" \t|\n"):
            container = self._read_long_row(place)
        elif isinstance(container, Heading) and self._is_block_slot(place["start"]):
            container = Paragraph(container.children)
        self._containers[-1].children.append(container)

    def _is_block_slot(self, start: int) -> bool:
        index = bisect_left(self._slot_starts, start)
        return index < len(self._slots) and self._slot_starts[index] == start and self._slots[index].is_block

    def _read_long_row(self, place: dict[str, int]) -> TableRow:
        """GFM drops the cells beyond the header's, which mostly come from a bare `|` in code. We keep them."""
        source = self._data[place["start"] : place["end"]].decode().strip().removeprefix("|").removesuffix("|")
        cells: list[Node] = []
        cell: list[Node] = []
        for node in parse_inline(source, self._slots_within(place), self._settings):
            if not isinstance(node, Markup):
                cell.append(node)
                continue
            *finished, rest = _CELL_BORDER.split(node.markdown)
            for markdown in finished:
                cells.append(TableCell([*cell, Markup(markdown)]))
                cell = []
            cell.append(Markup(rest))
        return TableRow([*cells, TableCell(cell)])

    def _add_block(self, block: Node) -> None:
        self._end_paragraph()
        self._containers[-1].children.append(block)

    def _end_paragraph(self) -> None:
        if self._copied >= 0:
            self._containers[-1].children.append(Paragraph(self._take_inlines()))

    def _read_code_block(self, kind: Any, place: dict[str, int], events: Any) -> None:
        code = _read_raw_text(events, "Text")
        slots = self._slots_within(place)
        if kind != "Indented":
            info, _, code = self._restore(f"{kind['Fenced']}\n{code}", place).partition("\n")
            self._add_block(CodeBlock(code.removesuffix("\n"), info))
        elif self._settings.has_indented_code and not (slots and slots[0].source.startswith(("{{<", "{{%"))):
            self._add_block(CodeBlock(self._restore(code, place).removesuffix("\n")))
        else:
            for block in parse_blocks(_without_first_indent(code), slots, self._settings):
                self._add_block(block)

    def _read_html_block(self, place: dict[str, int], events: Any) -> None:
        """The scanner takes every tag that it knows, so this is something else, such as `<?php` or a broken tag."""
        source = re.sub(r"(?s)<!--.*?(?:-->|\Z)", _placeholders_only, _read_raw_text(events, "Html"))
        self._add_block(Paragraph(parse_inline(source.strip(), self._slots_within(place), self._settings)))

    # Inline content is copied from the source. Only links, code and slots break it into pieces.

    def _extend_inline(self, place: dict[str, int]) -> None:
        if self._copied < 0:
            start = place["start"]
            # The parser leaves an escape's backslash out of the text's range.
            is_escaped = start > 0 and self._data[start - 1] == _BACKSLASH
            self._copied = start - 1 if is_escaped else start
        self._inline_end = place["end"]

    def _add_inline(self, place: dict[str, int], node: Node) -> None:
        self._extend_inline(place)
        self._copy_until(place["start"])
        self._inlines.append(node)
        self._copied = place["end"]

    def _take_inlines(self) -> list[Node]:
        if self._copied >= 0:
            self._copy_until(self._inline_end)
        inlines, self._inlines = self._inlines, []
        self._copied = -1
        return inlines

    def _copy_until(self, end: int) -> None:
        start = self._copied
        if self._slots:
            for index in range(bisect_left(self._slot_ends, start + 1), bisect_left(self._slot_ends, end + 1)):
                self._copy(start, self._slot_starts[index])
                self._inlines += self._slots[index].nodes
                start = self._slot_ends[index]
        self._copy(start, end)

    def _copy(self, start: int, end: int) -> None:
        if start >= end:
            return
        markdown = self._data[start:end].decode()
        if self._quote_depth and "\n" in markdown:
            markdown = re.sub(rf"\n(?:[ \t]*>){{1,{self._quote_depth}}}", "\n", markdown)
        self._inlines.append(Markup(tidy(markdown, escapes_parentheses=self._settings.escapes_parentheses)))

    def _start_link(self, details: dict[str, str], place: dict[str, int], *, is_image: bool) -> None:
        self._extend_inline(place)
        link = Link([], details["dest_url"], details["title"], is_image)
        self._links.append((link, details["link_type"], self._inlines))
        if details["link_type"] in _AUTOLINKS:
            return
        self._copy_until(place["start"])
        self._inlines = []
        self._copied = self._inline_end = place["start"] + len("![" if is_image else "[")

    def _end_link(self, place: dict[str, int]) -> None:
        link, link_type, before = self._links.pop()
        if link_type in _AUTOLINKS:
            self._extend_inline(place)
            return
        self._copy_until(self._inline_end)
        if self._slots:
            after_text = {"start": self._inline_end, "end": place["end"]}
            link.target, _, link.title = self._restore(f"{link.target}\n{link.title}", after_text).rpartition("\n")
        link.children = self._inlines
        self._inlines = before
        self._inlines.append(link)
        self._copied = self._inline_end = place["end"]
        if link_type.startswith("Collapsed"):
            # The parser leaves the second pair of brackets in `[text][]` out of the link's range.
            self._copied = self._inline_end = place["end"] + len("[]")

    # Slots

    def _slots_within(self, place: dict[str, int]) -> list[Slot]:
        first = bisect_left(self._slot_ends, place["start"] + 1)
        return self._slots[first : bisect_left(self._slot_ends, place["end"] + 1)]

    def _restore(self, text: str, place: dict[str, int]) -> str:
        """Put back the source of any spans that turned out to lie in code or in a link's target."""
        if PLACEHOLDER not in text:
            return text
        *pieces, last = text.split(PLACEHOLDER)
        restored = []
        for piece, slot in zip(pieces, self._slots_within(place), strict=False):
            restored += [piece.removesuffix("# ") if slot.is_block else piece, slot.source]
        return "".join([*restored, last])


def _read_raw_text(events: Any, kind: str) -> str:
    """Consume the events of a block that holds only text."""
    lines = []
    for event, _ in events:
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

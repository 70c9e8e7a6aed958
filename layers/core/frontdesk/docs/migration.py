"""Reading a page from a release of format 1, which stored no blocks or links."""

import re
from typing import Any

import pyromark

from frontdesk.content import BlockKind, BlockSpan, LinkSpan, Section, Structure

_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES)
_LEAF_KINDS = {
    "Heading": BlockKind.HEADING,
    "Paragraph": BlockKind.PARAGRAPH,
    "HtmlBlock": BlockKind.PARAGRAPH,
    "CodeBlock": BlockKind.CODE,
    "Table": BlockKind.TABLE,
}
_CONTAINERS = {"BlockQuote", "List", "Item"}
# The parser reports nothing for `[label]: target`, so this looks in the gaps between the blocks that it reports.
_DEFINITION = re.compile(rb"\[[^\]\n]+(\]:).*")


def migrate_page(markdown: bytes, outline: list[Section]) -> tuple[list[Section], Structure]:
    """Return the outline with offsets in bytes instead of characters, and the structure that a parser finds."""
    text = markdown.decode()
    builder = _StructureBuilder(markdown)
    for event, span in _PARSER.events_with_range(text):
        builder.add(event, span["start"], span["end"])
    return _with_byte_offsets(text, outline), builder.finish()


def _with_byte_offsets(text: str, outline: list[Section]) -> list[Section]:
    converted = []
    characters = offset = 0
    for section in outline:
        offset += len(text[characters : section.start].encode())
        characters = section.start
        converted.append(section._replace(start=offset))
    return converted


class _StructureBuilder:
    """Collects blocks and links from the parser's events."""

    def __init__(self, markdown: bytes) -> None:
        self._markdown = markdown
        self._blocks: list[BlockSpan] = []
        self._links: list[LinkSpan] = []
        self._depth = 0  # how many lists, items and quotes are open
        self._top_level = True  # whether the next block is the first of a top-level block
        self._in_leaf = False
        self._in_tight_item = False  # The parser reports the text of a tight list's item without a paragraph.
        self._inline_end = 0

    def add(self, event: Any, start: int, end: int) -> None:
        action, tag, details = _describe(event)
        if tag in _CONTAINERS:
            self._in_tight_item = False
            self._depth += 1 if action == "Start" else -1
            if self._depth == 0:
                self._top_level = True
        elif tag in _LEAF_KINDS:
            self._in_tight_item = False
            self._in_leaf = action == "Start"
            if self._in_leaf:
                self._add_block(_LEAF_KINDS[tag], start, end, _header_lines(tag, details))
        elif action == "Rule":
            self._in_tight_item = False
            self._add_block(BlockKind.RULE, start, end)
        else:
            self._add_inline(action, tag, start, end)

    def finish(self) -> Structure:
        gap_starts = [0, *(block.end for block in self._blocks)]
        gap_ends = [*(block.start for block in self._blocks), len(self._markdown)]
        for start, end in zip(gap_starts, gap_ends, strict=True):
            for definition in _DEFINITION.finditer(self._markdown, start, end):
                # A definition counts as a link with no text, so that it is hidden and its target can be found.
                self._links.append(LinkSpan(*definition.span(), definition.start(1), definition.start(1)))
        return Structure.pack(self._blocks, sorted(self._links))

    def _add_block(self, kind: BlockKind, start: int, end: int, header_lines: int = 0) -> None:
        start = self._markdown.rfind(b"\n", 0, start) + 1
        header_end = start
        for _ in range(header_lines):
            header_end = self._next_line(header_end)
        self._blocks.append(BlockSpan(start, self._next_line(end - 1), kind, header_end, self._top_level))
        self._top_level = self._depth == 0

    def _add_inline(self, action: str, tag: str, start: int, end: int) -> None:
        if self._in_tight_item:
            if end > self._blocks[-1].end:
                self._blocks[-1] = self._blocks[-1]._replace(end=self._next_line(end - 1))
        elif not self._in_leaf:
            self._in_tight_item = True
            self._add_block(BlockKind.PARAGRAPH, start, end)

        if action == "End" and tag in {"Link", "Image"} and not self._markdown.startswith(b"<", start):
            text_start = self._markdown.index(b"[", start) + 1
            text_end = self._markdown.index(b"]", max(text_start, self._inline_end))
            if self._markdown[text_end : end + 2] == b"][]":  # The parser's range for `[label][]` stops short.
                end += 2
            self._links.append(LinkSpan(start, end, text_start, text_end))
        if action != "Start":
            self._inline_end = end

    def _next_line(self, position: int) -> int:
        return self._markdown.find(b"\n", position) + 1 or len(self._markdown)


def _describe(event: Any) -> tuple[str, str, Any]:
    """Return an event's name and, where it starts or ends an element, the element's tag and details."""
    if isinstance(event, str):
        return event, "", None
    [(action, element)] = event.items()
    if action not in {"Start", "End"}:
        return action, "", None
    if isinstance(element, str):
        return action, element, None
    [(tag, details)] = element.items()
    return action, tag, details


def _header_lines(tag: str, details: Any) -> int:
    if tag == "Table":
        return 2
    if tag == "CodeBlock" and details != "Indented":
        return 1
    return 0

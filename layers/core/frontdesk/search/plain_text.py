"""A passage as a reader sees it.

The page's structure says where its blocks and links are. Only the marks that it does not record, such as emphasis
and bullets, are removed by patterns, and never from a code block.
"""

import re
from typing import NamedTuple

from frontdesk.content import BlockKind, BlockSpan, Structure
from frontdesk.search.marks import without_marks

_QUOTE_MARGIN = re.compile(r"^[ \t>]+", re.MULTILINE)
_LINE_MARGIN = re.compile(r"\n[ \t>]*(?:#+ |[-+*] )?")


class TextBlock(NamedTuple):
    """The range of a passage's text that is a code block or a table."""

    start: int
    end: int
    block: BlockSpan  # where it is in the page, including any part in other passages


class PassageText(NamedTuple):
    """The text of a passage's blocks, without link targets, fences, rules or a table's delimiter row."""

    text: str  # It includes the passage's heading only if there is nothing else.
    blocks: tuple[TextBlock, ...] = ()
    is_bare_heading: bool = False
    starts_below_header: bool = False  # whether it starts in a table whose header is in an earlier passage

    def one_line(self, start: int = 0, end: int | None = None) -> str:
        """Return a range of the text on one line, without inline marks. Semicolons separate a table's rows."""
        text = self.text
        if end is None:
            end = len(text)
        pieces = []
        for block_start, block_end, block in self.blocks:
            if block_start >= end or block_end <= start:
                continue
            if start < block_start:
                pieces.append(_prose(text, start, block_start))
                start = block_start
            if block.kind == BlockKind.CODE:
                pieces.append(text[start : min(end, block_end)])
            else:
                pieces.append(_rows(text, start, min(end, block_end)))
            start = block_end
        if start < end:
            pieces.append(_prose(text, start, end))
        return " ".join(" ".join(pieces).split())

    def table_entered_at(self, position: int) -> BlockSpan | None:
        """Return the table that this position is in, unless it is in the table's header."""
        for start, end, block in self.blocks:
            if start <= position < end and block.kind == BlockKind.TABLE:
                is_below_header = (start == 0 and self.starts_below_header) or "\n" in self.text[start:position]
                return block if is_below_header else None
        return None


def _prose(text: str, start: int, end: int) -> str:
    return _LINE_MARGIN.sub(" ", "\n" + without_marks(text, start, end))


def _rows(text: str, start: int, end: int) -> str:
    rows = [row.strip(" \t>|") for row in without_marks(text, start, end).split("\n")]
    return "; ".join(filter(None, rows))


def read_passage(markdown: bytes, offset: int, structure: Structure) -> PassageText:
    """Return the text of a passage, given its Markdown, its offset in the page, and the page's structure."""
    end = offset + len(markdown)
    blocks = structure.blocks(offset, end, without=BlockKind.PARAGRAPH)
    if not (blocks and blocks[0].kind == BlockKind.HEADING and blocks[0].start == offset):
        return _read_blocks(markdown, offset, structure, blocks)
    heading_size = blocks[0].end - offset
    body = _read_blocks(markdown[heading_size:], offset + heading_size, structure, blocks[1:])
    if body.text:
        return body
    heading = _read_blocks(markdown[:heading_size], offset, structure, [])
    return PassageText(heading.text, is_bare_heading=True)


def _read_blocks(markdown: bytes, offset: int, structure: Structure, blocks: list[BlockSpan]) -> PassageText:
    """`blocks` need not include paragraphs, which have no lines to leave out."""
    end = offset + len(markdown)
    # Once sorted, these offsets in the page are by turns the start and the end of a range to keep.
    edges = [offset, end, *structure.link_edges(offset, end)]
    if not blocks:  # Most passages are only paragraphs.
        edges.sort()
        kept = [markdown[start - offset : stop - offset] for start, stop in zip(edges[::2], edges[1::2], strict=True)]
        return PassageText(b"".join(kept).decode().strip())

    bounds = {}  # This maps where the text of a code block or table starts to where it ends, and to the block.
    for block in blocks:
        start, block_end, kind, header_end, _, _ = block
        if start < offset or block_end > end:
            start, block_end, kind, header_end, _, _ = _clip(block, offset, end)
        if kind == BlockKind.CODE:
            content_end = offset + _closing_fence_start(markdown, header_end - offset, block_end - offset)
            edges += (start, header_end, content_end, block_end)
            bounds[header_end] = (content_end, block)
        elif kind == BlockKind.TABLE:
            edges += (start, start, block_end, block_end)
            bounds[start] = (block_end, block)
            if header_end > start:
                delimiter_row = offset + markdown.rfind(b"\n", 0, header_end - offset - 1) + 1
                edges += (delimiter_row, header_end)
        elif kind == BlockKind.RULE:
            edges += (start, block_end)
    edges.sort()
    text, text_blocks = _join_ranges(markdown, offset, edges, bounds)
    return PassageText(text.rstrip(), text_blocks, starts_below_header=blocks[0].start < offset)


def _join_ranges(
    markdown: bytes, offset: int, edges: list[int], bounds: dict[int, tuple[int, BlockSpan]]
) -> tuple[str, tuple[TextBlock, ...]]:
    """Return the text of the ranges to keep, and where the code blocks and tables are in it."""
    text = ""
    text_blocks = []
    open_block = None
    text_start = open_end = 0
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        piece = markdown[start - offset : stop - offset].decode()
        if start in bounds and start < stop:
            open_end, open_block = bounds[start]
            text_start = len(text)
            if open_block.kind == BlockKind.CODE and _is_quoted(markdown, open_block.start - offset):
                piece = _QUOTE_MARGIN.sub("", piece)
        elif not text:
            piece = piece.lstrip()
        text += piece
        if open_block and stop >= open_end:
            text_blocks.append(TextBlock(text_start, len(text), open_block))
            open_block = None
    return text, tuple(text_blocks)


def _is_quoted(markdown: bytes, block_start: int) -> bool:
    return block_start >= 0 and markdown[block_start : block_start + 100].lstrip().startswith(b">")


def _clip(block: BlockSpan, start: int, end: int) -> BlockSpan:
    """Return the part of a block that is in a range."""
    header_end = min(max(block.header_end, start), end)
    return BlockSpan(max(block.start, start), min(block.end, end), block.kind, header_end, block.top_level)


def _closing_fence_start(markdown: bytes, start: int, end: int) -> int:
    """Return `end` if this range of code has no closing fence, as when the block goes on in the next passage."""
    last_line = markdown.rfind(b"\n", 0, end - 1) + 1
    if last_line >= start and markdown[last_line:end].lstrip(b" \t>").startswith((b"```", b"~~~")):
        return last_line
    return end

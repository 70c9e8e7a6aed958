"""A passage as a reader sees it.

The page's structure says where its blocks and links are. Only the marks that it does not record, such as emphasis
and bullets, are removed by patterns, and never from a code block.
"""

import re
from typing import NamedTuple

from frontdesk.content import Block, BlockKind, Structure

_LINE_MARGIN = re.compile(r"\n[ \t>]*(?:#+ |[-+*] )?")
_QUOTE_MARGIN = re.compile(r"^[ \t>]+", re.MULTILINE)
_ESCAPE = re.compile(r"\\(?=[*_#\[\]<>|{}])")
_EMPHASIS = re.compile(r"(?<![\w*/\\])\*([^\s*][^*\n]*(?<![\s/\\]))\*(?![\w*/])")


class PassageText(NamedTuple):
    """The text of a passage's blocks, without link targets, fences, rules or a table's delimiter row."""

    text: str  # It includes the passage's heading only if there is nothing else.
    code: tuple[tuple[int, int], ...] = ()  # the ranges of `text` that are code blocks
    is_bare_heading: bool = False

    def one_line(self, start: int = 0, end: int | None = None) -> str:
        """Return a range of the text on one line, without inline marks."""
        if end is None:
            end = len(self.text)
        pieces = []
        for code_start, code_end in self.code:
            if code_start < end and code_end > start:
                pieces.append(_without_marks(self.text[start:code_start]))
                pieces.append(self.text[max(start, code_start) : min(end, code_end)])
                start = code_end
        pieces.append(_without_marks(self.text[start:end]))
        return " ".join("".join(pieces).split())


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


def _read_blocks(markdown: bytes, offset: int, structure: Structure, blocks: list[Block]) -> PassageText:
    """`blocks` need not include paragraphs, which have no lines to leave out."""
    end = offset + len(markdown)
    # Once sorted, these offsets in the page are by turns the start and the end of a range to keep.
    edges = [offset, end, *structure.link_edges(offset, end)]
    opening_fences = {}  # of the code blocks, by the range of their content
    for block in blocks:
        if block.start < offset or block.end > end:
            block = _clip(block, offset, end)
        start, block_end, kind, header_end, _, _ = block
        if kind == BlockKind.CODE:
            content_end = offset + _closing_fence_start(markdown, header_end - offset, block_end - offset)
            edges += (start, header_end, content_end, block_end)
            opening_fences[header_end, content_end] = markdown[start - offset : header_end - offset]
        elif kind == BlockKind.TABLE and header_end > start:
            delimiter_row = offset + markdown.rfind(b"\n", 0, header_end - offset - 1) + 1
            edges += (delimiter_row, header_end)
        elif kind == BlockKind.RULE:
            edges += (start, block_end)
    edges.sort()

    text = ""
    code = []
    for kept in zip(edges[::2], edges[1::2], strict=True):
        piece = markdown[kept[0] - offset : kept[1] - offset].decode()
        if kept in opening_fences:
            if opening_fences[kept].lstrip().startswith(b">"):  # The block is in a quote.
                piece = _QUOTE_MARGIN.sub("", piece)
            code.append((len(text), len(text) + len(piece)))
        elif not text:
            piece = piece.lstrip()
        text += piece
    return PassageText(text.rstrip(), tuple(code))


def _clip(block: Block, start: int, end: int) -> Block:
    """Return the part of a block that is in a range."""
    header_end = min(max(block.header_end, start), end)
    return Block(max(block.start, start), min(block.end, end), block.kind, header_end, block.top_level)


def _closing_fence_start(markdown: bytes, start: int, end: int) -> int:
    """Return `end` if this range of code has no closing fence, as when the block goes on in the next passage."""
    last_line = markdown.rfind(b"\n", 0, end - 1) + 1
    if last_line >= start and markdown[last_line:end].lstrip(b" \t>").startswith((b"```", b"~~~")):
        return last_line
    return end


def _without_marks(text: str) -> str:
    # Each test for a character is much faster than the pattern that it guards.
    if "*" in text and "*" in text.replace("**", ""):
        text = "".join(_EMPHASIS.split(text))
    text = _LINE_MARGIN.sub(" ", "\n" + text)
    text = text.replace("**", "").replace("`", "")
    if "\\" in text:
        text = _ESCAPE.sub("", text)
    return text

"""Cutting a long page into windows, each of which is Markdown that reads well alone."""

from itertools import pairwise
from typing import NamedTuple

from frontdesk.content import BlockKind, BlockSpan, Corpus, Structure
from frontdesk.search.fences import closing_fence

MAX_BYTES_PER_CHARACTER = 4


class PageWindow(NamedTuple):
    opening: str  # the table header or opening fence, repeated if the window starts inside such a block
    text: bytes  # the page's own text
    closing: str  # the closing fence, added if the window ends inside a code block

    @property
    def markdown(self) -> str:
        return self.opening + self.text.decode() + self.closing


def read_window(corpus: Corpus, page: int, span: range, *, max_bytes: int, max_chars: int | None) -> PageWindow:
    """Return the start of a range of a page, up to `max_chars` if that is given, and else up to `max_bytes`.

    It reads no more of the page than that, so that paging through a page takes linear time in all.
    """
    structure = corpus.structure(page)
    limit = max_chars or max_bytes

    def size(text: str) -> int:
        return len(text) if max_chars else len(text.encode())

    def read(room: int) -> bytes:
        length = room * MAX_BYTES_PER_CHARACTER if max_chars else room
        raw = corpus.text(page, span.start, min(span.stop, span.start + length))
        return raw.decode(errors="ignore")[:room].encode()  # The limit in bytes may fall inside a character.

    def header(block: BlockSpan | None) -> str:
        """A header that would take most of each window is not repeated."""
        if block is None or block.header_end - block.start > limit * MAX_BYTES_PER_CHARACTER:
            return ""
        text = corpus.text(page, block.start, block.header_end).decode()
        return text if size(text) <= limit * 2 // 3 else ""

    opening = header(_block_cut_at(structure, span.start))
    room = limit - size(opening)
    closing = ""
    while True:
        text = read(room - size(closing))
        if len(text) == len(span):
            return PageWindow(opening, text, "")
        text = text[: _length_to_keep(structure, span.start, text)]
        cut_block = _block_cut_at(structure, span.start + len(text))
        if cut_block is None or cut_block.kind != BlockKind.CODE:
            return PageWindow(opening, text, "")
        closing = closing_fence(header(cut_block))
        if closing and not text.endswith(b"\n"):
            closing = "\n" + closing
        if size(text.decode() + closing) <= room:
            return PageWindow(opening, text, closing)
        if room - size(closing) < MAX_BYTES_PER_CHARACTER:
            return PageWindow(opening, text, "")  # The window is too small for a fence.


def _block_cut_at(structure: Structure, position: int) -> BlockSpan | None:
    """Return the table or code block that a cut at this position would split below its header."""
    blocks = structure.blocks(position, position + 1)
    if blocks and blocks[0].start < blocks[0].header_end <= position:
        return blocks[0]
    return None


def _length_to_keep(structure: Structure, start: int, window: bytes) -> int:
    blocks = structure.blocks(start, start + len(window) + 1)
    # A heading moves to the next window with the block that follows it.
    cuts = [block for before, block in pairwise(blocks) if before.kind != BlockKind.HEADING]
    half = start + len(window) // 2
    # A list or a quote moves whole to the next window, unless that would leave this one half empty.
    top_level = [block for block in cuts if block.top_level and block.start >= half]
    if top_level:
        return top_level[-1].start - start
    if not blocks:
        return len(window)
    last = blocks[-1]
    fits_a_window = last.end - last.start <= len(window)
    if cuts and (fits_a_window or cuts[-1].start >= half):
        return cuts[-1].start - start

    # The last block must be split, after a line if that is possible.
    body_start = max(last.header_end - start, 0)
    line_end = window.rfind(b"\n", body_start) + 1
    is_paragraph_that_fits = fits_a_window and last.kind == BlockKind.PARAGRAPH
    if line_end and not is_paragraph_that_fits:
        return line_end
    if last.start > start and (fits_a_window or cuts or body_start >= len(window)):
        return last.start - start
    return window.rfind(b" ", body_start) + 1 or len(window)

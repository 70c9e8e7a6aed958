"""Passages: the pieces of a page that are ranked on their own and that excerpts come from."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from frontdesk.content import Section, Structure

TARGET_BYTES = 1200
MAX_NAME_LENGTH = 1000  # of a title or heading, which each of its passages repeats

# A range of more than _MAX_BYTES is cut between _EARLIEST_CUT and _LATEST_CUT bytes from its start.
_MAX_BYTES = TARGET_BYTES * 3 // 2
_EARLIEST_CUT = TARGET_BYTES * 2 // 3
_LATEST_CUT = TARGET_BYTES * 5 // 4
_BREAKS_INSIDE_A_BLOCK = (b"\n\n", b"\n", b". ", "。".encode(), b" ")  # best first

_ROWS_FILE = "passages.bin"
_HEADINGS_FILE = "headings.txt"
# The columns of a row. The last two are the range of the headings file that holds its section's heading and anchor.
_PAGE, _START, _END, _LEVEL, _HEADING_START, _HEADING_END = range(6)
_COLUMNS = 6


def split_section(text: bytes, structure: Structure, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cut a range of a page into passages. Cuts fall between blocks where they can, and never inside a link."""
    while end - start > _MAX_BYTES:
        cut = _find_cut(text, structure, start + _EARLIEST_CUT, start + _LATEST_CUT)
        cut = max([cut, *structure.link_edges(start, cut)])
        if cut >= end:
            break
        yield start, cut
        start = cut
    yield start, end


def _find_cut(text: bytes, structure: Structure, earliest: int, latest: int) -> int:
    starts = structure.block_starts(earliest, latest)
    # The items of a list with no blank lines between them stay together where they can.
    after_blank_line = [start for start in starts if text.endswith(b"\n\n", 0, start)]
    if starts:
        return (after_blank_line or starts)[-1]
    for separator in _BREAKS_INSIDE_A_BLOCK:
        position = text.rfind(separator, earliest, latest)
        if position >= 0:
            return position + len(separator)
    while text[latest] & 0xC0 == 0x80:  # This byte continues a UTF-8 character.
        latest -= 1
    return latest


class PassageTable:
    """Where each passage is, by its id. Ids count up through the pages."""

    def __init__(self, rows: bytes = b"", headings: bytes = b"") -> None:
        self._rows = array("I", rows)
        self._headings = bytearray(headings)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls((folder / _ROWS_FILE).read_bytes(), (folder / _HEADINGS_FILE).read_bytes())

    def save(self, folder: Path) -> None:
        (folder / _ROWS_FILE).write_bytes(self._rows)
        (folder / _HEADINGS_FILE).write_bytes(self._headings)

    def __len__(self) -> int:
        return len(self._rows) // _COLUMNS

    def add(self, page: int, section: Section, start: int, end: int) -> int:
        """Return the new passage's id."""
        heading = f"{section.heading[:MAX_NAME_LENGTH]}\n{section.anchor[:MAX_NAME_LENGTH]}".encode()
        if not self._headings.endswith(heading):  # The passages of one section share a copy.
            self._headings += heading
        heading_end = len(self._headings)
        self._rows.extend((page, start, end, section.level, heading_end - len(heading), heading_end))
        return len(self) - 1

    def page(self, passage: int) -> int:
        return self._rows[passage * _COLUMNS + _PAGE]

    def level(self, passage: int) -> int:
        """Return the level of the passage's section."""
        return self._rows[passage * _COLUMNS + _LEVEL]

    def first_of_page(self, page: int) -> int:
        """Return the page's first passage. The rest follow it, up to the next page's first."""
        return bisect_left(range(len(self)), page, key=self.page)

    def is_last_of_page(self, passage: int) -> bool:
        return passage + 1 == len(self) or self.page(passage + 1) != self.page(passage)

    def location(self, passage: int) -> tuple[int, int, int]:
        """Return the passage's page, and its start and end in that page."""
        row = passage * _COLUMNS
        return self._rows[row + _PAGE], self._rows[row + _START], self._rows[row + _END]

    def heading_and_anchor(self, passage: int) -> tuple[str, str]:
        row = passage * _COLUMNS
        stored = self._headings[self._rows[row + _HEADING_START] : self._rows[row + _HEADING_END]]
        heading, _, anchor = stored.decode().rpartition("\n")
        return heading, anchor

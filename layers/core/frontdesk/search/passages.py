"""Passages: the pieces of a page that are ranked on their own and that excerpts come from."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from frontdesk.content import Section

SIZE = 1200  # bytes
LONGEST_NAME = 1000  # of a title or heading, which each of its passages repeats

_ROWS = "passages.bin"
_PLACES = "places.txt"
_COLUMNS = 5  # page, start and end in the page's text, start and end in the places


def split(text: bytes, outline: list[Section]) -> Iterator[list[tuple[int, int]]]:
    """For each section of a page, the byte ranges of its passages. A long one is cut at the likeliest breaks."""
    start = 0
    for following in [*outline[1:], None]:
        end = following.start if following else len(text)
        spans = []
        while end - start > SIZE * 3 // 2:
            cut = _break(text, start + SIZE * 2 // 3, start + SIZE * 5 // 4)
            spans.append((start, cut))
            start = cut
        yield [*spans, (start, end)]
        start = end


def _break(text: bytes, earliest: int, latest: int) -> int:
    for mark in (b"\n\n", b"\n", b". ", "。".encode(), b" "):
        if (found := text.rfind(mark, earliest, latest)) >= 0:
            return found + len(mark)
    while text[latest] & 0xC0 == 0x80:  # inside a character
        latest -= 1
    return latest


class PassageTable:
    """Where each passage is, by its id. Ids count up through the pages."""

    def __init__(self, rows: bytes = b"", places: bytes = b"") -> None:
        self._rows = array("I", rows)
        self._places = bytearray(places)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls((folder / _ROWS).read_bytes(), (folder / _PLACES).read_bytes())

    def save(self, folder: Path) -> None:
        (folder / _ROWS).write_bytes(self._rows)
        (folder / _PLACES).write_bytes(self._places)

    def __len__(self) -> int:
        return len(self._rows) // _COLUMNS

    def add(self, page: int, section: Section, start: int, end: int) -> int:
        place = f"{section.heading[:LONGEST_NAME]}\n{section.anchor[:LONGEST_NAME]}".encode()
        if not self._places.endswith(place):
            self._places += place
        self._rows.extend((page, start, end, len(self._places) - len(place), len(self._places)))
        return len(self) - 1

    def page(self, passage: int) -> int:
        return self._rows[passage * _COLUMNS]

    def first(self, page: int) -> int:
        """The page's first passage. The rest follow it, up to the next page's first."""
        return bisect_left(range(len(self)), page, key=self.page)

    def is_last(self, passage: int) -> bool:
        """Of its page."""
        return passage + 1 == len(self) or self.page(passage + 1) != self.page(passage)

    def span(self, passage: int) -> "array[int]":
        """Its page, start and end."""
        return self._rows[passage * _COLUMNS : passage * _COLUMNS + 3]

    def place(self, passage: int) -> tuple[str, str]:
        """Its section's heading and anchor."""
        row = passage * _COLUMNS
        heading, _, anchor = self._places[self._rows[row + 3] : self._rows[row + 4]].decode().rpartition("\n")
        return heading, anchor

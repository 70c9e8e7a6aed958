"""The spans that the scanner took out of a text, beside the placeholders that stand for them.

Only a placeholder's position matters. The span's nodes never enter the text that is parsed.
"""

import re
from bisect import bisect_left
from typing import NamedTuple

from build_index.document.nodes import Node

PLACEHOLDER = "\ufffc"  # Unicode's object replacement character
BLOCK_PLACEHOLDER = f"# {PLACEHOLDER}"  # A heading may interrupt any other block, and takes just one line.

_PLACEHOLDER_BYTES = re.compile(PLACEHOLDER.encode())


class Slot(NamedTuple):
    nodes: list[Node]
    source: str  # what the placeholder stands for, in case it turns out to be in code or in a link's target
    is_block: bool = False


class SlotTable:
    """Finds slots by byte offset, which is how the parser gives positions."""

    def __init__(self, data: bytes, slots: list[Slot]) -> None:
        self.slots = slots
        self.starts: list[int] = []
        self.ends: list[int] = []
        for slot, found in zip(slots, _PLACEHOLDER_BYTES.finditer(data), strict=True):
            placeholder = BLOCK_PLACEHOLDER if slot.is_block else PLACEHOLDER
            self.starts.append(found.end() - len(placeholder.encode()))
            self.ends.append(found.end())

    def indexes(self, start: int, end: int) -> range:
        return range(bisect_left(self.ends, start + 1), bisect_left(self.ends, end + 1))

    def within(self, start: int, end: int) -> list[Slot]:
        return [self.slots[index] for index in self.indexes(start, end)]

    def is_block_at(self, start: int) -> bool:
        index = bisect_left(self.starts, start)
        return index < len(self.slots) and self.starts[index] == start and self.slots[index].is_block

    def restore(self, text: str, start: int, end: int) -> str:
        """Put back the source of the slots in a text that the parser read from this range."""
        if PLACEHOLDER not in text:
            return text
        *pieces, last = text.split(PLACEHOLDER)
        restored = []
        for piece, slot in zip(pieces, self.within(start, end), strict=False):
            restored += [piece.removesuffix("# ") if slot.is_block else piece, slot.source]
        return "".join([*restored, last])

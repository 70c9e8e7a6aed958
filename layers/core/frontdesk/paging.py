"""Splitting a long list into pages: how much fits in a reply, and the cursor that fetches the rest."""

import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterable
from typing import TypeVar

from frontdesk.problems import Problem

T = TypeVar("T")

# These are the limits of the gateway's replies.
MAX_AGENT_REPLY_BYTES = 24_000  # This is about 12,000 tokens of the densest JSON.
MAX_PROGRAM_REPLY_BYTES = 4_000_000  # Lambda can return this much after encoding it as base64.
MAX_PAGE_BYTES = MAX_AGENT_REPLY_BYTES - 2_000  # This leaves room for the fields around a page's entries.

CHECKSUM_BYTES = 4
MAX_OFFSET_DIGITS = 12


class InvalidCursor(Problem):
    def __init__(self) -> None:
        detail = "The cursor is not from this list, or what it points to has changed since."
        resolution = "Pass nextCursor exactly as it came, with the same arguments, or leave it out to start again."
        super().__init__(400, "INVALID_CURSOR", detail, resolution)


def encode_cursor(listing: str, position: str | int) -> str:
    """Return a cursor for a position in a list. `listing` is any text that identifies the list and its filters.

    The checksum catches a cursor that is sent with other filters. It is not a signature: a caller can forge a position.
    """
    checksum = zlib.crc32(f"{listing}\n{position}".encode(errors="surrogatepass"))
    content = checksum.to_bytes(CHECKSUM_BYTES) + str(position).encode()
    return urlsafe_b64encode(content).decode().rstrip("=")


def decode_cursor(listing: str, cursor: str) -> str:
    """Return the position in a cursor that was made for `listing`, or raise InvalidCursor."""
    try:
        position = urlsafe_b64decode(cursor + "==")[CHECKSUM_BYTES:].decode()
    except ValueError as error:
        raise InvalidCursor from error
    if encode_cursor(listing, position) != cursor:
        raise InvalidCursor
    return position


def decode_offset(listing: str, cursor: str, valid: range) -> int:
    """Return the position in a cursor as a number in `valid`, or raise InvalidCursor."""
    position = decode_cursor(listing, cursor)
    is_number = position.isdecimal() and len(position) <= MAX_OFFSET_DIGITS
    if not is_number or int(position) not in valid:
        raise InvalidCursor
    return int(position)


def take_within_budget(
    items: Iterable[T], size: Callable[[T], int], budget: int, *, limit: int | None = None
) -> tuple[list[T], bool]:
    """Return the first items whose sizes fit in `budget`, up to `limit` of them, and whether more follow.

    The first item is taken whatever its size, so that paging always moves forward.
    """
    taken: list[T] = []
    for item in items:
        if len(taken) == limit:
            return taken, True
        budget -= size(item)
        if budget < 0 and taken:
            return taken, True
        taken.append(item)
    return taken, False

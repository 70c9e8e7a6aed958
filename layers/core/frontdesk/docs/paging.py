"""Keeping replies small enough for an agent, and cursors to fetch the rest."""

import hashlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from bisect import bisect_right
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from frontdesk.content import Page, Scope
from frontdesk.docs.directory import PageDirectory
from frontdesk.docs.release import route_order
from frontdesk.models import Model
from frontdesk.problems import Problem

Item = TypeVar("Item")
Entry = TypeVar("Entry", bound=Model)

# Counted in UTF-8, where a CJK character is three bytes and about one token. With the
# second text block, a reply then stays under both 40,000 characters and 12,000 tokens.
PAYLOAD_BYTES = 32_000


def make_cursor(subject: str, position: str | int) -> str:
    """A cursor works only for the same `subject`, so one sent without its filters cannot widen a list."""
    return urlsafe_b64encode(f"{_seal(subject, str(position))}{position}".encode()).decode().rstrip("=")


def read_cursor(subject: str, cursor: str) -> str:
    with suppress(ValueError):
        text = urlsafe_b64decode(cursor + "==").decode()
        if text[:8] == _seal(subject, text[8:]):
            return text[8:]
    raise unknown_cursor()


def read_offset(subject: str, cursor: str, within: range) -> int:
    position = read_cursor(subject, cursor)
    if not (position.isdecimal() and len(position) < 12 and int(position) in within):
        raise unknown_cursor()
    return int(position)


def unknown_cursor() -> Problem:
    detail = "The cursor belongs to other arguments, or the docs have changed since."
    return Problem(404, "UNKNOWN_CURSOR", detail, "Send it with the same arguments as before, or start without it.")


def _seal(subject: str, position: str) -> str:
    return hashlib.sha256(f"{subject}\n{position}".encode()).hexdigest()[:8]


def fitting(items: Iterable[Item], size: Callable[[Item], int], budget: int = PAYLOAD_BYTES) -> list[Item]:
    """As many of the first items as fit, and at least one."""
    taken: list[Item] = []
    for item in items:
        budget -= size(item) + 1
        if budget < 0 and taken:
            break
        taken.append(item)
    return taken


def json_size(model: Model) -> int:
    return len(model.__pydantic_serializer__.to_json(model, exclude_none=True))


def page_through(
    directory: PageDirectory,
    scope: Scope,
    cursor: str | None,
    describe: Callable[[Page], Entry],
    *,
    budget: int = PAYLOAD_BYTES,
    most: int | None = None,
) -> tuple[list[Entry], str | None]:
    """One page of a list, and the cursor of the next. A cursor names a route, so it outlives a publish."""
    numbers, pages = directory.select(scope), directory.pages
    subject = repr(sorted(map(sorted, scope)))
    start = 0
    if cursor:
        start = bisect_right(
            numbers, route_order(read_cursor(subject, cursor)), key=lambda n: route_order(pages[n].route)
        )
    entries = fitting((describe(pages[number]) for number in numbers[start:][:most]), json_size, budget)
    end = start + len(entries)
    return entries, make_cursor(subject, pages[numbers[end - 1]].route) if end < len(numbers) else None

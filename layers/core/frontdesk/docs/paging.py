"""Keeping replies small enough for an agent, and listing pages a part at a time."""

from bisect import bisect_right
from collections.abc import Callable
from typing import TypeVar

from pydantic_core import to_json

from frontdesk.content import Page, Scope
from frontdesk.docs.directory import PageDirectory
from frontdesk.docs.release import route_order
from frontdesk.models import Model
from frontdesk.paging import decode_cursor, encode_cursor, take_within_budget

Entry = TypeVar("Entry", bound=Model)

# Counted in UTF-8, where a CJK character is three bytes and about one token. With the
# second text block, a reply then stays under both 40,000 characters and 12,000 tokens.
PAYLOAD_BYTES = 32_000


def json_size(value: object) -> int:
    """Return how many bytes a value takes in a JSON array, with its comma."""
    return len(to_json(value, exclude_none=True)) + 1


def list_in_scope(
    directory: PageDirectory,
    scope: Scope,
    cursor: str | None,
    describe: Callable[[Page], Entry],
    *,
    budget: int = PAYLOAD_BYTES,
    limit: int | None = None,
) -> tuple[list[Entry], str | None]:
    """Return an entry for each of the next pages, and a cursor if more follow.

    A cursor names the last route that was listed, so it stays valid after a publish.
    """
    pages = directory.pages
    numbers = directory.select(scope)
    listing = repr(sorted(map(sorted, scope)))
    start = 0
    if cursor:
        last_route = decode_cursor(listing, cursor)
        start = bisect_right(numbers, route_order(last_route), key=lambda number: route_order(pages[number].route))
    described = (describe(pages[number]) for number in numbers[start:])
    entries, has_more = take_within_budget(described, json_size, budget, limit=limit)
    if not has_more:
        return entries, None
    last_page = pages[numbers[start + len(entries) - 1]]
    return entries, encode_cursor(listing, last_page.route)

"""What the compiler knows about a page. Search and the docs tools both read it.

Every position is an offset in the UTF-8 bytes of the page's Markdown.
"""

import re
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import chain
from typing import NamedTuple, Protocol, Self

# A page is in scope when it has at least one label of every clause.
Scope = tuple[frozenset[str], ...]

# The start of a link's target, if that is a route. Only a release of format 1 has the form `[label]: /route`.
_ROUTE_TARGET = re.compile(rb"\](?:\(|: *)(/(?!/)[^\s()#?]*)")


class Section(NamedTuple):
    """A heading and the text up to the next one. Text before the first heading is a section of level 0."""

    heading: str  # as plain text
    anchor: str  # as on the real site; empty where the site gives none
    level: int
    start: int


class BlockKind(IntEnum):
    """Releases store these numbers."""

    HEADING = 0
    PARAGRAPH = 1
    CODE = 2
    TABLE = 3
    RULE = 4


class BlockSpan(NamedTuple):
    """Whole lines that hold no other block. A list or a quote is not a block, but the paragraphs in it are."""

    start: int  # the start of its first line, before any indentation, bullet or quote mark
    end: int  # after the line break of its last line
    kind: int  # a BlockKind
    header_end: int  # after the opening fence line, or a table's delimiter row; `start` if there is neither
    top_level: bool  # False if it continues a list or a quote that an earlier block began
    searchable: bool = True  # False if its author excluded it from search. It is still served.


class LinkSpan(NamedTuple):
    """A link or an image. In `[text](target)`, the part from `text_end` to `end` is `](target)`."""

    start: int
    end: int
    text_start: int
    text_end: int

    def route_range(self, markdown: bytes) -> tuple[int, int] | None:
        """Return where the target's route is, without its anchor or query. None if the target is not a route."""
        found = _ROUTE_TARGET.match(markdown, self.text_end, self.end)
        return found.span(1) if found else None


_BLOCK_FIELDS = len(BlockSpan._fields)
_LINK_FIELDS = len(LinkSpan._fields)


class Structure:
    """A page's blocks and links, packed so that a few can be read without unpacking the rest.

    The bytes are a header, then one array of integers for each field of BlockSpan, then one for each field of LinkSpan.
    """

    _HEADER = struct.Struct("<cxxxI")  # the arrays' type code, and the number of blocks

    def __init__(self, packed: bytes | memoryview) -> None:
        self.packed = packed
        type_code, block_count = self._HEADER.unpack_from(packed)
        numbers = memoryview(packed)[self._HEADER.size :].cast(type_code.decode())
        self._blocks = numbers[: block_count * _BLOCK_FIELDS]
        self._links = numbers[block_count * _BLOCK_FIELDS :]

    @classmethod
    def pack(cls, blocks: Sequence[BlockSpan], links: Sequence[LinkSpan]) -> Self:
        """Both must be ordered by `start`. An image inside a link comes after that link."""
        numbers = list(chain(*zip(*blocks, strict=True), *zip(*links, strict=True)))
        type_code = "H" if max(numbers, default=0) < 2**16 else "I"
        header = cls._HEADER.pack(type_code.encode(), len(blocks))
        return cls(header + struct.pack(f"{len(numbers)}{type_code}", *numbers))

    def blocks(self, start: int = 0, end: int = 2**32, *, without: BlockKind | None = None) -> list[BlockSpan]:
        """Return the blocks that overlap this range of the page, except those of the kind `without`."""
        numbers = self._blocks
        count = len(numbers) // _BLOCK_FIELDS
        # The starts come first, then the ends, then the kinds.
        first = bisect_right(numbers, start, count, 2 * count) - count
        last = bisect_left(numbers, end, first, count)
        rows = [row for row in range(first, last) if numbers[2 * count + row] != without]
        return [BlockSpan._make(numbers[row::count].tolist()) for row in rows]

    def first_and_last_block(self, start: int, end: int) -> tuple[BlockSpan, BlockSpan] | None:
        """Return the first and the last of `blocks(start, end)`, without unpacking those between."""
        numbers = self._blocks
        count = len(numbers) // _BLOCK_FIELDS
        first = bisect_right(numbers, start, count, 2 * count) - count
        last = bisect_left(numbers, end, first, count) - 1
        if last < first:
            return None
        return BlockSpan._make(numbers[first::count].tolist()), BlockSpan._make(numbers[last::count].tolist())

    def block_starts(self, start: int, end: int) -> list[int]:
        """Return the offsets in this range at which a block starts. This is faster than `blocks`."""
        count = len(self._blocks) // _BLOCK_FIELDS
        first = bisect_left(self._blocks, start, 0, count)
        return self._blocks[first : bisect_left(self._blocks, end, first, count)].tolist()

    def last_block_end(self) -> int:
        count = len(self._blocks) // _BLOCK_FIELDS
        return self._blocks[2 * count - 1] if count else 0

    def links(self, start: int = 0, end: int = 2**32) -> list[LinkSpan]:
        """Return the links that start in this range of the page."""
        count = len(self._links) // _LINK_FIELDS
        rows = self._link_rows(start, end)
        if not rows:
            return []
        columns = [self._links[field * count :][rows.start : rows.stop] for field in range(_LINK_FIELDS)]
        return list(map(LinkSpan, *columns))

    def link_edges(self, start: int, end: int) -> list[int]:
        """Return all four offsets of each link that starts in this range, unsorted. This is faster than `links`."""
        count = len(self._links) // _LINK_FIELDS
        edges: list[int] = []
        for row in self._link_rows(start, end):
            edges += self._links[row::count].tolist()
        return edges

    def link_targets(self) -> list[tuple[int, int]]:
        """Return the range of each link's `](target)`, in the page's order."""
        count = len(self._links) // _LINK_FIELDS
        ends = self._links[count : 2 * count]
        text_ends = self._links[3 * count :]
        return sorted(zip(text_ends, ends, strict=True))

    def _link_rows(self, start: int, end: int) -> range:
        count = len(self._links) // _LINK_FIELDS
        first = bisect_left(self._links, start, 0, count)
        return range(first, bisect_left(self._links, end, first, count))

    def is_all_searchable(self) -> bool:
        count = len(self._blocks) // _BLOCK_FIELDS
        return all(self._blocks[-count:])  # `searchable` is the last field.

    def __reduce__(self) -> tuple[type[Self], tuple[bytes]]:
        """Compiled pages are pickled between processes, and a memoryview cannot be."""
        return type(self), (bytes(self.packed),)


@dataclass(frozen=True, slots=True)
class Page:
    route: str  # starts with a slash, ends without one, is not percent-encoded
    title: str
    source: str  # the file's path under the docs folder
    site_path: str = ""  # the path on the real site, where it is not the route: "/guide/", "/guide.html"
    description: str = ""
    content_type: str = "doc"
    facets: dict[str, str | list[str]] = field(default_factory=dict)
    last_modified: str | None = None
    locale: str = "en"
    fallback_routes: dict[str, str] = field(default_factory=dict)  # locale with no translation -> route there
    version: str = ""  # empty for the current docs
    listed: bool = True  # False for a hidden page: readable by route, in no list or search
    searchable: bool = True  # False for `search.exclude`
    in_llms_files: bool = True  # False for `noindex`
    keywords: tuple[str, ...] = ()
    boost: float = 1.0
    aliases: tuple[str, ...] = ()  # the routes that the site redirects to it

    def labels(self) -> set[str]:
        """Return every label that a scope can select this page by."""
        labels = {f"type={self.content_type}", f"locale={self.locale}", f"version={self.version}"}
        labels.update(f"under={folder}" for folder in _folders(self.route))
        for locale, route in self.fallback_routes.items():
            labels.update(f"fallback={locale}{folder}" for folder in ("", *_folders(route)))
        for name in self.facets:
            labels.update(f"facet={name}={value}" for value in self.facet_values(name))
        return labels

    def facet_values(self, name: str) -> list[str]:
        values = self.facets[name]
        return [values] if isinstance(values, str) else values


def is_under(route: str, folder: str) -> bool:
    """Whether the route is the folder's own or lies below it. Every route is under the empty folder."""
    return f"{route}/".startswith(f"{folder}/")


def _folders(route: str) -> Iterator[str]:
    while route:
        yield route
        route = route.rpartition("/")[0]


class Corpus(Protocol):
    """A release's pages, each known by its position in `pages`."""

    @property
    def pages(self) -> Sequence[Page]: ...

    def outline(self, number: int) -> list[Section]:
        """The page's sections in order. The first starts at 0."""

    def structure(self, number: int) -> Structure:
        """The page's blocks and links."""

    def text(self, number: int, start: int = 0, end: int | None = None) -> bytes:
        """The page's Markdown as UTF-8, or that range of its bytes."""

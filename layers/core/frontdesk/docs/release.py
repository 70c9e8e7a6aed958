"""A release: the immutable result of one build, as a folder.

manifest.json     versions, settings, and the digest of every other file
catalog.json      the pages in route order, each with the digest and size of its Markdown
outlines.jsonl    each page's sections, a line a page
structure.bin     each page's blocks and links: where each page's record starts, then the records
navigation.json   a tree for each locale and version
pages.md          every page's Markdown, end to end
search/           the search index, which can be rebuilt from the files above

Format 1 has no structure.bin, and its outlines count characters, not bytes. `migration.py` converts such a page.
"""

import mmap
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from frontdesk.content import Page, Section, Structure
from frontdesk.docs.navigation import Tree
from frontdesk.docs.settings import DocsSettings, Stored
from frontdesk.problems import UserError

FORMAT = 2

MANIFEST = "manifest.json"
CATALOG = "catalog.json"
OUTLINES = "outlines.jsonl"
STRUCTURE = "structure.bin"
NAVIGATION = "navigation.json"
TEXT = "pages.md"
SEARCH = "search"
RELEASE_ENTRIES = frozenset({MANIFEST, CATALOG, OUTLINES, STRUCTURE, NAVIGATION, TEXT, SEARCH})

# structure.bin starts with a table of offsets. A page's entry and the next one give the range of its record.
_TABLE_ENTRY_BYTES = 8
_RECORD_SPAN = struct.Struct("<QQ")


class UnreadableRelease(UserError):
    pass


class StoredFile(Stored):
    sha256: str
    size: int


class Manifest(Stored):
    format: int = FORMAT
    id: str  # a digest of the content and settings, so the same docs give the same id
    index_version: str  # the analyzer and engine that wrote search/
    page_count: int
    settings: DocsSettings
    files: dict[str, StoredFile]  # by path under the release's folder

    @property
    def required_files(self) -> list[str]:
        """The files without which the release cannot be served."""
        names = [CATALOG, OUTLINES, NAVIGATION, TEXT]
        if self.format > 1:
            names.append(STRUCTURE)
        return names


@dataclass(frozen=True)
class Catalog:
    pages: list[Page]
    digests: list[str]
    sizes: list[int]


def route_order(route: str) -> tuple[str, str]:
    """Return the key by which a catalog's pages are sorted."""
    return route.casefold(), route


def is_release(folder: Path) -> bool:
    return all((folder / name).is_file() for name in (MANIFEST, CATALOG, OUTLINES))


def parse_manifest(data: bytes) -> Manifest:
    try:
        match from_json(data):
            case {"format": int(found)} if found > FORMAT:
                raise UnreadableRelease(f"The release has format {found}; this Frontdesk reads up to {FORMAT}.")
            case document:
                return Manifest.model_validate(document)
    except ValueError as error:
        raise UnreadableRelease(f"The release's {MANIFEST} is damaged. Build it again.") from error


def join_structures(structures: Sequence[Structure]) -> bytes:
    """Return the content of structure.bin."""
    table = struct.Struct(f"<{len(structures) + 1}Q")
    records = [structure.packed for structure in structures]
    starts = accumulate(map(len, records), initial=table.size)
    return b"".join([table.pack(*starts), *records])


class _MigratedPage(NamedTuple):
    outline_json: bytes  # far smaller in memory than the sections themselves
    structure: Structure


class PageFiles:
    """The pages in a release's folder. Every file is mapped at once, so deleting the folder disturbs no reader."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        catalog = TypeAdapter(Catalog).validate_json((folder / CATALOG).read_bytes())
        self.pages = catalog.pages
        self.digests = catalog.digests
        self.sizes = catalog.sizes
        self.offsets = list(accumulate(catalog.sizes, initial=0))
        self._outlines = (folder / OUTLINES).read_bytes().splitlines()
        self._navigation = map_file(folder / NAVIGATION)
        self._structures = None  # A release of format 1 has none.
        if (folder / STRUCTURE).exists():
            self._structures = memoryview(map_file(folder / STRUCTURE))
        self._migrated: dict[int, _MigratedPage] = {}
        self._map_text()

    def _map_text(self) -> None:
        self._text = map_file(self.folder / TEXT)

    def outline(self, number: int) -> list[Section]:
        if self._structures is None:
            return _parse_outline(self._migrate(number).outline_json)
        return _parse_outline(self._outlines[number])

    def structure(self, number: int) -> Structure:
        if self._structures is None:
            return self._migrate(number).structure
        start, end = _RECORD_SPAN.unpack_from(self._structures, _TABLE_ENTRY_BYTES * number)
        return Structure(self._structures[start:end])

    def _migrate(self, number: int) -> _MigratedPage:
        if number not in self._migrated:
            from frontdesk.docs.migration import migrate_page  # Only an old release needs the Markdown parser.

            outline, structure = migrate_page(self.text(number), _parse_outline(self._outlines[number]))
            self._migrated[number] = _MigratedPage(to_json(outline), structure)
        return self._migrated[number]

    def text(self, number: int, start: int = 0, end: int | None = None) -> bytes:
        if end is None:
            end = self.sizes[number]
        offset = self.offsets[number]
        return self._text[offset + start : offset + end]

    @cached_property
    def navigation(self) -> list[Tree]:
        return TypeAdapter(list[Tree]).validate_json(self._navigation[:])


def _parse_outline(line: bytes) -> list[Section]:
    return list(map(Section._make, from_json(line)))


def map_file(path: Path) -> bytes | mmap.mmap:
    with path.open("rb") as file:
        if path.stat().st_size == 0:  # An empty file cannot be mapped.
            return b""
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

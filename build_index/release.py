"""Writing compiled pages as a release. `frontdesk.docs.release` describes the format."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic_core import to_json

from frontdesk.content import Page, Section, Structure
from frontdesk.docs.navigation import Tree
from frontdesk.docs.release import (
    CATALOG,
    MANIFEST,
    NAVIGATION,
    OUTLINES,
    SEARCH,
    STRUCTURE,
    TEXT,
    Catalog,
    Manifest,
    StoredFile,
    join_structures,
    route_order,
)
from frontdesk.docs.settings import DocsSettings
from frontdesk.search.index import INDEX_VERSION, writing_index


class CompiledPage(NamedTuple):
    page: Page
    markdown: bytes
    outline: list[Section]
    structure: Structure


class _CompiledCorpus:
    """Pages that are still in memory, so that indexing can start before their files are written."""

    def __init__(self, compiled: Sequence[CompiledPage]) -> None:
        self._compiled = compiled
        self.pages = [item.page for item in compiled]

    def outline(self, number: int) -> list[Section]:
        return self._compiled[number].outline

    def structure(self, number: int) -> Structure:
        return self._compiled[number].structure

    def text(self, number: int, start: int = 0, end: int | None = None) -> bytes:
        return self._compiled[number].markdown[start:end]


def write_release(
    folder: Path, compiled: Sequence[CompiledPage], navigation: list[Tree], settings: DocsSettings
) -> Manifest:
    """Fill an empty folder. The manifest comes last, so a folder that has one is whole."""
    compiled = sorted(compiled, key=lambda item: route_order(item.page.route))
    with writing_index(_CompiledCorpus(compiled), folder / SEARCH, semantic_model=settings.semantic_model):
        _write_pages(folder, compiled, navigation)
        files = _describe_files(folder.iterdir(), folder)
    files |= _describe_files((folder / SEARCH).rglob("*"), folder)

    # The index is left out of the id: it follows from the rest, but its bytes differ from run to run.
    model = [name for name in files if name.startswith(f"{SEARCH}/semantic/model/")]
    content = [files[name] for name in (CATALOG, OUTLINES, STRUCTURE, NAVIGATION, *model)]
    identity = to_json([INDEX_VERSION, settings, content])
    manifest = Manifest(
        id=hashlib.sha256(identity).hexdigest()[:16],
        index_version=INDEX_VERSION,
        page_count=len(compiled),
        settings=settings,
        files=files,
    )
    (folder / MANIFEST).write_bytes(to_json(manifest, indent=2))
    return manifest


def _write_pages(folder: Path, compiled: Sequence[CompiledPage], navigation: list[Tree]) -> None:
    catalog = Catalog(
        pages=[item.page for item in compiled],
        digests=[hashlib.sha256(item.markdown).hexdigest() for item in compiled],
        sizes=[len(item.markdown) for item in compiled],
    )
    (folder / CATALOG).write_bytes(to_json(catalog))
    (folder / OUTLINES).write_bytes(b"\n".join(to_json(item.outline) for item in compiled))
    (folder / STRUCTURE).write_bytes(join_structures([item.structure for item in compiled]))
    (folder / NAVIGATION).write_bytes(to_json(navigation, exclude_none=True))
    with (folder / TEXT).open("wb") as text:
        text.writelines(item.markdown for item in compiled)


def _describe_files(entries: Iterable[Path], release: Path) -> dict[str, StoredFile]:
    """Describe the files among the entries, by their paths in the release."""
    # The engine's dotfiles serve only its writer, and CI artifacts drop dotfiles.
    paths = [path for path in sorted(entries) if path.is_file() and not path.name.startswith(".")]
    return {path.relative_to(release).as_posix(): _describe(path) for path in paths}


def _describe(path: Path) -> StoredFile:
    with path.open("rb") as file:
        return StoredFile(sha256=hashlib.file_digest(file, "sha256").hexdigest(), size=path.stat().st_size)

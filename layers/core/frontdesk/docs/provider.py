"""Where the docs app gets the release it serves."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from frontdesk.docs.directory import PageDirectory
from frontdesk.docs.release import (
    MANIFEST,
    SEARCH,
    Manifest,
    PageFiles,
    UnreadableRelease,
    parse_manifest,
)
from frontdesk.search.index import INDEX_VERSION, open_index, write_index
from frontdesk.search.results import SearchIndex


@dataclass(frozen=True)
class Release:
    """An opened release. A request holds one from start to end."""

    manifest: Manifest
    files: PageFiles
    search: SearchIndex
    response_cache: dict[object, tuple[bytes, str]] = field(default_factory=dict, init=False)  # bodies with their ETags

    @cached_property
    def directory(self) -> PageDirectory:
        return PageDirectory(self.files.pages, self.manifest.settings)


def open_release(folder: Path) -> Release:
    manifest = parse_manifest((folder / MANIFEST).read_bytes())
    for name in manifest.required_files:
        if name not in manifest.files or (folder / name).stat().st_size != manifest.files[name].size:
            raise UnreadableRelease(f"The release's {name} is not as it was built. Build it again.")
    files = PageFiles(folder)
    if manifest.index_version == INDEX_VERSION:
        return Release(manifest, files, open_index(files, folder / SEARCH))
    # Another version wrote the index, so build one from the pages. An open index no longer needs its files.
    with TemporaryDirectory(prefix="frontdesk-", ignore_cleanup_errors=True) as scratch:
        write_index(files, Path(scratch), semantic_model=manifest.settings.semantic_model)
        return Release(manifest, files, open_index(files, Path(scratch)))


class ReleaseProvider(Protocol):
    def current(self) -> Release | None:
        """Return the live release, or None until one is published."""

    def store_large_reply(
        self, release: Release, name: str, media_type: str, content: Callable[[], Iterable[bytes]]
    ) -> str | None:
        """Return a short-lived URL for a document too large to send, or None where any size can be sent.

        Within a release, the same `name` always stands for the same content.
        """


@dataclass
class LocalProvider:
    release: Release

    def current(self) -> Release:
        return self.release

    def store_large_reply(
        self, release: Release, name: str, media_type: str, content: Callable[[], Iterable[bytes]]
    ) -> None:
        return None

"""A release's folder, checked and ready to upload."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from frontdesk.docs.published.layout import FileRange, check_relative_path
from frontdesk.docs.published.parts import PART_BYTES, FileContents
from frontdesk.docs.release import (
    MANIFEST,
    SEARCH,
    TEXT,
    Manifest,
    PageFiles,
    map_file,
    parse_manifest,
)
from frontdesk.problems import UserError
from frontdesk.search.index import ENGINE_FOLDER

TEXT_PART_BYTES = PART_BYTES // 2  # on average


class ReleaseFolder:
    """Every file is mapped before it is checked, so a rebuild that replaces the folder meanwhile changes nothing."""

    def __init__(self, folder: Path) -> None:
        manifest_json = (folder / MANIFEST).read_bytes()
        self.manifest = parse_manifest(manifest_json)
        self.manifest_json = manifest_json.decode()
        try:
            self.contents: FileContents = {
                name: map_file(folder / check_relative_path(name)) for name in self.manifest.files
            }
            self._verify()
            self.files = PageFiles(folder)
            if not self.files.pages or (folder / MANIFEST).read_bytes() != manifest_json:
                raise ValueError("it has no pages, or changed while it was read")
        except (ValueError, FileNotFoundError) as error:
            raise UserError(f"The release in '{folder}' is damaged: {error}. Build it again.") from error

    def text_spans(self) -> Iterator[FileRange]:
        """Cut the text into parts of whole pages.

        A page's own digest decides whether a part ends after it, so editing one page leaves the other parts unchanged.
        """
        start = end = 0
        for digest, size in zip(self.files.digests, self.files.sizes, strict=True):
            end += size
            is_boundary = int(digest, 16) % TEXT_PART_BYTES < size  # The chance grows with the page's size.
            if is_boundary or end - start >= PART_BYTES:
                yield FileRange(TEXT, start, end - start)
                start = end
        if end > start:
            yield FileRange(TEXT, start, end - start)

    def _verify(self) -> None:
        if not (self.manifest.id.isascii() and self.manifest.id.isalnum()):
            raise ValueError(f"{self.manifest.id!r} is not an id")
        missing = set(self.manifest.required_files) - set(self.contents)
        if missing:
            raise ValueError(f"its manifest leaves out {min(missing)}")
        for name, stored in self.manifest.files.items():
            if hashlib.sha256(self.contents[name]).hexdigest() != stored.sha256:
                raise ValueError(f"{name} has changed since it was built")


def uploaded_files(manifest: Manifest, on_opensearch: bool) -> dict[str, int]:
    """Return the sizes of the files to upload, by name. OpenSearch needs none of the default engine's files."""
    sizes = {name: file.size for name, file in manifest.files.items()}
    if on_opensearch:
        return {name: size for name, size in sizes.items() if not name.startswith(f"{SEARCH}/{ENGINE_FOLDER}/")}
    return sizes

"""Writing the Markdown and the discovery documents into a folder that may hold the owner's own files too."""

import hashlib
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from frontdesk.docs.discovery.documents import documents
from frontdesk.docs.discovery.site import DiscoverySite
from frontdesk.docs.provider import Release
from frontdesk.docs.urls import DocsUrls, file_stem, markdown_path
from frontdesk.problems import UserError

LEDGER = ".frontdesk-export.json"
LEDGER_FORMAT = 1


class ExportLedger(BaseModel):
    """Which files an export wrote. It is published with them, so it holds digests and names no hidden page."""

    format: int = LEDGER_FORMAT
    files: dict[str, list[str]] = {}  # the digest of a path -> those of the content that we may have put there


class ExportReport(NamedTuple):
    files: int
    removed: int
    warnings: list[str]


class StaticSite(DiscoverySite):
    """Only a server can open a route, so links between pages lead to the exported files instead."""

    def markdown(self, number: int) -> bytes:
        return self._relinked[number]

    @cached_property
    def _relinked(self) -> list[bytes]:
        return [self._relink(number) for number in range(len(self.release.files.pages))]

    def _relink(self, number: int) -> bytes:
        files = self.release.files
        markdown = files.text(number)
        route_ranges = (link.route_range(markdown) for link in files.structure(number).links())
        pieces = []
        copied_to = 0
        for start, end in sorted(filter(None, route_ranges)):
            match = self.release.directory.find(markdown[start:end].decode())
            if match:
                url = self.urls.markdown(files.pages[match.number], match.route)
                pieces += [markdown[copied_to:start], url.encode()]
                copied_to = end
        pieces.append(markdown[copied_to:])
        return b"".join(pieces)


def export(release: Release, out: Path, server: str | None, source: Path | None) -> ExportReport:
    """Replace or remove only what an earlier export wrote. `source` is the folder that was read, if any."""
    site = StaticSite(release, release.manifest.settings.site or "", server)
    wanted = {name: _digest(content) for name, content in _files(site)}
    _check_targets(out, list(wanted), source)
    earlier = _read_ledger(out / LEDGER).files

    def is_ours(name: str) -> bool:
        return _content_digest(out / name) in [wanted.get(name), *earlier.get(_path_digest(name), [])]

    present = (path.relative_to(out).as_posix() for path in out.rglob("*"))
    withdrawn = [name for name in present if name not in wanted and _path_digest(name) in earlier]
    foreign = {name for name in withdrawn if not is_ours(name)}
    stale = set(withdrawn) - foreign
    for name in stale:
        _remove(out, name)

    # Each name is looked up, since the file system may ignore case: readme.md could be the owner's README.md.
    foreign |= {name for name in wanted if os.path.lexists(out / name) and not is_ours(name)}
    written = {_path_digest(name): [digest] for name, digest in wanted.items() if name not in foreign}
    # The ledger lists the old and the new content while the files change, so an interrupted export can be run again.
    _write_ledger(out, {key: earlier.get(key, []) + digests for key, digests in written.items()})
    for name, content in _files(site):
        if name not in foreign and _content_digest(out / name) != wanted[name]:
            _write(out / name, content)
    _write_ledger(out, written)

    warnings = [f"'{out / name}' is not as an export left it, so it stays as it is." for name in sorted(foreign)]
    clash = server and DocsUrls(release.directory, server).mcp_clash_warning()
    if clash:
        warnings.append(clash)
    return ExportReport(len(written), len(stale), warnings)


def _files(site: DiscoverySite) -> Iterator[tuple[str, bytes]]:
    """Yield each file's path and content. As on the server, a page wins over a document of its name."""
    files = site.release.files
    pages = {
        path[1:]: number
        for number, page in enumerate(files.pages)
        for route in (page.route, *page.fallback_routes.values())
        for path in (f"{file_stem(route)}.md", markdown_path(route))
    }
    for name, number in pages.items():
        yield name, site.markdown(number)
    for path, document in documents(site).items():
        if path[1:] not in pages:
            yield path[1:], document.write()


def _check_targets(out: Path, names: list[str], source: Path | None) -> None:
    root = out.resolve()
    source = source.resolve() if source else None
    if out.exists() and not out.is_dir():
        raise UserError(f"'{out}' is not a folder.")
    for folder in {(root / name).parent for name in names}:
        if source and folder.resolve().is_relative_to(source):
            raise UserError(f"The export would write into '{source}', which it reads. Give --out a folder outside it.")
        if not folder.resolve().is_relative_to(root):
            raise UserError(f"'{folder}' leads out of '{out}', so nothing was written.")


def _read_ledger(path: Path) -> ExportLedger:
    if not path.exists():
        return ExportLedger()
    try:
        ledger = ExportLedger.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise UserError(f"'{path}' is damaged. Export to an empty folder.") from error
    if ledger.format > LEDGER_FORMAT:
        raise UserError(f"'{path}' has format {ledger.format}; this Frontdesk reads up to {LEDGER_FORMAT}.")
    return ledger


def _write_ledger(out: Path, files: dict[str, list[str]]) -> None:
    _write(out / LEDGER, ExportLedger(files=files).model_dump_json().encode())


def _write(path: Path, content: bytes) -> None:
    """Write atomically, since the next export would take a half-written file for one of the owner's."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(".frontdesk-partial")
    partial.write_bytes(content)
    partial.replace(path)


def _remove(out: Path, name: str) -> None:
    (out / name).unlink()
    for folder in Path(name).parents[:-1]:
        if any((out / folder).iterdir()):
            break
        (out / folder).rmdir()


def _content_digest(path: Path) -> str:
    if path.is_symlink() or not path.is_file():
        return ""
    return _digest(path.read_bytes())


def _path_digest(name: str) -> str:
    return _digest(os.fsencode(name))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]

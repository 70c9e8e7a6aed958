"""Finding and reading the files that one page includes, within its limits."""

import os.path
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from build_index.diagnostics import Diagnostics, Loss, Severity
from build_index.files import MAX_FILE_BYTES
from build_index.readers.markdown.source_text import SourceText
from build_index.site.includes import IncludedFile, Refusal
from build_index.site.model import Site
from build_index.site.sources import SourceFile
from build_index.syntax import Syntax

MAX_INCLUDE_DEPTH = 20
MAX_INCLUDES = 2_000  # in one page

UNPUBLISHED_INCLUDE = "Included files were left out, being unpublished"

_LOSSES = {
    Refusal.MISSING: Loss(
        Severity.PARTS, "Included files do not exist", "Correct the paths, or first run the step that makes the files."
    ),
    Refusal.FORBIDDEN: Loss(
        Severity.PARTS,
        "Included files were left out, being dotfiles or outside the docs folder and include_roots",
        "Add their folder to include_roots in frontdesk.toml, or give Frontdesk the built site.",
    ),
}
_ERRORS = {
    Refusal.MISSING: "does not exist",
    Refusal.FORBIDDEN: "is a dotfile, or outside the docs folder and include_roots",
}
_SITE_ROOT = re.compile(r"^(?:@site|@|~)?/")


class Includes:
    def __init__(self, page: SourceFile, site: Site, diagnostics: Diagnostics) -> None:
        self.paths: list[str] = []  # of each file that has been included
        self._page = page
        self._site = site
        self._settings = site.settings.markdown
        self._diagnostics = diagnostics
        self._open_paths = [page.path]
        self._size = 0

    def find(self, target: str, source: SourceText) -> IncludedFile | Refusal:
        refusal = Refusal.MISSING
        for path in self._candidates(target, source):
            found = self._site.includes.read(path, self._diagnostics)
            if isinstance(found, IncludedFile) or found is Refusal.UNPUBLISHED:
                return found
            if found is Refusal.FORBIDDEN:
                refusal = found
        return refusal

    @contextmanager
    def open(
        self, target: str, source: SourceText, position: int, *, is_required: bool = False, is_part: bool = False
    ) -> Iterator[IncludedFile | Refusal]:
        """Give the file, or report why not. While the context lasts, including the whole file again is a loop."""
        found = self.find(target, source)
        if isinstance(found, Refusal):
            if found is Refusal.UNPUBLISHED:
                self._diagnostics.count(UNPUBLISHED_INCLUDE, target)
            else:
                self._diagnostics.lose(_LOSSES[found], target)
            if is_required and found in _ERRORS:
                message = f"the included file '{target}' {_ERRORS[found]}."
                self._diagnostics.errors.append(source.error(position, message))
            yield found
            return
        if found.path in self._open_paths and not is_part:
            raise source.error(position, f"including '{target}' makes a loop.")
        self.paths.append(found.path)
        self._size += len(found.body)
        if len(self._open_paths) > MAX_INCLUDE_DEPTH or len(self.paths) > MAX_INCLUDES or self._size > MAX_FILE_BYTES:
            limits = f"{MAX_INCLUDES:,} files and {MAX_FILE_BYTES // 1_000_000} MB, nested {MAX_INCLUDE_DEPTH} deep"
            raise source.error(position, f"a page may include at most {limits}.")
        self._open_paths.append(found.path)
        try:
            yield found
        finally:
            self._open_paths.pop()

    def _candidates(self, target: str, source: SourceText) -> Iterator[Path]:
        """Yield the paths that a target could mean, the likeliest first."""
        for alias, folder in self._settings.aliases.items():
            if target.startswith(f"{alias}/"):
                yield folder / target.removeprefix(f"{alias}/").lstrip("/")
        relative = _SITE_ROOT.sub("", target).lstrip("/")
        if relative == target:
            yield Path(source.path).parent / relative
        mount = Path(self._page.mount.folder)
        if Syntax.SHORTCODES in self._settings.syntax:
            # Hugo's themes look in each `_includes` folder from the page upwards, then in the default language's.
            originals = [other for other in self._site.settings.mounts if other.locale in {"", self._site.locales[0]}]
            for root in (self._page.mount, *originals):
                yield from (Path(root.folder, inner, "_includes", relative) for inner in Path(self._page.stem).parents)
        for folder in (*self._settings.include_folders, mount, mount / "_includes"):
            yield folder / relative


def source_of(file: IncludedFile, text: str) -> SourceText:
    return SourceText(file.path, file.name, file.body, file.body_line, text)


def describe_omitted(target: str, refusal: Refusal) -> str:
    """Return the words that mark a file's place in the page. An unpublished file leaves no trace."""
    if refusal is Refusal.UNPUBLISHED:
        return ""
    return os.path.basename(target)  # noqa: PTH119 - a target need not be a valid path

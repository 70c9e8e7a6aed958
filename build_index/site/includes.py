"""Which files a page may include."""

import os.path
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from build_index.diagnostics import Diagnostics
from build_index.files import is_allowed, is_file
from build_index.front_matter import FrontMatter
from build_index.site.loading import Loader
from build_index.site.publishing import Policy, publication_status


class IncludedFile(NamedTuple):
    path: str  # with symlinks resolved
    name: str  # as messages show it
    front_matter: FrontMatter  # empty unless the file is Markdown
    body: str
    body_line: int  # the line of the file on which the body starts, from 1


class Refusal(Enum):
    MISSING = auto()
    FORBIDDEN = auto()  # A dotfile, or outside the docs folder and `include_roots`.
    UNPUBLISHED = auto()  # A draft, outside its dates, or in `content.exclude`.


class IncludeGuard:
    def __init__(self, roots: Sequence[Path], loader: Loader, policy: Policy) -> None:
        self._roots = roots
        self._loader = loader
        self._policy = policy

    def read(self, path: Path | str, diagnostics: Diagnostics) -> IncludedFile | Refusal:
        """Return the file at an absolute path, or why it may not be included. Raises SourceError if it is broken."""
        if not is_file(path):
            return Refusal.MISSING
        real = Path(os.path.realpath(path))
        if not is_allowed(real, self._roots):
            return Refusal.FORBIDDEN
        diagnostics.files_read.add(real.as_posix())
        # A symlink is held back if either it or its target is.
        for spelling in dict.fromkeys([Path(os.path.normpath(path)), real]):
            file = self._loader.locate_anywhere(spelling.as_posix())
            if is_file(spelling) and not publication_status(file, self._policy, included=True).is_published:
                return Refusal.UNPUBLISHED
        return IncludedFile(file.path, file.name, file.front_matter, file.body, file.front_matter.body_line)

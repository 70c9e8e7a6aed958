"""Finding and opening a site's API descriptions."""

import os.path
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from build_index.data import merged
from build_index.diagnostics import Diagnostics, SourceError
from build_index.files import is_allowed, is_file, read_text, repository_root
from build_index.openapi.loader import is_description, load_api
from build_index.openapi.model import Api
from build_index.openapi.parsing import SpecFile, may_be_description, parse_file
from build_index.openapi.references import FileRefused
from build_index.openapi.values import as_mapping, as_text
from build_index.site import api_losses
from build_index.site.discovery import all_names
from build_index.site.includes import IncludeGuard, Refusal
from build_index.site.loading import Loader
from build_index.site.publishing import Policy, publication_status
from build_index.site.settings import Restrictions
from build_index.site.sources import Candidate

SUFFIXES = (".json", ".yaml", ".yml")

_OVERLAY_KEY = re.compile(r"""^overlay:|"overlay"\s*:\s*"1""", re.MULTILINE)
_REFUSALS = {
    Refusal.MISSING: "names a file that does not exist",
    Refusal.FORBIDDEN: "names a dotfile, or a file outside the docs folder and include_roots",
    Refusal.UNPUBLISHED: "names a file that is excluded or unpublished",
}


class ApiFiles:
    """Opens each description once. What keeps one from opening is reported here."""

    def __init__(
        self, roots: Sequence[Path], site_root: Path, loader: Loader, policy: Policy, log: Diagnostics
    ) -> None:
        """`roots` are the docs folder and then the other folders that an include may read."""
        self.diagnostics = log
        self._docs = roots[0]
        self._loader = loader
        # A generator's rules for which files are pages do not apply, since a description is never one.
        self._policy = replace(policy, restrictions=Restrictions(policy.restrictions.unpublished, unlisted=()))
        self._includes = IncludeGuard(roots, loader, policy)
        # Like a settings file, a description that the settings name may lie anywhere in the project.
        project = repository_root(site_root) or site_root.parent
        self._named_files = IncludeGuard([*roots, project], loader, policy)
        self._roots = roots
        self._opened: dict[tuple[object, ...], Api | None] = {}

    def open(self, path: str, overrides: Sequence[str] = (), audiences: frozenset[str] = frozenset()) -> Api | None:
        """Return the description at an absolute path, with Fern's overrides and for its audiences."""
        key = (os.path.normpath(path), *overrides, audiences)
        if key not in self._opened:
            try:
                self._opened[key] = self._load([path, *overrides], audiences)
            except SourceError as error:
                self._opened[key] = None
                self.diagnostics.errors.append(error)
        return self._opened[key]

    def locate(self, path: str) -> Candidate:
        return self._loader.locate_anywhere(path)

    @cached_property
    def found(self) -> list[str]:
        """The paths of the descriptions under the docs folder, except those that a page there could not be."""
        return [path for path, document in self._documents.items() if is_description(document)]

    @cached_property
    def overlaid(self) -> set[str]:
        """The paths of the descriptions that an overlay under the docs folder extends."""
        paths = set()
        for path, document in self._documents.items():
            target = as_text(as_mapping(document).get("extends"))
            if target and "overlay" in as_mapping(document):
                folder = self._docs if target.startswith("/") else Path(path).parent
                paths.add(os.path.normpath(folder / target.lstrip("/")))
        return paths

    @cached_property
    def _documents(self) -> dict[str, object]:
        documents = {}
        for name in sorted(name for name in all_names(self._docs) if name.lower().endswith(SUFFIXES)):
            file = self.locate(f"{self._docs.as_posix()}/{name}")
            text = self._text_if_publishable(file)
            if may_be_description(text) or _OVERLAY_KEY.search(text):
                try:
                    documents[file.path] = parse_file(SpecFile(file.path, file.name, text))
                except SourceError:
                    documents[file.path] = {"openapi": "3"}  # Opening it reports the error.
        return documents

    def _text_if_publishable(self, file: Candidate) -> str:
        if not is_allowed(Path(os.path.realpath(file.path)), self._roots):
            return ""
        try:
            if publication_status(file, self._policy).is_published:
                return read_text(file.path, file.name)
        except SourceError as error:
            # Most such files are data of other kinds, which need not be small or in UTF-8.
            if re.search("(?i)openapi|swagger", file.name):
                self.diagnostics.errors.append(error)
        return ""

    def _load(self, paths: list[str], audiences: frozenset[str]) -> Api | None:
        files = []
        for path in paths:
            found = self._named_files.read(path, self.diagnostics)
            if isinstance(found, Refusal):
                self._report_refusal(path, found)
                return None
            files.append(SpecFile(found.path, self._name(found.path), found.body, audiences))
        document = parse_file(files[0])
        for override in files[1:]:
            document = merged(as_mapping(document), as_mapping(parse_file(override)))
        api = load_api(files[0], partial(self._referenced_file, audiences), document)
        for label, hidden, error in api.skipped:
            if not hidden:
                api_losses.report(api_losses.BROKEN_OPERATION, label, error, self.diagnostics)
        return api

    def _report_refusal(self, path: str, refusal: Refusal) -> None:
        if refusal is Refusal.FORBIDDEN:
            self.diagnostics.lose(api_losses.FORBIDDEN_DESCRIPTION, self._name(path))
        elif not is_file(path):
            self.diagnostics.lose(api_losses.MISSING_DESCRIPTION, self._name(path))

    def _referenced_file(self, audiences: frozenset[str], path: str) -> SpecFile:
        found = self._includes.read(path, self.diagnostics)
        if isinstance(found, Refusal):
            raise FileRefused(_REFUSALS[found])
        return SpecFile(found.path, self._name(found.path), found.body, audiences)

    def _name(self, path: str) -> str:
        """Hits show the name, so it never holds the path of the machine's own folders."""
        return Path(os.path.relpath(path, self._docs)).as_posix()

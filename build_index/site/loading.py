"""Placing a file in its site, and reading it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from build_index.data import Data
from build_index.diagnostics import SourceError
from build_index.files import is_file, is_markdown, is_notebook, read_text
from build_index.front_matter import FrontMatter, split_bare_front_matter, split_front_matter
from build_index.locales import locale_key
from build_index.notebooks import parse_notebook
from build_index.site.cascade import Cascades
from build_index.site.names import stem_of
from build_index.site.settings import SiteSettings
from build_index.site.sources import Candidate, Content, Mount


class Loader:
    def __init__(self, docs: Path, settings: SiteSettings) -> None:
        self._docs_prefix = f"{docs.as_posix()}/"
        self._settings = settings
        self._mounts = sorted(settings.mounts, key=lambda mount: len(mount.folder), reverse=True)
        self._cascades = Cascades(settings, self._own_fields)
        codes = [*settings.locales, settings.default_locale] if settings.locales else []
        self._suffix_locales = {locale_key(code): code for code in codes if settings.routing.locale_suffixes}

    def name_of(self, path: str) -> str:
        """Return a path as messages and hits show it."""
        return path.removeprefix(self._docs_prefix).encode(errors="replace").decode()

    def locate(self, path: str, error: str = "") -> Candidate | None:
        """Return None for a file in none of the folders that the site publishes.

        With an `error`, the file is never opened: asking for its content raises that error.
        """
        mount = next((mount for mount in self._mounts if path.startswith(f"{mount.folder}/")), None)
        if mount is None:
            return None
        stem = stem_of(path[len(mount.folder) + 1 :])
        bare_stem, _, suffix = stem.rpartition(".")
        locale = self._suffix_locales.get(locale_key(suffix)) if bare_stem else None
        if locale:
            prefix = mount.locale_prefix if locale == self._settings.default_locale else f"/{locale}"
            stem, mount = bare_stem, mount._replace(locale=locale, locale_prefix=prefix)
        read = partial(_refuse, error) if error else self._read
        return self._settings.routing.relocate(Candidate(path, self.name_of(path), mount, stem, read))

    def locate_anywhere(self, path: str) -> Candidate:
        """Return a file that need not be a page, nor lie among the pages."""
        name = self.name_of(path)
        folder = path.removesuffix(name.lstrip("/")).rstrip("/")
        return self.locate(path) or Candidate(path, name, Mount(folder), stem_of(name.lstrip("/")), self._read_alone)

    def _read_alone(self, file: Candidate) -> Content:
        text = read_text(file.path, file.name)
        if is_notebook(file.path):
            return parse_notebook(text, file.name, {}).front_matter, text
        if not is_markdown(file.path):
            return FrontMatter(file=file.name), text
        return split_front_matter(text, file.name)

    def _read(self, file: Candidate) -> Content:
        front_matter, body = self._read_alone(file)
        if not is_markdown(file.path) and not is_notebook(file.path):
            return front_matter, body
        inheritance = self._settings.inheritance
        if inheritance.bare_front_matter and not front_matter.written and is_markdown(file.path):
            front_matter, body = split_bare_front_matter(body, file.name)
        fields = self._cascades.apply(file, inheritance.defaults(file) | front_matter.fields)
        if fields == front_matter.fields:
            return front_matter, body
        return replace(front_matter, fields=fields), body

    def _own_fields(self, path: str) -> Data:
        if not is_file(path):
            return {}
        name = self.name_of(path)
        return split_front_matter(read_text(path, name), name)[0].fields


def _refuse(error: str, file: Candidate) -> Content:
    raise SourceError(file.name, 1, error)

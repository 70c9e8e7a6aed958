"""A source file, and its place in a site."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from build_index.front_matter import FrontMatter
from build_index.openapi.model import Api, ApiOperation


class Mount(NamedTuple):
    """A folder of pages, and where the site shows it: at `locale_prefix + prefix`."""

    folder: str
    prefix: str = ""
    version: str = ""
    locale: str = ""  # empty for the site's default
    locale_prefix: str = ""
    content_type: str = "doc"


@dataclass(frozen=True, eq=False)
class ApiPage:
    """What a page shows of an API description: one operation, or else a list of those of a tag or of all."""

    api: Api
    operation: ApiOperation | None = None
    url: str = ""  # empty for a written page, which has the URL of its file
    groups: tuple[str, ...] = ()  # the labels above it in the sidebar
    entry_ids: tuple[int, ...] = ()  # the entries of the site's navigation that it stands at
    tag: str = ""
    links: Sequence[tuple[str, str, str]] = ()  # the title, URL and endpoint of each page that it lists


Content = tuple[FrontMatter, str]  # with the body


def no_content(_: "Candidate") -> Content:
    return FrontMatter(), ""


@dataclass(frozen=True, eq=False)
class Candidate:
    """A file that may become a page. It is read only when a rule asks for its content, so an excluded one never is."""

    path: str
    name: str  # under the docs folder
    mount: Mount
    stem: str  # under its mount, with no extension and no locale
    read: Callable[["Candidate"], Content] = no_content
    api: ApiPage | None = None

    @cached_property
    def _content(self) -> Content:
        return self.read(self)

    @property
    def front_matter(self) -> FrontMatter:
        return self._content[0]

    @property
    def body(self) -> str:
        return self._content[1]

    @property
    def inner_path(self) -> str:
        """The file's path under its mount."""
        return self.path.removeprefix(f"{self.mount.folder}/")


@dataclass(frozen=True, eq=False, slots=True)
class SourceFile:
    """A page's source, with all that the site decides about it."""

    path: str
    name: str  # under the docs folder
    mount: Mount
    stem: str  # under its mount, with no extension and no locale
    front_matter: FrontMatter  # with what it inherits from its folders
    body: str
    body_line: int  # the line of the file on which the body starts, from 1
    route: str
    url: str  # its path on the real site, with no trailing slash or `.html`
    site_path: str  # the same path as a browser shows it
    locale: str
    version: str  # empty for the current docs
    listed: bool
    fallback_routes: Mapping[str, str]  # by each locale that has no translation of it
    api: ApiPage | None = None


def translation_key(source: Candidate | SourceFile) -> tuple[str, str, str]:
    """Return what a page has in common with its translations."""
    return source.mount.version, source.mount.prefix, source.stem

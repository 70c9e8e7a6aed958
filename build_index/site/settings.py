"""What a generator's settings mean for the build. The defaults describe a plain folder of Markdown."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from build_index.data import Data
from build_index.diagnostics import Diagnostics
from build_index.openapi.model import Api
from build_index.site.names import without_number
from build_index.site.sources import Candidate, Mount, SourceFile
from build_index.syntax import MarkdownSettings

Rule = Callable[[Candidate], bool]


def is_index(stem: str) -> bool:
    return without_number(stem.rpartition("/")[2]).lower() in {"index", "_index"}


def is_index_or_readme(stem: str) -> bool:
    return without_number(stem.rpartition("/")[2]).lower() in {"index", "readme"}


def segments(stem: str, is_index: Callable[[str], bool] = is_index) -> list[str]:
    """Return the names in a stem. An index page stands for its folder, so its own name is left off."""
    names = stem.split("/")
    return names[:-1] if is_index(stem) else names


def file_url(file: Candidate, is_index: Callable[[str], bool] = is_index) -> str:
    return "/".join([file.mount.prefix, *segments(file.stem, is_index)])


def plain_url(file: Candidate) -> str:
    slug = file.front_matter.text("slug", "permalink")
    if slug and "{" not in slug:  # Eleventy's permalinks may be templates.
        return f"{file.mount.prefix}/{slug}"
    url = file.front_matter.text("url")
    if url.startswith("/"):
        return file.mount.prefix + url
    names = [name for name in segments(file.stem) if not (name.startswith("(") and name.endswith(")"))]
    return "/".join([file.mount.prefix, *map(without_number, names)])


def without_slash(_: Candidate, url: str) -> str:
    return url or "/"


def with_slash(_: Candidate, url: str) -> str:
    return f"{url}/"


def html_file_path(file: Candidate, _: str) -> str:
    """Return the path of the source with `.html`, keeping the `index` or number prefix that its route drops."""
    return f"{file.mount.locale_prefix}{file.mount.prefix}/{file.stem}.html"


@dataclass(frozen=True)
class Routing:
    url: Callable[[Candidate], str] = plain_url  # the page's path on the site, without its locale
    site_path: Callable[[Candidate, str], str] = without_slash  # the whole path as a browser shows it
    is_index: Callable[[str], bool] = is_index
    relocate: Callable[[Candidate], Candidate] = lambda file: file  # corrects a file's mount or stem before it is read
    locale_suffixes: bool = True  # whether `page.fr.md` is the French `page.md`
    links_by_name: bool = False  # whether a link may name a page in any folder
    links_from_base_path: bool = False  # whether the site puts its base path before a link that starts with a slash
    keeps_assets_in_place: bool = True  # whether an image beside a page has the same path on the site
    assets_from_page_url: bool = False  # whether its path starts from the page's URL rather than from the page's file


def is_underscored(file: Candidate) -> bool:
    return "/_" in f"/{file.stem}"


def is_plain_partial(file: Candidate) -> bool:
    """An underscore marks a partial, except on an `_index.md` and on a titled page beside one."""
    *folders, name = file.stem.split("/")
    if any(folder.startswith("_") for folder in folders):
        return True
    if not name.startswith("_") or name == "_index":
        return False
    return not Path(file.path).with_name("_index.md").exists() or not file.front_matter.text("title")


def is_hidden_from_sidebar(file: Candidate) -> bool:
    """A hidden index page only loses its row in the sidebar."""
    return file.front_matter.is_on("sidebar.hidden") and not is_index_or_readme(file.stem.replace("_index", "index"))


@dataclass(frozen=True)
class Restrictions:
    """What a generator holds back, beyond what `publishing` holds back on every site. No rule can publish a file."""

    unpublished: Sequence[Rule] = ()  # kept from readers, so in no output
    not_pages: Sequence[Rule] = (is_plain_partial,)  # given no route, though a page may include them
    unlisted: Sequence[Rule] = (is_hidden_from_sidebar,)  # readable by route, and in no list or search
    start_keys: Sequence[str] = ()  # further front matter that dates a page's publication
    drops_redirects: bool = False  # whether a file with a `redirect_url` is no page even if it has text
    listed_in: Path | None = None  # a file that names every page
    listed_paths: frozenset[str] = frozenset()  # the pages that it names


@dataclass(frozen=True)
class FolderListing:
    """Stands for the entries that a folder's pages imply."""

    sources: Sequence[SourceFile]
    folder: str | None = None  # in their mount; None for all of them, grouped by mount


@dataclass(frozen=True)
class Entry:
    """A page of a sidebar, or with `children` a group, whose `source` is then its index page."""

    label: str = ""
    source: SourceFile | None = None
    children: "Sidebar | None" = None
    path: str | None = None  # of a folder on the site, without the locale
    icon: str = ""
    collapsed: bool | None = None
    display: str = ""
    is_tab: bool = False
    target: str = ""  # the page as the settings name it, so that one that does not exist can be reported


Sidebar = Sequence[Entry | FolderListing]


@dataclass(frozen=True)
class Folder:
    """What a site says about one folder of its sidebar."""

    label: str = ""
    order: float | None = None
    icon: str = ""
    collapsed: bool | None = None
    display: str = ""
    pages: Sequence[str] = ()  # the names of its children, in order


@dataclass(frozen=True)
class NavigationRules:
    # The sidebar that the site states for the pages of one locale and version. Where it is empty, folders imply one.
    sidebar: Callable[[list[SourceFile], str], Sidebar] = lambda sources, locale: ()
    folder: Callable[[Path], Folder | None] = lambda path: None
    index_names_folder: bool = False
    puts_pages_first: bool = True  # before the groups beside them
    sorts_by_label: bool = True  # rather than by file name
    orders_home: bool = True  # whether the home page can be moved from the top


@dataclass(frozen=True)
class Inheritance:
    """Front matter that pages get from elsewhere. The `cascade` of an `_index.md` applies on every site."""

    cascade: Sequence[Data] = ()  # for the whole site
    defaults: Callable[[Candidate], Data] = lambda file: {}
    bare_front_matter: bool = False  # whether `Key: value` lines need no `---` around them


class ApiOpener(Protocol):
    """What a generator may ask about the site's API descriptions. `ApiFiles` describes each member."""

    diagnostics: Diagnostics

    @property
    def found(self) -> list[str]: ...

    @property
    def overlaid(self) -> set[str]: ...

    def open(self, path: str, overrides: Sequence[str] = ..., audiences: frozenset[str] = ...) -> Api | None: ...


@dataclass(frozen=True)
class ApiSettings:
    """How a site makes pages from API descriptions. Those in `content.openapi` get pages on every site."""

    pages: Callable[[ApiOpener], Iterable[Candidate]] | None = None  # those that its navigation generates
    # Adds to a written page the operation that it names. A page that only stands for a hidden one becomes None.
    fill: Callable[[Candidate, ApiOpener], Candidate | None] = lambda file, files: file
    finds_files: bool = False  # whether every description under the docs folder gets pages
    only_file: str = ""  # the description that was given in place of a folder


@dataclass(frozen=True)
class SiteSettings:
    generator: str
    root: Path  # the folder of the generator's settings, else of the pages
    mounts: Sequence[Mount]
    title: str = ""
    description: str = ""
    address: str = ""  # the site's origin, and perhaps a path
    base_path: str = ""  # where under its origin the site lies, if the generator sets that apart
    default_locale: str = "en"
    locales: Mapping[str, str] = field(default_factory=dict)  # labels by code
    versions: Mapping[str, str] = field(default_factory=dict)  # labels by id, of archived ones
    facets: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by content type
    redirects: Mapping[str, str] = field(default_factory=dict)
    routing: Routing = Routing()
    restrictions: Restrictions = Restrictions()
    inheritance: Inheritance = Inheritance()
    navigation: NavigationRules = NavigationRules()
    api: ApiSettings = ApiSettings()
    has_notebooks: bool = False  # whether notebooks are pages
    markdown: MarkdownSettings = field(default_factory=MarkdownSettings)

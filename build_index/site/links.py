"""What a link's target leads to."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit

from build_index.files import is_markdown, is_within
from build_index.site.names import stem_of
from build_index.site.routes import Routes
from build_index.site.settings import SiteSettings
from build_index.site.sources import Mount, SourceFile, translation_key

EXTERNAL_ADDRESS = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")
_SITE_ALIAS = re.compile(r"^@(?:site)?(?=/)")  # in Docusaurus and Zola
_ALIAS_KEYS = ("aliases", "redirect_from")
_ASSETS = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".zip", ".pdf")


class LinkKind(Enum):
    PAGE = auto()
    UNPUBLISHED = auto()  # Only the link's text may be shown.
    MISSING = auto()  # A Markdown file that is no page of these docs.
    OTHER = auto()


class Destination(NamedTuple):
    kind: LinkKind
    # For a page, its route, which is not percent-encoded. For anything else, what to link to or to report.
    target: str = ""
    anchor: str = ""  # on a page, as written
    page: SourceFile | None = None

    @property
    def title(self) -> str:
        """The page's title in its front matter, if it has one."""
        return self.page.front_matter.text("title") if self.page else ""


class _Target(NamedTuple):
    source: SourceFile
    route: str  # its own, or one at which it stands in for a translation


class LinkResolver:
    def __init__(
        self,
        docs: Path,
        settings: SiteSettings,
        routes: Routes,
        locales: Sequence[str],
        published: Sequence[SourceFile],
        unpublished: Sequence[SourceFile],
        redirects: Mapping[SourceFile, str],
    ) -> None:
        """`redirects` has the target of each file that only leads elsewhere."""
        self._docs = docs
        self._settings = settings
        self._routes = routes
        self._first_locale = locales[0] if locales else settings.default_locale
        self._unpublished = set(unpublished)
        self._redirects = redirects
        self._translations = {(source.locale, translation_key(source)): source for source in published}
        self._by_file: dict[str, SourceFile] = {}
        self._by_url: dict[str, _Target] = {}
        self._by_name: dict[tuple[str, str], list[SourceFile]] = defaultdict(list)  # by locale and file name
        self._file_links: dict[tuple[str, Mount, str], _Target | None] = {}
        self._index([*redirects, *unpublished, *reversed(published)])
        for old, new in settings.redirects.items():
            self._add_redirect(old, new)

    def _index(self, sources: list[SourceFile]) -> None:
        """Later sources win, and a page's own URL wins over any alias."""
        for source in sources:
            for alias in (alias for key in _ALIAS_KEYS for alias in source.front_matter.texts(key)):
                url = posixpath.normpath(posixpath.join(posixpath.dirname(source.url) or "/", alias))
                self._by_url[_url_key(url)] = _Target(source, source.route)
            for route in source.fallback_routes.values():
                self._by_url[_url_key(self._routes.base + route)] = _Target(source, route)
        for source in sources:
            path = _nfc(source.path)
            self._by_file[path] = self._by_file[stem_of(path)] = source
            self._by_url[_url_key(source.url)] = _Target(source, source.route)
            if self._settings.routing.links_by_name:
                name = re.sub("/_?index$", "", source.stem).rpartition("/")[2]
                self._by_name[source.locale, name].append(source)

    def _add_redirect(self, old: str, new: str) -> None:
        """Both may end with a wildcard, written `/:name*` or `/*`."""
        old_url, new_url = (_url_key(re.sub(r"/(?::\w+)?\*$", "", path)) for path in (old, new))
        urls = [new_url] if new_url in self._by_url else []
        if new.endswith("*"):
            urls += [url for url in self._by_url if not new_url or url.startswith(f"{new_url}/")]
        for url in urls:
            rest = url.removeprefix(new_url).lstrip("/")
            self._by_url.setdefault(_url_key(f"{old_url}/{rest}"), self._by_url[url])

    def page_at(self, path: str) -> SourceFile | None:
        """Return the page, published or not, whose file is at an absolute path. The extension may be left off."""
        return self._by_file.get(_nfc(path))

    def resolve(self, target: str, origin: SourceFile, *, follows_redirect: bool = True) -> Destination:
        """Resolve a target as it is written on a page, once Markdown's own escapes are gone."""
        if not target or EXTERNAL_ADDRESS.match(target):
            return Destination(LinkKind.OTHER, target)
        address, _, anchor = target.partition("#")
        path = unquote(address.partition("?")[0])
        if not path:
            return Destination(LinkKind.PAGE, origin.route, anchor, origin)
        found = None if path.endswith(_ASSETS) else self._find(path, origin)
        if found is None:
            if is_markdown(path):
                return Destination(LinkKind.MISSING, path)
            return Destination(LinkKind.OTHER, self._on_real_site(target, path, origin))
        if found.source in self._unpublished:
            return Destination(LinkKind.UNPUBLISHED)
        if found.source not in self._redirects:
            return Destination(LinkKind.PAGE, found.route, anchor, found.source)
        if follows_redirect:
            return self.resolve(self._redirects[found.source], found.source, follows_redirect=False)
        return Destination(LinkKind.MISSING, path)

    def _on_real_site(self, target: str, path: str, origin: SourceFile) -> str:
        """Return the address of something else on the site, such as an image or the blog, if that can be known."""
        address, routing = self._routes.address, self._settings.routing
        if not address or "{" in target or target.startswith(("@", "~")):
            return target
        if path.startswith("/"):
            site_path = urlsplit(address).path
            if routing.links_from_base_path and not is_within(path, site_path):
                return address + target
            return address.removesuffix(site_path) + target
        if "." not in posixpath.basename(path):
            return urljoin(address + origin.site_path, target) if origin.site_path.endswith("/") else target
        if not routing.keeps_assets_in_place:
            return target
        if routing.assets_from_page_url:
            return urljoin(address + origin.site_path, target)
        inner_path = posixpath.normpath(posixpath.join(posixpath.dirname(origin.stem), path))
        if inner_path.startswith("../") and not origin.mount.locale_prefix:
            return target  # It lies outside the folder that the site publishes.
        # A translation that lies beside its original shares its images.
        locale_prefix = origin.mount.locale_prefix if stem_of(origin.path).endswith(origin.stem) else ""
        return urljoin(f"{address}{locale_prefix}{origin.mount.prefix}/{quote(origin.stem)}", target)

    def _find(self, path: str, origin: SourceFile) -> _Target | None:
        if not is_markdown(path):
            return self._search(path, origin)
        # A link to a file is the commonest by far, and the same from every file of a folder.
        key = origin.path.rpartition("/")[0], origin.mount, path
        if key not in self._file_links:
            self._file_links[key] = self._search(path, origin)
        return self._file_links[key]

    def _search(self, path: str, origin: SourceFile) -> _Target | None:
        ways = (self._as_file, self._as_url) if is_markdown(path) else (self._as_url, self._as_file)
        found = next((found for way in (*ways, self._as_name) for found in way(_nfc(path), origin)), None)
        if found is None or found.source.locale != self._first_locale or origin.locale == self._first_locale:
            return found
        # A reader of a translation stays in that language.
        translation = self._translations.get((origin.locale, translation_key(found.source)))
        if translation:
            return _Target(translation, translation.route)
        return _Target(found.source, found.source.fallback_routes.get(origin.locale, found.route))

    def _as_file(self, path: str, origin: SourceFile) -> Iterator[_Target]:
        for folder in self._start_folders(path, origin):
            file = posixpath.normpath(f"{folder}/{_SITE_ALIAS.sub('', path).removesuffix('.html')}")
            stem = stem_of(file) if is_markdown(file) else file
            for name in (file, stem, f"{stem}/index", f"{stem}/_index", f"{stem}/README"):
                source = self.page_at(name)
                if source:
                    yield _Target(source, source.route)

    def _as_name(self, path: str, origin: SourceFile) -> Iterator[_Target]:
        named = self._by_name.get((origin.locale, path.removesuffix(".md")), [])
        if len(named) == 1:
            yield _Target(named[0], named[0].route)

    def _start_folders(self, path: str, origin: SourceFile) -> Iterator[str]:
        """Yield where a path may start from. A translation may name a file that only the original language has."""
        mount = origin.mount
        is_absolute = path.startswith(("/", "@/"))
        yield mount.folder if is_absolute else posixpath.dirname(origin.path)
        inner = "" if is_absolute else posixpath.dirname(origin.stem)
        for other in self._settings.mounts:
            is_original = (other.locale or self._settings.default_locale) == self._first_locale
            if is_original and other.prefix == mount.prefix and other != mount:
                yield f"{other.folder}/{inner}"
        if not path.startswith("."):
            yield from (mount.folder, self._docs.as_posix(), self._settings.root.as_posix())

    def _as_url(self, path: str, origin: SourceFile) -> Iterator[_Target]:
        path = re.sub(r"(?:(?<![^/])index)?\.(?:html|mdx?)$|(?<![^/])index$", "", path)
        if path.startswith("/"):
            urls = self._absolute_urls(path, origin.mount)
        else:
            # A browser starts from the page itself if its URL ends with a slash, else from its parent.
            starts = [posixpath.dirname(origin.url), origin.url]
            if origin.site_path.endswith(("/", "/index.html")) or origin.stem.endswith("index"):
                starts.reverse()
            urls = [posixpath.normpath(f"/{start.strip('/')}/{path}") for start in starts]
        yield from (self._by_url[_url_key(url)] for url in urls if _url_key(url) in self._by_url)

    def _absolute_urls(self, path: str, mount: Mount) -> list[str]:
        """Authors start such a path from the site, the locale, the version or the docs folder."""
        base = self._routes.base
        mounted = mount.locale_prefix + mount.prefix
        urls = [path, mount.locale_prefix + path, mounted + path, base + path]
        site_path = urlsplit(self._routes.address).path if self._routes.address else self._settings.base_path
        if is_within(path, site_path):
            urls.append(path.removeprefix(site_path.rstrip("/")))
        first, _, rest = path[1:].partition("/")
        if first in {self._docs.name, *mount.prefix.split("/")[1:2]}:
            urls += [f"{mounted}/{rest}", f"{base}/{rest}"]
        return urls


def _url_key(url: str) -> str:
    return url.strip("/").casefold()


def _nfc(path: str) -> str:
    return unicodedata.normalize("NFC", path)

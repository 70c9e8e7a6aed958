"""Finding a release's pages: one by its route, URL or source path, or many by scope."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from frontdesk.content import Page, Scope, is_under
from frontdesk.docs.settings import DocsSettings

PAGE_FILES = "/api/docs/pages"
URL_START = re.compile(r"(?:https?:)?//([^/]*)|blume:|filesystem:", re.IGNORECASE)
EXTENSION = re.compile(r"\.(?:mdx?|json)\Z", re.IGNORECASE)


class PageMatch(NamedTuple):
    number: int  # the page's position in the release
    route: str  # a fallback route if the page is served in place of a missing translation
    anchor: str


class PageDirectory:
    def __init__(self, pages: Sequence[Page], settings: DocsSettings) -> None:
        self.pages = pages
        self.settings = settings
        self._site = _split_address(settings.site) if settings.site else None
        self.select = lru_cache(maxsize=32)(self._select)

    def find(self, reference: str, origin: str = "") -> PageMatch | None:
        """Return the page that a route, source path or URL names, with or without `.md`, a query or an anchor.

        `origin` is this server's own URL, where pages are named by route whatever their path on the site.
        """
        if reference in self._routes:
            return PageMatch(self._routes[reference], reference, "")
        # A file's name may hold "#" or "?", so try the whole reference before cutting it at those.
        route = self._source_route(reference)
        if route:
            return PageMatch(self._routes[route], route, "")
        address, _, anchor = reference.strip().partition("#")
        for route in self._candidates(address.partition("?")[0], origin):
            if route in self._routes:
                return PageMatch(self._routes[route], route, unquote(anchor))
        return None

    def is_on_site(self, page: Page) -> bool:
        """Whether the owner's site shows this page at its path. It cannot show two pages that have one path."""
        return not page.site_path or self._site_paths[_normalize_path(page.site_path)] == page.route

    def _candidates(self, address: str, origin: str) -> Iterator[str | None]:
        """Yield the routes that an address may mean, likeliest first."""
        host, path = _split_address(address)
        own_host, _ = _split_address(origin)
        yield self._source_route(address)
        if not host:
            yield path
        elif host == own_host:
            yield from _file_routes(path)

        site_host, site_base = self._site or ("", "")
        path_on_site = None
        if site_host and is_under(path, site_base.rstrip("/")):
            path_on_site = _normalize_path(path.removeprefix(site_base))
        if path_on_site and host == site_host:
            yield self._site_paths.get(path_on_site)
            yield path_on_site
            yield from self._routes_for_path(path_on_site)
        yield from self._routes_for_path(path)
        if path_on_site:
            yield from self._routes_for_path(path_on_site)

    def _routes_for_path(self, path: str) -> Iterator[str | None]:
        yield from _file_routes(path)
        yield path
        yield path.removesuffix("/index") or "/"
        yield self._site_paths.get(path)
        yield from (self._sources.get(path[1:] + extension) for extension in ("", ".md", ".mdx"))
        yield self._aliases.get(path.removesuffix(".html").removesuffix("/index") or "/")

    def _source_route(self, reference: str) -> str | None:
        if reference.startswith(("/", "http://", "https://")):
            return None
        return self._sources.get(reference.removeprefix("filesystem:"))

    @cached_property
    def _routes(self) -> dict[str, int]:
        fallbacks = {route: n for n, page in enumerate(self.pages) for route in page.fallback_routes.values()}
        return fallbacks | {page.route: number for number, page in enumerate(self.pages)}

    @cached_property
    def _site_paths(self) -> dict[str, str]:
        """The route of the page at each path of the owner's site."""
        # Of pages with one path, the last wins here: the one whose route got no number added to make it unique.
        pages = sorted(self.pages, key=lambda page: (bool(page.site_path), len(page.route)), reverse=True)
        return {_normalize_path(page.site_path or page.route): page.route for page in pages}

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return {alias: page.route for page in self.pages for alias in page.aliases}

    @cached_property
    def _sources(self) -> dict[str, str]:
        return {page.source: page.route for page in self.pages}

    def _select(self, scope: Scope) -> list[int]:
        """Return the listed pages in scope, in route order."""
        if not scope:
            return [number for number, page in enumerate(self.pages) if page.listed]
        clauses = [{number for label in clause for number in self._pages_by_label.get(label, ())} for clause in scope]
        return sorted(set.intersection(*clauses))

    @cached_property
    def _pages_by_label(self) -> dict[str, list[int]]:
        pages_by_label = defaultdict(list)
        for number in self.select(()):
            for label in self.pages[number].labels():
                pages_by_label[label].append(number)
        return pages_by_label

    @cached_property
    def content_types(self) -> list[str]:
        return sorted({page.content_type for page in self.pages if page.listed})

    @cached_property
    def facets(self) -> dict[str, list[str]]:
        """The values in use, by facet."""
        values: dict[str, set[str]] = defaultdict(set)
        for number in self.select(()):
            page = self.pages[number]
            for name in page.facets:
                values[name].update(page.facet_values(name))
        return {name: sorted(values[name]) for name in sorted(values)}


def _split_address(address: str) -> tuple[str, str]:
    """Return the host, which may be empty, and the decoded path."""
    host, path = "", address
    start = URL_START.match(address)
    if start:
        host = (start[1] or "").lower()
        path = address[start.end() :]
    return host, _normalize_path(unicodedata.normalize("NFC", unquote(path)))


def _normalize_path(path: str) -> str:
    return "/" + path.strip("/")


def _file_routes(path: str) -> Iterator[str]:
    """Yield the routes whose Markdown or JSON may be at this path."""
    stem = EXTENSION.sub("", path)
    if stem == path:
        return
    if not path.lower().endswith(".json"):
        yield stem.removesuffix("/index") or "/"
    if stem.startswith(f"{PAGE_FILES}/"):
        yield stem.removeprefix(PAGE_FILES).removesuffix("/index") or "/"

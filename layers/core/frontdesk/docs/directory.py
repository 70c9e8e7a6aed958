"""Finding a release's pages: one by any name we hand out, or many by scope."""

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
    number: int
    route: str  # not the page's own when it stands in for a missing translation
    anchor: str


class PageDirectory:
    def __init__(self, pages: Sequence[Page], settings: DocsSettings) -> None:
        self.pages = pages
        self.settings = settings
        self._site = _split(settings.site) if settings.site else None
        self.select = lru_cache(maxsize=32)(self._select)

    def find(self, reference: str, origin: str = "") -> PageMatch | None:
        """The page that a route, source path or URL names, with or without `.md`, a query or an anchor.

        `origin` is this server's own URL, where pages are named by route whatever their path on the site.
        """
        if reference in self._routes:
            return PageMatch(self._routes[reference], reference, "")
        # A file's name may hold the characters that end a URL's path.
        if route := self._source_route(reference):
            return PageMatch(self._routes[route], route, "")
        address, _, anchor = reference.strip().partition("#")
        for route in self._candidates(address.partition("?")[0], origin):
            if route in self._routes:
                return PageMatch(self._routes[route], route, unquote(anchor))
        return None

    def is_on_site(self, page: Page) -> bool:
        """Where two pages want one path, the site can show only one of them there."""
        return not page.site_path or self._site_paths[_bare(page.site_path)] == page.route

    def _candidates(self, address: str, origin: str) -> Iterator[str | None]:
        """The routes that an address may mean, likeliest first."""
        host, path = _split(address)
        yield self._source_route(address)
        if not host:
            yield path
        elif host == _split(origin)[0]:
            yield from _file_routes(path)
        site_host, base = self._site or (None, "")
        within_site = _bare(path.removeprefix(base)) if site_host and is_under(path, base.rstrip("/")) else None
        if within_site and host == site_host:
            yield self._site_paths.get(within_site)
            yield within_site
            yield from self._spellings(within_site)
        yield from self._spellings(path)
        if within_site:
            yield from self._spellings(within_site)

    def _spellings(self, path: str) -> Iterator[str | None]:
        yield from _file_routes(path)
        yield path
        yield path.removesuffix("/index") or "/"
        yield self._site_paths.get(path)
        yield from (self._sources.get(path[1:] + extension) for extension in ("", ".md", ".mdx"))

    def _source_route(self, reference: str) -> str | None:
        is_file = not reference.startswith(("/", "http://", "https://"))
        return self._sources.get(reference.removeprefix("filesystem:")) if is_file else None

    @cached_property
    def _routes(self) -> dict[str, int]:
        fallbacks = {route: n for n, page in enumerate(self.pages) for route in page.fallback_routes.values()}
        return fallbacks | {page.route: number for number, page in enumerate(self.pages)}

    @cached_property
    def _site_paths(self) -> dict[str, str]:
        """A path goes to the page that kept its route: the others' routes have a number added."""
        by_claim = sorted(self.pages, key=lambda page: (bool(page.site_path), len(page.route)), reverse=True)
        return {_bare(page.site_path or page.route): page.route for page in by_claim}

    @cached_property
    def _sources(self) -> dict[str, str]:
        return {page.source: page.route for page in self.pages}

    def _select(self, scope: Scope) -> list[int]:
        """The listed pages in scope, in route order."""
        if not scope:
            return [number for number, page in enumerate(self.pages) if page.listed]
        clauses = [{number for label in clause for number in self._labelled.get(label, ())} for clause in scope]
        return sorted(set.intersection(*clauses))

    @cached_property
    def _labelled(self) -> dict[str, list[int]]:
        labelled = defaultdict(list)
        for number in self.select(()):
            for label in self.pages[number].labels():
                labelled[label].append(number)
        return labelled

    @cached_property
    def content_types(self) -> list[str]:
        return sorted({page.content_type for page in self.pages if page.listed})

    @cached_property
    def facets(self) -> dict[str, list[str]]:
        """The values in use, by facet."""
        values: dict[str, set[str]] = defaultdict(set)
        for page in self.pages:
            for name, value in page.facets.items() if page.listed else ():
                values[name].update([value] if isinstance(value, str) else value)
        return {name: sorted(values[name]) for name in sorted(values)}


def _split(address: str) -> tuple[str, str]:
    """The host, if there is one, and the decoded path."""
    start = URL_START.match(address)
    host, path = ((start[1] or "").lower(), address[start.end() :]) if start else ("", address)
    return host, _bare(unicodedata.normalize("NFC", unquote(path)))


def _bare(path: str) -> str:
    return "/" + path.strip("/")


def _file_routes(path: str) -> Iterator[str]:
    """The routes whose Markdown or JSON may be at this path."""
    stem = EXTENSION.sub("", path)
    if stem == path:
        return
    if not path.lower().endswith(".json"):
        yield stem.removesuffix("/index") or "/"
    if stem.startswith(f"{PAGE_FILES}/"):
        yield stem.removeprefix(PAGE_FILES).removesuffix("/index") or "/"

"""The pages that a site lists in its llms.txt and its sitemaps."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from build_index.fetching.client import FetchError, LimitReached
from build_index.fetching.links import Sitemap, read_sitemap
from build_index.fetching.scope import CrawlScope, absolute_url, path_of, without_query
from build_index.fetching.visitor import Outcome, Visitor
from build_index.site.llms_txt import markdown_links
from frontdesk.problems import UserError, shorten

MAX_LISTINGS = 200
MAX_PAGES = 20_000

TOO_LARGE_ADVICE = "Give a URL with a longer path, leave parts out with content.exclude, or give the built folder."


@contextmanager
def fetching(url: str, scope: CrawlScope) -> Iterator[None]:
    """Any failure ends the build, since a release that lacked some pages would replace a whole one."""
    try:
        yield
    except LimitReached as error:
        raise UserError(f"Nothing was built: {scope.root} {error}. {TOO_LARGE_ADVICE}") from error
    except FetchError as error:
        advice = "Check the address, or try again later."
        if scope.holds(url) and scope.inner_path(url):
            pattern = shorten(scope.inner_path(url), 200)
            advice = (
                f"Try again later, or build without it by adding '/{pattern}' to content.exclude in frontdesk.toml."
            )
        raise UserError(f"Nothing was built: {shorten(url, 200)} {error}. {advice}") from error


class Listed(NamedTuple):
    urls: list[str]  # of pages and Markdown twins under the site's path
    guesses: list[str]  # from a sitemap that was made for another origin, as that of a preview or a mirror is


def read_listings(scope: CrawlScope, visitor: Visitor) -> Listed:
    """Read robots.txt first, since it says what else may be read."""
    with fetching(f"{scope.origin}/robots.txt", scope):
        sitemaps = _absolute(visitor.read_robots(), scope.origin)
    reader = _ListingReader(scope, visitor)
    # A file at the top of the origin may cover the path, where the path has none of its own.
    if not reader.read([f"{scope.root}llms.txt"], _read_llms_txt):
        reader.read([f"{scope.origin}/llms.txt"], _read_llms_txt)
    if not reader.read([f"{scope.root}sitemap.xml", *sitemaps], read_sitemap):
        reader.read([f"{scope.root}sitemap-index.xml", f"{scope.origin}/sitemap.xml"], read_sitemap)
    return Listed(list(reader.urls), list(reader.guesses))


class _ListingReader:
    def __init__(self, scope: CrawlScope, visitor: Visitor) -> None:
        self.urls: dict[str, None] = {}
        self.guesses: dict[str, None] = {}
        self._scope = scope
        self._visitor = visitor
        self._seen: set[str] = set()

    def read(self, first: list[str], parse: Callable[[bytes], Sitemap]) -> bool:
        """Read some listings and those that they name. Return whether there was any."""
        has_found = False
        # Each URL comes with whether it must exist: the pages of a missing part of a sitemap could go unnoticed.
        queue = deque((url, False) for url in first)
        while queue:
            url, must_exist = queue.popleft()
            if url in self._seen:
                continue
            self._seen.add(url)
            with fetching(url, self._scope):
                if len(self._seen) > MAX_LISTINGS:
                    raise LimitReached(f"has more than {MAX_LISTINGS} sitemaps and llms.txt files")
                visit = self._visitor.listing(url)
                if visit.outcome is Outcome.FOUND:
                    has_found = True
                    queue += self._take(parse(visit.body), visit.url, is_sitemap=parse is read_sitemap)
                elif visit.status and must_exist:
                    raise visit.refusal()
        return has_found

    def _take(self, listing: Sitemap, base: str, *, is_sitemap: bool) -> list[tuple[str, bool]]:
        """Note a listing's pages, and return the further listings that it names."""
        pages, parts = _absolute(listing.pages, base), _absolute(listing.sitemaps, base)
        is_for_other_origin = is_sitemap and not any(map(self._scope.has_origin, pages + parts))
        if is_for_other_origin:
            pages = [self._scope.origin + path_of(url) for url in pages]
            parts = [self._scope.origin + path_of(url) for url in parts]
        self._add(pages, self.guesses if is_for_other_origin else self.urls)
        return [(url, is_sitemap and not is_for_other_origin) for url in parts if self._may_list_pages(url)]

    def _add(self, urls: list[str], found: dict[str, None]) -> None:
        found.update(dict.fromkeys(without_query(url) for url in urls if self._scope.holds(url)))
        if len(found) > 2 * MAX_PAGES:  # Each page may have a twin.
            raise LimitReached(f"lists more than {MAX_PAGES:,} pages")

    def _may_list_pages(self, url: str) -> bool:
        """A listing covers its own folder, so one in a folder beside the site's is of no use."""
        folder = url.rpartition("/")[0] + "/"
        is_sitemap_folder = "sitemap" in folder.removeprefix(self._scope.origin)
        return self._scope.holds(url) or self._scope.root.startswith(folder) or is_sitemap_folder


def _read_llms_txt(text: bytes) -> Sitemap:
    listing = Sitemap([], [])
    for link in markdown_links(text):
        if link.endswith("llms.txt"):
            listing.sitemaps.append(link)
        else:
            listing.pages.append(link)
    return listing


def _absolute(links: Iterable[str], base: str) -> list[str]:
    urls = (absolute_url(link, base) for link in links if link.strip())
    return [url for url in urls if url]

"""What a docs request is answered from: one release, seen at one address."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote, urlsplit

from starlette.responses import Response

from frontdesk.content import Page, is_under
from frontdesk.docs.directory import PAGE_FILES, Found
from frontdesk.docs.library import Library, Release
from frontdesk.docs.settings import DocsSettings
from frontdesk.web.app import MAX_REPLY_BYTES
from frontdesk.web.caching import etag_of
from frontdesk.web.routes import GATEWAY_PREFIX
from frontdesk.web.streaming import StreamedResponse

MOST_REMEMBERED = 64
REMEMBERED_BYTES = 24_000_000


@dataclass(frozen=True, slots=True)
class Visit:
    library: Library
    release: Release
    origin: str  # this server's own URL, with no trailing slash
    private: bool = False

    @property
    def settings(self) -> DocsSettings:
        return self.release.manifest.settings

    @property
    def mcp_route(self) -> str | None:
        """None when MCP is switched off, or a page has its URL."""
        return self.settings.mcp.route if self.settings.mcp.enabled and not self.page_takes_mcp_route else None

    @property
    def page_takes_mcp_route(self) -> bool:
        """Pages live at `site`, so one can only be in the way where that is this server."""
        url, site = self.origin + self.settings.mcp.route, self.settings.site
        return bool(site and is_under(url, site) and self.find(url))

    def find(self, reference: str) -> Found | None:
        return self.release.directory.find(reference, self.origin)

    def page_url(self, page: Page, route: str | None = None) -> str:
        """Where people read the page: on the owner's site, else here. `route` may be one of its fallback routes."""
        route = route or page.route
        if self.settings.site is None or not self.release.directory.is_on_site(page):
            return self.markdown_url(page, route)
        return _encoded(self.settings.site) + quote_path(page.site_path or route if route == page.route else route)

    def markdown_url(self, page: Page, route: str | None = None) -> str:
        return self.origin + quote_path(markdown_path(route or page.route))

    def json_url(self, page: Page, route: str | None = None) -> str:
        return f"{self.origin}{PAGE_FILES}{quote_path(file_stem(route or page.route))}.json"

    def remember(self, name: str, media_type: str, write: Callable[[], bytes]) -> Response:
        """A reply that follows from the release and this address alone, so it is written once."""
        known, key = self.release.remembered, (self.origin, self.private, name)
        if key not in known:
            if len(known) >= MOST_REMEMBERED or sum(len(body) for body, _ in known.values()) > REMEMBERED_BYTES:
                known.clear()
            body = write()
            known[key] = body, etag_of(body)
        body, etag = known[key]
        return Response(body, headers={"etag": etag}, media_type=media_type)

    def document(self, name: str, media_type: str, content: Callable[[], Iterable[bytes]], size: int) -> Response:
        """A reply of about `size` bytes. One too large for Lambda is a redirect to a stored copy, made once."""
        if size <= MAX_REPLY_BYTES:
            return Response(b"".join(content()), media_type=media_type)
        # The text holds this server's URLs, so each of its addresses gets a copy.
        copy = hashlib.sha256(f"{self.release.manifest.id} {self.origin} {name}".encode()).hexdigest()[:32]
        if url := self.library.park(self.release, copy, media_type, content):
            return Response(status_code=307, headers={"location": url})
        response = StreamedResponse(content, media_type)
        response.headers["etag"] = f'W/"{copy}"'
        return response


def file_stem(route: str) -> str:
    return "/index" if route == "/" else route


def markdown_path(route: str) -> str:
    """A page under the gateway's path would never reach us there, so its Markdown lies beside its JSON."""
    return f"{PAGE_FILES if route.startswith(GATEWAY_PREFIX) else ''}{file_stem(route)}.md"


@lru_cache(maxsize=4)
def _encoded(site: str) -> str:
    """Its owner may have written the base path in any script, encoded or not."""
    parts = urlsplit(site)
    return parts._replace(path=quote(parts.path, safe="/@+,=:%")).geturl()


def quote_path(path: str) -> str:
    return quote(path, safe="/@+,=:")

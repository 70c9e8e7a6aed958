"""The URLs of a release's pages and of its MCP server."""

from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote, urlsplit

from frontdesk.content import Page, is_under
from frontdesk.docs.directory import PAGE_FILES, PageDirectory, PageMatch
from frontdesk.web.paths import GATEWAY_PREFIX


@dataclass(frozen=True, slots=True)
class DocsUrls:
    """Builds and resolves the URLs that a release has when it is served at `origin`."""

    directory: PageDirectory
    origin: str  # with no trailing slash; empty to get relative URLs

    def find(self, reference: str) -> PageMatch | None:
        return self.directory.find(reference, self.origin)

    def page(self, page: Page, route: str | None = None) -> str:
        """Where people read the page: on the owner's site, else here. `route` may be one of its fallback routes."""
        site = self.directory.settings.site
        if site is None or not self.directory.is_on_site(page):
            return self.markdown(page, route)
        path = route or page.route
        if path == page.route and page.site_path:
            path = page.site_path
        return _quote_site(site) + _quote_path(path)

    def markdown(self, page: Page, route: str | None = None) -> str:
        return self.origin + _quote_path(markdown_path(route or page.route))

    def json(self, page: Page, route: str | None = None) -> str:
        return f"{self.origin}{PAGE_FILES}{_quote_path(file_stem(route or page.route))}.json"

    @property
    def mcp_route(self) -> str | None:
        """None when MCP is switched off, or a page has its URL."""
        mcp = self.directory.settings.mcp
        if not mcp.enabled or self._page_has_mcp_url():
            return None
        return mcp.route

    @property
    def mcp(self) -> str | None:
        route = self.mcp_route
        return self.origin + route if route else None

    def mcp_clash_warning(self) -> str | None:
        """Return what to tell an owner whose page takes the MCP server's place, if one does."""
        mcp = self.directory.settings.mcp
        if not (mcp.enabled and self._page_has_mcp_url()):
            return None
        url = self.origin + mcp.route
        return f"A page is at {url}, so there is no MCP server. Move the page, or set another [mcp] route."

    def _page_has_mcp_url(self) -> bool:
        """Pages live at `site`, so one can have the MCP server's URL only if `site` is this server."""
        settings = self.directory.settings
        url = self.origin + settings.mcp.route
        return bool(settings.site and is_under(url, settings.site) and self.find(url))


def file_stem(route: str) -> str:
    return "/index" if route == "/" else route


def markdown_path(route: str) -> str:
    # Requests under the gateway's prefix never reach the docs, so such a page's Markdown is beside its JSON.
    if route.startswith(GATEWAY_PREFIX):
        return f"{PAGE_FILES}{route}.md"
    return f"{file_stem(route)}.md"


@lru_cache(maxsize=4)
def _quote_site(site: str) -> str:
    """The owner may have written the base path with or without percent-encoding."""
    parts = urlsplit(site)
    return parts._replace(path=quote(parts.path, safe="/@+,=:%")).geturl()


@lru_cache(maxsize=4096)
def _quote_path(path: str) -> str:
    return quote(path, safe="/@+,=:")

"""What the discovery documents describe, and where each of them lives."""

import re
from dataclasses import dataclass
from functools import cached_property

from frontdesk.content import Page
from frontdesk.docs.connect import slug
from frontdesk.docs.provider import Release
from frontdesk.docs.settings import DocsSettings
from frontdesk.docs.urls import DocsUrls

MCP_SERVERS = "/.well-known/mcp.json"
SERVER_CARD = "/.well-known/mcp/server-card.json"
API_CATALOG = "/.well-known/api-catalog"
AI_CATALOG = "/.well-known/ai-catalog.json"
SKILLS = "/.well-known/agent-skills"
SKILL_INDEX = f"{SKILLS}/index.json"
READABILITY = "/agent-readability.json"
OPENAPI = "/openapi.json"
LLMS = "/llms.txt"
LLMS_FULL = "/llms-full.txt"
SITEMAP = "/sitemap.xml"
PAGES_API = "/api/docs/pages.json"
SEARCH_API = "/api/docs/search"

CARD_TYPE = "application/mcp-server-card+json"
AI_CATALOG_TYPE = "application/ai-catalog+json"
LINKSET_TYPE = "application/linkset+json"

MAX_NAME_LENGTH = 64  # of a skill; a server card allows more


@dataclass(frozen=True)
class DiscoverySite:
    """A release as agents find it. When it is served, everything is at one address. An export has two."""

    release: Release
    origin: str  # holds the documents and the Markdown; empty for an export with no `site`
    server: str | None  # holds MCP and the JSON API; None for an export with no server behind it
    private: bool = False
    has_gateway: bool = False

    @property
    def settings(self) -> DocsSettings:
        return self.release.manifest.settings

    @cached_property
    def urls(self) -> DocsUrls:
        return DocsUrls(self.release.directory, self.origin)

    def url(self, path: str) -> str:
        return self.origin + path

    def markdown(self, number: int) -> bytes:
        return self.release.files.text(number)

    @cached_property
    def mcp_url(self) -> str | None:
        if not self.server:
            return None
        return DocsUrls(self.release.directory, self.server).mcp

    @property
    def website(self) -> str:
        """Where people read the docs. Empty when no address is known."""
        return self.settings.site or self.origin or self.server or ""

    @property
    def has_address(self) -> bool:
        """Whether URLs are absolute, as the sitemap and the AI catalog need them to be."""
        return bool(self.origin)

    @property
    def skill_path(self) -> str:
        return f"{SKILLS}/{short_name(self.settings.title)}/SKILL.md"

    @cached_property
    def advertised(self) -> dict[int, Page]:
        """The pages that the documents may name, by their number in the release."""
        pages = enumerate(self.release.files.pages)
        return {number: page for number, page in pages if page.listed and page.in_llms_files}


def short_name(title: str) -> str:
    return slug(title)[:MAX_NAME_LENGTH].rstrip("-") or "docs"


def domain(url: str) -> str:
    """Return the URL's host in ASCII, for use in identifiers. An IP address gives "localhost"."""
    host = re.split(r"[/:]", url.partition("//")[2])[0].lower()
    labels = [_ascii_label(label) for label in host.split(".")]
    if host.startswith("[") or all(label.isdecimal() or not label for label in labels):
        return "localhost"
    return re.sub(r"[^a-z0-9.-]", "-", ".".join(labels))


def _ascii_label(label: str) -> str:
    if label.isascii():
        return label
    return "xn--" + label.encode("punycode").decode()

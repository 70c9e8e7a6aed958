"""Which documents a site has. The server and `frontdesk export` both work from this table."""

from collections.abc import Callable
from typing import NamedTuple

from pydantic_core import to_json

from frontdesk.docs.discovery import cards, catalogs, llms, skill
from frontdesk.docs.discovery.site import (
    AI_CATALOG,
    AI_CATALOG_TYPE,
    API_CATALOG,
    CARD_TYPE,
    LINKSET_TYPE,
    LLMS,
    LLMS_FULL,
    MCP_SERVERS,
    OPENAPI,
    READABILITY,
    SERVER_CARD,
    SITEMAP,
    SKILL_INDEX,
    DiscoverySite,
)
from frontdesk.docs.discovery.specification import openapi
from frontdesk.docs.resources import MARKDOWN
from frontdesk.docs.settings import DocsSettings
from frontdesk.web.routes import JSON

PLAIN = "text/plain; charset=utf-8"


class DiscoveryDocument(NamedTuple):
    media_type: str
    write: Callable[[], bytes]


def documents(site: DiscoverySite) -> dict[str, DiscoveryDocument]:
    """Return the site's documents by path."""

    def text(media_type: str, write: Callable[[DiscoverySite], str]) -> DiscoveryDocument:
        return DiscoveryDocument(media_type, lambda: write(site).encode())

    def data(media_type: str, write: Callable[[DiscoverySite], object]) -> DiscoveryDocument:
        return DiscoveryDocument(media_type, lambda: to_json(write(site)))

    found = {
        LLMS: text(PLAIN, llms.index),
        LLMS_FULL: DiscoveryDocument(PLAIN, lambda: b"".join(llms.full_text(site))),
        READABILITY: data(JSON, catalogs.readability),
        SKILL_INDEX: data(JSON, skill.skill_index),
        site.skill_path: text(MARKDOWN, skill.skill),
        "/skill.md": text(MARKDOWN, skill.skill),
        "/robots.txt": text(PLAIN, catalogs.robots),
    }
    if site.has_address:
        found[AI_CATALOG] = data(AI_CATALOG_TYPE, catalogs.ai_catalog)
        found["/.well-known/ard.json"] = data(JSON, catalogs.ai_catalog)
        found[SITEMAP] = text("application/xml", catalogs.sitemap)
    if site.server:
        profile = "https://www.rfc-editor.org/info/rfc9727"
        found[API_CATALOG] = data(f'{LINKSET_TYPE}; profile="{profile}"', catalogs.api_catalog)
        found[OPENAPI] = data(JSON, openapi)
    if site.mcp_url:
        found[MCP_SERVERS] = data(JSON, cards.servers)
        both_cards = server_cards(site.settings, site.website, site.mcp_url, keyed=site.private)
        found[SERVER_CARD] = both_cards.well_known
    return found


class ServerCards(NamedTuple):
    standard: DiscoveryDocument  # at `<mcp route>/server-card`, so only on the server
    well_known: DiscoveryDocument


def server_cards(settings: DocsSettings, website: str, mcp_url: str, *, keyed: bool) -> ServerCards:
    name = settings.mcp_name
    card = cards.card(name, website, mcp_url, keyed=keyed)
    return ServerCards(
        DiscoveryDocument(CARD_TYPE, lambda: to_json(card)),
        DiscoveryDocument(JSON, lambda: to_json(cards.with_legacy_fields(card, name, settings.title))),
    )

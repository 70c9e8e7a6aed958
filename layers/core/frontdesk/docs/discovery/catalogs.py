"""The documents that point to the others: the AI and API catalogs, the manifest, robots.txt and the sitemap."""

from html import escape
from itertools import islice
from typing import Any

from frontdesk import GENERATOR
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
    PAGES_API,
    READABILITY,
    SEARCH_API,
    SERVER_CARD,
    SITEMAP,
    SKILL_INDEX,
    DiscoverySite,
    domain,
    short_name,
)
from frontdesk.docs.discovery.skill import skill_description
from frontdesk.docs.tools import TOOLS
from frontdesk.web.paths import GATEWAY_API, GATEWAY_MCP, GATEWAY_OPENAPI
from frontdesk.web.routes import JSON

MAX_SITEMAP_URLS = 50_000  # the protocol's limit


def api_catalog(site: DiscoverySite) -> dict[str, Any]:
    """Return an RFC 9727 linkset."""
    described_by = {f"{site.server}/api/docs": OPENAPI}
    if site.mcp_url:
        described_by[site.mcp_url] = MCP_SERVERS
    if site.has_gateway:
        described_by[site.url(GATEWAY_API)] = GATEWAY_OPENAPI
    return {
        "linkset": [
            {
                "anchor": anchor,
                "service-desc": [{"href": site.url(path), "type": JSON}],
                "service-doc": [{"href": f"{site.server}/", "type": "text/html"}],
            }
            for anchor, path in described_by.items()
        ]
    }


def ai_catalog(site: DiscoverySite) -> dict[str, Any]:
    title = site.settings.title
    host = domain(site.website)

    def entry(identifier: str, name: str, media_type: str, path: str, about: str, *queries: str) -> dict[str, Any]:
        return {
            "identifier": f"urn:air:{host}:{identifier}",
            "displayName": name,
            "type": media_type,
            "url": site.url(path),
            "description": about,
            "representativeQueries": queries,
        }

    server = entry(
        f"mcp:{short_name(site.settings.mcp_name)}",
        site.settings.mcp_name,
        CARD_TYPE,
        SERVER_CARD,
        f"An MCP server that searches and reads {title}.",
        f"find an answer in {title}",
        f"read one section of a page in {title}",
    )
    skill = entry(
        f"skill:{short_name(title)}",
        short_name(title),
        "application/agent-skills+md",
        site.skill_path,
        skill_description(site),
        f"teach an agent to consult {title}",
        f"which page of {title} covers my task",
    )
    api = entry(
        "api:docs",
        f"{title} API",
        "application/vnd.oai.openapi+json",
        OPENAPI,
        f"Search, pages and navigation of {title} as JSON.",
        f"search {title} over HTTP",
        f"download the pages of {title} as JSON",
    )
    index = entry(
        "docs:llms-txt",
        f"{title} llms.txt",
        "text/plain",
        LLMS,
        f"The pages of {title}, a line each.",
        f"what does {title} cover",
        f"table of contents of {title}",
    )
    gateway = entry(
        "api:gateway",
        f"{title} gateway",
        "application/vnd.oai.openapi+json",
        GATEWAY_OPENAPI,
        f"Lists and runs the capabilities that a key is granted. It is also an MCP server at {site.url(GATEWAY_MCP)}.",
        f"do something in {title} with my key",
        f"which actions does {title} offer to agents",
    )
    entries = []
    if site.mcp_url:
        entries.append(server | {"capabilities": list(TOOLS)})
    entries.append(skill)
    if site.server:
        entries.append(api)
    if site.has_gateway:
        entries.append(gateway)
    entries.append(index)
    return {
        "specVersion": "1.0",
        "host": {"displayName": title, "documentationUrl": f"{site.website}/", "identifier": f"did:web:{host}"},
        "entries": entries,
    }


def readability(site: DiscoverySite) -> dict[str, Any]:
    document: dict[str, Any] = {"name": site.settings.title}
    if site.settings.description:
        document["description"] = site.settings.description
    return document | {
        "site": site.website or None,
        "generator": GENERATOR,
        "contentUsage": _content_usage(site),
        "artifacts": _artifacts(site),
    }


def _artifacts(site: DiscoverySite) -> dict[str, Any]:
    artifacts: dict[str, Any] = {"markdown": {"pattern": site.url("/{route}.md")}}
    if site.origin == site.server:  # Exported files cannot answer an Accept header.
        artifacts["markdown"]["contentNegotiation"] = "text/markdown"
    if site.server:
        artifacts["api"] = {
            "openapi": site.url(OPENAPI),
            "pages": site.server + PAGES_API,
            "search": site.server + SEARCH_API,
        }
    artifacts["llmsTxt"] = site.url(LLMS)
    artifacts["llmsFullTxt"] = site.url(LLMS_FULL)
    if site.mcp_url:
        artifacts["mcp"] = {"discovery": site.url(MCP_SERVERS), "url": site.mcp_url}
    if site.has_gateway:
        artifacts["gateway"] = {"mcp": site.url(GATEWAY_MCP), "openapi": site.url(GATEWAY_OPENAPI)}
    if site.has_address:
        artifacts["aiCatalog"] = site.url(AI_CATALOG)
    if site.server:
        artifacts["apiCatalog"] = site.url(API_CATALOG)
    artifacts["agentSkills"] = site.url(SKILL_INDEX)
    if site.has_address:
        artifacts["sitemap"] = site.url(SITEMAP)
    return artifacts


def robots(site: DiscoverySite) -> str:
    signals = ", ".join(f"{use}={'yes' if allowed else 'no'}" for use, allowed in _content_usage(site).items())
    rule = "Disallow" if site.private else "Allow"
    text = f"User-agent: *\nContent-Signal: {signals}\n{rule}: /\n"
    if site.has_address:
        text += f"\nSitemap: {site.url(SITEMAP)}\n"
    return text


def sitemap(site: DiscoverySite) -> str:
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">']
    current_pages = (page for page in site.advertised.values() if not page.version)
    for page in islice(current_pages, MAX_SITEMAP_URLS):
        modified = f"<lastmod>{escape(page.last_modified[:10])}</lastmod>" if page.last_modified else ""
        lines.append(f"<url><loc>{escape(site.urls.page(page))}</loc>{modified}</url>")
    return "\n".join([*lines, "</urlset>\n"])


def home_links(site: DiscoverySite) -> str:
    """Return the Link header of `/` (RFC 8288). Its targets are relative, so it is ASCII whatever the host."""
    links = [
        (API_CATALOG, "api-catalog", LINKSET_TYPE),
        (AI_CATALOG, "ai-catalog", AI_CATALOG_TYPE),
        (OPENAPI, "service-desc", JSON),
        (READABILITY, "describedby", JSON),
        (LLMS, "describedby", "text/plain"),
    ]
    if site.release.directory.find("/"):
        links.append(("/index.md", "alternate", "text/markdown"))
    return ", ".join(f'<{path}>; rel="{relation}"; type="{media_type}"' for path, relation, media_type in links)


def _content_usage(site: DiscoverySite) -> dict[str, bool]:
    """Private docs are for the key holder's agent to read, and for nothing else."""
    public = not site.private
    return {"search": public, "ai-input": True, "ai-train": public}

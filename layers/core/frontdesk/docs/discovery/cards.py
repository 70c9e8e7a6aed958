"""The documents that describe the MCP server."""

from typing import Any

from frontdesk import VERSION
from frontdesk.docs.discovery.site import DiscoverySite, domain, short_name
from frontdesk.docs.tools import tools_for
from frontdesk.mcp.messages import VERSIONS
from frontdesk.mcp.server import describe_tool
from frontdesk.problems import shorten

TRANSPORT = "streamable-http"
MAX_CARD_TEXT_LENGTH = 100
KEY_HEADER = {
    "name": "Authorization",
    "value": "Bearer {key}",
    "isRequired": True,
    "variables": {"key": {"description": "A key from the owner of these docs.", "isRequired": True, "isSecret": True}},
}


def servers(site: DiscoverySite) -> dict[str, Any]:
    return {"servers": [{"name": site.settings.mcp_name, "transport": TRANSPORT, "url": site.mcp_url}]}


def card(name: str, website: str, mcp_url: str, *, keyed: bool) -> dict[str, Any]:
    """Return a Server Card, as SEP-2127 defines it."""
    remote: dict[str, Any] = {"type": TRANSPORT, "url": mcp_url, "supportedProtocolVersions": VERSIONS}
    if keyed:
        remote["headers"] = [KEY_HEADER]
    namespace = ".".join(reversed(domain(website).split(".")))
    return {
        "$schema": "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json",
        "name": f"{namespace}/{short_name(name)}",
        "title": shorten(name, MAX_CARD_TEXT_LENGTH),
        "description": shorten(f"Search and read the pages of {name}.", MAX_CARD_TEXT_LENGTH),
        "version": VERSION,
        "websiteUrl": website,
        "remotes": [remote],
    }


def with_legacy_fields(card: dict[str, Any], name: str, title: str) -> dict[str, Any]:
    """Scanners built on drafts of the SEP look for the shape of an `initialize` result."""
    url = card["remotes"][0]["url"]
    return card | {
        "url": url,
        "transport": TRANSPORT,
        "transports": [{"type": TRANSPORT, "endpoint": url}],
        "serverInfo": {"name": name, "version": VERSION},
        "capabilities": {"resources": {"listChanged": False, "subscribe": False}, "tools": {"listChanged": False}},
        "tools": [describe_tool(tool_name, tool) for tool_name, tool in tools_for(title).items()],
    }

"""The checks that call a deployment over HTTP, as a client does."""

import json
from collections.abc import Callable
from urllib.parse import quote

from frontdesk.access.keys import new_secret
from frontdesk.docs.discovery.site import OPENAPI, SERVER_CARD
from frontdesk.mcp.messages import HANDSHAKE_VERSIONS, STATELESS_VERSION
from frontdesk.web.paths import GATEWAY_API, GATEWAY_MCP, GATEWAY_OPENAPI
from frontdesk_cli.checking.findings import CheckSkipped, CheckWarning, Failed
from frontdesk_cli.checking.sign_in import check_sign_in
from frontdesk_cli.checking.target import Target, fetch

ESCAPED_PATH = quote("/frontdesk check/文档/%41")


def reachable(target: Target) -> str:
    target.send("GET", "/")
    return f"Frontdesk answers at {target.origin}."


def _check_published(target: Target) -> str:
    if target.key or not target.private:
        target.expect(200, "GET", OPENAPI, key=target.key)
    elif target.send("GET", SERVER_CARD).status != 200:
        raise CheckWarning("Nothing is published, or MCP is switched off. Set FRONTDESK_KEY to see which.")
    return "They need a key." if target.private else "Anyone may read them."


def _check_addresses(target: Target) -> str:
    if not target.mcp_url.startswith(f"{target.origin}/"):
        raise CheckWarning(f"Clients are sent to {target.mcp_url}. Check that address too, or correct DomainName.")
    return f"MCP is at {target.mcp_url}."


def _check_protocol(target: Target) -> str:
    path = target.mcp_path
    key = target.key
    target.rpc(f"{path}/", "initialize", {"protocolVersion": HANDSHAKE_VERSIONS[0]})
    target.expect(202, "POST", path, key=key, json={"jsonrpc": "2.0", "method": "notifications/initialized"})
    target.expect(405, "GET", path, key=key, headers={"Accept": "text/event-stream"})
    try:
        target.rpc(path, "server/discover", {}, stateless=True)
    except Failed as failure:
        raise Failed(f"{failure} Something in front of the API may be dropping the Mcp-* headers.") from failure
    return f"Versions {HANDSHAKE_VERSIONS[0]} and {STATELESS_VERSION} both work."


def _check_search(target: Target) -> str:
    def call(name: str, **arguments: str) -> str:
        result = target.rpc(target.mcp_path, "tools/call", {"name": name, "arguments": arguments})
        return str(result["content"][0]["text"])

    pages = json.loads(call("list_pages"))
    if not pages:
        raise CheckWarning("Every page is hidden, so there is nothing to search.")
    title = pages[0]["title"]
    hits = json.loads(call("search_docs", query=title))
    if not hits:
        raise CheckWarning(
            f"A search for the title {title!r} finds nothing. Publish again, unless that page is kept out."
        )
    call("get_page", route=hits[0]["route"])
    return f"A search for {title!r} finds {hits[0]['route']}, which opens."


def _check_paths(target: Target) -> str:
    reply = target.send("GET", ESCAPED_PATH)
    arrived = reply.json()["instance"]
    if arrived != ESCAPED_PATH:
        raise CheckWarning(
            f"{ESCAPED_PATH} arrived as {arrived}. Pages with such characters open only through get_page."
        )
    return "Spaces, percent signs and other scripts arrive intact."


def _check_browsers(target: Target) -> str:
    if target.private:
        raise CheckSkipped("Private docs allow only the origins in allowed_origins.")
    preflight = {"Origin": "https://example.com", "Access-Control-Request-Method": "POST"}
    advice = "Remove any CORS settings from the API, since they replace Frontdesk's own headers."
    reply = fetch("OPTIONS", f"{target.origin}/", headers=preflight)
    if b"ORIGIN_NOT_ALLOWED" in reply.data:
        raise CheckSkipped("A local server answers only its own pages.")
    if reply.status >= 300 or reply.headers.get("access-control-allow-origin") != "*":
        raise CheckWarning(f"Web pages on other origins cannot call the docs. {advice}")
    return "Web pages on any origin may call the docs."


def _check_compression(target: Target) -> str:
    reply = target.expect(200, "GET", GATEWAY_OPENAPI, headers={"Accept-Encoding": "gzip"})
    if "openapi" not in reply.json():
        raise Failed("The gateway's OpenAPI document arrived damaged.")
    return "A gzipped reply arrives whole." if reply.headers.get("content-encoding") else "Replies arrive whole."


def _check_challenge(target: Target) -> str:
    reply = target.expect(401, "POST", GATEWAY_MCP)
    if "www-authenticate" not in reply.headers:
        verb = "renames" if "x-amzn-remapped-www-authenticate" in reply.headers else "drops"
        raise CheckWarning(
            f"API Gateway {verb} WWW-Authenticate. Keys still work, and sign-in starts from the well-known paths."
        )
    return "A call without a key gets 401 and WWW-Authenticate."


def _check_key_store(target: Target) -> str:
    """Send a made-up key that is well formed, since only such a key makes a function read the table."""
    paths = [f"{GATEWAY_API}/capabilities"]
    if target.private:
        paths.append(OPENAPI)
    for path in paths:
        reply = target.expect(401, "GET", path, key=new_secret("check"))
        if reply.json()["code"] == "KEY_MISSING":
            raise Failed(
                "The Authorization header does not reach Frontdesk. Let whatever is in front of it pass it on."
            )
    return "A made-up key is looked up and refused."


def _check_gateway(target: Target) -> str:
    if not target.key:
        raise CheckSkipped("Set FRONTDESK_KEY to test this.")
    tools = target.rpc(GATEWAY_MCP, "tools/list", {}, stateless=True)["tools"]
    target.expect(200, "GET", f"{GATEWAY_API}/capabilities", key=target.key)
    return f"The key has {len(tools)} tools."


def _check_downloads(target: Target) -> str:
    path = f"{GATEWAY_API}/assets"
    if not target.key or target.send("GET", path, key=target.key).status in {401, 403}:
        raise CheckSkipped("Needs a key that is granted application-asset-service.")
    for asset in target.expect(200, "GET", path, key=target.key).json()["assets"]:
        details = target.expect(200, "GET", f"{path}/{asset['assetId']}", key=target.key).json()
        url = details.get("downloadUrl")
        if url:
            reply = fetch("GET", url, headers={"Range": "bytes=0-0"})
            if reply.status not in {200, 206, 416}:  # An empty file has no first byte.
                raise Failed(
                    f"S3 answered {reply.status} to a signed URL. Check the bucket's and the account's policies."
                )
            return "S3 honours a signed download URL."
    raise CheckSkipped("The key has no stored file to download.")


CHECKS: dict[str, Callable[[Target], str]] = {
    "docs": _check_published,
    "addresses": _check_addresses,
    "protocol": _check_protocol,
    "search": _check_search,
    "paths": _check_paths,
    "browsers": _check_browsers,
    "compression": _check_compression,
    "challenge": _check_challenge,
    "sign-in": check_sign_in,
    "key store": _check_key_store,
    "gateway": _check_gateway,
    "downloads": _check_downloads,
}

"""The check that follows sign-in discovery as a client does, as far as the consent page. It stores nothing."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode, urlsplit

from frontdesk.web.paths import GATEWAY_MCP, RESOURCE_METADATA, SERVER_METADATA
from frontdesk_cli.checking.findings import CheckSkipped, CheckWarning, Failed
from frontdesk_cli.checking.target import Target

REDIRECT_URI = "http://127.0.0.1/callback"
ANY_CHALLENGE = "A" * 43


def check_sign_in(target: Target) -> str:
    if target.send("GET", RESOURCE_METADATA + GATEWAY_MCP).status == 404:
        if "resourceMetadata" in target.send("POST", GATEWAY_MCP).data.decode(errors="replace"):
            raise Failed(f"Sign-in is on, but {RESOURCE_METADATA} does not reach it. Pass on all of /.well-known.")
        raise CheckSkipped("Sign-in is off, so claude.ai and ChatGPT can use public docs only.")
    routes = [GATEWAY_MCP]
    if target.private:
        with suppress(CheckSkipped):  # No docs are served over MCP.
            routes.insert(0, urlsplit(target.mcp_url).path)
    for route in routes:
        _open_consent_page(target, route, _discover(target, route))
    return f"Clients find the consent page from {' and '.join(routes)}."


def _discover(target: Target, route: str) -> dict[str, Any]:
    """Use only the well-known paths, as a client must if WWW-Authenticate is renamed. Return the server's metadata."""
    target.expect(401, "POST", route)
    resource = target.expect(200, "GET", RESOURCE_METADATA + route).json()
    if resource["resource"] != target.origin + route:
        raise CheckWarning(f"People can sign in only at {resource['resource']}. Check that address instead.")
    issuer = resource["authorization_servers"][0]
    server: dict[str, Any] = target.expect(200, "GET", SERVER_METADATA + urlsplit(issuer).path).json()
    if server["issuer"] != issuer:
        raise Failed(f"The issuer is {issuer} in one document and {server['issuer']} in the other. Clear any cache.")
    return server


def _open_consent_page(target: Target, route: str, server: dict[str, Any]) -> None:
    registration = {"client_name": "frontdesk check", "redirect_uris": [REDIRECT_URI]}
    client = target.expect(201, "POST", urlsplit(server["registration_endpoint"]).path, json=registration).json()
    request = {
        "response_type": "code",
        "client_id": client["client_id"],
        "redirect_uri": REDIRECT_URI,
        "code_challenge": ANY_CHALLENGE,
        "code_challenge_method": "S256",
        "resource": target.origin + route,
    }
    page = target.expect(200, "GET", f"{urlsplit(server['authorization_endpoint']).path}?{urlencode(request)}")
    for header in ("set-cookie", "content-security-policy"):
        if header not in page.headers:
            raise Failed(f"The consent page arrives without {header}. Let whatever is in front of the API pass it on.")

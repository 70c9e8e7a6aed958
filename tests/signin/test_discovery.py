"""From a route's URL to the consent page."""

import re
import subprocess
import sys

import pytest

from frontdesk.web.paths import GATEWAY_API, GATEWAY_MCP, RESOURCE_METADATA, SERVER_METADATA, SIGN_IN_API
from tests.signin.support import ORIGIN, site_of
from tests.support.tools import ROOT


@pytest.mark.parametrize("route", ["/mcp", GATEWAY_MCP, "/mcp/", f"{GATEWAY_MCP}/"])
def test_the_challenge_points_to_the_metadata_that_a_client_would_also_guess(site, route):
    guessed = ORIGIN + RESOURCE_METADATA + route
    refusal = site.ping(None, route)
    assert (refusal.status_code, refusal.headers["www-authenticate"]) == (401, f'Bearer resource_metadata="{guessed}"')
    assert refusal.json()["error"]["data"]["resourceMetadata"] == guessed

    metadata = site.browser().get(guessed).json()
    assert (metadata["resource"], metadata["authorization_servers"]) == (ORIGIN + route, [ORIGIN])
    assert "offline_access" not in metadata["scopes_supported"]


def test_the_server_offers_what_claude_chatgpt_and_codex_look_for(site):
    metadata = site.browser().get(SERVER_METADATA).json()
    assert metadata["issuer"] == ORIGIN
    assert metadata["code_challenge_methods_supported"] == ["S256"]
    assert metadata["token_endpoint_auth_methods_supported"] == ["none"]
    assert metadata["client_id_metadata_document_supported"] is True
    assert metadata["authorization_response_iss_parameter_supported"] is True
    assert "offline_access" in metadata["scopes_supported"]
    assert metadata["registration_endpoint"].startswith(ORIGIN)


def test_no_path_that_codex_probes_makes_public_docs_look_private(gateway, private_docs, key):
    site = site_of(gateway, private_docs, private=False)
    names = ["oauth-protected-resource", "oauth-authorization-server", "openid-configuration"]
    shapes = ["/.well-known/{}", "/.well-known/{}/mcp", "/mcp/.well-known/{}"]
    assert {site.browser().get(shape.format(name)).status_code for name in names for shape in shapes} == {404}

    [issuer] = site.browser().get(RESOURCE_METADATA + GATEWAY_MCP).json()["authorization_servers"]
    assert site.browser().get(SERVER_METADATA + SIGN_IN_API).json()["issuer"] == issuer == ORIGIN + SIGN_IN_API
    assert site.ping(site.flow().tokens(key)["access_token"]).status_code == 200
    assert site.flow("/mcp").page().status_code == 400


def test_only_mcp_routes_have_metadata(site):
    for path in ["/llms.txt", f"{GATEWAY_API}/capabilities", "/mcp/more"]:
        assert site.browser().get(RESOURCE_METADATA + path).status_code == 404


def test_a_key_in_a_header_gets_the_challenge_that_it_always_did(site, key):
    assert site.ping(key).status_code == 200
    assert site.ping(key + "0").headers["www-authenticate"] == 'Bearer error="invalid_token"'
    assert site.browser().get(f"{GATEWAY_API}/capabilities").headers["www-authenticate"] == "Bearer"


def test_web_pages_may_read_the_metadata_but_not_the_consent_page(site):
    flow = site.flow()
    flow.browser.headers["Origin"] = "https://other.example"
    assert flow.browser.get(SERVER_METADATA).headers["access-control-allow-origin"] == "*"
    assert "access-control-allow-origin" not in flow.page().headers


def test_the_apis_access_log_has_no_field_that_could_hold_a_code_or_a_token():
    logged = set(re.findall(r"\$context\.([\w.]+)", (ROOT / "template.yaml").read_text(encoding="utf-8")))
    assert "routeKey" in logged
    assert [name for name in logged if re.search("path|query|header|cookie|authoriz", name, re.IGNORECASE)] == []


def test_only_the_sign_in_function_loads_the_oauth_libraries():
    imports = "import sys, frontdesk.docs.app, frontdesk.access.docs_guard, frontdesk.gateway.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", imports], text=True).split()
    unwanted = ("authlib", "joserfc", "cryptography", "frontdesk.signin", "frontdesk.access.token")
    assert [name for name in loaded if name.startswith(unwanted)] == []


def test_key_create_gives_the_steps_for_claude_and_chatgpt(gateway):
    printed = gateway.cli("key", "create").out
    assert f"when you add a URL:\n  {ORIGIN}{GATEWAY_MCP}\nclaude.ai: In Settings" in printed
    assert "\nChatGPT: In Settings" in printed


def test_the_private_home_page_gives_them_too(site):
    assert {"claude.ai. In Settings", "ChatGPT. In Settings"} == set(
        re.findall(r"[\w.]+ In Settings", site.browser().get("/").text)
    )

"""Each known client's way of naming itself, and the limits on fetching a client's document."""

import gzip
import json
import threading

import pytest

from frontdesk.signin import fetching
from frontdesk.web.paths import GATEWAY_MCP, SERVER_METADATA
from tests.signin.internet import PUBLIC_ADDRESS
from tests.signin.support import CALLBACK, ORIGIN, REGISTER, TOKEN, answer_of, error_of, submit, text_of

DOCUMENT = "https://client.example/oauth/client.json"
GRANTS = ["authorization_code", "refresh_token"]
JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer"
CURSOR = [
    "cursor://anysphere.cursor-mcp/oauth/callback",
    "https://www.cursor.com/agents/mcp/oauth/callback",
    "http://localhost:8787/callback",
]
# For each client, this has its document's URL, what the document says, and the redirects that it then asks for.
DOCUMENTS = {
    "claude.ai": (
        "https://claude.ai/oauth/mcp-oauth-client-metadata",
        {"redirect_uris": ["https://claude.ai/api/mcp/auth_callback"], "grant_types": [*GRANTS, JWT_BEARER]},
        ["https://claude.ai/api/mcp/auth_callback"],
    ),
    "Claude Code": (
        "https://claude.ai/oauth/claude-code-client-metadata",
        {"redirect_uris": ["http://localhost/callback", "http://127.0.0.1/callback"]},
        ["http://localhost:51234/callback", "http://127.0.0.1:3118/callback"],
    ),
    "ChatGPT": (
        "https://chatgpt.com/oauth/client.json",
        {
            "redirect_uris": ["https://chatgpt.com/connector_platform_oauth_redirect"],
            "grant_types": [*GRANTS, JWT_BEARER],
            "token_endpoint_auth_method": "private_key_jwt",
            "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
        },
        ["https://chatgpt.com/connector_platform_oauth_redirect"],
    ),
    "ChatGPT, for one connection": (
        "https://chatgpt.com/oauth/a1B2/client.json",
        {"redirect_uris": ["https://chatgpt.com/connector/oauth/a1B2"]},
        ["https://chatgpt.com/connector/oauth/a1B2"],
    ),
    "Codex": (
        "https://chatgpt.com/oauth/codex/client.json",
        {"redirect_uris": ["http://127.0.0.1/callback"], "token_endpoint_auth_method": "none"},
        ["http://127.0.0.1:40001/callback"],
    ),
    "Codex, for one server": (
        "https://chatgpt.com/oauth/codex/a1B2/client.json",
        {"redirect_uris": ["http://127.0.0.1/callback/a1B2"], "token_endpoint_auth_method": "none"},
        ["http://127.0.0.1:40001/callback/a1B2"],
    ),
    "VS Code": (
        "https://vscode.dev/oauth/client-metadata.json",
        {
            "redirect_uris": ["http://127.0.0.1:33418/", "https://vscode.dev/redirect"],
            "grant_types": [*GRANTS, "urn:ietf:params:oauth:grant-type:device_code"],
        },
        ["http://127.0.0.1:33418/", "http://127.0.0.1:59656/", "https://vscode.dev/redirect"],
    ),
}
REGISTRATIONS = {
    "claude.ai": {
        "redirect_uris": ["https://claude.ai/api/mcp/auth_callback", "https://claude.com/api/mcp/auth_callback"],
        "token_endpoint_auth_method": "client_secret_post",
        "scope": "claudeai",
    },
    "ChatGPT": {"redirect_uris": ["https://chatgpt.com/connector/oauth/a1B2"], "application_type": "web"},
    "Cursor": {"redirect_uris": CURSOR},
    "VS Code": {
        "redirect_uris": [
            "https://insiders.vscode.dev/redirect",
            "https://vscode.dev/redirect",
            "http://127.0.0.1/",
            "http://127.0.0.1:33418/",
        ],
        "grant_types": [*GRANTS, "urn:ietf:params:oauth:grant-type:device_code"],
        "application_type": "native",
    },
}


def sign_in_and_refresh(site, key, **parameters):
    flow = site.flow(**parameters)
    refreshed = flow.refresh(flow.tokens(key)).json()
    return site.ping(refreshed["access_token"]).status_code


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_client_signs_in_by_its_document(site, key, internet, name):
    url, document, redirects = DOCUMENTS[name]
    internet.publish(url, client_name=name, **document)
    assert {sign_in_and_refresh(site, key, client_id=url, redirect_uri=uri) for uri in redirects} == {200}
    assert (internet.dialled, internet.requests) == ([(PUBLIC_ADDRESS, 443)], [url])


@pytest.mark.parametrize("name", REGISTRATIONS)
def test_a_client_registers_with_no_write_and_keeps_its_id_for_years(site, key, clock, name):
    site.writes()
    reply = site.browser().post(REGISTER, json={"client_name": name} | REGISTRATIONS[name])
    client = reply.json()
    assert (reply.status_code, client["token_endpoint_auth_method"], site.writes()) == (201, "none", [])
    assert client["redirect_uris"] == REGISTRATIONS[name]["redirect_uris"]
    clock.advance(3 * 365 * 86_400)
    for uri in client["redirect_uris"]:
        assert sign_in_and_refresh(site, key, client_id=client["client_id"], redirect_uri=uri) == 200


@pytest.mark.parametrize(
    "uri", ["http://localhost{}/callback", "http://127.0.0.1{}/callback/a1B2", "http://127.0.0.1{}/"]
)
def test_claude_code_codex_and_vs_code_may_use_another_port_than_they_registered(site, key, uri):
    client = site.browser().post(REGISTER, json={"redirect_uris": [uri.format("")]}).json()
    assert sign_in_and_refresh(site, key, client_id=client["client_id"], redirect_uri=uri.format(":51234")) == 200


def test_only_the_codex_that_drops_iss_is_not_promised_it_and_every_client_is_sent_it(site, key):
    def is_promised(headers):
        browser = site.browser()
        del browser.headers["User-Agent"]
        metadata = browser.get(SERVER_METADATA, headers=headers).json()
        return metadata.get("authorization_response_iss_parameter_supported", False)

    codex_0_144 = {"MCP-Protocol-Version": "2024-11-05"}
    assert not is_promised(codex_0_144)
    assert is_promised(codex_0_144 | {"User-Agent": "codex-mcp-client/0.177.4"})
    assert is_promised({"MCP-Protocol-Version": "2026-07-28"})
    assert is_promised({})
    flow = site.flow()
    assert answer_of(submit(flow.browser, flow.page(), key=key))["iss"] == ORIGIN


def test_claude_registers_anew_for_each_connection_and_the_earlier_one_goes_on(site, key):
    first, second = site.flow(), site.flow()
    assert first.parameters["client_id"] != second.parameters["client_id"]
    tokens = first.tokens(key)
    second.tokens(key)
    assert site.ping(first.refresh(tokens).json()["access_token"]).status_code == 200


def test_claude_may_refresh_five_minutes_early_and_gets_invalid_grant_for_a_dead_token(site, key, clock):
    flow = site.flow()
    tokens = flow.tokens(key)
    clock.advance(tokens["expires_in"] - 300)
    renewed = flow.refresh(tokens).json()
    assert renewed["expires_in"] > 300
    assert [site.ping(each["access_token"]).status_code for each in (tokens, renewed)] == [200, 200]
    clock.advance(365 * 86_400)
    assert site.ping(renewed["access_token"]).status_code == 401
    assert error_of(flow.refresh(renewed)) == (400, "invalid_grant")


def test_claude_waits_only_seconds_for_tokens_so_they_never_wait_for_its_document(site, key, internet, clock):
    flow = site.flow(client_id=internet.publish(DOCUMENT, redirect_uris=[CALLBACK]))
    tokens = flow.tokens(key)
    internet.dialled.clear()
    clock.advance(86_400)
    assert (flow.refresh(tokens).status_code, internet.dialled) == (200, [])


@pytest.mark.parametrize(
    "change",
    [
        {"resource": f"HTTPS://DESK.EXAMPLE{GATEWAY_MCP}"},
        {"resource": f"{ORIGIN}:443{GATEWAY_MCP}/"},
        {"resource": [ORIGIN + GATEWAY_MCP] * 2},
        {"resource": None, "scope": "gateway offline_access"},
        {"scope": "docs gateway offline_access claudeai", "prompt": "consent"},
    ],
)
def test_the_ways_in_which_clients_name_a_route(site, key, change):
    assert sign_in_and_refresh(site, key, **change) == 200


def test_a_client_may_send_its_id_as_basic_authentication(site, key):
    flow = site.flow()
    form = {"grant_type": "refresh_token", "refresh_token": flow.tokens(key)["refresh_token"]}
    assert flow.browser.post(TOKEN, data=form, auth=(flow.parameters["client_id"], "")).status_code == 200


def test_a_redirect_keeps_its_own_query(site, key, internet):
    internet.publish(DOCUMENT, redirect_uris=[f"{CALLBACK}?tab=1"])
    flow = site.flow(client_id=DOCUMENT, redirect_uri=f"{CALLBACK}?tab=1")
    assert answer_of(submit(flow.browser, flow.page(), key=key)).keys() == {"tab", "code", "state", "iss"}


def test_loopback_gets_a_warning_and_only_its_port_is_free(site, internet):
    internet.publish(DOCUMENT, client_name="Helper", redirect_uris=["http://localhost/callback"])
    text = text_of(site.flow(client_id=DOCUMENT, redirect_uri="http://localhost:9/callback").page())
    assert "a program on this device (localhost)" in text
    assert "Its name comes from client.example. Any program on this device can use that name." in text
    for uri in ["http://localhost:9/other", "http://127.0.0.1:9/callback", "https://localhost:9/callback"]:
        assert site.flow(client_id=DOCUMENT, redirect_uri=uri).page().status_code == 400


@pytest.mark.parametrize(
    "uri",
    [
        "http://client.example/callback",
        "http://localhost.evil.example/",
        "javascript://client.example/%0aalert(1)",
        "https://claude.ai@evil.example/",
        "https://evil.example\\@claude.ai/",
        "https://clаude.ai/",
        "https://client.example/#part",
        "https://client.example/\r\nSet-Cookie: a=b",
        "cursor://other/callback",
    ],
)
def test_an_unsafe_redirect_is_refused_however_the_client_names_itself(site, internet, uri):
    assert error_of(site.browser().post(REGISTER, json={"redirect_uris": [uri]})) == (400, "invalid_redirect_uri")
    internet.publish(DOCUMENT, redirect_uris=[uri])
    assert site.flow(client_id=DOCUMENT, redirect_uri=uri).page().status_code == 400


def test_a_name_that_has_any_private_address_is_never_dialled(site, internet):
    internet.publish(DOCUMENT, redirect_uris=[CALLBACK])
    unknown = text_of(site.flow(client_id="https://unknown.example/client.json").page())
    private = ["127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"]
    private += ["224.0.0.1", "192.0.0.9", "::1", "fd00::1", "fe80::1", "fec0::1", "ff0e::1"]
    standing_for_ipv4 = ["::ffff:10.1.2.3", "::10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::1", "2001:0:a01:203::1"]
    for address in private + standing_for_ipv4:
        for answers in ([address], [PUBLIC_ADDRESS, address]):
            internet.addresses["client.example"] = answers
            assert text_of(site.flow(client_id=DOCUMENT).page()) == unknown, answers
    assert internet.dialled == []


@pytest.mark.parametrize(
    "url",
    [
        "http://client.example/client.json",
        "https://client.example:8443/client.json",
        "https://client.example",
        "https://client.example/a/%2e%2e/client.json",
        "https://user@client.example/client.json",
        "https://127.0.0.1/client.json",
        "file:///client.json",
    ],
)
def test_a_document_is_fetched_only_from_a_plain_public_https_url(site, internet, url):
    assert (site.flow(client_id=url).page().status_code, internet.dialled) == (400, [])


def test_the_certificate_must_be_for_the_host(site, internet):
    internet.addresses["other.example"] = [PUBLIC_ADDRESS]
    url = internet.publish("https://other.example/client.json", redirect_uris=[CALLBACK])
    assert (site.flow(client_id=url).page().status_code, len(internet.dialled), internet.requests) == (400, 1, [])


GOOD = {"client_id": DOCUMENT, "redirect_uris": [CALLBACK]}


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (GOOD | {"client_id": f"{DOCUMENT}?other"}, "not its own URL"),
        (GOOD | {"token_endpoint_auth_method": "private_key_jwt"}, "method none"),
        (GOOD | {"padding": "x" * 17_000}, "over 16,384 bytes"),
        ([GOOD], "not a JSON object"),
        (lambda server: server.reply(302, Location=f"{DOCUMENT}?moved"), "answered 302"),
        (
            lambda server: server.reply(200, gzip.compress(json.dumps(GOOD).encode()), Content_Encoding="gzip"),
            "not a JSON object",
        ),
    ],
)
def test_a_bad_document_is_refused_with_the_reason(site, internet, document, reason):
    internet.documents[DOCUMENT] = document
    assert reason in text_of(site.flow(client_id=DOCUMENT).page())
    assert internet.requests == [DOCUMENT]


def test_a_server_that_never_finishes_is_cut_off(site, internet, monkeypatch):
    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 1)
    hung_up = threading.Event()

    def drip(server):
        server.reply(200)
        try:
            while not hung_up.wait(0.05):
                server.wfile.write(b" ")
        finally:
            hung_up.set()

    internet.documents[DOCUMENT] = drip
    assert "in time" in text_of(site.flow(client_id=DOCUMENT).page())
    assert hung_up.wait(30)


@pytest.mark.parametrize(("header", "fetches"), [("max-age=600", 1), ("max-age=10", 2), ("no-store", 2)])
def test_a_document_is_cached_as_its_server_says(site, internet, clock, header, fetches):
    internet.documents[DOCUMENT] = lambda server: server.reply(200, json.dumps(GOOD).encode(), Cache_Control=header)
    for _ in range(2):
        assert site.flow(client_id=DOCUMENT).page().status_code == 200
        clock.advance(400)
    assert len(internet.requests) == fetches

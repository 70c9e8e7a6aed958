"""An MCP client can read why it was refused, on the gateway and on private docs."""

import asyncio

import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from frontdesk.access.docs_guard import docs_guard
from frontdesk.docs.app import docs_app
from frontdesk.web.paths import GATEWAY_API, GATEWAY_MCP
from tests.access.support import ACME, DOCS, dynamodb_fails
from tests.support.clients import Client, rpc_message
from tests.support.docs import provider_of


@pytest.fixture(params=[GATEWAY_MCP, "/mcp", "/agents"])
def endpoint(request, gateway, tmp_path):
    """The app and the path of the gateway, of private docs, and of private docs that moved their route."""
    path = request.param
    if path == GATEWAY_MCP:
        return gateway.app, path
    provider = provider_of(tmp_path, {"index.md": "# Home\n", "frontdesk.toml": f'[mcp]\nroute = "{path}"\n'})
    return docs_app(provider, guard=docs_guard(gateway.admin.environment)), path


@pytest.fixture
def refusals(gateway):
    """For each refusal: the request's headers, the status, the code and a part of the message."""

    def bearer(key):
        return {"Authorization": f"Bearer {key}"}

    revoked = gateway.key(DOCS)
    gateway.admin.keyring.revoke(gateway.admin.keyring.get(revoked))
    suspended = gateway.key(DOCS, org="globex")
    gateway.cli("org", "suspend", "globex")
    used_up = gateway.key(DOCS, limits={"hour": 1})
    gateway.client_with(used_up).rpc("ping")
    return [
        ({}, 401, "KEY_MISSING", "No API key was sent. Send an API key"),
        (bearer(revoked), 401, "KEY_REVOKED", "has been revoked"),
        (bearer(suspended), 403, "SUSPENDED", "globex is suspended"),
        (bearer(gateway.key(app="rest", mcp=False)), 403, "ENTRY_NOT_GRANTED", "is not granted frontdesk-"),
        ({"Origin": "https://page.example"}, 403, "ORIGIN_NOT_ALLOWED", "page.example"),
        (bearer(used_up), 429, "RATE_LIMITED", "Try again in"),
    ]


def error_in_official_client(app, path, headers, mode):
    async def connect():
        async with (
            httpx2.AsyncClient(transport=httpx2.ASGITransport(app), headers=headers) as http,
            mcp.Client(streamable_http_client(f"http://localhost{path}", http_client=http), mode=mode) as client,
        ):
            await client.list_tools()

    with pytest.raises((ExceptionGroup, mcp.MCPError)) as raised:
        asyncio.run(connect())
    error = raised.value
    while isinstance(error, ExceptionGroup):
        [error] = error.exceptions
    return error


def test_the_official_client_shows_the_reason(endpoint, refusals):
    for headers, _, code, message in refusals:
        for mode in ("auto", "legacy"):
            error = error_in_official_client(*endpoint, headers, mode)
            assert message in str(error)
            assert error.data["code"] == code


def test_a_refusal_keeps_its_status_and_headers_and_repeats_the_id(endpoint, refusals):
    app, path = endpoint
    for headers, status, code, _ in refusals:
        reply = Client(app).post(path, json=rpc_message("ping") | {"id": "seven"}, headers=headers)
        assert (reply.status_code, reply.headers["content-type"]) == (status, "application/json")
        assert ("www-authenticate" in reply.headers) == (status == 401)
        assert ("retry-after" in reply.headers) == (status == 429)
        body = reply.json()
        assert list(body) == ["jsonrpc", "id", "error"]
        assert (body["id"], body["error"]["code"], body["error"]["data"]["code"]) == ("seven", -32600, code)


def test_a_storage_fault_is_an_internal_error_that_says_to_try_again(gateway, endpoint):
    key = gateway.key(DOCS)
    gateway.emulator.intercept = lambda action, _: dynamodb_fails("ResourceNotFoundException")
    error = error_in_official_client(*endpoint, {"Authorization": f"Bearer {key}"}, "auto")
    assert (error.code, error.data["status"]) == (-32603, 503)
    assert "Try again" in str(error)


@pytest.mark.parametrize("body", [b"", b"{", b'[{"jsonrpc": "2.0", "id": 1, "method": "ping"}]', b'{"id": true}'])
def test_a_refused_body_with_no_usable_id_gets_a_null_id(gateway, body):
    reply = gateway.client_with(None).post(GATEWAY_MCP, content=body)
    assert (reply.status_code, reply.json()["id"]) == (401, None)


def test_rest_routes_still_answer_with_a_problem_document(gateway):
    client = gateway.client()
    gateway.admin.directory.suspend(ACME)
    reply = client.post(f"{GATEWAY_API}/assets", json={"title": "A"})
    assert reply.headers["content-type"].startswith("application/problem+json")
    assert reply.json()["code"] == "SUSPENDED"


def test_a_web_page_is_told_of_allowed_origins_only_where_that_setting_applies(endpoint):
    app, path = endpoint
    reply = Client(app).post(path, json=rpc_message("ping"), headers={"Origin": "https://page.example"})
    resolution = reply.json()["error"]["data"]["resolution"]
    assert ("owner" in resolution, "allowed_origins" in resolution) == (path != GATEWAY_MCP, path != GATEWAY_MCP)

"""Calling a remote MCP server: one built on the official SDK, and one that misbehaves on purpose."""

import json
from base64 import b64decode
from contextlib import contextmanager
from typing import Annotated

import httpx
import pytest
from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from frontdesk.access.caller import ASSET_SERVICE
from frontdesk_cli.capabilities.importing import mcp as importer
from tests.support.hosted import hosted
from tests.support.services import SyncedService, write_service

PICTURE = bytes(range(256)) * 200


@contextmanager
def sdk_server(**options):
    server = MCPServer("crm")

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def find(
        name: str, tenant: str, region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})]
    ) -> str:
        """Find a contact."""
        return f"{name} of {tenant} in {region}"

    @server.tool()
    def portrait() -> Image:
        return Image(data=PICTURE, format="png")

    @server.tool()
    def merge() -> str:
        raise ToolError("These contacts differ.")

    with hosted(server.streamable_http_app(**options), lifespan="on") as url:
        yield f"{url}/mcp"


@pytest.mark.parametrize(
    ("version", "options"),
    [
        ("2026-07-28", {}),
        ("2025-11-25", {}),
        ("2025-03-26", {"json_response": True}),
        ("2025-06-18", {"stateless_http": True}),
    ],
)
def test_tools_images_and_errors_pass_in_each_era(gateway, tmp_path, monkeypatch, version, options):
    if version != "2026-07-28":
        monkeypatch.setattr(importer, "_preferred_version", lambda client: version)  # The SDK offers both eras.
    with sdk_server(**options) as url:
        fixed = {"tenant": "{caller.organisation}"}
        path = write_service(tmp_path, mcp=url, tools=True, fixed=fixed, unscoped={"tenant": "*"})
        service = SyncedService(gateway, path, ASSET_SERVICE)
        assert f'"protocolVersion": "{version}"' in gateway.cli("capability", "show", "shop.find").out
        found = service.result("find", {"name": "Zoë", "region": "Zürich"})
        assert found["content"] == [{"type": "text", "text": "Zoë of acme in Zürich"}]
        assert service.post("find", {"name": "a", "region": "b", "Tenant": "rival"}).status_code == 400
        assert "These contacts differ." in service.client.tool_error("shop_merge")

        [block] = service.result("portrait")["content"]
        assert httpx.get(block["asset"]["downloadUrl"], trust_env=False).content == PICTURE
        for client in (service.client, gateway.client("shop.*", app="no-assets")):
            image = client.call("shop_portrait")["content"][-1]
            assert (image["type"], b64decode(image["data"])) == ("image", PICTURE)


class OldServer:
    """A server of the handshake era with sessions. `on_call(exchange, message)` answers a tool call."""

    def __init__(self):
        self.sessions, self.opened, self.calls, self.answers = set(), 0, [], []
        self.on_call = lambda exchange, message: self.respond(exchange, message, {"content": []})

    def respond(self, exchange, message, result, **headers):
        exchange.reply(200, {"jsonrpc": "2.0", "id": message["id"], "result": result}, **headers)

    def __call__(self, exchange):
        message = json.loads(exchange.body or "{}")
        session = exchange.headers["Mcp-Session-Id"]
        if message.get("method") == "initialize":
            self.opened += 1
            self.sessions.add(str(self.opened))
            self.respond(exchange, message, {"protocolVersion": "2025-06-18"}, Mcp_Session_Id=self.opened)
        elif session not in self.sessions:
            exchange.reply(404)
        elif message.get("method") == "tools/list":
            last = {"tools": [{"name": "Pay Now", "inputSchema": {"type": "object"}}]}
            self.respond(exchange, message, last if message["params"] else {"tools": [], "nextCursor": "2"})
        elif message.get("method") == "tools/call":
            self.calls.append(session)
            self.on_call(exchange, message)
        else:
            self.answers.append(message)
            exchange.reply(202)


@pytest.fixture
def old(gateway, server, tmp_path):
    server.answer = OldServer()
    server.answer.service = SyncedService(gateway, write_service(tmp_path, mcp=server.url))
    return server.answer


def test_each_domain_has_its_own_session_and_an_ended_one_is_replaced(gateway, old):
    ours, theirs = old.service.client, gateway.client("shop.*", org="rival")
    for client in (ours, theirs, ours):
        old.service.client = client
        old.service.result("pay-now")
    old.sessions.clear()
    old.service.result("pay-now")
    assert old.calls == ["2", "3", "2", "4"]


def test_an_event_stream_is_read_up_to_its_response_and_its_requests_are_answered(old):
    def stream(exchange, message):
        events = [
            ": comment\r\nid: 1\r\ndata:\r\n\r\n",
            'data: {"method": "notifications/progress"}\n\n',
            'data: {"method": "sampling/createMessage", "id": 7}\n\n',
            f'event: message\rdata: {{"id": "{message["id"]}",\r',
            'data: "result": {"content": [{"text": "é"}]}}\r\r\n',
        ]
        exchange.reply(200, "".join(events).encode(), Content_Type="text/event-stream", Content_Length=10**6)

    old.on_call = stream
    assert [old.service.result("pay-now") for _ in range(2)] == [{"content": [{"text": "é"}]}] * 2
    assert (old.answers[-1]["id"], old.answers[-1]["error"]["code"]) == (7, -32601)


def test_a_call_that_may_have_run_is_not_sent_again(old):
    error = {"error": {"code": -32602, "message": "amount is missing"}}
    for on_call, code in [
        (lambda exchange, message: exchange.hang_up(), "OUTCOME_UNKNOWN"),
        (
            lambda exchange, message: exchange.reply(200, b"data: {}\n\n", Content_Type="text/event-stream"),
            "OUTCOME_UNKNOWN",
        ),
        (lambda exchange, message: exchange.reply(502), "OUTCOME_UNKNOWN"),
        (lambda exchange, message: exchange.reply(200, error), "MCP_ERROR"),
    ]:
        old.on_call, old.calls = on_call, []
        reply = old.service.post("pay-now").json()
        assert (reply["code"], len(old.calls)) == (code, 1)
    assert "amount is missing" in reply["detail"]


def test_a_failed_handshake_means_that_nothing_ran(old, server):
    server.answer = lambda exchange: exchange.hang_up()
    assert old.service.post("pay-now").json()["code"] == "BACKEND_UNAVAILABLE"


@pytest.mark.parametrize("status", [400, 404])
def test_a_tools_own_4xx_is_not_taken_for_an_ended_session(old, status):
    old.service.result("pay-now")
    old.on_call, old.calls = lambda exchange, message: exchange.reply(status, {"error": "No receipt was sent."}), []
    assert (old.service.post("pay-now").json()["code"], len(old.calls)) == (f"HTTP_{status}", 1)

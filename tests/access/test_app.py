"""The assembled gateway, as clients meet it."""

import json
import re
import subprocess
import sys
from base64 import b64encode

import pytest
import schemathesis

from frontdesk.access.caller import ASSET_SERVICE, DATA_SERVICE
from frontdesk.gateway.app import BODY_LIMIT, KEYED_ROUTES
from frontdesk.web.paths import GATEWAY_API, GATEWAY_MCP, GATEWAY_OPENAPI
from tests.access.support import outcome
from tests.support.clients import lambda_event, rpc_message
from tests.support.gateway import open_gateway
from tests.support.tools import ROOT

META = "io.modelcontextprotocol/"
STATELESS = {"_meta": {f"{META}protocolVersion": "2026-07-28", f"{META}clientCapabilities": {}}}


def tools_of(client):
    return client.rpc("tools/list")["result"]["tools"]


def stateless(client, method, **params):
    headers = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": method, "Mcp-Name": params.get("name", "")}
    return client.post(GATEWAY_MCP, json=rpc_message(method, params | STATELESS), headers=headers)


def nodes(schema):
    yield schema
    for child in [*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else [])]:
        yield from nodes(child)


def test_asset_tools_are_listed_only_with_their_grant_and_refuse_without_it(gateway):
    without, granted = gateway.client(app="plain"), gateway.client(ASSET_SERVICE)
    hidden = {tool["name"] for tool in tools_of(granted)} - {tool["name"] for tool in tools_of(without)}
    assert hidden >= {"frontdesk_create_asset", "frontdesk_list_assets", "frontdesk_start_upload"}
    assert not any(re.search("asset|upload", tool["name"]) for tool in tools_of(without))
    error = without.rpc("tools/call", {"name": "frontdesk_list_assets"})["error"]
    assert error == {"code": -32003, "message": f"open capability not granted: {ASSET_SERVICE}"}


def test_tools_come_on_one_page_with_names_and_schemas_that_every_client_takes():
    with open_gateway("n" * 24) as gateway:
        listing = gateway.client(ASSET_SERVICE).rpc("tools/list")["result"]
    assert list(listing) == ["tools"]
    for tool in listing["tools"]:
        assert re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool["name"])
        assert (tool["inputSchema"]["type"], len(tool["annotations"])) == ("object", 4)
        for node in nodes(tool["inputSchema"]):
            assert node.keys().isdisjoint({"$ref", "anyOf", "oneOf", "allOf"}), tool["name"]
            assert node["type"] != "array" or "items" in node, tool["name"]


def test_an_object_sent_as_a_string_is_decoded_once_and_the_result_is_all_in_the_text(gateway, offer):
    value = {"text": '{"stays": "a string"}'}
    result = offer().client.call("frontdesk_execute_open_capability", capabilityKey="job", input=json.dumps(value))
    assert list(result) == ["content"]
    assert json.loads(result["content"][0]["text"])["result"] == value


def test_a_last_page_has_no_cursor_key(gateway):
    client = gateway.client(ASSET_SERVICE, DATA_SERVICE)
    assert list(client.tool("frontdesk_list_open_capabilities", limit=2)) == ["capabilities"]
    assert list(client.tool("frontdesk_list_assets")) == ["assets"]


def test_the_stateless_era_keeps_lists_private_and_refuses_as_the_protocol_says(gateway):
    client = gateway.client()
    assert stateless(client, "tools/list").json()["result"]["cacheScope"] == "private"
    refused = stateless(client, "tools/call", name="frontdesk_get_open_capability", arguments={"capabilityKey": "x"})
    assert (refused.status_code, refused.json()["error"]["code"]) == (200, -32003)
    assert client.post(GATEWAY_MCP, content="{", headers={"MCP-Protocol-Version": "2026-07-28"}).status_code == 400


def test_every_route_but_the_callbacks_and_the_description_needs_a_key(gateway):
    client = gateway.client_with(None)
    for route in KEYED_ROUTES:
        assert outcome(client.request(route.method, route.path)) == (401, "KEY_MISSING"), route.path


@pytest.mark.parametrize(
    "path", [f"{GATEWAY_MCP}/.well-known/openid-configuration", f"{GATEWAY_MCP}/.well-known/oauth-protected-resource"]
)
def test_oauth_probes_get_a_plain_404(gateway, path):
    reply = gateway.client_with(None).get(path)
    assert (reply.status_code, "www-authenticate" in reply.headers) == (404, False)


def test_a_trailing_slash_changes_nothing_and_a_web_page_is_refused(gateway):
    client = gateway.client()
    assert outcome(client.post(f"{GATEWAY_MCP}/", json=rpc_message("ping"))) == 200
    reply = client.post(GATEWAY_MCP, json=rpc_message("ping"), headers={"Origin": "https://page.example"})
    assert (outcome(reply), "access-control-allow-origin" in reply.headers) == ((403, "ORIGIN_NOT_ALLOWED"), False)


def test_a_body_holds_a_file_of_4_mib_and_a_larger_one_is_told_how_to_upload(gateway):
    client = gateway.client(ASSET_SERVICE, limits={"day": 9})
    file = {"fileName": "a.bin", "mimeType": "application/zip", "contentBase64": b64encode(bytes(4 * 2**20)).decode()}
    assert client.tool("frontdesk_create_asset", **file)["assetId"]
    for path in (GATEWAY_MCP, f"{GATEWAY_API}/assets"):
        reply = client.post(path, content=b"[" * (BODY_LIMIT.size + 1))
        assert (reply.status_code, "frontdesk upload" in reply.text) == (413, True)


def test_the_openapi_document_is_valid_and_covers_every_keyed_route(gateway):
    document = gateway.client_with(None).get(GATEWAY_OPENAPI).json()
    schemathesis.openapi.from_dict(document).validate()
    described = {(method.upper(), path) for path, item in document["paths"].items() for method in item}
    assert described >= {(route.method, route.path) for route in KEYED_ROUTES}
    assert (document["servers"], document["security"]) == ([{"url": "http://localhost"}], [{"key": []}])


def test_the_openapi_document_has_the_routes_for_backends_and_each_wants_a_task_token(gateway):
    client = gateway.client(ASSET_SERVICE)
    paths = client.get(GATEWAY_OPENAPI).json()["paths"]
    entries = {(method, path): entry for path, item in paths.items() for method, entry in item.items()}
    assert len({entry["operationId"] for entry in entries.values()}) == len(entries)
    for_backends = [route for route, entry in entries.items() if entry.get("security") == [{"taskToken": []}]]
    assert {("post", f"{GATEWAY_API}/callbacks/{{taskId}}{rest}") for rest in ("", "/assets")} < set(for_backends)
    for method, path in for_backends:
        assert outcome(client.request(method, path)) == (401, "INVALID_TASK_TOKEN"), path


def test_the_function_answers_without_loading_the_docs_half_or_boto3(gateway):
    headers = {"Authorization": f"Bearer {gateway.key(ASSET_SERVICE)}"}
    event = lambda_event("POST", GATEWAY_MCP, rpc_message("tools/call", {"name": "frontdesk_list_assets"}), headers)
    script = f"""
import json, os, sys
os.environ.update({gateway.admin.environment!r}, STACK_NAME="test")
from functions.gateway.gateway_function import handler
print(json.dumps([handler({event!r}, None)["statusCode"], *sys.modules]))
"""
    printed = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    status, *modules = json.loads(printed.stdout.splitlines()[-1])
    assert status == 200
    unwanted = r"(tantivy|opensearchpy|numpy|onnxruntime|boto3|moto|build_index|frontdesk\.(search|docs))\b"
    assert [name for name in modules if re.match(unwanted, name)] == []

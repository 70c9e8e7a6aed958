"""API Gateway's events, as the functions answer them."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from frontdesk.mcp.messages import META_PREFIX, STATELESS_VERSION
from frontdesk.web.app import MAX_REPLY_BYTES
from tests.stack.conftest import as_response
from tests.support.clients import lambda_event, rpc_message
from tests.support.docs import HANDBOOK, write_files
from tests.support.published import running_cloud
from tests.support.tools import ROOT

GATEWAY_MCP = "/api/open/v1/mcp"
CARD = "/.well-known/mcp/server-card.json"
LAMBDA_LIMIT = 6 * 2**20


@pytest.fixture(params=["docs", "gateway"])
def rpc(request, start, gateway):
    """Each MCP route in turn, as a function that sends it a call."""
    function = start(request.param)
    defaults = {"path": GATEWAY_MCP, "key": gateway.key()} if request.param == "gateway" else {"path": "/mcp"}
    return lambda method, params=None, suffix="", **options: function.rpc(
        method, params, **defaults | {"path": defaults["path"] + suffix} | options
    )


def stateless(rpc, method):
    meta = {f"{META_PREFIX}protocolVersion": STATELESS_VERSION, f"{META_PREFIX}clientCapabilities": {}}
    return rpc(method, {"_meta": meta}, headers={"MCP-Protocol-Version": STATELESS_VERSION, "Mcp-Method": method})


def test_a_warm_function_answers_as_a_cold_one_did(rpc):
    assert [rpc("ping").json() for _ in range(2)] == [{"jsonrpc": "2.0", "id": 1, "result": {}}] * 2


def test_no_client_is_invited_to_hold_a_stream_open(rpc):
    offer = stateless(rpc, "server/discover")
    assert offer.status_code == 200
    assert "listChanged" not in offer.text
    listening = stateless(rpc, "subscriptions/listen")
    assert (listening.status_code, listening.json()["error"]["code"]) == (404, -32601)


def test_a_trailing_slash_makes_no_difference(rpc):
    plain, slashed = rpc("tools/list"), rpc("tools/list", suffix="/")
    assert (slashed.status_code, slashed.content) == (200, plain.content)


@pytest.mark.parametrize("host", ["abc.execute-api.us-east-1.amazonaws.com", "agents.acme.example", "[::1]:3000"])
def test_any_host_is_served(rpc, host):
    assert rpc("ping", host=host).status_code == 200


def test_a_client_that_lost_the_challenge_header_still_learns_how_to_connect(start):
    docs = start("docs", DOCS_ACCESS="key")
    assert "Authorization: Bearer" in docs.rpc("ping").json()["error"]["message"]
    assert docs.request("GET", CARD).json()["remotes"][0]["headers"][0]["name"] == "Authorization"


@pytest.mark.parametrize("access", ["key", "", "Public", "true"])
def test_docs_are_closed_unless_access_is_exactly_public(start, gateway, access):
    docs = start("docs", DOCS_ACCESS=access)
    key = gateway.key("frontdesk-docs")
    assert docs.request("GET", "/plugins/core/camera.md").status_code == 401
    assert docs.request("GET", "/plugins/core/camera.md", key=key).text == HANDBOOK["plugins/core/camera.md"]
    assert docs.rpc("ping", key=key, headers={"Origin": "https://elsewhere.example"}).status_code == 403


@pytest.mark.parametrize(
    ("public_url", "origin"),
    [("", "https://abc123.execute-api.us-east-1.amazonaws.com"), ("https://agents.acme.example",) * 2],
)
def test_advertised_urls_lead_to_the_public_address(start, public_url, origin):
    assert start("docs", PUBLIC_URL=public_url).request("GET", CARD).json()["remotes"][0]["url"] == f"{origin}/mcp"
    openapi = start("gateway", PUBLIC_URL=public_url).request("GET", "/api/open/v1/openapi.json")
    assert openapi.json()["servers"][0]["url"] == origin


def test_a_path_is_not_decoded_a_second_time(start):
    docs = start("docs")
    assert docs.request("GET", "/指南/检索 入门.md").text == HANDBOOK["指南/检索 入门.md"]
    assert docs.request("GET", "/%69ndex.md").json()["instance"] == "/%2569ndex.md"


def test_the_largest_reply_fits_lambda_however_much_json_would_escape_it(start, tmp_path):
    page = "# 大\n\n" + ('"文"\n\n' * (MAX_REPLY_BYTES // 7 - 10))
    with running_cloud() as cloud:
        cloud.succeed("publish", write_files(tmp_path, {"big.md": page}))
    reply = start("docs", DOCS_BUCKET=cloud.name).invoke(lambda_event("GET", "/big.md"))
    assert len(json.dumps(page)) > LAMBDA_LIMIT > len(json.dumps(reply))
    assert as_response(reply).text.strip() == page.strip()


def test_a_binary_upload_survives_the_event(start, gateway):
    content = bytes(range(256))
    form = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.bin"\r\n\r\n' + content + b"\r\n--b--\r\n"
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    key = gateway.key("application-asset-service")
    assert start("gateway").request("POST", "/api/open/v1/assets", form, key=key, headers=headers).status_code == 201
    s3, bucket = gateway.services.client("s3"), gateway.services.settings.data_bucket
    [stored] = s3.list_objects_v2(Bucket=bucket)["Contents"]
    assert s3.get_object(Bucket=bucket, Key=stored["Key"])["Body"].read() == content


@pytest.mark.parametrize("odd", ["\ud800", "\x00", "%zz", "é" * 3000, "//[", "a\r\nb: c"])
def test_odd_text_anywhere_in_an_event_is_no_fault(start, odd):
    for function, path in [(start("docs"), "/mcp"), (start("gateway"), GATEWAY_MCP)]:
        headers = dict.fromkeys(["accept", "authorization", "origin", "x-forwarded-proto", "x-forwarded-port"], odd)
        events = [
            lambda_event("GET", f"/{odd}", query=odd),
            lambda_event("GET", "/api/docs/search", query=f"q={odd}"),
            lambda_event("POST", path, headers=headers) | {"body": odd},
        ]
        assert all(function.invoke(event)["statusCode"] < 500 for event in events)


def test_a_function_that_cannot_start_still_answers_and_tries_again(start, monkeypatch):
    function = start("gateway", AUDIT_DAYS="soon")
    failed = function.rpc("ping", path=GATEWAY_MCP)
    assert (failed.status_code, failed.json()["error"]["data"]["code"]) == (500, "INTERNAL_ERROR")
    monkeypatch.setenv("AUDIT_DAYS", "90")
    assert function.rpc("ping", path=GATEWAY_MCP).status_code == 401


def test_the_worker_hands_back_only_the_messages_that_failed(start):
    records = [{"messageId": "broken", "body": "{"}]
    assert start("worker").invoke({"Records": records}) == {"batchItemFailures": [{"itemIdentifier": "broken"}]}
    unstartable = start("worker", AUDIT_DAYS="soon")
    assert unstartable.invoke({"Records": records}) == {"batchItemFailures": [{"itemIdentifier": "broken"}]}


def test_under_sam_local_each_function_says_what_it_lacks(start):
    docs, gateway = start("docs", AWS_SAM_LOCAL="true"), start("gateway", AWS_SAM_LOCAL="true")
    assert "frontdesk build" in docs.rpc("ping").json()["error"]["message"]
    assert "frontdesk serve --sandbox" in gateway.rpc("ping", path=GATEWAY_MCP).json()["error"]["message"]


def test_a_release_left_in_the_function_is_never_served_on_aws(start, handbook_release, tmp_path):
    folder = shutil.copytree(ROOT / "functions/docs", tmp_path / "docs")
    shutil.copytree(handbook_release, folder / "release")
    start("docs", DOCS_ACCESS="key")
    reply, _ = in_new_process(folder, "docs_function", lambda_event("GET", "/index.md"))
    assert reply["statusCode"] == 401


def in_new_process(folder, module, event):
    """The reply, and the modules that it took."""
    script = f"import json, sys, {module} as f; print(json.dumps([f.handler({event!r}, None), [*sys.modules]]))"
    printed = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=folder, env=os.environ)
    return json.loads(printed.splitlines()[-1])


def test_public_docs_start_without_the_compiler_or_the_gateway(start):
    start("docs")
    search = rpc_message("tools/call", {"name": "search_docs", "arguments": {"query": "barcode"}})
    reply, modules = in_new_process(ROOT / "functions/docs", "docs_function", lambda_event("POST", "/mcp", search))
    assert "/plugins/core/camera" in as_response(reply).text
    unwanted = (
        "build_index",
        "pyromark",
        "yaml",
        "boto3",
        "opensearchpy",
        "numpy",
        "frontdesk.tables",
        "frontdesk.gate",
    )
    assert [name for name in modules if name.startswith(unwanted)] == []


def test_the_gateway_loads_nothing_of_the_search_engine(start, gateway):
    start("gateway")
    event = lambda_event("POST", GATEWAY_MCP, rpc_message("tools/list"), {"Authorization": f"Bearer {gateway.key()}"})
    reply, modules = in_new_process(ROOT / "functions/gateway", "gateway_function", event)
    assert as_response(reply).json()["result"]["tools"]
    assert [name for name in modules if name.startswith(("tantivy", "frontdesk.search", "frontdesk.docs"))] == []

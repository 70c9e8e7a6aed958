"""`frontdesk check`, on the real handlers behind a proxy that can misbehave as API Gateway and others do."""

import base64
import json
from dataclasses import dataclass
from urllib.parse import unquote

import pytest
from werkzeug.wrappers import Request, Response

from frontdesk_cli.server import SIGN_IN_PREFIXES
from tests.stack.serving import serving
from tests.support.clients import lambda_event, run_cli
from tests.support.processes import free_port
from tests.support.processes import serving as serving_docs

ASSETS = "application-asset-service"


@dataclass
class Proxy:
    url: str = ""
    on_event: object = None  # changes the event
    on_reply: object = None  # changes the function's reply
    sign_in_prefixes: tuple = SIGN_IN_PREFIXES


@pytest.fixture
def deploy(start, monkeypatch):
    monkeypatch.delenv("FRONTDESK_KEY", raising=False)
    proxy, functions = Proxy(), {}

    @Request.application
    def answer(request):
        headers = dict(request.headers) | {"x-forwarded-proto": "http"}
        event = lambda_event(request.method, request.path, request.get_data(), headers, request.query_string.decode())
        if proxy.on_event:
            proxy.on_event(event)
        function = functions["gateway" if request.path.startswith("/api/open/") else "docs"]
        if f"{request.path}/".startswith(proxy.sign_in_prefixes):
            function = functions["signin"]
        reply = function.invoke(event)
        if proxy.on_reply:
            proxy.on_reply(reply)
        cookies = [("Set-Cookie", cookie) for cookie in reply.get("cookies", [])]
        return Response(base64.b64decode(reply["body"]), reply["statusCode"], [*reply["headers"].items(), *cookies])

    def deploy(**variables):
        functions.update({name: start(name, AUDIT_DAYS="90", **variables) for name in ["docs", "gateway", "signin"]})
        return proxy

    with serving(answer) as proxy.url:
        yield deploy


def check(url, *options):
    """The exit status, and the findings that are not ok."""
    run = run_cli("check", url, "--json", *options)
    findings = json.loads(run.out[run.out.index("[\n") :])  # The functions log to the same stream.
    return run.status, {
        each["check"]: f"{each['status']} {each['detail']}" for each in findings if each["status"] != "ok"
    }


def test_a_sound_deployment_passes_everything_and_nothing_is_written(deploy, gateway):
    key = gateway.key("frontdesk-docs", ASSETS)
    gateway.client_with(key).tool("frontdesk_create_asset", contentBase64="aGk=", fileName="a", mimeType="text/plain")
    gateway.emulator.calls.clear()
    assert check(f"{deploy().url}/api/open/v1/mcp", "--key", key) == (0, {})
    assert set(gateway.emulator.calls) <= {"GetItem", "BatchGetItem", "Query"}


def test_private_docs_are_tested_as_far_as_the_key_allows(deploy, gateway, monkeypatch):
    url = deploy(DOCS_ACCESS="key").url
    status, found = check(url)
    assert (status, found["search"]) == (0, "skip The docs need a key. Set FRONTDESK_KEY.")
    monkeypatch.setenv("FRONTDESK_KEY", gateway.key("frontdesk-docs") + "\n")
    status, found = check(url)
    assert (status, found.keys()) == (0, {"browsers", "downloads"})
    status, found = check(url, "--key", gateway.key(app="other"))
    assert status == 1
    assert "not granted frontdesk-docs" in found["docs"]


def test_a_local_servers_refusal_of_other_pages_is_no_fault(handbook_release):
    with serving_docs(handbook_release) as url:
        assert check(url)[1]["browsers"].startswith("skip A local server")


def test_an_empty_stack_is_told_to_publish(deploy, gateway):
    status, found = check(deploy(DOCS_BUCKET=gateway.admin.environment["DOCS_BUCKET"]).url)
    assert status == 1
    assert "frontdesk publish" in found["docs"]


def test_a_table_out_of_reach_shows_without_a_key(deploy):
    status, found = check(deploy(ACCESS_TABLE="elsewhere").url)
    assert status == 1
    assert "In the logs this is request" in found["key store"]


def test_the_key_is_not_sent_to_the_address_that_a_server_advertises(deploy, gateway):
    elsewhere = f"http://127.0.0.1:{free_port()}"
    status, found = check(deploy(PUBLIC_URL=elsewhere).url, "--key", gateway.key())
    assert (status, found.keys()) == (0, {"addresses", "sign-in", "downloads"})
    assert elsewhere in found["addresses"]


def test_sign_in_that_is_off_is_no_fault(deploy):
    status, found = check(deploy(SIGN_IN="off").url)
    assert (status, found["sign-in"][:19]) == (0, "skip Sign-in is off")


def rename_challenge(reply):
    if challenge := reply["headers"].pop("www-authenticate", None):
        reply["headers"]["x-amzn-Remapped-www-authenticate"] = challenge


@pytest.mark.parametrize(
    ("fault", "name", "explanation"),
    [
        ({"on_reply": rename_challenge}, "challenge", "warn API Gateway renames WWW-Authenticate"),
        ({"on_reply": lambda reply: reply["headers"].pop("access-control-allow-origin", 0)}, "browsers", "CORS"),
        ({"on_event": lambda event: event["headers"].pop("mcp-method", 0)}, "protocol", "dropping the Mcp-* headers"),
        ({"on_event": lambda event: event["headers"].pop("authorization", 0)}, "key store", "does not reach Frontdesk"),
        ({"on_event": lambda event: event.update(rawPath=unquote(event["rawPath"]))}, "paths", "arrived as"),
        ({"on_reply": lambda reply: reply.pop("cookies", 0)}, "sign-in", "arrives without set-cookie"),
        ({"sign_in_prefixes": ()}, "sign-in", "Pass on all of /.well-known"),
    ],
)
def test_what_the_proxy_does_wrong_is_named(deploy, fault, name, explanation):
    proxy = deploy()
    vars(proxy).update(fault)
    found = check(proxy.url)[1]
    assert found.keys() == {name, "gateway", "downloads"}
    assert explanation in found[name]


@pytest.mark.parametrize(
    ("status", "explanation"),
    [
        (403, "no mapping"),
        (404, "$default stage"),
        (429, "RequestsPerSecond"),
        (500, "crashed"),
        (200, "Check the URL"),
    ],
)
def test_an_answer_from_api_gateway_itself_is_explained(status, explanation):
    with serving(Response('{"message": "..."}', status)) as url:
        exit_status, found = check(url)
    assert (exit_status, list(found)) == (1, ["reachable"])
    assert explanation in found["reachable"]


def test_another_service_with_request_ids_fails_without_a_traceback():
    with serving(Response("<html>", headers={"X-Request-Id": "1"})) as url:
        status, found = check(url)
    assert status == 1
    assert "not shaped as Frontdesk's" in found["addresses"]


def test_a_closed_port_and_a_failed_handshake_are_told_apart():
    assert "Cannot reach" in check(f"http://127.0.0.1:{free_port()}")[1]["reachable"]
    with serving(Response()) as url:
        assert "CertificateArn" in check(url.replace("http:", "https:"))[1]["reachable"]


@pytest.mark.parametrize(
    "url", ["", "abc123", "ftp://127.0.0.1", "http://", "http://user@127.0.0.1", "http://127.0.0.1:x"]
)
def test_a_bad_url_is_refused(url):
    run = run_cli("check", url)
    assert (run.status, run.out) == (1, "")
    assert "must look like" in run.err

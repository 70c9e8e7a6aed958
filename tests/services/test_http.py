"""Calling an OpenAPI service."""

import json
import logging
from base64 import b64encode
from email import message_from_bytes
from email.policy import HTTP

import httpx

from tests.support.capabilities import API, GET_TASK
from tests.support.services import answer_ok, operation, parameter, store_secret

COLOURS, POINT = ["blue", "a b"], {"x": 1, "y": True}
STYLED = [
    ("path", "simple", False, "/blue,a%20b", "/x,1,y,true"),
    ("path", "simple", True, "/blue,a%20b", "/x=1,y=true"),
    ("path", "label", False, "/.blue,a%20b", "/.x,1,y,true"),
    ("path", "label", True, "/.blue.a%20b", "/.x=1.y=true"),
    ("path", "matrix", False, "/;v=blue,a%20b", "/;v=x,1,y,true"),
    ("path", "matrix", True, "/;v=blue;v=a%20b", "/;x=1;y=true"),
    ("query", "form", False, "?v=blue,a%20b", "?v=x,1,y,true"),
    ("query", "form", True, "?v=blue&v=a%20b", "?x=1&y=true"),
    ("query", "spaceDelimited", False, "?v=blue%20a%20b", "?v=x%201%20y%20true"),
    ("query", "pipeDelimited", False, "?v=blue%7Ca%20b", "?v=x%7C1%7Cy%7Ctrue"),
    ("query", "deepObject", True, "?v%5B0%5D=blue&v%5B1%5D=a%20b", "?v%5Bx%5D=1&v%5By%5D=true"),
]
FILE = {"type": "string", "format": "binary"}
DOWNLOAD = {"200": {"description": "The file", "content": {"application/octet-stream": {"schema": FILE}}}}
BYTES = bytes(range(256))


def upload(client, content, name="photo.png"):
    return client.tool("frontdesk_create_asset", fileName=name, contentBase64=b64encode(content).decode())["assetId"]


def test_parameters_are_sent_in_their_declared_styles(shop, server):
    paths = {}
    for number, (location, style, explode, *_) in enumerate(STYLED):
        path = f"/{number}/{{v}}" if location == "path" else f"/{number}"
        paths[path] = {"get": operation(f"op{number}", parameter("v", location, style=style, explode=explode))}
    service = shop(paths)
    for number, (*_, for_list, for_object) in enumerate(STYLED):
        service.result(f"op{number}", {"v": COLOURS})
        service.result(f"op{number}", {"v": POINT})
        targets = [request.target for request in server.requests[-2:]]
        assert targets == [f"/v1/{number}{for_list}", f"/v1/{number}{for_object}"]


def test_a_call_says_who_made_it_and_carries_only_the_owners_secret(gateway, shop, server):
    parameters = [
        parameter("id", "path", {"type": "integer"}),
        parameter("id", "query"),
        parameter("X-Trace", "header"),
        parameter("Frontdesk-Organisation", "header"),
        parameter("theme", "cookie"),
        {"name": "where", "in": "query", "content": {"application/json": {}}},
    ]
    paths = {"/orders/{id}": {"put": operation("putOrder", *parameters, body={"type": "object"})}}
    service = shop(paths, secret=store_secret(gateway.services, "s3cret-value"))
    value = {"id": 3.0, "query_id": "é", "X-Trace": [1, 2], "theme": "a;b", "where": {"a": 1}, "body": {"n": None}}
    assert service.result("put-order", value) == {"ok": True}
    [request] = server.requests
    assert request[:2] == ("PUT", "/v1/orders/3?id=%C3%A9&where=%7B%22a%22%3A1%7D")
    assert json.loads(request.body) == {"n": None}
    expected = {
        "Authorization": "Bearer s3cret-value",
        "X-Trace": "1,2",
        "Cookie": "theme=a%3Bb",
        "Frontdesk-Organisation": "acme",
        "Frontdesk-Domain": "acme/app/web",
    }
    assert dict(request.headers).items() >= expected.items()
    assert service.client.headers["authorization"].split()[1] not in str(request.headers)
    assert service.post("put-order", {"id": 3, "Frontdesk-Organisation": "other"}).status_code == 400


def test_forms_text_and_files_go_in_their_own_types(shop, server):
    form = {"properties": {"note": {}, "tags": {"type": "array"}, "photos": {"type": "array", "items": FILE}}}
    service = shop(
        {
            "/form": {"post": operation("form", body={}, media_type="application/x-www-form-urlencoded")},
            "/parts": {"post": operation("parts", body=form, media_type="multipart/form-data")},
            "/text": {"post": operation("text", body={"type": "string"}, media_type="text/plain")},
            "/raw": {"put": operation("raw", body=FILE, media_type="image/*")},
        }
    )
    asset_id = upload(service.client, BYTES, "../a.png")
    service.result("form", {"body": {"note": "a&b=c", "tags": [1, 2]}})
    service.result("text", {"body": "héllo"})
    service.result("raw", {"body": asset_id})
    assert [(request.headers["Content-Type"], request.body) for request in server.requests] == [
        ("application/x-www-form-urlencoded", b"note=a%26b%3Dc&tags=1&tags=2"),
        ("text/plain", "héllo".encode()),
        ("image/png", BYTES),
    ]
    service.result("parts", {"body": {"note": {"a": 1}, "tags": ["x", "y"], "photos": [asset_id]}})
    request = server.requests[-1]
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    parts = message_from_bytes(head + request.body, policy=HTTP).iter_parts()
    assert [(part.get_filename(), part.get_content_type(), part.get_payload(decode=True)) for part in parts] == [
        (None, "application/json", b'{"a":1}'),
        (None, "text/plain", b"x"),
        (None, "text/plain", b"y"),
        (".._a.png", "image/png", BYTES),
    ]


def test_only_the_callers_own_files_are_sent_and_a_download_needs_the_asset_grant(gateway, shop, server):
    paths = {"/raw": {"put": operation("raw", body=FILE), "get": operation("download", responses=DOWNLOAD)}}
    service = shop(paths)
    foreign = upload(gateway.client("application-asset-service", org="rival"), b"theirs")
    assert service.post("raw", {"body": foreign}).json()["code"] == "INVALID_INPUT"
    service.client = gateway.client("shop.*", app="no-assets")
    assert service.post("download").status_code == 403
    assert server.requests == []
    assert "shop.download" in gateway.cli("grant", "add", "shop.*", "--org", "acme", "--app", "no-assets").out


def test_a_reply_is_json_text_nothing_or_an_asset(shop, server):
    service = shop({"/any": {"get": operation("any")}, "/files/{name}": {"get": operation("file", responses=DOWNLOAD)}})
    for status, body, media_type, result in [
        (200, b'{"big": 12345678901234567890}', "application/hal+json", {"big": 12345678901234567890}),
        (200, "café".encode("latin-1"), "text/plain; charset=latin-1", "café"),
        (204, b"", "application/json", None),
    ]:
        server.answer = lambda exchange: exchange.reply(status, body, Content_Type=media_type)  # noqa: B023
        assert service.result("any") == result
    for name, value, content, file_name in [
        ("any", {}, BYTES * 20_000, "any"),
        ("file", {"name": "a.json"}, b"{ }", "a.json"),
    ]:
        server.answer = lambda exchange: exchange.reply(200, content, Content_Type="application/json")  # noqa: B023
        asset = service.result(name, value)
        assert (asset["fileName"], httpx.get(asset["downloadUrl"], trust_env=False).content) == (file_name, content)


def test_each_status_is_told_apart_and_nothing_unsafe_is_sent_twice(shop, server):
    service = shop({"/orders": {"post": operation("create")}})
    for answer, code, message in [
        (lambda exchange: exchange.reply(404, {"message": "No such café"}), "HTTP_404", "No such café"),
        (lambda exchange: exchange.reply(422, b"amount is\n too low"), "HTTP_422", "amount is too low"),
        (lambda exchange: exchange.reply(403, b"<html>stack trace"), "HTTP_403", "Forbidden"),
        (lambda exchange: exchange.reply(429, b"Slow down", Retry_After=17), "BACKEND_UNAVAILABLE", "Slow down"),
        (lambda exchange: exchange.reply(500, b"stack trace"), "OUTCOME_UNKNOWN", "may have run"),
        (lambda exchange: exchange.reply(307, Location=f"{server.url}/else"), "BACKEND_REFUSED", "turned"),
        (lambda exchange: exchange.hang_up(), "OUTCOME_UNKNOWN", "may have run"),
        (lambda exchange: (exchange.reply(200, b"[1", Content_Length=9), exchange.hang_up()), "OUTCOME_UNKNOWN", "may"),
    ]:
        server.answer, server.requests = answer, []
        reply = service.post("create")
        assert (reply.json()["code"], message in reply.text, len(server.requests)) == (code, True, 1)
        assert "stack trace" not in reply.text
        assert "127.0.0.1" not in reply.text


def test_only_safe_methods_reuse_a_connection_and_a_dropped_one_costs_nothing(shop, server):
    service = shop({"/orders": {"get": operation("list"), "post": operation("create")}})
    for name in ("list", "list", "create", "create"):
        service.result(name)
    first, second, *posts = [request.port for request in server.requests]
    assert (first == second, len({first, *posts})) == (True, 3)
    server.answer = lambda exchange: (answer_ok(exchange), exchange.hang_up())
    assert [service.result("list") for _ in range(5)] == [{"ok": True}] * 5


def test_the_secret_is_in_no_reply_and_no_log(gateway, shop, server, caplog):
    caplog.set_level(logging.INFO, "frontdesk")
    secret = "k3y/with+signs"
    service = shop({"/echo": {"get": operation("echo")}}, secret=store_secret(gateway.services, secret))
    escaped = b'{"seen": "k3y\\/with\\u002bsigns"}'
    for status, media_type in [(200, "application/json"), (200, "text/plain"), (400, "text/plain"), (401, "")]:
        for body in (secret.encode(), b"key=k3y%2Fwith%2Bsigns", *[escaped] * (media_type != "text/plain")):
            server.answer = lambda exchange: exchange.reply(status, body, Content_Type=media_type)  # noqa: B023
            reply = service.post("echo").text
            assert ("[secret]" in reply, "k3y" in reply) == (True, False), reply
    assert "k3y" not in f"{caplog.text} {gateway.log} {gateway.audit()}"
    assert gateway.log[-1]["fault"] is True


def test_a_secret_too_short_to_take_out_of_replies_is_never_sent(gateway, shop, server, caplog):
    service = shop({"/echo": {"get": operation("echo")}}, secret=store_secret(gateway.services, "k3y"))
    server.answer = lambda exchange: exchange.reply(200, {"seen": exchange.headers["Authorization"]})
    reply = service.post("echo")
    assert (reply.status_code, "k3y" in reply.text) == (502, False)
    assert "must have at least 6 characters" in caplog.text


def test_a_rotated_secret_is_read_again(gateway, shop, server):
    secret = store_secret(gateway.services, "old-key")
    service = shop({"/a": {"post": operation("a")}}, secret=secret, header="X-Key")
    service.result("a")
    gateway.services.client("secretsmanager").put_secret_value(SecretId=secret, SecretString="new-key")
    server.answer = lambda exchange: exchange.reply(200 if exchange.headers["X-Key"] == "new-key" else 401, {})
    assert [service.post("a").status_code for _ in range(2)] == [503, 200]


def test_an_async_service_retries_only_safe_methods_and_stores_its_files(gateway, shop, server, clock):
    service = shop({"/a": {"get": operation("read", responses=DOWNLOAD), "post": operation("write")}}, mode="async")
    server.answer = lambda exchange: exchange.reply(502)
    tasks = {name: service.post(name).json()["taskId"] for name in ("read", "write")}
    gateway.work()
    server.answer = lambda exchange: exchange.reply(200, BYTES)
    clock.advance(10)
    gateway.work()
    read, write = (service.client.tool(GET_TASK, capabilityKey=f"shop.{name}", taskId=tasks[name]) for name in tasks)
    assert service.client.get(f"{API}/assets/{read['result']['assetId']}").json()["size"] == 256
    assert write["error"]["code"] == "OUTCOME_UNKNOWN"
    assert sorted(request.method for request in server.requests) == ["GET", "GET", "POST"]


def test_an_idempotency_key_runs_a_write_once(shop, server):
    service = shop({"/a": {"post": operation("write")}})
    assert [service.post("write", idempotencyKey="k").json()["result"] for _ in range(2)] == [{"ok": True}] * 2
    assert len(server.requests) == 1

"""No input changes the host, climbs the path, sets an undeclared header or overrides `fixed`."""

import json
import posixpath
from collections import Counter
from urllib.parse import parse_qsl, unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from frontdesk.access.caller import KeyKind
from frontdesk.capabilities.executors.base import Call
from frontdesk.capabilities.owner import TaskOwner
from tests.support.services import operation, parameter

FIXED = {"customerId": "{caller.organisation}"}
PIECES = [
    "..",
    ".",
    "/",
    "\\",
    "%2e",
    "%2F",
    "%252e",
    "%00",
    "．．",
    ";",
    "?",
    "#",
    "&",
    "=",
    "@",
    " ",
    "\r\n",
    "\n",
    "\0",
]
PIECES += ["X-Admin: 1", "customerId=rival", "//127.0.0.1", "admin", "a", "é", "{customerId}", "{caller.domain}", '"']
NAMES = ["customerId", "CUSTOMERID", "customer_id", "customer.id", "customerId[]", "[customerId]", " customerId"]
NAMES += ["cuſtomerId", "sudo", "_method", "colour", "size", "a]&customerId[", 'x"; name="customerId']
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join) | st.text(min_size=1, max_size=5)
OBJECT = st.dictionaries(st.sampled_from(NAMES) | TEXT, TEXT, min_size=1, max_size=2)
VALUE = TEXT | st.lists(TEXT, min_size=1, max_size=2) | OBJECT
BODY_TYPES = {"json": "application/json", "form": "application/x-www-form-urlencoded", "parts": "multipart/form-data"}
OUR_HEADERS = {"host", "accept", "accept-encoding", "user-agent", "content-type", "content-length"}
OUR_HEADERS |= {
    f"frontdesk-{name}" for name in ("stack", "job-id", "organisation", "subject", "kind", "domain", "key-id")
}


def guarded_paths():
    parameters = [parameter(name, "path") for name in ("folder", "customerId", "name")]
    parameters += [parameter("customerId"), parameter("filter"), parameter("deep", style="deepObject")]
    parameters += [parameter("X-Note", "header"), parameter("theme", "cookie")]
    body = {"properties": {"customerId": {"type": "string"}, "note": {}}}
    return {
        f"/{kind}/{{folder}}/{{customerId}}/{{name}}": {
            "post": operation(kind, *parameters, body=body, media_type=media_type)
        }
        for kind, media_type in BODY_TYPES.items()
    }


def as_lenient_server_reads(name):
    return "".join(filter(str.isalnum, name.casefold().strip("[").partition("[")[0]))


def check_request(request, kind, server):
    path, _, query = request.target.partition("?")
    assert request.headers.get_all("Host") == [server.url.removeprefix("http://")]
    assert set(map(str.lower, request.headers)) <= OUR_HEADERS | {"x-note", "cookie"}
    assert request.headers.get_all("Frontdesk-Organisation") == ["acme"]

    assert len(path.split("/")) == 6
    decoded = posixpath.normpath(unquote(unquote(path)).replace("\\", "/")).split("/")
    assert (decoded[1:3], decoded[4], len(decoded) >= 6) == (["v1", kind], "acme", True)

    sources = [parse_qsl(query, keep_blank_values=True)]
    if kind == "json":
        sources.append(json.loads(request.body).items())
    elif kind == "form":
        sources.append(parse_qsl(request.body.decode(), keep_blank_values=True))
    else:
        assert request.body.count(b'name="customerId"\r\n') == 1
        assert b'name="customerId"\r\n\r\nacme\r\n' in request.body
    for pairs in sources:
        assert [value for name, value in pairs if as_lenient_server_reads(name) == "customerid"] == ["acme"]
        assert "_method" not in dict(pairs)
    assert "sudo" not in dict(sources[0])


def test_whatever_the_input_the_request_stays_within_its_operation(gateway, shop, server):
    security = {"securitySchemes": {"sudo": {"type": "apiKey", "in": "query", "name": "sudo"}}}
    shop(guarded_paths(), {"components": security, "security": [{"sudo": []}]}, fixed=FIXED)
    capabilities = gateway.services.capabilities
    executors = {kind: capabilities.registry.declared(f"shop.{kind}").executor for kind in BODY_TYPES}
    caller = TaskOwner(organisation="acme", key_id="k", kind=KeyKind.APP, subject="web", domain="acme/app/web")
    names = st.sampled_from(["folder", "name", "filter", "deep", "X-Note", "theme", "body", "customerId", "Host"])
    outcomes = Counter()

    # The calls skip the schema's check, so that the guards are tested as the only line of defence.
    @settings(max_examples=max(600, settings().max_examples))
    @given(st.sampled_from(list(BODY_TYPES)), st.dictionaries(names, VALUE, min_size=1, max_size=2))
    def call_with(kind, changes):
        server.requests.clear()
        call = Call("start", f"shop.{kind}", "job", caller, {"folder": "inbox", "name": "a.txt"} | changes)
        report = capabilities.dispatcher.execute(executors[kind], call, 30)
        outcomes[report.status] += 1
        if report.status == "FAILED":
            assert (report.error.code, server.requests) == ("INVALID_INPUT", [])
        else:
            [request] = server.requests
            check_request(request, kind, server)

    call_with()
    assert min(outcomes["SUCCEEDED"], outcomes["FAILED"]) > 100


def test_refused_input_names_its_field_and_nothing_is_sent_or_queued(gateway, shop, server):
    service = shop(guarded_paths(), fixed=FIXED, mode="async")
    for value, field in [
        ({"folder": ".."}, "input.folder"),
        ({"folder": "a/b"}, "input.folder"),
        ({"name": "a/%2e%2e/b"}, "input.name"),
        ({"name": ""}, "input.name"),
        ({"X-Note": "a\r\nb: c"}, "input.X-Note"),
        ({"body": {"CustomerID": "rival"}}, "input.body.CustomerID"),
        ({"filter": {"customer_id": "rival"}}, "input.filter.customer_id"),
        ({"customerId": "rival"}, "customerId"),
    ]:
        reply = service.post("json", {"folder": "a", "name": "b"} | value)
        assert (reply.status_code, field in reply.json()["detail"]) == (400, True), reply.text
    assert (gateway.work(), server.requests) == (0, [])
    assert "customerId" not in json.dumps(service.details("json"))


@pytest.mark.parametrize("hidden_by", [{"x-internal": True}, {"tags": ["admin"]}])
def test_a_value_cannot_spell_the_path_of_an_operation_that_was_left_out(shop, server, hidden_by):
    paths = {
        "/orders/{id}": {"get": operation("getOrder")},
        "/orders/export": {"get": operation("export", **hidden_by)},
        "/orders/{id}/card": {"get": operation("card", **hidden_by)},
        "/files/{path}": {"get": operation("getFile")},
    }
    service = shop(paths, exclude=[f"tag:{tag}" for tag in hidden_by.get("tags", [])])
    assert [service.post("get-order", {"id": value}).status_code for value in ("Export", "7/card", "7")] == [
        400,
        400,
        200,
    ]
    assert service.post("export").status_code == 403
    service.result("get-file", {"path": "docs/a b.md"})
    assert [request.target for request in server.requests] == ["/v1/orders/7", "/v1/files/docs%2Fa%20b.md"]


def test_fixed_reaches_every_spelling_or_the_owner_is_told(shop, server):
    owned = {"required": ["customer_id"], "properties": {"customer_id": {"type": "string"}}}
    paths = {
        "/a": {"post": operation("a", body={"allOf": [owned]})},
        "/b": {"post": operation("b", body={"type": "array", "items": owned})},
        "/c": {"get": operation("c")},
    }
    service = shop(paths, fixed=FIXED)
    service.result("a")
    assert json.loads(server.requests[0].body) == {"customer_id": "acme"}
    assert "Skipped POST /b: customer_id also occurs deeper" in service.run.out
    assert "cannot set customerId in those that do not have it: GET /c" in service.run.out

"""Reading descriptions as they really are, and syncing them."""

import json

import pytest

from tests.support.capabilities import declaration, write_file
from tests.support.clients import run_cli
from tests.support.services import description, operation, parameter, store_secret, write_service

URL = "https://127.0.0.1:9"
TWO = {"/orders": {"get": operation("listOrders"), "post": operation("createOrder")}}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def check(folder, document, **fields):
    return run_cli("capability", "check", write_service(folder, document, **{"url": URL} | fields), "--json")


def imported(folder, document, **fields):
    run = check(folder, document, **fields)
    assert run.status == 0, run.err
    return {capability["capabilityKey"]: capability for capability in json.loads(run.out)}


def stored_keys(gateway):
    rows = json.loads(gateway.cli("capability", "list", "--json").out)
    return [row["capabilityKey"] for row in rows if row["backend"] != "built in"]


def test_any_id_gives_a_key_that_does_not_depend_on_order(tmp_path):
    ids = ["repos/list-for-org", "getHTTPStatusV2", "listURLs", "Crée_Élément", "注文", "", "same", "Same", "x" * 99]
    paths = {f"/p{number}/{{id}}": {"get": operation(name)} for number, name in enumerate(ids)}
    found = imported(tmp_path, description(paths))
    keys = [key.removeprefix("shop.") for key in found]
    assert keys[:6] == [
        "repos-list-for-org",
        "get-http-status-v2",
        "list-urls",
        "cree-element",
        "get-p4-id",
        "get-p5-id",
    ]
    assert (len(keys), "same" in keys, max(map(len, found))) == (9, False, 64)
    assert imported(tmp_path, description(dict(reversed(paths.items())))) == found


def test_nullable_cycles_and_loose_keywords_are_read_as_meant(shop):
    node = {
        "type": "object",
        "required": ["id", "name"],
        "properties": {
            "id": {"type": "integer", "readOnly": True},
            "cost": {"type": "number", "x-internal": True},
            "name": {"type": "string", "pattern": "^(?!x)", "required": True, "maxLength": "9"},
            "kind": {"type": "string", "enum": ["a"], "nullable": True},
            "size": {"type": "number", "minimum": 0, "exclusiveMinimum": True},
            "either": {"oneOf": [{"type": "object"}, {"properties": {"a": {}}}]},
            "parent": {"allOf": [ref("Node")], "nullable": True},
            "children": {"type": "array", "items": ref("Node")},
        },
    }
    service = shop({"/n": {"post": operation("put", body=ref("Node"))}}, {"components": {"schemas": {"Node": node}}})
    good = {"name": "n", "kind": None, "parent": None, "either": {}, "children": [{"name": "m", "children": []}]}
    assert service.post("put", {"body": good}).status_code == 200
    for bad in ({"size": 0}, {"kind": "b"}, {"children": [3]}, {"name": None}):
        assert service.post("put", {"body": good | bad}).status_code == 400
    schema = json.dumps(service.details("put")["inputSchema"])
    assert [word for word in ("$ref", "cost", '"id"') if word in schema] == []


def test_a_schema_of_any_size_is_cut_to_what_an_agent_can_read(shop):
    schemas = {
        f"L{level}": {"required": ["p0"], "properties": {f"p{n}": ref(f"L{level + 1}") for n in range(30)}}
        for level in range(40)
    }
    service = shop(
        {"/n": {"post": operation("put", body=ref("L0"))}}, {"components": {"schemas": schemas | {"L40": {}}}}
    )
    assert len(json.dumps(service.details("put"))) < 32_000
    assert [service.post("put", {"body": body}).status_code for body in ({}, {"p0": {"p0": {}}})] == [400, 200]
    assert "left for the service to check, in: POST /n" in service.run.out


def test_what_cannot_be_imported_is_skipped_with_its_reason(gateway, tmp_path):
    reasons = {
        "/xml": (operation("a", body={"type": "object"}, media_type="application/xml"), "application/xml"),
        "/ref": (operation("b", body=ref("Gone")), "leads nowhere"),
        "/far": (operation("c", servers=[{"url": "https://files.example"}]), "server of its own"),
        "/a/../b": (operation("d"), "dot segment"),
        "/hop": (operation("e", parameter("X-Forwarded-Host", "header", required=True)), "Set it with `fixed`"),
        "/bad": (operation("f", {"in": "query"}), "needs both"),
    }
    document = description(TWO | {path: {"post": fields} for path, (fields, _) in reasons.items()})
    path = write_service(tmp_path, document, url=URL)
    assert (gateway.cli("capability", "sync", path, "--strict").status, stored_keys(gateway)) == (1, [])
    lines = gateway.cli("capability", "sync", path).out.splitlines()
    assert f"shop: 2 of 8 operations imported (25%) for {URL}" in lines
    for route, (_, reason) in reasons.items():
        assert any(f"Skipped POST {route}:" in line and reason in line for line in lines), route


def test_a_credential_is_no_input_but_a_path_variable_of_its_name_is(tmp_path):
    paths = {"/tokens/{token}": {"delete": operation("drop", parameter("token", "path"), parameter("token"))}}
    schemes = {"securitySchemes": {"key": {"type": "apiKey", "in": "query", "name": "token"}}}
    found = imported(tmp_path, description(paths, components=schemes, security=[{"key": []}]))
    assert list(found["shop.drop"]["inputSchema"]["properties"]) == ["token"]


def test_include_and_exclude_take_ids_keys_routes_and_tags(tmp_path):
    paths = TWO | {"/orders/{id}": {"get": operation("getOrder"), "delete": operation("drop", tags=["Admin"])}}
    for fields, expected in [
        ({"include": ["listOrders", "get  /orders/*"]}, ["list-orders", "get-order"]),
        ({"include": "/orders*", "exclude": ["tag:admin", "shop.create-order"]}, ["list-orders", "get-order"]),
    ]:
        assert list(imported(tmp_path, description(paths), **fields)) == [f"shop.{key}" for key in expected]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"url": None}, "servers that its description names are: https://api.example/v1"),
        ({"url": "http://api.example"}, "Must be an https:// URL"),
        ({"url": f"{URL}?key=1"}, "no query"),
        ({"mcp": URL}, "either `openapi` or `mcp`"),
        ({"exclude": ["createOrdr"]}, "exclude: 'createOrdr' matches nothing. Did you mean createOrder?"),
        ({"include": []}, "at least 1"),
        ({"excludes": ["a"]}, "Did you mean exclude?"),
        ({"fixed": {"tenant": "a"}}, "No imported operation has"),
        ({"fixed": {"tenant": "{caller.organization}"}}, "not a placeholder"),
        ({"fixed": {"tenant": {"caller.organisation": None}}}, "in quotes"),
        ({"timeoutSeconds": 60}, "Use `mode: async`"),
    ],
)
def test_a_declaration_that_could_not_work_is_refused(tmp_path, fields, message):
    run = check(tmp_path, description(TWO, servers=[{"url": "https://api.example/v1"}]), **fields)
    assert (run.status, message in run.err) == (1, True), run.err


def test_references_reach_files_beside_the_description_and_no_others(tmp_path):
    folder = tmp_path / "api"
    folder.mkdir()
    for place in (folder, tmp_path):
        (place / "order.json").write_text('{"type": "integer"}', encoding="utf-8")
    paths = {
        f"/{n}": {"post": operation(n, body={"$ref": to})} for n, to in [("a", "order.json"), ("b", "../order.json")]
    }
    run = check(folder, description(paths))
    assert [each["inputSchema"]["properties"] for each in json.loads(run.out)] == [{"body": {"type": "integer"}}]
    assert "outside the description's folder" in run.err


def test_a_description_behind_the_secret_is_fetched_from_the_services_own_origin_only(gateway, server, tmp_path):
    server.answer = lambda exchange: exchange.reply(200 if exchange.headers["Authorization"] else 401, description(TWO))
    fields = {"openapi": f"{server.url}/openapi.json", "secret": store_secret(gateway.services, "s3cret")}
    assert "status 401" in gateway.cli("capability", "sync", write_service(tmp_path, url=URL, **fields)).err
    assert gateway.cli("capability", "sync", write_service(tmp_path, url=server.url, **fields)).status == 0
    assert [request.headers["Authorization"] for request in server.requests] == [None, None, "Bearer s3cret"]


def test_a_change_reaches_agents_only_through_a_sync_that_shows_it(gateway, shop, tmp_path):
    service = shop({"/orders": {"get": operation("list", summary="List orders")}})
    changed = description({"/orders": {"get": operation("list", parameter("limit"), summary="List\x1b all")}})
    (tmp_path / "shop.json").write_text(json.dumps(changed), encoding="utf-8")
    preview = gateway.cli("capability", "sync", tmp_path / "capabilities.yaml", "--dry-run").out
    assert 'description: "List orders" -> "List\\u001b all"' in preview
    assert "inputSchema.properties.limit: added {}" in preview
    assert service.details("list")["description"] == "List orders"
    gateway.cli("capability", "sync", tmp_path / "capabilities.yaml")
    assert service.details("list")["description"] == "List\x1b all"
    assert "1 unchanged" in gateway.cli("capability", "sync", tmp_path / "capabilities.yaml").out


@pytest.mark.parametrize(
    ("marks", "fields"), [({}, {"exclude": ["b"]}), ({}, {"include": ["a"]}), ({"x-internal": True}, {})]
)
def test_an_operation_that_is_left_out_on_purpose_goes_with_the_next_sync(gateway, tmp_path, marks, fields):
    paths = {"/a": {"get": operation("a")}, "/b": {"get": operation("b")}}
    gateway.cli("capability", "sync", write_service(tmp_path, description(paths), url=URL))
    assert stored_keys(gateway) == ["shop.a", "shop.b"]
    paths["/b"]["get"] |= marks
    gateway.cli("capability", "sync", write_service(tmp_path, description(paths), url=URL, **fields))
    assert stored_keys(gateway) == ["shop.a"]


def test_prune_removes_only_what_its_own_file_declared(gateway, tmp_path):
    (tmp_path / "other").mkdir()
    gateway.cli("capability", "sync", write_file(tmp_path / "other", declaration("theirs")))
    stored_by_0_1 = {"pk": "capabilities", "sk": "old", "definition": json.dumps(declaration("old"))}
    gateway.services.access_table.put(stored_by_0_1)
    gateway.cli("capability", "sync", write_service(tmp_path, description(TWO), url=URL))
    path = write_service(tmp_path, description({"/orders": {"get": operation("listOrders")}}), url=URL)
    assert "--prune removes it" in gateway.cli("capability", "sync", path).out
    assert "2 more were not synced from" in gateway.cli("capability", "sync", path, "--prune").out
    assert stored_keys(gateway) == ["old", "shop.list-orders", "theirs"]
    assert [item["sk"] for item in gateway.services.access_table.each("capabilities#definitions")] == [
        "shop.list-orders"
    ]


def test_sync_names_functions_and_secrets_that_do_not_exist(gateway, tmp_path):
    gateway.functions["frontdesk-backend-here"] = print
    run = gateway.cli("capability", "sync", write_file(tmp_path, declaration("here"), declaration("gone")))
    assert "warning: The function frontdesk-backend-gone does not exist." in run.err
    assert "frontdesk-backend-here" not in run.err
    path = write_service(tmp_path, description(TWO), url=URL, secret="frontdesk-backend-none")
    assert "secret: The secret frontdesk-backend-none does not exist" in gateway.cli("capability", "sync", path).err
    assert stored_keys(gateway) == ["gone", "here"]

"""What `fixed` cannot scope is not offered, and what an agent was not offered cannot be sent."""

import json

import pytest

from tests.services.test_importing import check, ref
from tests.services.test_mcp import sdk_server
from tests.support.services import SyncedService, description, operation, parameter, write_service

FIXED = {"customerId": "{caller.organisation}"}
SHOP = {
    "/orders": {"get": operation("listOrders", parameter("CUSTOMER_ID"))},
    "/orders/{id}": {"get": operation("getOrder")},
    "/products": {"get": operation("listProducts")},
}
HIDDEN = {"type": "number", "x-internal": True}


def test_an_operation_that_fixed_cannot_scope_is_offered_only_on_the_owners_word(shop, server):
    service = shop(SHOP, fixed=FIXED, unscoped={"customerId": "listProducts"})
    assert service.post("get-order", {"id": "7"}).status_code == 403
    assert 'add `unscoped: {"customerId": ["getOrder"]}`' in service.run.out
    service.result("list-products")
    service.result("list-orders")
    assert [request.target for request in server.requests] == ["/v1/products", "/v1/orders?CUSTOMER_ID=acme"]


def test_the_owners_word_for_one_name_does_not_cover_another(shop):
    paths = SHOP | {"/both": {"get": operation("both", parameter("customerId"), parameter("format"))}}
    service = shop(paths, fixed=FIXED | {"format": "json"}, unscoped={"format": "*"})
    assert [service.post(name).status_code for name in ("both", "list-orders", "list-products")] == [200, 200, 403]


def test_a_tool_that_fixed_cannot_scope_is_not_offered(gateway, tmp_path):
    with sdk_server() as url:
        service = SyncedService(gateway, write_service(tmp_path, mcp=url, fixed={"tenant": "{caller.organisation}"}))
        assert service.post("portrait").status_code == 403
        nested = {"name": "a", "region": "b", "filter": [{"Tenant": "rival"}]}
        assert "input.filter.Tenant: This name is reserved" in service.post("find", nested).text


@pytest.mark.parametrize(
    ("described", "reason"),
    [
        (operation("a", body={"properties": {"customerId": {"readOnly": True}}}), "it has no customerId"),
        (operation("a", parameter("customerId[ne]")), "its customerId[ne] could override"),
        (operation("a", parameter("customerId"), parameter("filter.customer_id")), "could override"),
        (operation("a", parameter("customerId"), body={"properties": {"order[customerId]": {}}}), "could override"),
    ],
)
def test_a_name_that_only_resembles_a_fixed_one_scopes_nothing(tmp_path, described, reason):
    run = check(tmp_path, description({"/orders": SHOP["/orders"], "/a": {"post": described}}), fixed=FIXED)
    assert ([each["capabilityKey"] for each in json.loads(run.out)], reason in run.err) == (["shop.list-orders"], True)


def test_a_fixed_name_in_brackets_sets_that_parameter_alone(shop, server):
    paths = {
        "/a": {"get": operation("a", parameter("filter[customer]"), parameter("filter[status]"))},
        "/b": {"get": operation("b", parameter("filter[status]"))},
    }
    service = shop(paths, fixed={"filter[customer]": "{caller.organisation}"})
    service.result("a", {"filter[status]": "open"})
    assert server.requests[0].target == "/v1/a?filter%5Bcustomer%5D=acme&filter%5Bstatus%5D=open"
    assert service.post("b").status_code == 403


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"fixed": {"customr_id": "a"}, "unscoped": {"customr_id": "*"}}, "Did you mean CUSTOMER_ID?"),
        ({"fixed": FIXED, "unscoped": {"customer": "*"}}, "not a name in `fixed`"),
        ({"fixed": FIXED, "unscoped": {"customerId": "listProduct"}}, "Did you mean listProducts?"),
    ],
)
def test_a_name_that_matches_nothing_stops_the_sync(tmp_path, fields, message):
    run = check(tmp_path, description(SHOP), **fields)
    assert (run.status, message in run.err) == (1, True), run.err


def test_taking_back_the_owners_word_leaves_nothing_callable(gateway, shop, server, tmp_path):
    service = shop(SHOP, fixed=FIXED, unscoped={"customerId": "*"})
    path = write_service(tmp_path, description(SHOP), url=server.url, fixed=FIXED)
    assert "shop.get-order, shop.list-products. Sync with --prune" in gateway.cli("capability", "sync", path).err
    assert gateway.cli("capability", "sync", path, "--prune").status == 0
    assert service.post("list-products").status_code == 403


def test_a_withheld_property_is_refused_at_any_depth_and_in_any_spelling(shop, server):
    cat = {"properties": {"kind": {"enum": ["cat"]}, "price": HIDDEN}}
    dog = {"properties": {"kind": {"enum": ["dog"]}, "price": {}}}
    properties = {
        "id": {"readOnly": True},
        "_id": {},
        "cost": HIDDEN,
        "audit": {"allOf": [ref("Audit")]},
        "lines": {"type": "array", "items": ref("Order")},
        "byName": {"additionalProperties": ref("Order")},
        "product": {"properties": {"id": {}}},
        "pet": {"oneOf": [cat, dog, {"x-hidden": True, "properties": {"kind": {}, "wild": {}}}]},
        "notes": {},
    }
    schemas = {"Order": {"properties": properties}, "Audit": {"type": "object", "x-internal": True}}
    parameters = [parameter("customerId"), parameter("debug", **{"x-internal": True}), parameter("filter")]
    paths = {"/a": {"post": operation("a", *parameters, body=ref("Order"))}}
    service = shop(paths, {"components": {"schemas": schemas}}, fixed=FIXED)
    deep = {"cost": 0}
    for _ in range(20):
        deep = {"lines": [deep]}
    for body in [
        {"id": 1},
        {"COST": None},
        {"audit": {}},
        deep,
        {"byName": {"a": {"cost": 0}}},
        {"lines[0][cost]": 0},
        {"lines.0.cost": 0},
        {"pet": {"kind": "cat", "price": 0}},
        {"pet": {"kind": "dog", "wild": True}},
        {"notes": [{"a": {"customer_id": "rival"}}]},
        {"notes[customerId]": "rival"},
    ]:
        assert "This name is reserved" in service.post("a", {"body": body}).text, body
    assert "input.filter.debug: This name is reserved" in service.post("a", {"filter": {"debug": 1}}).text
    assert server.requests == []

    body = {"_id": 1, "product": {"id": 1}, "pet": {"kind": "dog", "price": 1}, "notes": {"cost": 1}, "other": 1}
    service.result("a", {"body": body})
    assert json.loads(server.requests[0].body) == body
    assert [word for word in ("cost", "audit", "wild", "debug") if word in json.dumps(service.details("a"))] == []

"""The headers of a service's reply that an agent needs reach it, beside the result."""

import json

import pytest

from tests.support.capabilities import API
from tests.support.services import operation, parameter, store_secret

DECLARED = {name: {} for name in ("X-Page-Token", "X-Echo", "Set-Cookie", "X-Auth-Token")}
DECLARED |= {"X-Shard": {"x-internal": True}}
RESPONSES = {"200": {"description": "OK", "headers": DECLARED}}
PATHS = {"/orders": {"get": operation("list", parameter("key"), responses=RESPONSES)}}
SENT = {
    "Link": '</v1/orders?key=owners-own&page=2>; rel="next"',
    "ETag": '"v7"',
    "Location": "/v1/orders/7",
    "X_Page_Token": "abc",
    "X_Echo": "Bearer the-secret",
    "Set_Cookie": "session=1",
    "X_Auth_Token": "1",
    "X_Shard": "db-3",
    "X_Undeclared": "1",
}
PASSED = {
    "link": '</v1/orders?key=[secret]&page=2>; rel="next"',
    "etag": '"v7"',
    "location": "/v1/orders/7",
    "x-page-token": "abc",
    "x-echo": "Bearer [secret]",
}


@pytest.fixture
def orders(gateway, shop, server):
    server.answer = lambda exchange: exchange.reply(200, [7], **SENT)
    secret = store_secret(gateway.services, "the-secret")
    return lambda **fields: shop(PATHS, secret=secret, fixed={"key": "owners-own"}, **fields)


def test_a_call_its_retry_and_a_named_tool_get_the_headers_and_no_secret(orders):
    service = orders(tools=True)
    for arguments in ({}, {"idempotencyKey": "k"}, {"idempotencyKey": "k"}):
        reply = service.post("list", **arguments).json()
        assert (reply["result"], reply["headers"]) == ([7], PASSED)
    result, headers = service.client.call("shop_list")["content"]
    assert (json.loads(result["text"]), json.loads(headers["text"])) == ([7], {"headers": PASSED})
    assert "which can hold a secret: set-cookie, x-auth-token." in service.run.out


def test_a_task_keeps_the_headers(gateway, orders):
    service = orders(mode="async")
    task_id = service.post("list").json()["taskId"]
    gateway.work()
    assert service.client.get(f"{API}/capabilities/shop.list/tasks/{task_id}").json()["headers"] == PASSED


def test_a_header_that_does_not_fit_is_marked_and_not_cut(orders, server):
    service = orders()
    server.answer = lambda exchange: exchange.reply(200, [], Link="x" * 5_000, ETag="1")
    assert service.post("list").json()["headers"] == {"link": "[too long]", "etag": "1"}

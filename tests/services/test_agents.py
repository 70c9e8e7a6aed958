"""What an agent gets: search, tools by name, instructions, and waiting for a task."""

import json
import re
import threading

from frontdesk.gateway import named_tools
from tests.support.capabilities import API, EXECUTE, GET_TASK, declaration, write_file
from tests.support.services import description, operation, parameter, write_service

LIST = "frontdesk_list_open_capabilities"
SHOP = {
    "/orders": {
        "get": operation("listOrders", parameter("page[size]"), summary="List orders, including refunded ones"),
        "post": operation("createOrder", body={"type": "object"}, summary="Create an order"),
    },
    "/orders/{id}": {"delete": operation("deleteOrder", summary="Delete an order")},
    "/orders/{id}/refunds": {"post": operation("createRefund", summary="Refund an order")},
    "/invoices": {"get": operation("listInvoices", summary="List invoices")},
}


def keys_of(page):
    return [capability["capabilityKey"].removeprefix("shop.") for capability in page["capabilities"]]


def own_tools(client):
    tools = client.rpc("tools/list")["result"]["tools"]
    return {tool["name"]: tool for tool in tools if not tool["name"].startswith("frontdesk_")}


def test_search_understands_a_request_and_hints_when_nothing_matches(gateway, shop):
    client = shop(SHOP, grants=()).client
    for query, best in [
        ("refund my order", "create-refund"),
        ("I'd like to place a new order, please", "create-order"),
        ("remove order 1234", "delete-order"),
        ("show me the invoice", "list-invoices"),
    ]:
        assert keys_of(client.tool(LIST, query=query))[0] == best, query
    assert client.tool(LIST, query="delete my account")["capabilities"] == []
    missed = client.tool(LIST, query="invoyce")
    assert (missed["capabilities"], "Did you mean invoices?" in missed["hint"]) == ([], True)
    narrow = gateway.client("shop.list-invoices", app="narrow").tool(LIST, query="refund my order")
    assert (narrow["capabilities"], "shop." in narrow["hint"]) == ([], False)


def test_a_search_sees_the_next_sync(shop):
    client = shop(SHOP, exclude=["listInvoices"]).client
    assert keys_of(client.tool(LIST, query="invoice")) == []
    shop(SHOP)
    assert keys_of(client.tool(LIST, query="invoice")) == ["list-invoices"]


def test_pages_under_wildcards_give_each_capability_once_and_read_only_themselves(gateway, shop, tmp_path):
    shop({f"/{number}": {"get": operation(f"op{number:02}")} for number in range(40)})
    written = ["a", "shop", "shop-old.x", "shop.extra", "zoo.a", "zoo.b.c"]
    declarations = [declaration(key, executor={"function": "frontdesk-backend-a"}) for key in [*written, "secret"]]
    gateway.cli("capability", "sync", write_file(tmp_path, *declarations))
    client = gateway.client("a", "shop", "shop-old.x", "shop.*", "shop.op07", "zoo.*", "zoo.b.*", app="paging")
    seen, cursor = [], None
    while True:
        gateway.emulator.calls.clear()
        page = client.tool(LIST, limit=7, cursor=cursor)
        assert gateway.emulator.calls.count("Query") <= 2
        seen += [capability["capabilityKey"] for capability in page["capabilities"]]
        cursor = page.get("nextCursor")
        if cursor is None:
            break
    assert seen == sorted([*written, *(f"shop.op{number:02}" for number in range(40))])


def test_granted_capabilities_are_tools_with_valid_names_and_true_hints(gateway, shop, server):
    client = shop(SHOP, tools=True).client
    tools = own_tools(client)
    names = [*tools, *tools["shop_list-orders"]["inputSchema"]["properties"]]
    assert [name for name in names if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name)] == []
    hints = {name: list(tools[f"shop_{name}"]["annotations"].values()) for name in ("list-orders", "delete-order")}
    assert hints == {"list-orders": [True, False, True, True], "delete-order": [False, True, False, True]}
    assert client.tool("shop_list-orders", page_size_=5) == {"ok": True}
    client.tool("shop.create-order", body='{"item": 1}')
    assert [(request.target, request.body) for request in server.requests] == [
        ("/v1/orders?page%5Bsize%5D=5", b""),
        ("/v1/orders", b'{"item":1}'),
    ]

    narrow = gateway.client("shop.list-invoices", app="narrow")
    assert list(own_tools(narrow)) == ["shop_list-invoices"]
    for name in ("shop_delete-order", "shop_missing"):
        assert "Unknown tool" in narrow.rpc("tools/call", {"name": name})["error"]["message"]
    shop(SHOP)
    assert own_tools(client) == {}


def test_a_call_reads_its_capability_along_with_its_key(gateway, shop):
    service = shop(SHOP, tools=True)
    service.result("list-invoices")
    gateway.emulator.calls.clear()
    service.result("list-invoices")
    service.client.tool("shop_list-invoices")
    service.client.tool(EXECUTE, capabilityKey="shop.list-invoices")
    assert [call for call in gateway.emulator.calls if "Get" in call] == ["BatchGetItem"] * 3


def test_tools_that_outgrow_one_reply_come_in_pages(shop, monkeypatch):
    client = shop(SHOP, tools=True).client
    everything = client.rpc("tools/list")["result"]["tools"]
    monkeypatch.setattr(named_tools, "MAX_LIST_BYTES", 1_000)
    pages = [client.rpc("tools/list")["result"]]
    while "nextCursor" in pages[-1]:
        pages.append(client.rpc("tools/list", {"cursor": pages[-1]["nextCursor"]})["result"])
    assert len(pages) > 1
    assert [tool for page in pages for tool in page["tools"]] == everything


def test_the_owner_sets_the_instructions_at_no_further_round_trip(gateway, tmp_path):
    fields = {"document": description(SHOP), "url": "https://127.0.0.1:9"}
    gateway.cli("capability", "sync", write_service(tmp_path, top_level={"instructions": "Search first.\n"}, **fields))
    client = gateway.client()
    assert client.rpc("initialize")["result"]["instructions"] == "Search first."
    gateway.emulator.calls.clear()
    client.rpc("initialize")
    client.rpc("tools/list")
    assert gateway.emulator.calls == ["BatchGetItem"] * 2
    gateway.cli("capability", "sync", write_service(tmp_path, file="other.yaml", name="b", **fields), "--prune")
    assert "instructions" in client.rpc("initialize")["result"]
    gateway.cli("capability", "sync", write_service(tmp_path, **fields), "--prune")
    assert "instructions" not in client.rpc("initialize")["result"]


def test_reading_a_task_can_wait_for_its_end(gateway, shop):
    service = shop(SHOP, mode="async", tools=True)
    task_id = json.loads(service.client.text("shop_list-invoices"))["taskId"]
    route = f"{API}/capabilities/shop.list-invoices/tasks/{task_id}"
    assert service.client.get(route, params={"waitSeconds": 0.2}).json()["status"] == "QUEUED"
    assert service.client.get(route, params={"waitSeconds": 21}).status_code == 400
    worker = threading.Timer(0.3, gateway.work)
    worker.start()
    task = service.client.tool(GET_TASK, capabilityKey="shop.list-invoices", taskId=task_id, waitSeconds=20)
    worker.join()
    assert task["result"] == {"ok": True}

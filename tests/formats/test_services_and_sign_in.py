"""Services, restricted keys, shared quotas, usage and sign-ins that an earlier version stored go on working."""

import pytest

from frontdesk.access.caller import ASSET_SERVICE, DATA_SERVICE
from frontdesk.web.paths import GATEWAY_MCP
from tests.access.support import as_json, outcome
from tests.services.test_mcp import sdk_server
from tests.signin.support import ORIGIN, Flow, site_of
from tests.support.capabilities import API
from tests.support.docs import provider_of
from tests.support.gateway import open_gateway, using_provider
from tests.support.samples import SAMPLES, SERVICES, load_stores, read
from tests.support.services import loopback_service


@pytest.fixture(params=sorted(SAMPLES.glob(f"*/{SERVICES}")), ids=lambda path: path.parent.name)
def stores(request):
    return request.param


@pytest.fixture
def ids(stores):
    return read(stores / "ids.json")


@pytest.fixture(scope="module")
def shop():
    with loopback_service() as running:
        yield running


@pytest.fixture(scope="module")
def crm_url():
    with sdk_server() as url:
        yield url


@pytest.fixture
def gateway(stores, ids, shop, crm_url, after):
    with open_gateway(url=ORIGIN) as opened, using_provider(opened, ids["issuer"]):
        load_stores(opened, stores, moved={f"{ids['shop']}/v1": f"{shop.url}/v1", ids["crm"]: crm_url})
        yield opened


@pytest.fixture
def site(gateway, tmp_path):
    return site_of(gateway, provider_of(tmp_path, {"index.md": "# Acme\n"}))


def put_order(client):
    return client.post(f"{API}/capabilities/shop.put-order/execute", json={"input": {"id": 7, "body": {"n": 1}}})


def test_services_are_found_and_called_without_another_sync(gateway, ids, shop):
    client = gateway.client_with(ids["key"])
    best, *_ = client.tool("frontdesk_list_open_capabilities", query="find a contact")["capabilities"]
    assert best["capabilityKey"] == "crm.find"
    assert client.text("crm_find", name="Zoë", region="Zürich") == "Zoë of acme in Zürich"
    assert put_order(client).json()["result"] == {"ok": True}
    assert shop.requests[-1][:2] == ("PUT", "/v1/orders/7")
    greeting = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    assert "Look up the contact first." in client.rpc("initialize", greeting)["result"]["instructions"]


def test_a_restricted_key_uses_only_what_it_names(gateway, ids):
    client = gateway.client_with(ids["restricted"])
    assert outcome(put_order(client)) == 200
    records = client.post(f"{API}/capabilities/{DATA_SERVICE}/execute", json={"input": {"action": "list"}})
    assert outcome(records) == (403, "CAPABILITY_NOT_GRANTED")


def test_usage_and_a_shared_quota_go_on_from_their_counts(gateway, ids):
    def usage():
        return {row["capabilityKey"]: (row["succeeded"], row["storedBytes"]) for row in as_json(gateway, "usage")}

    # The assets' bytes are those of a file and of an open upload.
    assert usage() == {"shop.put-order": (1, 0), DATA_SERVICE: (3, 6), ASSET_SERVICE: (0, 2 + 10)}
    assert as_json(gateway, "org", "list")[0]["quota"] == ["50/month"]
    client = gateway.client_with(ids["restricted"])
    assert [outcome(put_order(client)) for _ in range(3)] == [200, 200, (429, "QUOTA_EXCEEDED")]
    assert usage()["shop.put-order"] == (3, 0)


def test_a_deleted_records_versions_go_on(gateway):
    request = {"input": {"action": "put", "key": "gone", "value": 2}}
    reply = gateway.client(DATA_SERVICE, app="notes").post(f"{API}/capabilities/{DATA_SERVICE}/execute", json=request)
    assert reply.json()["result"]["version"] == 2


def test_an_open_upload_is_listed(gateway, ids):
    [upload] = gateway.client_with(ids["key"]).tool("frontdesk_list_uploads")["uploads"]
    assert (upload["uploadId"], upload["fileName"]) == (ids["upload"], "open.bin")


def test_a_clients_code_and_tokens_work_and_end_when_they_were_meant_to(site, ids, after):
    flow = Flow(site.browser(), ORIGIN + GATEWAY_MCP, {"client_id": ids["client"]}, ids["verifier"])
    assert "Helper" in flow.page().text
    assert outcome(site.ping(flow.exchange(ids["code"]).json()["access_token"])) == 200
    assert outcome(site.ping(ids["tokens"]["access_token"])) == 200
    after(3601)
    assert site.ping(ids["tokens"]["access_token"]).status_code == 401
    assert outcome(site.ping(flow.refresh(ids["tokens"]).json()["access_token"])) == 200


def test_a_rule_still_lets_one_person_in_and_a_removal_keeps_another_out(site, gateway, ids):
    assert [rule["id"] for rule in as_json(gateway, "rule", "list")] == [ids["rule"]]
    assert "ada@acme.example" in [person["name"] for person in as_json(gateway, "person", "list")]
    assert [site.ping(ids[name]).status_code for name in ["ada", "bob"]] == [200, 401]
    assert gateway.cli("rule", "remove", ids["rule"]).status == 0
    assert outcome(site.ping(ids["ada"])) == (401, "ACCESS_REMOVED")

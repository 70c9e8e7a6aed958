"""What earlier versions put in the tables, the queue and the data bucket goes on working."""

import httpx
import pytest

from frontdesk.access.caller import DATA_SERVICE
from frontdesk.access.keys import id_of
from frontdesk.web.paths import GATEWAY_API
from tests.access.support import as_json, outcome, ping
from tests.support.capabilities import EXECUTE, GET_TASK, succeeded
from tests.support.gateway import open_gateway
from tests.support.samples import KEYS, load_stores, read


@pytest.fixture
def gateway(sample, after):
    with open_gateway() as opened:
        load_stores(opened, sample)
        opened.functions["frontdesk-backend-shout"] = lambda event, _: succeeded(event["input"]["text"].upper())
        yield opened


@pytest.fixture
def ids(sample):
    return read(sample / "ids.json")


def test_keys_and_grants_work_and_end_when_they_were_meant_to(gateway, after):
    def refusals():
        outcomes = {name: outcome(ping(gateway.client_with(key))) for name, key in KEYS.items()}
        return {name: refusal[1] for name, refusal in outcomes.items() if refusal != 200}

    assert refusals() == {"revoked": "KEY_REVOKED"}
    after(3600)
    assert refusals() == {"revoked": "KEY_REVOKED", "agent-before-rotation": "KEY_EXPIRED"}
    listed = gateway.client_with(KEYS["app"]).tool("frontdesk_list_open_capabilities")["capabilities"]
    assert [capability["capabilityKey"] for capability in listed] == ["shout"]
    after(7200)
    assert refusals()["app"] == "KEY_EXPIRED"


def test_a_quota_goes_on_from_its_count(gateway):
    app = gateway.client_with(KEYS["app"])
    replies = [app.post(f"{GATEWAY_API}/capabilities/shout/execute", json={"input": {"text": "a"}}) for _ in range(18)]
    assert list(map(outcome, replies)) == [200] * 17 + [(429, "QUOTA_EXCEEDED")]


def test_the_commands_list_and_change_what_was_stored(gateway):
    organisations = {row["name"]: row["status"] for row in as_json(gateway, "org", "list")}
    assert organisations == {"acme": "active", "globex": "suspended"}
    assert {row["id"] for row in as_json(gateway, "key", "list")} == set(map(id_of, KEYS.values()))
    [record] = as_json(gateway, "audit", "--action", "key.revoke")
    assert (record["actor"], record["details"]["keyId"]) == ("admin:owner", id_of(KEYS["revoked"]))
    rotated = as_json(gateway, "key", "rotate", KEYS["app"])
    assert (rotated["label"], rotated["limits"], rotated["holder"]) == ("Web shop", ["20/month"], "web")
    assert gateway.cli("app", "suspend", "web", "--org", "acme").status == 0
    assert outcome(ping(gateway.client_with(rotated["key"]))) == (403, "SUSPENDED")


def test_a_finished_task_keeps_its_result_and_idempotency_key_and_a_queued_one_runs(gateway, ids):
    app = gateway.client_with(KEYS["app"])
    assert app.tool(GET_TASK, capabilityKey="shout", taskId=ids["queued"])["status"] == "QUEUED"
    assert gateway.work() == 1
    tasks = [app.tool(GET_TASK, capabilityKey="shout", taskId=ids[name]) for name in ("finished", "queued")]
    assert [(task["status"], task["result"]) for task in tasks] == [("SUCCEEDED", "DONE"), ("SUCCEEDED", "WAITING")]
    retried = app.tool(EXECUTE, capabilityKey="shout", input={"text": "done"}, idempotencyKey="order-1")
    assert retried["taskId"] == ids["finished"]
    assert "text" in app.tool_error(EXECUTE, capabilityKey="shout", input={})


def test_stored_tasks_are_listed(gateway, ids):
    assert {row["taskId"] for row in as_json(gateway, "task", "list", "--org", "acme")} == {
        ids["finished"],
        ids["queued"],
    }


def test_a_record_is_there_for_its_agent_and_the_admin(gateway):
    def data(holder, **action):
        return gateway.client_with(KEYS[holder]).tool(EXECUTE, capabilityKey=DATA_SERVICE, input=action)["result"]

    assert data("agent", action="get", key="diary")["value"] == {"café": 1.5}
    assert data("agent", action="put", key="diary", value=2, ifVersion=1)["version"] == 2
    assert [(owner["records"], owner["bytes"]) for owner in data("admin", action="summary")["owners"]] == [(1, 1)]


def test_an_asset_is_listed_downloaded_and_deleted(gateway, ids):
    app = gateway.client_with(KEYS["app"])
    [listed] = app.tool("frontdesk_list_assets")["assets"]
    assert (listed["assetId"], listed["title"], listed["metadata"]) == (ids["asset"], "Greeting", {"take": 2})
    url = app.tool("frontdesk_get_asset", assetId=ids["asset"])["downloadUrl"]
    assert httpx.get(url, trust_env=False).text == "hello"
    assert app.delete(f"{GATEWAY_API}/assets/{ids['asset']}").is_success
    assert app.tool("frontdesk_list_assets")["assets"] == []

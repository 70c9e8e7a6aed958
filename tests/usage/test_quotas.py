from concurrent.futures import ThreadPoolExecutor

import pytest
from werkzeug.wrappers import Response

from frontdesk.access.caller import ASSET_SERVICE, DATA_SERVICE
from frontdesk.access.docs_guard import docs_guard
from frontdesk.docs.app import docs_app
from frontdesk.web.paths import GATEWAY_MCP
from tests.access.support import ACME, DOCS, as_json, outcome, ping, problem_of, put_record, succeed
from tests.support.capabilities import API, EXECUTE
from tests.support.clients import Client, rpc_message
from tests.support.docs import provider_of
from tests.usage.support import everything, send_to_emulator, send_writes_twice

QUOTA = (429, "QUOTA_EXCEEDED")

pytestmark = pytest.mark.usefixtures("at")


def send_updates_twice(action, request):
    """DynamoDB ignores a repeated transaction by its token, and moto does not."""
    if action == "UpdateItem":
        return send_writes_twice(action, request)
    return None


def test_a_write_that_is_sent_again_counts_once_even_after_another_callers(gateway):
    client, other = gateway.client(DATA_SERVICE, limits={"day": 2}), gateway.client(DATA_SERVICE, agent="ada")
    succeed(gateway, "org", "limit", "acme", "--quota", "3/month")

    def lose_a_reply(action, request):
        if action == "UpdateItem" and b"_month" in request.get_data():
            gateway.emulator.intercept = None
            send_to_emulator(request)
            put_record(other)

    gateway.emulator.intercept = lose_a_reply
    assert put_record(client).json()["quotaRemaining"] == 1
    gateway.emulator.intercept = send_updates_twice
    assert put_record(client).json()["quotaRemaining"] == 0
    assert outcome(put_record(other)) == QUOTA


def test_a_refund_that_is_sent_again_counts_once(gateway):
    client = gateway.client(DATA_SERVICE, limits={"day": 9})
    succeed(gateway, "org", "limit", "acme", "--quota", "1/month")
    put_record(client)
    gateway.emulator.intercept = send_updates_twice
    assert outcome(put_record(client)) == QUOTA
    succeed(gateway, "org", "limit", "acme", "--quota", "99/month")
    assert put_record(client).json()["quotaRemaining"] == 7


def test_a_rate_limit_counts_a_write_that_is_sent_again_once(gateway):
    client = gateway.client(DATA_SERVICE, limits={"minute": 2})
    gateway.emulator.intercept = send_updates_twice
    assert [outcome(ping(client)) for _ in range(3)] == [200, 200, (429, "RATE_LIMITED")]


@pytest.mark.parametrize(
    ("mode", "arguments", "status"),
    [("async", {}, 502), ("async", {"idempotencyKey": "k"}, 503), ("sync", {"idempotencyKey": "k"}, 503)],
)
def test_a_task_counts_only_if_it_was_stored(gateway, offer, mode, arguments, status):
    job = offer(mode=mode)
    gateway.admin.directory.set_quota(ACME, {"day": 1})

    def fail_to_store(action, request):
        return Response("", 403) if action == "TransactWriteItems" else None

    def store_and_fail(action, request):
        if action != "TransactWriteItems" or "X-Repeat" in request.headers:
            return None
        gateway.emulator.intercept = None
        send_to_emulator(request)
        return Response("", 403)

    gateway.emulator.intercept = fail_to_store
    assert job.post(**arguments).status_code == status
    gateway.emulator.intercept = store_and_fail
    assert job.post(**arguments).json()["quotaRemaining"] == 0
    assert outcome(job.post()) == QUOTA


@pytest.mark.parametrize("period", ["hour", "month"])
def test_a_counter_does_not_grow_with_every_function_that_ever_wrote_to_it(gateway, at, monkeypatch, period):
    monkeypatch.setattr("frontdesk.access.write_marks.MIN_REMOVED", 2)
    client = gateway.client(DATA_SERVICE, limits={period: 99})
    for minute in range(4):
        at(f"2040-12-31T23:0{minute}:00")
        with ThreadPoolExecutor(1) as new_thread:
            new_thread.submit(put_record, client).result()
    [counters] = [item for item in everything(gateway) if f"_{period}" in item]
    assert counters.count('"mark_') == 2


def test_keys_share_their_apps_and_organisations_quotas_and_a_refusal_costs_nothing(gateway):
    first, second = (gateway.client(DATA_SERVICE, limits={"day": 9}) for _ in range(2))
    agent, stranger = gateway.client(DATA_SERVICE, agent="ada"), gateway.client(DATA_SERVICE, org="acme-2")
    succeed(gateway, "org", "limit", "acme", "--quota", "3/month")
    succeed(gateway, "app", "limit", "web", "--org", "acme", "--quota", "2/day")
    assert as_json(gateway, "app", "list", "--org", "acme")[0]["quota"] == ["2/day"]

    reply = put_record(first)
    assert reply.json()["quotaRemaining"] == 1
    assert reply.headers["ratelimit"] == '"key-day";r=8;t=3600, "app-day";r=1;t=3600, "organisation-month";r=2;t=3600'
    assert reply.headers["ratelimit-policy"] == '"key-day";q=9, "app-day";q=2, "organisation-month";q=3'
    assert [outcome(put_record(client)) for client in (second, first, agent, stranger)] == [200, QUOTA, 200, 200]
    assert problem_of(put_record(agent))["detail"] == "This organisation's quota is 3 calls per month."

    succeed(gateway, "org", "limit", "acme", "--quota", "none")
    succeed(gateway, "app", "limit", "web", "--org", "acme", "--quota", "none")
    assert put_record(first).json()["quotaRemaining"] == 7
    assert "quotaRemaining" not in put_record(agent).json()


def test_a_caller_whose_quota_is_used_up_can_still_connect_list_and_fetch_its_results(gateway, offer):
    job = offer(mode="async")
    gateway.admin.directory.set_quota(ACME, {"month": 1})
    task_id = job.start(idempotencyKey="k")
    refused = job.client.post(GATEWAY_MCP, json=execution("job"))
    assert (outcome(refused), refused.headers["retry-after"]) == (QUOTA, "3600")
    gateway.work()
    assert [method for method in ("initialize", "tools/list") if "error" in job.client.rpc(method)] == []
    assert outcome(job.client.get(f"{API}/capabilities")) == outcome(ping(job.client)) == 200
    assert (job.start(idempotencyKey="k"), job.outcome(task_id), len(job.events)) == (task_id, "SUCCEEDED", 1)


def execution(key):
    return rpc_message("tools/call", {"name": EXECUTE, "arguments": {"capabilityKey": key, "input": {}}})


def test_a_batch_keeps_the_results_of_the_calls_that_fitted(gateway, offer):
    job = offer()
    gateway.admin.directory.set_quota(ACME, {"day": 2})
    answers = job.client.post(GATEWAY_MCP, json=[execution("job")] * 3).json()
    assert ([answer["result"].get("isError", False) for answer in answers], len(job.events)) == (
        [False, False, True],
        2,
    )


@pytest.mark.parametrize("arguments", [{}, {"idempotencyKey": "k"}])
def test_a_sync_job_that_did_not_run_is_given_back(gateway, offer, arguments):
    job = offer({"status": "BUSY"}, {"status": "SUCCEEDED", "result": 1})
    gateway.admin.directory.set_quota(ACME, {"day": 1})
    assert [job.post(**arguments).status_code for _ in range(2)] + [job.post().status_code] == [503, 200, 429]


def test_parallel_calls_cannot_pass_a_shared_quota(gateway, offer):
    job = offer()
    gateway.admin.directory.set_quota(ACME, {"month": 5})
    with ThreadPoolExecutor(6) as pool:
        statuses = list(pool.map(lambda _: job.post().status_code, range(12)))
    assert (statuses.count(200), statuses.count(429), len(job.events)) == (5, 7, 5)


def test_a_quota_starts_again_and_its_old_counters_go(gateway, at):
    client = gateway.client(DATA_SERVICE)
    gateway.admin.directory.set_quota(ACME, {"day": 1})
    sizes = set()
    for day in ("07-01", "07-02", "07-03"):
        at(f"2041-{day}T12:00:00")
        assert [outcome(put_record(client)) for _ in range(2)] == [200, QUOTA]
        sizes.add(len(gateway.services.ledger.table.get(ACME.usage_key)))
    assert len(sizes) == 1


def test_storing_a_file_counts(gateway):
    client = gateway.client(ASSET_SERVICE, limits={"day": 2})
    client.tool("frontdesk_start_upload", fileName="a", size=1)
    files = [client.post(f"{API}/assets", files={"file": ("a.txt", b"hi")}) for _ in range(2)]
    assert [*map(outcome, files), outcome(client.get(f"{API}/assets"))] == [201, QUOTA, 200]


def test_in_private_docs_only_searches_and_page_reads_count(gateway, tmp_path):
    provider = provider_of(tmp_path, {"index.md": "# Home\n", "guide.md": "# Guide\n\nAbout quokkas.\n"})
    client = Client(docs_app(provider, guard=docs_guard(gateway.admin.environment)), key=gateway.key(DOCS))
    gateway.admin.directory.set_quota(ACME, {"day": 5})
    search = rpc_message("tools/call", {"name": "search_docs", "arguments": {"query": "quokkas"}})
    assert "r=3" in client.post("/mcp", json=[search, rpc_message("ping"), search]).headers["ratelimit"]
    assert client.get("/missing.md").status_code == 404
    paths = ["/guide.md", "/api/docs/search?q=guide", "/llms-full.txt", "/api/docs/pages/guide.json"]
    assert [outcome(client.get(path)) for path in paths] == [200, 200, 200, QUOTA]
    assert outcome(client.post("/mcp", json=search)) == QUOTA

    assert {outcome(client.get(path)) for path in ("/", "/llms.txt", "/api/docs/pages.json")} == {200}
    assert "guide" in client.text("list_pages")
    assert [(row["capabilityKey"], row["docsCalls"]) for row in as_json(gateway, "usage")] == [(DOCS, 5)]


def test_round_trips_of_each_kind_of_call(gateway, offer):
    def calls_for(request):
        gateway.emulator.calls.clear()
        request()
        return [call for call in gateway.emulator.calls if "Get" not in call]

    job = offer()
    assert calls_for(job.execute) == ["TransactWriteItems", "UpdateItem"]
    gateway.admin.directory.set_quota(ACME, {"day": 5})
    assert calls_for(job.execute) == ["UpdateItem", "TransactWriteItems", "UpdateItem"]
    assert calls_for(lambda: ping(job.client)) == []

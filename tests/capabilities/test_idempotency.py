import asyncio
import json
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import pytest
from werkzeug.wrappers import Response

from frontdesk.hosting.http import http_handler
from tests.support.capabilities import crash, echo
from tests.support.clients import lambda_event


def test_a_retry_gets_the_same_task_by_argument_or_header(gateway, offer):
    job = offer(mode="async")
    task_id = job.start({"a": 1, "b": 2}, idempotencyKey="order-7")
    for header in ("order-7", '"order-7"'):
        assert job.post({"b": 2, "a": 1}, {"Idempotency-Key": header}).json()["taskId"] == task_id
    assert job.post({}, {"Idempotency-Key": "order-7"}, idempotencyKey="order-8").status_code == 400
    gateway.work()
    offer(mode="async", inputSchema={"required": ["new"]})
    assert job.execute({"a": 1, "b": 2}, idempotencyKey="order-7")["result"] == {"a": 1, "b": 2}
    assert len(job.events) == 1


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_calls_that_race_run_one_job(gateway, offer, mode):
    job = offer(mode=mode)
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: job.post(idempotencyKey="once"), range(6)))
    gateway.work()
    assert [reply.status_code for reply in replies] == [200] * 6
    assert len(job.events) == 1


def test_a_key_is_refused_with_other_input_or_another_capability(offer):
    job, other = offer(mode="async"), offer(key="other", mode="async")
    job.start({"a": 1}, idempotencyKey="k")
    for reply in (job.post({"a": 2}, idempotencyKey="k"), other.post({"a": 1}, idempotencyKey="k")):
        assert (reply.status_code, reply.json()["code"]) == (422, "IDEMPOTENCY_KEY_REUSED")


def test_a_key_belongs_to_one_domain_and_ends_with_its_task(gateway, offer, clock):
    job = offer(mode="async")
    first = job.start(idempotencyKey="k")
    gateway.work()
    job.client = gateway.client("job")  # another key of the same app
    assert job.start(idempotencyKey="k") == first
    clock.advance(7 * 86_400 + 5)
    assert job.start({"other": "input"}, idempotencyKey="k") != first
    assert job.client.get(f"{job.path}/tasks/{first}").status_code == 404
    job.client = gateway.client("job", app="mobile")
    assert job.execute(idempotencyKey="k")["status"] == "QUEUED"


def test_a_header_on_the_mcp_route_does_not_join_different_calls(offer):
    job = offer(mode="async")
    job.client.headers["Idempotency-Key"] = "same"
    assert job.start() != job.start()


def test_a_sync_retry_gets_the_first_outcome(offer):
    job = offer(echo, {"status": "FAILED", "message": "No."}, crash, echo)
    for _ in range(2):
        assert job.execute({"a": 1}, idempotencyKey="good") == {"capabilityKey": "job"} | echo({"input": {"a": 1}})
        assert job.post(idempotencyKey="failed").json()["detail"] == "No."
        assert job.post(idempotencyKey="crashed").json()["code"] == "OUTCOME_UNKNOWN"
    assert len(job.events) == 3


@pytest.mark.parametrize(("first", "idempotent"), [({"status": "BUSY"}, False), (crash, True)])
def test_a_sync_retry_runs_when_that_is_safe(offer, first, idempotent):
    job = offer(first, echo, idempotent=idempotent)
    assert job.post(idempotencyKey="k").status_code >= 500
    assert job.post(idempotencyKey="k").json()["status"] == "SUCCEEDED"


def test_a_sync_result_is_returned_even_if_it_cannot_be_kept(gateway, offer):
    def finish(event):
        gateway.emulator.intercept = lambda action, request: Response('{"__type": "ResourceNotFoundException"}', 400)
        return echo(event)

    job = offer(finish)
    assert job.execute({"a": 1}, idempotencyKey="k")["result"] == {"a": 1}


@pytest.mark.parametrize("key", ["commande-é", "注文-7", "🎵", "voilà"])
def test_a_key_that_is_not_ascii_is_the_same_in_the_header_and_the_body(gateway, offer, key):
    job = offer(mode="async")
    task_id = job.start(idempotencyKey=key)
    route = f"{job.path}/execute"
    sent_as = [key.encode(), f'"{key}"'.encode()]
    if max(key) <= "\xff":
        sent_as.append(key.encode("latin-1"))  # as Python's and Node's own HTTP clients send it
    handler = http_handler(lambda: gateway.app)
    asyncio.set_event_loop(asyncio.new_event_loop())
    for header in sent_as:
        assert job.post(headers={"Idempotency-Key": header}).json()["taskId"] == task_id
        assert job.post(headers={"Idempotency-Key": header}, idempotencyKey=key).json()["taskId"] == task_id
    # API Gateway hands over a header as text, which it may have decoded as UTF-8 or as Latin-1.
    for text in (key, key.encode().decode("latin-1")):
        headers = {"Authorization": job.client.headers["authorization"], "Idempotency-Key": text}
        reply = handler(lambda_event("POST", route, {"input": {}}, headers), None)
        assert json.loads(b64decode(reply["body"]))["taskId"] == task_id

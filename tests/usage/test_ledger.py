from concurrent.futures import ThreadPoolExecutor

import pytest

from frontdesk.access.caller import DATA_SERVICE
from frontdesk.capabilities.executors.dispatcher import Dispatcher
from tests.access.support import RECORDS, WEB, dynamodb_fails, ping, put_record
from tests.support.capabilities import crash, echo, succeeded
from tests.usage.support import outcomes, send_writes_twice

FAILED = {"status": "FAILED", "error": {"code": "NO_STOCK", "message": "Sold out."}}
WAYS = {"sync": ({}, {}), "sync with a key": ({}, {"idempotencyKey": "k"}), "async": ({"mode": "async"}, {})}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("reply", "counter"),
    [
        (echo, "succeeded"),
        (succeeded("x" * 100_000), "succeeded"),
        (FAILED, "failed"),
        (crash, "outcomeUnknown"),
        (None, "notRun"),
    ],
    ids=["small", "large", "failed", "crashed", "missing"],
)
def test_each_outcome_counts_once_even_if_every_write_is_sent_twice(gateway, offer, way, reply, counter):
    fields, arguments = WAYS[way]
    job = offer(reply, **fields)
    if reply is None:
        gateway.functions.clear()
    gateway.emulator.intercept = send_writes_twice
    job.client.call("frontdesk_execute_open_capability", capabilityKey="job", input={}, **arguments)
    gateway.work()
    gateway.sweep()
    gateway.emulator.intercept = None
    assert outcomes(gateway) == {counter: 1}


def test_retries_refusals_and_reads_are_not_executions(gateway, offer):
    job = offer(mode="async", inputSchema={"type": "object", "properties": {"n": {"type": "integer"}}})
    [task_id] = {job.start(idempotencyKey="k") for _ in range(2)}
    assert job.post({"n": "one"}).status_code == 400
    assert outcomes(gateway) == {}
    gateway.work()
    job.start(idempotencyKey="k")
    job.task(task_id)
    ping(job.client)
    assert (outcomes(gateway), len(job.events)) == ({"succeeded": 1}, 1)


def test_a_job_that_is_sent_again_and_a_repeated_callback_count_once(gateway, offer, clock):
    job = offer(crash, {"status": "RUNNING"}, mode="async", idempotent=True)
    job.start()
    gateway.work()
    clock.advance(4)
    gateway.work()
    assert [job.call_back(job.events[1], succeeded(7)).status_code for _ in range(2)] == [200, 200]
    assert outcomes(gateway) == {"succeeded": 1}


def test_a_task_that_is_ended_early_counts_by_whether_it_started(gateway, offer):
    job = offer({"status": "RUNNING"}, mode="async")
    started = job.start()
    gateway.work()
    job.cancel(started)
    job.cancel(job.start())
    job.start()
    gateway.admin.directory.withdraw(WEB, ["job"])
    gateway.work()
    assert (outcomes(gateway), len(job.events)) == ({"outcomeUnknown": 1, "notRun": 2}, 1)


def test_a_sync_job_whose_function_dies_is_counted_as_unknown(gateway, offer, monkeypatch):
    job = offer()
    monkeypatch.setattr(Dispatcher, "execute", lambda *_: 1 / 0)
    assert job.post().status_code == 500
    assert outcomes(gateway) == {"outcomeUnknown": 1}


def test_a_caller_gets_its_result_even_if_the_outcome_cannot_be_counted(gateway, offer):
    job = offer()
    gateway.emulator.intercept = lambda action, _: action == "UpdateItem" and dynamodb_fails("InternalFailure")
    assert job.execute({"n": 1})["result"] == {"n": 1}
    assert outcomes(gateway) == {"outcomeUnknown": 1}


def test_the_data_service_counts_its_refusals_as_failures(gateway):
    client = gateway.client(DATA_SERVICE)
    put_record(client)
    client.post(RECORDS, json={"input": {"action": "get", "key": "missing"}})
    assert outcomes(gateway) == {"succeeded": 1, "failed": 1}


def test_parallel_calls_all_count(gateway, offer):
    job = offer()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: job.execute(), range(12)))
    assert outcomes(gateway) == {"succeeded": 12}

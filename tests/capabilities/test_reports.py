"""How a backend's report is read, and what the caller and the owner are told when there is none."""

import json
import logging

import pytest
from werkzeug.wrappers import Response

from frontdesk import trace
from tests.support.capabilities import crash, succeeded
from tests.support.clients import Client
from tests.support.gateway_tools import call_tool
from tests.support.processes import free_port

CUT_EMOJI = "Done \ud83c"
RUNNING = {"status": "RUNNING"}


def failed(error, **fields):
    return {"status": "FAILED", "error": error} | fields


CLEAR_OUTCOMES = [
    (succeeded(7) | {"progress": 100}, {"result": 7}),
    (succeeded(7) | {"progress": float("nan"), "message": {"a": 1}}, {"result": 7}),
    (succeeded(7) | {"requestId": "r1", "data": 1, CUT_EMOJI: 1}, {"result": 7}),
    (succeeded(7) | {"message": CUT_EMOJI, "state": "x" * 9_000, "pollAfterSeconds": 5}, {"result": 7}),
    (succeeded(7) | {"error": {"message": "A retry was needed."}}, {"result": 7}),
    (succeeded([CUT_EMOJI, "🎵"]), {"result": ["Done \ufffd", "🎵"]}),
    ({"status": "SUCCEEDED", "durationMs": 12}, {"result": None}),
    (failed({"code": "Not Found", "message": "No."}), {"error": {"code": "NOT_FOUND", "message": "No."}}),
    (failed({"code": 404, "trace": []}, message="Gone."), {"error": {"code": "404", "message": "Gone."}}),
    (failed({"code": "x" * 99, "message": CUT_EMOJI}), {"error": {"code": "x" * 64, "message": "Done \ufffd"}}),
    (failed({"code": None, "message": "No."}, result=1), {"error": {"code": "CAPABILITY_FAILED", "message": "No."}}),
    (failed([1], progress=-1), {"error": {"code": "CAPABILITY_FAILED", "message": "The capability failed."}}),
]


@pytest.mark.parametrize("by_callback", [False, True])
def test_a_clear_outcome_is_kept_whatever_its_other_fields_hold(gateway, offer, by_callback):
    job = offer(mode="async")
    for report, expected in CLEAR_OUTCOMES:
        job.replies = [RUNNING if by_callback else report]
        task_id = job.start()
        gateway.work()
        if by_callback:
            assert [job.call_back(job.events[-1], report).status_code for _ in range(2)] == [200, 200]
        task = job.task(task_id)
        assert task.items() >= (expected | {"status": report["status"]}).items(), task


def test_the_official_client_gets_a_sync_outcome_with_invalid_side_fields(gateway, offer):
    job = offer(
        succeeded(7) | {"progress": 100, "message": CUT_EMOJI, "extra": 1},
        failed({"code": "Not Found", "message": "no such order"}),
    )
    is_error, text = call_tool(gateway.app, job.client, "execute_open_capability", capabilityKey="job")
    assert (is_error, json.loads(text)["result"]) == (False, 7)
    assert call_tool(gateway.app, job.client, "execute_open_capability", capabilityKey="job") == (
        True,
        "no such order. The capability reported this failure (NOT_FOUND).",
    )


def test_a_callback_that_is_cut_inside_a_character_or_starts_with_a_bom_counts(gateway, offer):
    job = offer(RUNNING, mode="async")
    task_id = job.start()
    gateway.work()
    task = job.events[0]["task"]
    body = b'\xef\xbb\xbf{"status": "SUCCEEDED", "result": 7, "message": "\xf0\x9f"}'
    assert Client(gateway.app, key=task["token"]).post(task["callbackUrl"], content=body).status_code == 200
    assert job.task(task_id)["result"] == 7


def test_a_running_job_is_still_polled_when_its_progress_is_invalid(gateway, offer, clock, caplog):
    job = offer(RUNNING | {"pollAfterSeconds": -1, "progress": 50, "eta": "secret"}, succeeded(7), mode="async")
    task_id = job.start()
    gateway.work()
    clock.advance(2)
    gateway.work()
    assert job.task(task_id)["result"] == 7
    [warning] = [record.getMessage() for record in caplog.records if "was ignored" in record.getMessage()]
    assert ("progress" in warning, "eta" in warning, "secret" in warning) == (True, True, False)


def test_a_report_whose_meaning_is_in_doubt_is_not_guessed_at(offer):
    reports = [{"status": "SUCCEEDED", name: 7} for name in ("Result", "results", "output", "body")]
    reports += [{"status": "BUSY", "result": 7}, {"status": ["SUCCEEDED"]}, {"result": 7}]
    job = offer(*reports)
    assert {job.post().json()["code"] for _ in reports} == {"OUTCOME_UNKNOWN"}


def test_a_crash_is_not_called_a_timeout(gateway, offer):
    now, later = offer(crash), offer(crash, key="later", mode="async")
    task_id = later.start()
    gateway.work()
    texts = [
        call_tool(gateway.app, now.client, "execute_open_capability", capabilityKey="job")[1],
        *(now.post(idempotencyKey="k").json()["detail"] for _ in range(2)),
        later.task(task_id)["error"]["message"],
    ]
    assert [("crashed" in text, "in time" in text) for text in texts] == [(True, False)] * 4


def test_a_backend_that_is_down_is_a_fault_and_one_that_is_busy_or_says_no_is_not(gateway, offer):
    def is_fault(job):
        assert job.post().is_error
        return gateway.log[-1].get("fault", False)

    assert is_fault(offer(executor={"url": f"https://127.0.0.1:{free_port()}/"}))
    assert is_fault(offer(executor={"function": "frontdesk-backend-missing"}))
    assert is_fault(offer(crash))
    assert not is_fault(offer({"status": "BUSY"}))
    assert not is_fault(offer(failed("No.")))
    job = offer()
    unreachable = Response("{}", 502, {"X-Amzn-ErrorType": "ENILimitReachedException"})
    gateway.emulator.intercept = lambda action, request: unreachable if request.path.endswith("/invocations") else None
    assert is_fault(job)


def test_the_workers_log_line_says_whose_job_it_was_and_how_it_went(gateway, offer):
    down = {"executor": {"url": f"https://127.0.0.1:{free_port()}/"}}
    for reply, fields, outcome, is_fault in [
        (succeeded(7), {}, "SUCCEEDED", False),
        (failed({"code": "NO_CREDIT"}), {}, "NO_CREDIT", False),
        (crash, {}, "OUTCOME_UNKNOWN", True),
        (None, down, "QUEUED", True),
    ]:
        task_id = offer(reply, mode="async", **fields).start()
        facts = trace.begin()
        gateway.work()
        expected = {"task": task_id, "organisation": "acme", "capability": "job", "outcome": outcome}
        assert (facts.items() >= expected.items(), facts.get("fault", False)) == (True, is_fault), facts


def test_a_task_that_the_sweep_fails_is_a_fault_with_a_log_line(gateway, offer, clock, caplog):
    task_id = offer(RUNNING, mode="async", deadlineSeconds=100).start()
    gateway.work()
    clock.advance(102)
    facts = trace.begin()
    gateway.sweep()
    [line] = [record for record in caplog.records if record.levelno == logging.ERROR]
    assert (line.task, line.organisation, line.capability) == (task_id, "acme", "job")
    assert (line.outcome, facts["fault"]) == ("DEADLINE_EXCEEDED", True)


def test_every_event_names_the_stack(gateway, offer, clock):
    job = offer(RUNNING | {"pollAfterSeconds": 1}, mode="async")
    task_id = job.start()
    gateway.work()
    clock.advance(2)
    gateway.work()
    job.cancel(task_id)
    gateway.work()
    assert set(job.actions) == {"start", "poll", "cancel"}
    assert {event["stack"] for event in job.events} == {gateway.admin.stack.name}

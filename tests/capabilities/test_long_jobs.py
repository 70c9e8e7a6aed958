"""Jobs that outlast a call: polling and callbacks."""

import json

import pytest

from tests.support.capabilities import API, crash, succeeded
from tests.support.clients import Client

ACCEPTED = {"status": "RUNNING"}
POLL_ME = ACCEPTED | {"pollAfterSeconds": 30, "state": {"job": 7}, "progress": 0.25, "message": "Mixing"}


def run_to_the_end(gateway, clock):
    while gateway.work():
        clock.advance(32)


def test_a_backend_is_polled_when_it_asks_with_its_own_state(gateway, offer, clock):
    job = offer(POLL_ME, crash, succeeded("done"), mode="async")
    task_id = job.start({"a": 1})
    gateway.work()
    clock.advance(20)
    assert gateway.work() == 0
    assert job.task(task_id).items() >= {"status": "RUNNING", "progress": 0.25, "message": "Mixing"}.items()
    assert "state" not in job.task(task_id)
    clock.advance(12)
    run_to_the_end(gateway, clock)
    assert (job.actions, job.task(task_id)["result"]) == (["start", "poll", "poll"], "done")
    assert ("input" in job.events[-1], job.events[-1]["task"]["state"]) == (False, {"job": 7})


def test_polling_ends_at_the_deadline_and_the_backend_is_told(gateway, offer, clock):
    job = offer(POLL_ME, mode="async", deadlineSeconds=100)
    task_id = job.start()
    run_to_the_end(gateway, clock)
    assert (job.outcome(task_id), job.actions[-2:]) == ("DEADLINE_EXCEEDED", ["poll", "cancel"])


def test_a_wait_past_the_deadline_is_cut_short(gateway, offer, clock):
    job = offer(POLL_ME | {"pollAfterSeconds": 1e9}, succeeded("done"), mode="async", deadlineSeconds=100)
    task_id = job.start()
    gateway.work()
    clock.advance(60)
    gateway.work()
    assert job.outcome(task_id) == "SUCCEEDED"


@pytest.mark.parametrize("during_the_call", [False, True])
def test_a_polled_backend_hears_of_a_cancellation(gateway, offer, clock, during_the_call):
    job = offer(lambda event: (during_the_call and job.cancel(event["jobId"]), POLL_ME)[1], mode="async")
    task_id = job.start()
    gateway.work()
    job.cancel(task_id)
    run_to_the_end(gateway, clock)
    assert (job.actions, job.events[-1]["task"]["state"]) == (["start", "cancel"], {"job": 7})


def test_polls_go_on_when_a_reply_does_not_ask_again(gateway, offer, clock):
    job = offer(POLL_ME, ACCEPTED | {"progress": 0.5}, succeeded("done"), mode="async")
    task_id = job.start()
    run_to_the_end(gateway, clock)
    assert (job.actions, job.outcome(task_id)) == (["start", "poll", "poll"], "SUCCEEDED")


def test_a_job_outlasts_an_outage_of_its_polls(gateway, offer, clock):
    job = offer(POLL_ME, *[crash] * 21, succeeded("done"), mode="async", deadlineSeconds=86_400)
    task_id = job.start()
    while gateway.work():
        clock.advance(302)
    assert (job.outcome(task_id), job.actions.count("start")) == ("SUCCEEDED", 1)


def test_a_running_job_stays_with_the_backend_that_started_it(gateway, offer, clock):
    job, successor = offer(POLL_ME, succeeded("done"), mode="async"), offer(key="successor")
    task_id = job.start()
    gateway.work()
    offer(executor={"function": "frontdesk-backend-successor"}, mode="sync")
    gateway.functions["frontdesk-backend-job"] = job.backend
    clock.advance(32)
    gateway.work()
    assert (job.task(task_id)["result"], successor.events) == ("done", [])


def test_a_polled_backend_is_told_when_its_capability_is_removed(gateway, offer, clock):
    job = offer(POLL_ME, mode="async")
    task_id = job.start()
    gateway.work()
    gateway.cli("capability", "remove", "job")
    clock.advance(32)
    run_to_the_end(gateway, clock)
    assert (job.outcome(task_id), job.actions) == ("CAPABILITY_WITHDRAWN", ["start", "cancel"])


@pytest.mark.parametrize("fault", ["the worker is lost", "no report", "busy"])
def test_a_job_that_has_called_back_is_waited_for_though_its_call_failed(gateway, offer, clock, fault):
    def start(event):
        job.call_back(event, ACCEPTED)
        if fault == "the worker is lost":
            clock.advance(90)
            gateway.sweep()
        return {"status": "BUSY"} if fault == "busy" else None

    job = offer(start, mode="async", timeoutSeconds=25)
    task_id = job.start()
    run_to_the_end(gateway, clock)
    assert job.call_back(job.events[0], succeeded("paid for")).status_code == 200
    assert (job.task(task_id)["result"], job.actions) == ("paid for", ["start"])


def test_a_function_that_crashes_after_reporting_progress_fails_at_once(gateway, offer):
    job = offer(lambda event: job.call_back(event, ACCEPTED) and crash(event), mode="async")
    task_id = job.start()
    gateway.work()
    assert job.outcome(task_id) == "OUTCOME_UNKNOWN"


def test_callbacks_report_progress_then_one_result(gateway, offer):
    job = offer(ACCEPTED, mode="async")
    task_id = job.post(headers={"Host": "elsewhere.example"}).json()["taskId"]
    gateway.work()
    [event] = job.events
    assert event["task"]["callbackUrl"] == f"http://localhost{API}/callbacks/{task_id}"
    assert job.call_back(event, ACCEPTED | {"progress": 0.5}).json() == {"taskId": task_id, "status": "RUNNING"}
    assert job.task(task_id)["progress"] == 0.5
    large = "x" * 50_000
    reports = [succeeded(large), succeeded(large), succeeded(large + "y"), {"status": "FAILED"}, ACCEPTED]
    assert [job.call_back(event, report).status_code for report in reports] == [200, 200, 409, 409, 409]
    assert job.client.get(f"{job.path}/tasks/{task_id}").json()["result"] == large


@pytest.mark.parametrize("reply", [ACCEPTED, POLL_ME, succeeded("second"), None])
def test_a_callback_that_overtakes_the_reply_stands(gateway, offer, clock, reply):
    job = offer(lambda event: job.call_back(event, succeeded("first")) and reply, mode="async", idempotent=True)
    task_id = job.start()
    run_to_the_end(gateway, clock)
    assert (job.task(task_id)["result"], job.actions) == ("first", ["start"])


@pytest.mark.parametrize("ending", ["CANCELLED", "DEADLINE_EXCEEDED"])
def test_a_callback_to_an_ended_task_is_told_to_stop(gateway, offer, clock, ending):
    job = offer(ACCEPTED, mode="async", deadlineSeconds=600)
    task_id = job.start()
    gateway.work()
    clock.advance(590)
    gateway.sweep()
    assert (gateway.work(), job.outcome(task_id)) == (0, "RUNNING")
    job.cancel(task_id) if ending == "CANCELLED" else clock.advance(12)
    refusal = job.call_back(job.events[0], succeeded("late"))
    gateway.work()
    assert (refusal.status_code, refusal.json()["code"]) == (409, "TASK_FINISHED")
    assert (job.outcome(task_id), job.actions) == (ending, ["start"])


def test_a_token_is_good_for_its_own_task_alone_and_is_not_stored(gateway, offer):
    job = offer(ACCEPTED, mode="async")
    task_id, _ = job.start(), job.start()
    gateway.work()
    mine, other = job.events
    token, api_key = other["task"]["token"], job.client.headers["authorization"].removeprefix("Bearer ")
    for wrong in (token, api_key, "guess"):
        assert job.call_back(mine, succeeded("forged"), wrong).status_code == 401
    assert Client(gateway.app).post(mine["task"]["callbackUrl"], json=ACCEPTED).status_code == 401
    assert gateway.client_with(token).get(f"{API}/capabilities").status_code == 401
    assert job.outcome(task_id) == "RUNNING"
    stored = gateway.services.dynamodb.scan(TableName=gateway.services.settings.work_table)["Items"]
    everything = json.dumps([stored, gateway.log, gateway.audit()])
    assert (other["jobId"] in everything, token in everything) == (True, False)


def test_a_bad_report_names_its_fault_and_changes_nothing(gateway, offer):
    job = offer(ACCEPTED, mode="async")
    task_id = job.start()
    gateway.work()
    for report, named in [
        ({"status": "DONE"}, "status"),
        ({"status": "SUCCEEDED", "output": 1}, "output"),
        (ACCEPTED | {"progress": 50}, "progress"),
        (ACCEPTED | {"state": "x" * 9_000}, "state"),
        (ACCEPTED | {"result": 1}, "result"),
        (ACCEPTED | {"error": {"message": "No."}}, "error"),
        (POLL_ME, "pollAfterSeconds"),
    ]:
        reply = job.call_back(job.events[0], report)
        assert (reply.status_code, named in reply.json()["detail"]) == (400, True)
    assert job.outcome(task_id) == "RUNNING"

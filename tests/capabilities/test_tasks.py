"""Tasks through queues that repeat and lose messages, and workers and storage that fail."""

import json
import os

import httpx
import pytest
from werkzeug.wrappers import Response

from frontdesk.access.caller import ASSET_SERVICE
from frontdesk.gateway.background import work
from tests.support.capabilities import crash, echo, succeeded

BUSY = {"status": "BUSY"}


def take_messages(gateway):
    sqs, queue = gateway.services.client("sqs"), gateway.services.settings.task_queue_url
    messages = sqs.receive_message(QueueUrl=queue, MaxNumberOfMessages=10).get("Messages", [])
    for message in messages:
        sqs.delete_message(QueueUrl=queue, ReceiptHandle=message["ReceiptHandle"])
    return [message["Body"] for message in messages]


def deliver(gateway, *bodies, seconds_left=900):
    """Returns the positions of the messages that failed."""
    event = {"Records": [{"messageId": str(number), "body": body} for number, body in enumerate(bodies)]}
    return [int(item["itemIdentifier"]) for item in work(gateway.services, event, seconds_left)["batchItemFailures"]]


def refusal(code):
    return Response(json.dumps({"__type": code}), 400)


def test_a_task_is_queued_then_runs_then_expires(gateway, offer, clock):
    seen = []
    job = offer(lambda event: seen.append(job.outcome(event["jobId"])) or echo(event), mode="async")
    queued = job.execute({"a": 1})
    assert queued.keys() == {"capabilityKey", "taskId", "status", "pollAfterSeconds", "createdAt", "updatedAt"}
    gateway.work()
    done = job.task(queued["taskId"])
    assert [queued["status"], *seen, done["status"], done["result"]] == ["QUEUED", "RUNNING", "SUCCEEDED", {"a": 1}]
    clock.advance(7 * 86_400 - 60)
    assert job.task(queued["taskId"]) == done
    clock.advance(120)
    assert job.client.get(f"{job.path}/tasks/{queued['taskId']}").status_code == 404


def test_another_domains_task_looks_absent(gateway, offer):
    job, other = offer(mode="async"), offer(key="other", mode="async")
    task_id = job.start()
    absent = job.client.get(f"{job.path}/tasks/{task_id[:-16]}{'0' * 16}").json()["code"]
    for who in ({"app": "mobile"}, {"agent": "ada"}, {"admin": True}, {"org": "rival"}):
        stranger = gateway.client("job", **who)
        assert stranger.get(f"{job.path}/tasks/{task_id}").json()["code"] == absent == "TASK_NOT_FOUND"
        assert stranger.post(f"{job.path}/tasks/{task_id}/cancel").json()["code"] == absent
    assert other.client.get(f"{other.path}/tasks/{task_id}").json()["code"] == absent
    assert job.outcome(task_id) == "QUEUED"


def test_a_message_delivered_during_and_after_the_call_runs_nothing(gateway, offer):
    job = offer(lambda event: succeeded(deliver(gateway, body)), mode="async")
    task_id = job.start()
    [body] = take_messages(gateway)
    assert deliver(gateway, body, body) == []
    assert (job.task(task_id)["result"], len(job.events)) == ([], 1)


def test_the_sweep_makes_up_for_a_queue_that_was_down(gateway, offer, clock):
    job = offer(mode="async")
    gateway.emulator.intercept = lambda action, request: refusal("AccessDenied") if action == "SendMessage" else None
    task_id = job.start()
    gateway.emulator.intercept = None
    assert gateway.work() == 0
    clock.advance(62)
    gateway.sweep()
    assert (gateway.work(), job.outcome(task_id)) == (1, "SUCCEEDED")


def test_a_message_far_back_in_the_queue_still_counts_after_a_sweep(gateway, offer, clock):
    job = offer(mode="async")
    task_id = job.start()
    [first] = take_messages(gateway)
    clock.advance(62)
    gateway.sweep()
    deliver(gateway, first)
    assert (job.outcome(task_id), gateway.work(), len(job.events)) == ("SUCCEEDED", 1, 1)


def test_a_task_whose_messages_never_get_through_fails_in_the_end(gateway, offer, clock):
    job = offer(mode="async")
    task_id = job.start()
    clock.advance(6 * 3600 + 2)
    gateway.sweep()
    assert json.loads(gateway.cli("task", "show", task_id).out)["error"]["code"] == "BACKEND_UNAVAILABLE"
    gateway.work()
    assert job.events == []


def test_a_job_that_did_not_start_is_tried_again_after_its_wait(gateway, offer, clock):
    job = offer(BUSY | {"retryAfterSeconds": 100}, BUSY, echo, mode="async")
    task_id = job.start()
    for seconds, calls, status in [(0, 1, "QUEUED"), (50, 1, "QUEUED"), (52, 2, "QUEUED"), (6, 3, "SUCCEEDED")]:
        clock.advance(seconds)
        gateway.work()
        assert (len(job.events), job.outcome(task_id)) == (calls, status)
    assert job.call_back(job.events[0], succeeded("late")).status_code == 401


@pytest.mark.parametrize(
    ("reply", "idempotent", "calls", "code"),
    [
        (crash, False, 1, "OUTCOME_UNKNOWN"),
        (crash, True, 3, "OUTCOME_UNKNOWN"),
        (BUSY, False, 20, "BACKEND_UNAVAILABLE"),
    ],
)
def test_only_what_is_safe_is_sent_again_and_not_for_ever(gateway, offer, clock, reply, idempotent, calls, code):
    job = offer(reply, mode="async", idempotent=idempotent)
    task_id = job.start()
    while gateway.work():
        clock.advance(302)
    assert (job.outcome(task_id), len(job.events)) == (code, calls)
    assert {event["jobId"] for event in job.events} == {task_id}
    assert "frontdesk-backend" not in json.dumps(job.task(task_id))


@pytest.mark.parametrize(("idempotent", "outcome"), [(False, "OUTCOME_UNKNOWN"), (True, "second")])
def test_a_worker_whose_lease_ran_out_records_nothing(gateway, offer, clock, idempotent, outcome):
    def stall(event):
        clock.advance(90)
        gateway.sweep()
        return succeeded("stale")

    job = offer(stall, succeeded("second"), mode="async", idempotent=idempotent, timeoutSeconds=25)
    task_id = job.start()
    gateway.work()
    clock.advance(4)
    gateway.work()
    assert job.task(task_id).get("result", job.outcome(task_id)) == outcome
    assert len(job.events) == 1 + idempotent


def test_writes_that_succeed_and_are_then_sent_again_still_count(gateway, offer):
    """botocore repeats a request whose answer was lost, and its condition then fails against its own result."""
    job = offer({"status": "RUNNING", "pollAfterSeconds": 0}, mode="async")

    def send_twice(action, request):
        if action not in {"PutItem", "TransactWriteItems"} or "X-Repeat" in request.headers:
            return None
        headers, body = dict(request.headers) | {"X-Repeat": "1"}, request.get_data()
        first, second = (httpx.post(request.url, headers=headers, content=body, trust_env=False) for _ in range(2))
        assert first.status_code == 200
        return Response(second.content, second.status_code)

    gateway.emulator.intercept = send_twice
    task_id = job.start()
    deliver(gateway, *take_messages(gateway))
    assert (job.actions, job.outcome(task_id)) == (["start"], "RUNNING")
    assert gateway.emulator.calls.count("SendMessage") == 2


@pytest.mark.parametrize("readable", [True, False])
def test_a_task_that_was_stored_without_an_answer_is_not_said_to_be_safe_to_retry(gateway, offer, clock, readable):
    job, stored = offer(mode="async"), []

    def lose_the_answer(action, request):
        if action == "TransactWriteItems" and "X-Repeat" not in request.headers:
            headers = dict(request.headers) | {"X-Repeat": "1"}
            stored.append(httpx.post(request.url, headers=headers, content=request.get_data(), trust_env=False))
            return refusal("InternalFailure")
        return refusal("ResourceNotFoundException") if stored and not readable else None

    gateway.emulator.intercept = lose_the_answer
    reply = job.post()
    gateway.emulator.intercept = None
    assert (reply.status_code, "Retry-After" in reply.headers) == (200 if readable else 502, False)
    clock.advance(62)
    gateway.sweep()
    gateway.work()
    assert (job.outcome(reply.json()["taskId"]), len(job.events)) == ("SUCCEEDED", 1)


def test_a_job_is_not_sent_again_once_its_owner_says_that_it_is_not_idempotent(gateway, offer, clock):
    job = offer(crash, mode="async", idempotent=True)
    task_id = job.start()
    gateway.work()
    corrected = offer(mode="async", idempotent=False)
    clock.advance(4)
    gateway.work()
    assert (job.outcome(task_id), corrected.events) == ("OUTCOME_UNKNOWN", [])


def test_a_result_outlasts_a_short_storage_fault(gateway, offer):
    def finish(event):
        faults = [refusal("ResourceNotFoundException")]
        write = "TransactWriteItems"
        gateway.emulator.intercept = lambda action, request: faults.pop() if faults and action == write else None
        return echo(event)

    job = offer(finish, mode="async")
    task_id = job.start()
    gateway.work()
    assert (job.outcome(task_id), len(job.events)) == ("SUCCEEDED", 1)


def test_a_batch_reports_only_the_messages_that_failed(gateway, offer):
    job = offer(mode="async")
    task_id = job.start()
    [body] = take_messages(gateway)
    assert (deliver(gateway, body, seconds_left=40), job.events) == ([0], [])
    newer = json.dumps(json.loads(body) | {"version": 2})
    expired = json.dumps(json.loads(body) | {"taskId": f"task_{os.urandom(24).hex()}"})
    assert deliver(gateway, "not json", newer, expired, body) == [0, 1]
    assert job.outcome(task_id) == "SUCCEEDED"


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (["grant", "revoke", "job", "--org", "acme"], "NOT_GRANTED"),
        (["org", "suspend", "acme"], "NOT_GRANTED"),
        (["capability", "remove", "job"], "CAPABILITY_WITHDRAWN"),
    ],
)
def test_access_is_checked_again_before_a_task_runs(gateway, offer, command, code):
    job = offer(mode="async")
    task_id = job.start()
    assert gateway.cli(*command).status == 0
    gateway.work()
    assert (json.loads(gateway.cli("task", "show", task_id).out)["error"]["code"], job.events) == (code, [])


def test_a_task_that_names_an_asset_still_needs_the_asset_grant_when_it_starts(gateway, offer):
    job = offer(mode="async", inputSchema={"properties": {"source": {"format": "asset-id"}}})
    job.client = gateway.client("job", ASSET_SERVICE)
    asset = job.client.tool("frontdesk_create_asset", fileName="a.txt", mimeType="text/plain", contentBase64="aGk=")
    tasks = [job.start({"source": asset["assetId"]}), job.start()]
    assert gateway.cli("grant", "revoke", ASSET_SERVICE, "--org", "acme").status == 0
    gateway.work()
    assert ([*map(job.outcome, tasks)], len(job.events)) == (["NOT_GRANTED", "SUCCEEDED"], 1)


def test_a_task_waits_when_its_grant_cannot_be_checked(gateway, offer, clock):
    job = offer(mode="async")
    task_id = job.start()
    down = refusal("ResourceNotFoundException")
    gateway.emulator.intercept = lambda action, request: down if action == "BatchGetItem" else None
    gateway.work()
    gateway.emulator.intercept = None
    assert (job.outcome(task_id), job.events) == ("QUEUED", [])
    clock.advance(62)
    gateway.sweep()
    gateway.work()
    assert job.outcome(task_id) == "SUCCEEDED"


def test_a_cancelled_task_never_runs_and_a_finished_one_stays(gateway, offer):
    job = offer(mode="async")
    cancelled, finished = job.start(), job.start()
    assert job.cancel(cancelled)["status"] == job.cancel(cancelled)["status"] == "CANCELLED"
    gateway.work()
    assert [event["jobId"] for event in job.events] == [finished]
    assert job.cancel(finished)["status"] == "SUCCEEDED"


def test_a_result_that_comes_after_cancelling_is_dropped(gateway, offer):
    job = offer(lambda event: succeeded(job.cancel(event["jobId"])), mode="async")
    task_id = job.start()
    gateway.work()
    assert (job.outcome(task_id), "result" in job.task(task_id), job.actions) == ("CANCELLED", False, ["start"])


def test_the_owner_lists_inspects_and_cancels_tasks(gateway, offer):
    job = offer(crash, mode="async")
    failed = job.start()
    gateway.work()
    waiting = job.start()

    def listed(*options):
        return [row["taskId"] for row in json.loads(gateway.cli("task", "list", "--json", *options).out)]

    assert (listed(), listed("--status", "failed"), listed("--capability", "x")) == ([waiting, failed], [failed], [])
    assert "frontdesk-backend-job crashed" in json.loads(gateway.cli("task", "show", failed).out)["lastFault"]
    assert gateway.cli("task", "cancel", waiting).status == 0
    assert (job.outcome(waiting), gateway.audit()[-1]["action"]) == ("CANCELLED", "task.cancel")
    assert "already failed" in gateway.cli("task", "cancel", failed).err
    assert "There is no task" in gateway.cli("task", "show", "nonsense").err

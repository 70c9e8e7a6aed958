"""Tasks under duplicate deliveries, killed workers and throttling, on ministack with IAM enforced.

Tasks go in through the deployed gateway. The workers are processes of ours with the worker's role, so that they can be
killed, and their lease margin and grace period are cut from a minute to seconds. The backend keeps its own count,
with which `frontdesk usage` must agree.
"""

import json
import logging
import multiprocessing
import os
import random
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
from botocore.awsrequest import AWSResponse
from urllib3 import HTTPResponse

from frontdesk import aws
from frontdesk.access.ledger import ExecutionOutcome
from frontdesk.capabilities.tasks import lifecycle
from frontdesk.capabilities.tasks.items import read_tasks
from frontdesk.gateway.background import sweep, work
from frontdesk.gateway.services import Services
from tests.support.capabilities import API, declaration, succeeded, write_file
from tests.support.https import https_backend, write_certificate

WORKERS = 3
PAID, IDEMPOTENT = "paid-job", "idempotent-job"
FAULT_RATES = {"duplicateDeliveries": 0.3, "storageThrottles": 0.03, "writesSentTwice": 0.05}
KILL_EVERY = 25  # tasks
STALL_SECONDS = 150  # With no task finishing for this long, the rest are stuck.


class Faults:
    """In a worker. Each fault is a line in a file, which outlives the process."""

    def __init__(self, log):
        self.log = log

    def strikes(self, name):
        if struck := random.random() < FAULT_RATES[name]:
            with self.log.open("a", encoding="utf-8") as lines:
                lines.write(f"{name}\n")
        return struck

    def client(self, service, **config):
        client = aws.client(service, **config)
        for event in ("dynamodb", "sqs.SendMessage"):
            client.meta.events.register(f"before-send.{event}", self.throttle)
        for write in ("PutItem", "TransactWriteItems"):
            client.meta.events.register_first(f"needs-retry.dynamodb.{write}", self.lose_answer)
        return client

    def throttle(self, request, **details):
        if not self.strikes("storageThrottles"):
            return None
        response = AWSResponse(request.url, 400, {}, HTTPResponse())
        response._content = b'{"__type": "ThrottlingException"}'
        return response

    def lose_answer(self, attempts, response, **details):
        return (
            0
            if attempts == 1 and response and response[0].status_code == 200 and self.strikes("writesSentTwice")
            else None
        )


def run_worker(environment, settings, fault_log, sweeps):
    os.environ.update(environment)
    logging.disable()
    random.seed()
    lifecycle.LEASE_MARGIN_SECONDS = lifecycle.GRACE_SECONDS = 3
    faults = Faults(fault_log)
    services, sqs, queue = Services(settings, faults.client), aws.client("sqs"), {"QueueUrl": settings.task_queue_url}
    next_sweep = 0
    while True:
        with suppress(Exception):  # As Lambda does, carry on after a failed invocation.
            if sweeps and time.monotonic() > next_sweep:
                next_sweep = time.monotonic() + 2
                sweep(services)
            for message in sqs.receive_message(**queue, WaitTimeSeconds=1, VisibilityTimeout=5).get("Messages", []):
                if faults.strikes("duplicateDeliveries"):
                    sqs.send_message(**queue, MessageBody=message["Body"])
                event = {"Records": [{"messageId": message["MessageId"], "body": message["Body"]}]}
                if not work(services, event, 900)["batchItemFailures"]:
                    sqs.delete_message(**queue, ReceiptHandle=message["ReceiptHandle"])


class Workers:
    def __init__(self, *arguments):
        self.arguments, self.processes, self.killed, self.lock = arguments, [], 0, threading.Lock()
        self.context = multiprocessing.get_context("forkserver")
        self.context.set_forkserver_preload(
            ["tests.support.ministack", "frontdesk.gateway.background", "tests.support.https"]
        )

    def replace(self, count=WORKERS):
        """Kill them all, wherever each has got to."""
        with self.lock:
            for process in self.processes:
                process.kill()
            for process in self.processes:
                process.join()
            self.killed += len(self.processes) if count else 0
            self.processes = [
                self.context.Process(target=run_worker, args=(*self.arguments, number == 0), daemon=True)
                for number in range(count)
            ]
            for process in self.processes:
                process.start()


class Backend:
    """Answers at once, by polls or by callbacks. Each run of a job has a result of its own."""

    def __init__(self, workers, gateway):
        self.workers, self.gateway, self.throttled = workers, gateway, set()
        self.runs, self.acknowledged = defaultdict(list), defaultdict(set)
        self.callbacks = ThreadPoolExecutor(1)

    def answer(self, exchange):
        event = exchange.event
        if event["action"] != "start":
            return exchange.reply(200, json.dumps(succeeded(event["task"]["state"])).encode())
        number, result = event["input"]["number"], os.urandom(8).hex()
        if number % 7 == 0 and number not in self.throttled:
            self.throttled.add(number)
            return exchange.reply(429)
        self.runs[number].append(result)
        if number % KILL_EVERY == 4 and len(self.runs[number]) == 1:
            return self.workers.replace()
        report = succeeded(result)
        if number % 6 == 1:
            report = {"status": "RUNNING", "pollAfterSeconds": 1, "state": result}
        elif number % 6 == 2:
            report = {"status": "RUNNING"}
            self.callbacks.submit(self.call_back, event["task"], number, result)
        return exchange.reply(200, json.dumps(report).encode())

    def call_back(self, task, number, result):
        """Then again with another result, which must be refused."""
        for sent in (result, "second result"):
            headers = {"Authorization": f"Bearer {task['token']}"}
            if post_until_answered(self.gateway, task["callbackUrl"], succeeded(sent), headers).is_success:
                self.acknowledged[number].add(sent)


def post_until_answered(client, url, body, headers=None):
    for _ in range(10):
        with suppress(httpx.TransportError):
            if not (reply := client.post(url, json=body, headers=headers)).is_server_error:
                return reply
        time.sleep(1)
    return client.post(url, json=body, headers=headers).raise_for_status()


@contextmanager
def in_place_of_the_worker(deployment, certificate):
    """Stops the deployed worker's trigger. Yields an environment with its role."""
    functions, name = deployment.client("lambda"), deployment.outputs["WorkerFunction"]
    role = functions.get_function_configuration(FunctionName=name)["Role"]
    issued = deployment.client("sts").assume_role(RoleArn=role, RoleSessionName="worker")["Credentials"]
    [trigger] = functions.list_event_source_mappings(FunctionName=name)["EventSourceMappings"]
    functions.update_event_source_mapping(UUID=trigger["UUID"], Enabled=False)
    try:
        yield deployment.ministack.environment | {
            "AWS_ACCESS_KEY_ID": issued["AccessKeyId"],
            "AWS_SECRET_ACCESS_KEY": issued["SecretAccessKey"],
            "AWS_SESSION_TOKEN": issued["SessionToken"],
            "SSL_CERT_FILE": str(certificate),
        }
    finally:
        functions.update_event_source_mapping(UUID=trigger["UUID"], Enabled=True)


def kind_of(number):
    return IDEMPOTENT if number % 2 else PAID


def submit(client, number):
    body = {"input": {"number": number, "padding": "x" * 5_000 * (number % 10 == 0)}, "idempotencyKey": str(number)}
    reply = post_until_answered(client, f"{API}/capabilities/{kind_of(number)}/execute", body)
    return reply.raise_for_status().json()["taskId"]


def watch(tasks, submissions):
    """Each task's outcome as it was first seen. Reads the table, because asking the gateway would settle the task."""
    outcomes, last_news = {}, time.monotonic()
    while len(outcomes) < len(submissions) and time.monotonic() - last_news < STALL_SECONDS:
        time.sleep(1)
        waiting = [done.result() for done in submissions if done.done() and done.result() not in outcomes]
        if finished := {task.id: outcome_of(task) for task in read_tasks(tasks.table, waiting) if task.final}:
            outcomes, last_news = outcomes | finished, time.monotonic()
    return outcomes


def outcome_of(task):
    return json.loads(task.result.text) if task.result else task.error.code if task.error else task.status


def measure(deployment, count, folder):
    certificate, fault_log = write_certificate(folder / "backend.pem"), folder / "faults"
    fault_log.touch()
    services, started = deployment.admin.services, time.monotonic()
    with in_place_of_the_worker(deployment, certificate) as environment:
        workers = Workers(environment, services.settings, fault_log)
        backend = Backend(workers, deployment.gateway())
        with https_backend(certificate, backend.answer) as server, ThreadPoolExecutor(2) as callers:
            fields = {"mode": "async", "timeoutSeconds": 5, "executor": {"url": server.url}}
            declared = (declaration(key, idempotent=key == IDEMPOTENT, **fields) for key in (PAID, IDEMPOTENT))
            synced = deployment.cli("capability", "sync", write_file(folder, *declared))
            if synced.status:
                raise RuntimeError(synced.err)
            client = deployment.gateway(deployment.key(PAID, IDEMPOTENT, org="chaos"))
            workers.replace()
            try:
                submissions = [callers.submit(submit, client, number) for number in range(count)]
                first_seen = watch(services.capabilities.tasks, submissions)
                backend.callbacks.shutdown()
            finally:
                callers.shutdown(cancel_futures=True)
                workers.replace(0)
    ids = [submission.result() for submission in submissions]
    stored = {task.id: task for task in read_tasks(services.work_table, ids)}
    faults = Counter(fault_log.read_text(encoding="utf-8").split())
    faults |= {"workersKilled": workers.killed, "backendThrottles": len(backend.throttled)}
    verdicts = Counter(
        verdict
        for number, task_id in enumerate(ids)
        for verdict in judge(number, stored.get(task_id), first_seen.get(task_id), backend)
    )
    wrong = {name: verdicts.pop(name, 0) for name in ("lost", "stuck", "twoResults", "paidJobsRunTwice")}
    usage, ran = reported_usage(deployment), backend_count(backend, [stored.get(task_id) for task_id in ids])
    wrong["miscounted"] = miscounted(usage, ran)
    return {
        "tasks": count,
        "usage": usage,
        "backend": ran,
        "wrong": wrong,
        "outcomes": verdicts,
        "faults": faults,
        "seconds": round(time.monotonic() - started),
    }


def reported_usage(deployment):
    rows = json.loads(deployment.cli("usage", "--org", "chaos", "--json").out)
    return {row["capabilityKey"]: {outcome.value: row[outcome] for outcome in ExecutionOutcome} for row in rows}


def backend_count(backend, tasks):
    """For each capability, how many jobs the backend ran or never saw, and how many of its results were kept."""
    counts = {kind: Counter() for kind in (PAID, IDEMPOTENT)}
    for number, task in enumerate(tasks):
        runs = backend.runs[number]
        if not runs:
            counts[kind_of(number)]["neverReceived"] += 1
        elif task and outcome_of(task) in runs:
            counts[kind_of(number)]["ranAndResultKept"] += 1
        else:
            counts[kind_of(number)]["ranAndResultLost"] += 1
    return counts


def miscounted(usage, ran):
    """A worker that is killed just before it sends a job leaves an unknown outcome that the backend never saw."""
    errors = 0
    for kind, counts in ran.items():
        expected = {
            "succeeded": counts["ranAndResultKept"],
            "outcomeUnknown": counts["ranAndResultLost"] + counts["neverReceived"],
        }
        errors += sum(abs(usage.get(kind, {}).get(name, 0) - expected.get(name, 0)) for name in ExecutionOutcome)
    return errors


def judge(number, task, first_seen, backend):
    if task is None or not task.final:
        yield "stuck" if task else "lost"
        return
    runs, outcome = backend.runs[number], outcome_of(task)
    if len(runs) > 1:
        yield "paidJobsRunTwice" if kind_of(number) == PAID else "idempotentJobsRunAgain"
    if {first_seen, *backend.acknowledged[number]} != {outcome}:
        yield "twoResults"
    # A paid job whose worker died must fail, since nobody knows whether it ran.
    yield "succeeded" if outcome in runs else "outcomeUnknown" if outcome == "OUTCOME_UNKNOWN" else "lost"

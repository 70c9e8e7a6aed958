"""Executing a capability: within the request if it is sync, and as a task if it is async."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from frontdesk import trace
from frontdesk.access.caller import ASSET_SERVICE
from frontdesk.access.ledger import ExecutionOutcome
from frontdesk.capabilities import job_errors
from frontdesk.capabilities.declarations import MAX_SYNC_SECONDS, Capability, CapabilityDetails
from frontdesk.capabilities.execution_problems import problem_for_backend_error, problem_for_report, problem_for_task
from frontdesk.capabilities.executors.base import Call
from frontdesk.capabilities.executors.errors import BackendError, OutcomeUnknown
from frontdesk.capabilities.inputs import CheckedInput, check_input
from frontdesk.capabilities.json_text import byte_size, compact_json
from frontdesk.capabilities.owner import TaskOwner
from frontdesk.capabilities.reports import Report, TrustedReport, headers_of
from frontdesk.capabilities.service import CapabilityContext
from frontdesk.capabilities.tasks import lifecycle
from frontdesk.capabilities.tasks.outcomes import outcome_of_error, outcome_of_report
from frontdesk.capabilities.tasks.task import Task, new_task_id, request_fingerprint
from frontdesk.capabilities.views import DirectResult
from frontdesk.problems import Problem, StorageUnavailable

AUDIT_ACTION = "capability.execute"


def execute(
    context: CapabilityContext, key: str, value: dict[str, Any], idempotency_key: str | None
) -> Task | DirectResult:
    """Return the result. Return a task instead if the job goes on, or its result is too large."""
    capability = context.capabilities.registry.granted(context.caller, key, context.reader)
    trace.note(capability=key)
    task = _new_task(context, key, value, idempotency_key)
    # A retry is answered before its input is checked, because the schema may have changed since the first call.
    outcome = _find_earlier_task(context, capability, task) or _start(context, capability, value, task)
    if isinstance(outcome, DirectResult) or capability.mode == "async":
        return outcome
    if outcome.error:
        raise problem_for_task(outcome, outcome.error)
    if outcome.result and outcome.result.text:
        return DirectResult(outcome.result.text, outcome.headers)
    return outcome


def _new_task(context: CapabilityContext, key: str, value: dict[str, Any], idempotency_key: str | None) -> Task:
    """Describe the job as a task. A sync job's task is stored only if something must outlast the request."""
    fingerprint = ""
    if idempotency_key:
        fingerprint = request_fingerprint(key, value)
    now = time.time()
    return Task(
        id=new_task_id(context.caller.domain, idempotency_key),
        capability_key=key,
        caller=TaskOwner.of(context.caller),
        fingerprint=fingerprint,
        created_at=now,
        updated_at=now,
        deadline=now + lifecycle.MAX_QUEUED_SECONDS,
    )


def _find_earlier_task(context: CapabilityContext, capability: CapabilityDetails, task: Task) -> Task | None:
    """Return the task of an earlier call with the same idempotency key, unless the job should run again."""
    if not task.has_idempotency_key:
        return None
    earlier = context.capabilities.tasks.with_same_idempotency_key(task)
    if earlier is None:
        return None
    earlier = _accept_stored_task(context, earlier, task)
    if earlier.has_unknown_outcome and capability.idempotent and capability.mode == "sync":
        context.capabilities.tasks.delete(earlier)
        return None
    return earlier


def _start(
    context: CapabilityContext, capability: CapabilityDetails, value: dict[str, Any], task: Task
) -> Task | DirectResult:
    _check_executable(context, capability)
    job_input = check_input(capability.input_schema, value, partial(context.capabilities.has_asset, context.caller))
    capability.check_request(value, task.caller)
    if capability.mode == "async":
        return _enqueue(context, job_input, task)
    # The calls of a JSON-RPC batch share one request's time. Do not start a job that would probably be cut off.
    if _seconds_left(context) < capability.timeout_seconds / 2:
        raise Problem(503, "OUT_OF_TIME", "This request has too little time left.", "Nothing ran. Send the call alone.")
    try:
        if task.has_idempotency_key:
            return _run_as_task(context, capability, job_input, task)
        return _run_directly(context, capability, job_input, task)
    except BackendError as error:
        raise problem_for_backend_error(error, capability) from error


def _check_executable(context: CapabilityContext, capability: CapabilityDetails) -> None:
    key = capability.capability_key
    if key == ASSET_SERVICE:
        raise Problem(400, "NOT_EXECUTABLE", f"{key} is not executed.", "Use the asset tools, such as create_asset.")
    if capability.status == "DISABLED":
        raise Problem(409, "CAPABILITY_DISABLED", f"The owner has disabled {key}.", "Nothing ran. Ask the owner.")
    # Without this grant, the caller could neither read nor delete what the job uploads.
    if capability.returns_assets:
        context.caller.require(ASSET_SERVICE)


def _seconds_left(context: CapabilityContext) -> float:
    return context.started + MAX_SYNC_SECONDS - time.monotonic()


def _enqueue(context: CapabilityContext, job_input: CheckedInput, task: Task) -> Task:
    with context.caller.quotas.spending():
        payload = context.capabilities.payloads.save_input(task, job_input.text)
    task = lifecycle.enqueue(task.replace(input=payload, assets=job_input.asset_ids))
    try:
        return _store(context, task)
    except StorageUnavailable as error:
        if task.has_idempotency_key:
            raise
        # The write may yet succeed, and then the task will run. Advising a retry could run the job twice.
        detail = f"The database did not confirm task {task.id}. The job may still run."
        resolution = "Read that task in a minute, and execute again only if it does not exist."
        raise Problem(502, job_errors.UNKNOWN.code, detail, resolution, members={"taskId": task.id}) from error


def _store(context: CapabilityContext, task: Task) -> Task:
    """Store a task that has been counted. If a concurrent call had the same idempotency key, return its task."""
    try:
        stored = _create(context, task)
    except StorageUnavailable:
        context.caller.quotas.refund()
        raise
    if stored.id != task.id:
        context.caller.quotas.refund()
    return _accept_stored_task(context, stored, task)


def _create(context: CapabilityContext, task: Task) -> Task:
    """Write the task with its audit record. A write that gets no answer may have succeeded, so a read decides."""
    audit_record = context.audit.entry(context.caller, AUDIT_ACTION, capability=task.capability_key, taskId=task.id)
    try:
        return context.capabilities.tasks.create(task, audit_record)
    except StorageUnavailable:
        stored = context.capabilities.tasks.get(task.id)
        if stored is None:
            raise
        return stored


def _accept_stored_task(context: CapabilityContext, stored: Task, requested: Task) -> Task:
    """Check that the stored task is for the job that was requested, and return its present state."""
    if stored.fingerprint != requested.fingerprint:
        detail = "This idempotency key was used with another capability or other input."
        raise Problem(422, "IDEMPOTENCY_KEY_REUSED", detail, "Nothing ran. Use a new key for a new job.")
    trace.note(task=stored.id)
    return context.capabilities.tasks.settle_if_overdue(stored)


def _run_directly(
    context: CapabilityContext, capability: CapabilityDetails, job_input: CheckedInput, task: Task
) -> Task | DirectResult:
    """Run a sync job that has no idempotency key. Its task is stored only to hold a large result."""
    ledger = context.capabilities.ledger
    audit_record = context.audit.entry(context.caller, AUDIT_ACTION, capability=task.capability_key, jobId=task.id)
    with context.caller.quotas.spending():
        ledger_key = ledger.begin(context.caller, task.capability_key, audit_record)
    try:
        report = _run(context, capability, job_input, task)
    except (BackendError, Problem) as error:
        outcome = outcome_of_error(error, capability)
        ledger.finish(ledger_key, outcome)
        _refund_if_not_run(context, outcome)
        raise
    ledger.finish(ledger_key, outcome_of_report(report))
    if report.error:
        raise problem_for_report(report.error)
    if byte_size(report.result) <= context.max_result_bytes:
        return DirectResult(report.result, headers_of(report))
    with _storing_result():
        result = context.capabilities.payloads.save_result(task, report)
        return context.capabilities.tasks.create(lifecycle.apply_report(task, report, result))


def _run_as_task(
    context: CapabilityContext, capability: CapabilityDetails, job_input: CheckedInput, task: Task
) -> Task:
    """Run a sync job that has an idempotency key. Its task is stored first, so that a retry finds it."""
    tasks = context.capabilities.tasks
    lease = os.urandom(16).hex()
    context.caller.quotas.spend()
    stored = _store(context, lifecycle.claim(task, task.step, capability, lease))
    if stored.id != task.id:
        return stored

    try:
        report = _run(context, capability, job_input, task)
    except OutcomeUnknown as error:
        tasks.update(stored, partial(lifecycle.abandon, error=job_errors.outcome_unknown(error)))
        raise
    except (BackendError, Problem) as error:
        # The job did not run, so a retry with the same key must be free to run it.
        outcome = outcome_of_error(error, capability)
        _refund_if_not_run(context, outcome)
        tasks.withdraw(stored, outcome)
        raise

    with _storing_result():
        result = context.capabilities.payloads.save_result(task, report)
    apply_reply = partial(lifecycle.apply_reply, lease=lease, report=report, result=result)
    # The job has run, so this caller gets its result even if the result cannot be stored for a retry.
    with suppress(StorageUnavailable):
        stored = tasks.update(stored, apply_reply)
    return apply_reply(stored)


def _refund_if_not_run(context: CapabilityContext, outcome: ExecutionOutcome) -> None:
    if outcome is ExecutionOutcome.NOT_RUN:
        context.caller.quotas.refund()


def _run(context: CapabilityContext, capability: CapabilityDetails, job_input: CheckedInput, task: Task) -> Report:
    """Return a report that is SUCCEEDED or FAILED. Raises BackendError, or a Problem of the data service."""
    if not isinstance(capability, Capability):
        # The data service is the only built-in capability that can be executed.
        result = context.capabilities.records.handle(context.caller, job_input.value)
        return TrustedReport.of(compact_json(result))
    call = Call("start", task.capability_key, task.id, task.caller, job_input.value)
    timeout = min(capability.timeout_seconds, _seconds_left(context))
    return context.capabilities.dispatcher.execute(capability.executor, call, timeout)


@contextmanager
def _storing_result() -> Iterator[None]:
    """Replace the advice that comes with a storage error, because trying again would run the job twice."""
    try:
        yield
    except StorageUnavailable as error:
        detail = "The job ran, but its result is too large for this reply and could not be stored."
        raise Problem(502, "RESULT_NOT_KEPT", detail, "Run it again only if that does no harm.") from error

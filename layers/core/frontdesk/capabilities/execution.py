"""Executing a capability: at once, or as a task."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from frontdesk import trace
from frontdesk.access.caller import ASSET_SERVICE
from frontdesk.capabilities.backends import BackendFault, NotDelivered, OutcomeUnknown, Refused, TimedOut
from frontdesk.capabilities.declarations import SYNC_SECONDS, Capability, Description
from frontdesk.capabilities.inputs import Input, check_input
from frontdesk.capabilities.protocol import Failure, Report
from frontdesk.capabilities.service import Context, backend_event
from frontdesk.capabilities.tasks import lifecycle
from frontdesk.capabilities.tasks.task import Starter, Task, fingerprint, new_task_id
from frontdesk.capabilities.values import byte_size, compact
from frontdesk.problems import Problem, StorageUnavailable

ACTION = "capability.execute"

logger = logging.getLogger(__name__)


def execute(context: Context, key: str, value: dict[str, Any], idempotency_key: str | None, room: int) -> Task | str:
    """The result's JSON text, or a task if the job goes on or its result is over `room` bytes."""
    capability = context.capabilities.registry.granted(context.caller, key)
    trace.note(capability=key)
    now = time.time()
    task = Task(
        id=new_task_id(context.caller.domain, idempotency_key),
        capability_key=key,
        caller=Starter.of(context.caller),
        fingerprint=fingerprint(key, value) if idempotency_key else "",
        created_at=now,
        updated_at=now,
        deadline=now + lifecycle.START_SECONDS,
    )
    # A retry gets its task even if the schema has changed since, or an input asset is gone.
    earlier = _earlier(context, capability, task) if idempotency_key else None
    outcome = earlier or _start(context, capability, value, task, room)
    if isinstance(outcome, str) or capability.mode == "async":
        return outcome
    if outcome.error:
        raise _failure(outcome.error)
    return outcome.result.text if outcome.result and outcome.result.text else outcome


def _earlier(context: Context, capability: Description, task: Task) -> Task | None:
    stored = context.capabilities.tasks.in_place_of(task.id)
    stored = stored and _same_job(context, stored, task)
    if stored and stored.error == lifecycle.UNKNOWN and capability.idempotent and capability.mode == "sync":
        context.capabilities.tasks.discard(stored)
        return None
    return stored


def _start(context: Context, capability: Description, value: dict[str, Any], task: Task, room: int) -> Task | str:
    _check_executable(capability)
    given = check_input(capability.input_schema, value, lambda asset_id: _has_asset(context, asset_id))
    payloads = context.capabilities.payloads
    if capability.mode == "async":
        stored = payloads.save_input(task.id, given.text)
        return _enqueue(context, lifecycle.queue(task.but(input=stored, assets=given.assets)))
    _check_time_left(context, capability)
    if task.fingerprint:
        return _run_once(context, capability, given, task)
    context.audit.record(context.caller, ACTION, capability=task.capability_key, jobId=task.id)
    report = _run(context, capability, given, task)
    if report.error:
        raise _failure(report.error)
    if byte_size(report.result) <= room:
        return report.result
    with _keeping_a_result():
        result = payloads.save_result(task.id, report)
        return context.capabilities.tasks.create(lifecycle.reported(task, report, result))


@contextmanager
def _keeping_a_result() -> Iterator[None]:
    """A storage fault's usual advice, to try again, would run the job twice."""
    try:
        yield
    except StorageUnavailable as error:
        detail = "The job ran, but its result is too large for this reply and could not be stored."
        raise Problem(502, "RESULT_NOT_KEPT", detail, "Run it again only if that does no harm.") from error


def _check_executable(capability: Description) -> None:
    key = capability.capability_key
    if key == ASSET_SERVICE:
        raise Problem(400, "NOT_EXECUTABLE", f"{key} is not executed.", "Use the asset tools, such as create_asset.")
    if capability.status == "DISABLED":
        raise Problem(409, "CAPABILITY_DISABLED", f"The owner has disabled {key}.", "Nothing ran. Ask the owner.")


def _has_asset(context: Context, asset_id: str) -> bool:
    if found := context.capabilities.has_asset(context.caller, asset_id):
        context.caller.require(ASSET_SERVICE)
    return found


def _seconds_left(context: Context) -> float:
    return context.started + SYNC_SECONDS - time.monotonic()


def _check_time_left(context: Context, capability: Description) -> None:
    """The calls of a batch share one request's time. A job is not started only to be cut off."""
    if _seconds_left(context) < capability.timeout_seconds / 2:
        raise Problem(503, "OUT_OF_TIME", "This request has too little time left.", "Nothing ran. Send the call alone.")


def _enqueue(context: Context, task: Task) -> Task:
    """A write that got no answer may have landed. The task would then run, so a plain retry would run the job twice."""
    try:
        return _create(context, task)
    except StorageUnavailable as error:
        if task.fingerprint:
            raise
        with suppress(StorageUnavailable):
            if stored := context.capabilities.tasks.get(task.id):
                return stored
        detail = f"The database did not confirm task {task.id}. The job may still run."
        resolution = "Read that task in a minute, and execute again only if it does not exist."
        raise Problem(502, lifecycle.UNKNOWN.code, detail, resolution, members={"taskId": task.id}) from error


def _create(context: Context, task: Task) -> Task:
    audit = context.audit.entry(context.caller, ACTION, capability=task.capability_key, taskId=task.id)
    return _same_job(context, context.capabilities.tasks.create(task, audit), task)


def _same_job(context: Context, stored: Task, task: Task) -> Task:
    if stored.fingerprint != task.fingerprint:
        detail = "This idempotency key was used with another capability or other input."
        raise Problem(422, "IDEMPOTENCY_KEY_REUSED", detail, "Nothing ran. Use a new key for a new job.")
    trace.note(task=stored.id)
    return context.capabilities.tasks.settled(stored)


def _run_once(context: Context, capability: Description, given: Input, task: Task) -> Task:
    """A sync call kept as a task, so that a retry gets the first call's outcome and runs nothing."""
    tasks, lease = context.capabilities.tasks, os.urandom(16).hex()
    stored = _create(context, lifecycle.claim(task, task.step, capability, lease))
    if stored.id != task.id:
        return stored
    try:
        report = _run(context, capability, given, task)
    except Problem as problem:
        if isinstance(problem.__cause__, OutcomeUnknown):
            tasks.change(task.id, lambda now: lifecycle.abandon(now, lifecycle.UNKNOWN))
        else:
            tasks.discard(task)
        raise
    with _keeping_a_result():
        result = context.capabilities.payloads.save_result(task.id, report)
    record = partial(lifecycle.answered, lease=lease, report=report, result=result)
    with suppress(StorageUnavailable):  # The job has run, so this caller gets its result even if a retry will not.
        stored = tasks.change(task.id, record) or stored
    return record(stored)


def _run(context: Context, capability: Description, given: Input, task: Task) -> Report:
    """A report that is SUCCEEDED or FAILED."""
    if not isinstance(capability, Capability):
        answer = context.capabilities.records.serve(context.caller, given.value)
        return Report.model_construct(status="SUCCEEDED", result=compact(answer))
    event = backend_event("start", task.capability_key, task.caller, task.id) | {"input": given.value}
    seconds = min(capability.timeout_seconds, _seconds_left(context))
    try:
        report = context.capabilities.backends.call(capability.executor, event, seconds)
        if report.status == "RUNNING":
            logger.error("%s answered RUNNING, which needs `mode: async`.", task.capability_key)
            raise OutcomeUnknown
    except BackendFault as fault:
        raise _fault_problem(fault, capability) from fault
    return report


def _fault_problem(fault: BackendFault, capability: Description) -> Problem:
    trace.note(backend_fault=type(fault).__name__)
    if isinstance(fault, NotDelivered):
        failure, wait = lifecycle.UNAVAILABLE, round(fault.retry_after) or 2
        headers = {"Retry-After": str(wait)}
        return Problem(503, failure.code, failure.message, f"Try again in {wait} s.", headers=headers)
    if isinstance(fault, Refused):
        return Problem(502, lifecycle.REFUSED.code, lifecycle.REFUSED.message, "Tell the owner.")
    return _unknown(504 if isinstance(fault, TimedOut) else 502, capability.idempotent)


def _unknown(status: int, idempotent: bool) -> Problem:
    resolution = "It is safe to try again." if idempotent else "Find out whether it did before you run it again."
    return Problem(status, lifecycle.UNKNOWN.code, lifecycle.UNKNOWN.message, resolution)


def _failure(error: Failure) -> Problem:
    if error == lifecycle.UNKNOWN:
        return _unknown(502, idempotent=False)
    return Problem(422, error.code, error.message, f"The capability reported this failure ({error.code}).")

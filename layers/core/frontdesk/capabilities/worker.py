"""The worker, which takes messages from the queue and calls the backends of their tasks."""

import logging
import secrets
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from pydantic_core import from_json

from frontdesk import trace
from frontdesk.access.caller import ASSET_SERVICE
from frontdesk.capabilities import job_errors
from frontdesk.capabilities.declarations import MAX_SYNC_SECONDS, Capability
from frontdesk.capabilities.executors.base import Action, Call, TaskDetails
from frontdesk.capabilities.executors.errors import BackendError
from frontdesk.capabilities.reports import JobError, Report
from frontdesk.capabilities.service import CapabilityService
from frontdesk.capabilities.tasks import lifecycle
from frontdesk.capabilities.tasks.payloads import result_payload
from frontdesk.capabilities.tasks.queue import TaskMessage, parse_message
from frontdesk.capabilities.tasks.task import Payload, Task, sha256_hex
from frontdesk.problems import StorageUnavailable
from frontdesk.web.paths import TASK_CALLBACK

T = TypeVar("T")

STORAGE_RETRY_PAUSES_SECONDS = (0.5, 1, 2, 4, 8)
RECORDING_SECONDS = 30  # This much of the function's time is kept for recording the reply.

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TaskWorker:
    capabilities: CapabilityService
    public_url: str  # This comes from the stack's settings, so that no request can redirect tokens and results.

    def handle(self, event: Mapping[str, Any], seconds_left: float) -> dict[str, list[dict[str, str]]]:
        """Process a batch from SQS. Returns the messages that failed, which SQS delivers again."""
        stop_at = time.monotonic() + seconds_left
        failures = []
        for record in event["Records"]:
            try:
                self._process(parse_message(record["body"]), stop_at)
            except Exception:
                logger.exception("Message %s failed", record["messageId"])
                failures.append({"itemIdentifier": record["messageId"]})
        return {"batchItemFailures": failures}

    def _process(self, message: TaskMessage, stop_at: float) -> None:
        trace.note(task=message.task_id)
        task = self.capabilities.tasks.get(message.task_id)
        if task is None:
            return
        trace.note(organisation=task.caller.organisation, capability=task.capability_key)
        if task.step == message.step:
            task = self._take_step(task, stop_at)
        trace.note(outcome=task.outcome)

    def _take_step(self, task: Task, stop_at: float) -> Task:
        if task.abandoned and task.polled:
            self._cancel_job(task)
            return task
        if task.lease or task.deadline <= time.time():
            return self.capabilities.tasks.settle_if_overdue(task)
        if task.status == "QUEUED" or (task.status == "RUNNING" and task.polled):
            return self._start_or_poll(task, stop_at)
        return task

    def _start_or_poll(self, task: Task, stop_at: float) -> Task:
        # Everything that can fail is done before the claim. A failure after it counts as a job that may have run.
        capability = self.capabilities.registry.declared(task.capability_key)
        if capability is None:
            return self._abandon(task, job_errors.WITHDRAWN)
        action: Action = "poll"
        job_input = None
        if not task.polled:
            error = self._reason_not_to_start(task, capability)
            if error:
                return self._abandon(task, error)
            action = "start"
            job_input = self._read_input(task)
        if stop_at - time.monotonic() < capability.timeout_seconds + RECORDING_SECONDS:
            raise TimeoutError("This function would be stopped before the call's timeout.")

        token = f"tt_{secrets.token_urlsafe(32)}"
        lease = sha256_hex(token)
        task = self._update(task, partial(lifecycle.claim, step=task.step, capability=capability, lease=lease))
        if task.final or task.lease != lease:
            return task
        return self._call_backend(task, capability, self._build_call(task, action, token, job_input), lease)

    def _reason_not_to_start(self, task: Task, capability: Capability) -> JobError | None:
        if capability.status == "DISABLED" or capability.mode != "async":
            return job_errors.WITHDRAWN
        if task.tokens and not capability.idempotent:
            # The job may have run already, and the owner has since declared that it must not run twice.
            return job_errors.UNKNOWN
        grants = [task.capability_key]
        if task.assets or capability.returns_assets:
            grants.append(ASSET_SERVICE)
        if self.capabilities.authoriser.caller_with_grants(task, grants) is None:
            return job_errors.NOT_GRANTED
        return None

    def _abandon(self, task: Task, error: JobError) -> Task:
        def abandon_if_unchanged(current: Task) -> Task:
            # Another worker may have started the job in the meantime.
            if current != task:
                return current
            return lifecycle.abandon(current, error)

        return self.capabilities.tasks.update(task, abandon_if_unchanged)

    def _read_input(self, task: Task) -> Any:
        if task.input is None:
            return None
        return from_json(self.capabilities.payloads.read(task.input))

    def _call_backend(self, task: Task, capability: Capability, call: Call, lease: str) -> Task:
        executor = task.executor or capability.executor
        try:
            report = self.capabilities.dispatcher.execute(executor, call, capability.timeout_seconds)
        except BackendError as error:
            return self._update(task, partial(lifecycle.apply_backend_error, lease=lease, error=error))
        result = _retry_storage(partial(self._save_result, task, report))
        return self._update(task, partial(lifecycle.apply_reply, lease=lease, report=report, result=result))

    def _save_result(self, task: Task, report: Report) -> Payload | None:
        """Upload no result for a task that ended during the call, since its organisation may have been erased."""
        payload = result_payload(task.id, report)
        if payload and payload.object_key:
            current = self.capabilities.tasks.get(task.id)
            if current is None or current.final:
                return None
        return self.capabilities.payloads.save_result(task, report)

    def _cancel_job(self, task: Task) -> None:
        """Tell the backend to stop. Only a polled one is told, because others may take any call for a new job."""
        if task.executor is None:
            return
        # The dispatcher logs a failure, and the task has ended either way.
        with suppress(BackendError):
            self.capabilities.dispatcher.execute(task.executor, self._build_call(task, "cancel"), MAX_SYNC_SECONDS)

    def _build_call(self, task: Task, action: Action, token: str | None = None, job_input: Any = None) -> Call:
        details = TaskDetails(
            attempt=task.attempts,
            deadline=task.deadline,
            callback_url=self.public_url + TASK_CALLBACK.format(taskId=task.id),
            token=token,
            asset_ids=task.assets,
            state=from_json(task.state or "null"),
        )
        return Call(action, task.capability_key, task.id, task.caller, job_input, details)

    def _update(self, task: Task, change: Callable[[Task], Task]) -> Task:
        return _retry_storage(partial(self.capabilities.tasks.update, task, change))


def _retry_storage(write: Callable[[], T]) -> T:
    """Retry through a short storage outage. Giving up would lose a job's result, or fail a job that never ran."""
    for pause in STORAGE_RETRY_PAUSES_SECONDS:
        try:
            return write()
        except StorageUnavailable:
            time.sleep(pause)
    return write()

"""Taking tasks off the queue and driving their backends."""

import logging
import secrets
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic_core import from_json

from frontdesk import trace
from frontdesk.access.caller import ASSET_SERVICE, Caller
from frontdesk.capabilities.backends import BackendFault
from frontdesk.capabilities.declarations import SYNC_SECONDS, Capability
from frontdesk.capabilities.protocol import Failure
from frontdesk.capabilities.service import Capabilities, backend_event
from frontdesk.capabilities.tasks import lifecycle
from frontdesk.capabilities.tasks.store import MESSAGE_VERSION, Message
from frontdesk.capabilities.tasks.task import Task, digest
from frontdesk.problems import Problem, StorageUnavailable
from frontdesk.web.paths import GATEWAY_API
from frontdesk.wording import timestamp

T = TypeVar("T")

STORAGE_PAUSES_SECONDS = (0.5, 1, 2, 4, 8)
SPARE_SECONDS = 30  # to record an outcome before the function is stopped

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Worker:
    capabilities: Capabilities
    recheck: Callable[[str], Caller]  # a key's id -> its holder now; raises Problem when it has no access
    public_url: str  # a setting, so that no request can steer where tokens and results are sent

    def handle(self, event: Mapping[str, Any], seconds_left: float) -> dict[str, list[dict[str, str]]]:
        """One SQS batch. A message that fails comes again, and in the end goes to the dead-letter queue."""
        end, failed = time.monotonic() + seconds_left, []
        for record in event["Records"]:
            try:
                self.process(record["body"], end)
            except Exception:
                logger.exception("Message %s failed", record["messageId"])
                failed.append({"itemIdentifier": record["messageId"]})
        return {"batchItemFailures": failed}

    def process(self, body: str, end: float) -> None:
        message = Message.model_validate_json(body)
        if message.version > MESSAGE_VERSION:
            raise ValueError(f"A newer Frontdesk sent this message, in format {message.version}.")
        task = self.capabilities.tasks.get(message.task_id)
        trace.note(task=message.task_id)
        if task is None or task.step != message.step:
            return
        if task.abandoned and task.polled:
            self._stop(task)
        elif task.lease or task.deadline <= time.time():
            self.capabilities.tasks.settled(task)
        elif not task.final and (task.polled or task.status == "QUEUED"):
            self._advance(task, end)

    def _advance(self, task: Task, end: float) -> None:
        """All that can fail comes before the claim: after it, a failure counts as a job that may have run."""
        tasks, capability = self.capabilities.tasks, self.capabilities.registry.declared(task.capability_key)
        obstacle = self._obstacle(task, capability)
        if obstacle or capability is None:
            # Unless another worker has started it in the meantime.
            tasks.change(task.id, lambda now: lifecycle.abandon(now, obstacle) if now == task else now)
            return
        job = {} if task.polled or not task.input else {"input": from_json(self.capabilities.payloads.read(task.input))}
        if end - time.monotonic() < capability.timeout_seconds + SPARE_SECONDS:
            raise TimeoutError("This function would be stopped before the call's timeout.")

        token = f"tt_{secrets.token_urlsafe(32)}"
        lease = digest(token)
        held = _insist(lambda: tasks.change(task.id, lambda now: lifecycle.claim(now, task.step, capability, lease)))
        if held and held.lease == lease and not held.final:
            self._call(held, capability, self._event(held, "poll" if held.polled else "start", token) | job, lease)

    def _obstacle(self, task: Task, capability: Capability | None) -> Failure | None:
        if capability is None:
            return lifecycle.WITHDRAWN
        if task.polled:  # The job is under way and paid for.
            return None
        if capability.status == "DISABLED" or capability.mode != "async":
            return lifecycle.WITHDRAWN
        if task.tokens and not capability.idempotent:  # It may have run, and the owner no longer lets it run twice.
            return lifecycle.UNKNOWN
        needed = {task.capability_key, ASSET_SERVICE} if task.assets else {task.capability_key}
        try:
            return None if needed <= self.recheck(task.caller.key_id).grants else lifecycle.NOT_GRANTED
        except Problem as refusal:
            if refusal.status not in {401, 403}:
                raise
            return lifecycle.NOT_GRANTED

    def _call(self, task: Task, capability: Capability, event: dict[str, Any], lease: str) -> None:
        tasks, executor = self.capabilities.tasks, task.executor or capability.executor
        try:
            report = self.capabilities.backends.call(executor, event, capability.timeout_seconds)
        except BackendFault as error:
            fault = error
            _insist(lambda: tasks.change(task.id, lambda now: lifecycle.faulted(now, lease, fault)))
        else:
            result = _insist(lambda: self.capabilities.payloads.save_result(task.id, report))
            _insist(lambda: tasks.change(task.id, lambda now: lifecycle.answered(now, lease, report, result)))

    def _stop(self, task: Task) -> None:
        """Only a backend that asked for polls is told: any other may take every call for a new job."""
        if task.executor:
            with suppress(BackendFault):  # It has been logged, and the task has ended either way.
                self.capabilities.backends.call(task.executor, self._event(task, "cancel", None), SYNC_SECONDS)

    def _event(self, task: Task, action: str, token: str | None) -> dict[str, Any]:
        about = {
            "taskId": task.id,
            "attempt": task.attempts,
            "deadline": timestamp(task.deadline),
            "callbackUrl": f"{self.public_url.rstrip('/')}{GATEWAY_API}/callbacks/{task.id}",
            "token": token,
            "assetIds": task.assets,
            "state": from_json(task.state or "null"),
        }
        return backend_event(action, task.capability_key, task.caller, task.id) | {"task": about}


def _insist(write: Callable[[], T]) -> T:
    """Ride out a short storage fault, since giving up would lose a job that ran or fail one that did not."""
    for pause in STORAGE_PAUSES_SECONDS:
        try:
            return write()
        except StorageUnavailable:
            time.sleep(pause)
    return write()

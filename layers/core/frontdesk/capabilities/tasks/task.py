"""A task as it is stored."""

import hashlib
import json
import os
import re
from typing import Any, Literal, Self

from pydantic import ConfigDict

from frontdesk.capabilities import job_errors
from frontdesk.capabilities.declarations import ExecutorConfig
from frontdesk.capabilities.owner import TaskOwner
from frontdesk.capabilities.reports import JobError
from frontdesk.models import Model

TaskStatus = Literal["QUEUED", "RUNNING", "SUCCEEDED", "FAILED", "CANCELLED"]

TASK_ID = re.compile(r"task_(?P<slot>[0-9a-f]{32})[0-9a-f]{16}")
RETENTION_SECONDS = 7 * 24 * 3600


class Payload(Model):
    """A task's input or result, as JSON. Either `text` holds it, or `object_key` names it in S3."""

    size: int
    text: str | None = None
    object_key: str | None = None


class Task(Model):
    model_config = ConfigDict(frozen=True)

    # The request
    id: str
    capability_key: str
    caller: TaskOwner
    fingerprint: str = ""  # A hash of the request, if it had an idempotency key.
    input: Payload | None = None  # It is removed when the task ends.
    assets: tuple[str, ...] = ()  # The ids of the assets that the input names.

    # What the caller sees
    status: TaskStatus = "QUEUED"
    progress: float | None = None
    message: str | None = None
    result: Payload | None = None
    headers: dict[str, str] | None = None  # Those of a service's reply.
    error: JobError | None = None
    created_at: float
    updated_at: float
    deadline: float  # A queued task must start by this time, and a running one must finish by it.

    # The queue
    step: int = 0  # Each message names a step. The worker ignores any but the current one.
    resent: int = 0  # How often the sweep has resent the current step's message.
    wake_at: float = 0  # When that message should arrive.
    due_at: float | None = None  # When the task is overdue, and the sweep takes over.

    # The backend
    lease: str | None = None  # It is set during a call. Only the worker that knows it may record the reply.
    executor: ExecutorConfig | None = None  # The backend that started the job, which gets every poll.
    idempotent: bool = False
    attempts: int = 0  # How often a start was tried.
    faults: int = 0  # How many calls in a row gave no report.
    last_fault: str | None = None  # Why the last such call failed. Only the owner sees it.
    tokens: tuple[str, ...] = ()  # The hash of the token of each start that may have reached the backend.
    poll_token: str | None = None  # The hash of the latest poll's token.
    poll_seconds: float | None = None  # The wait between polls that the backend last asked for.
    called_back: bool = False  # The backend has sent a callback, which proves that the job started.
    used_assets: bool = False  # The backend has used the asset routes, so it may have unfinished uploads.
    state: str | None = None  # The backend's own JSON, which it gets back with each poll.
    abandoned: bool = False  # Frontdesk ended the task, rather than the backend.

    @property
    def final(self) -> bool:
        return self.status not in {"QUEUED", "RUNNING"}

    @property
    def polled(self) -> bool:
        """Whether the backend has asked to be polled."""
        return self.poll_seconds is not None

    @property
    def has_idempotency_key(self) -> bool:
        return bool(self.fingerprint)

    @property
    def has_unknown_outcome(self) -> bool:
        return self.abandoned and self.outcome == job_errors.UNKNOWN.code

    @property
    def outcome(self) -> str:
        """The error's code if the task failed, and otherwise its status."""
        if self.error:
            return self.error.code
        return self.status

    @property
    def expires_at(self) -> float:
        """When a final task is deleted."""
        return self.updated_at + RETENTION_SECONDS

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


def new_task_id(domain: str, idempotency_key: str | None) -> str:
    """Return an id that consists of a slot and a random suffix.

    The slot is the task's key in the table. Calls with one idempotency key get one slot, so a conditional write
    detects a retry. The suffix keeps ids from being guessed or reused.
    """
    slot = os.urandom(16).hex()
    if idempotency_key:
        slot = sha256_hex(f"{domain}\n{idempotency_key}")[:32]
    return f"task_{slot}{os.urandom(8).hex()}"


def request_fingerprint(capability_key: str, value: dict[str, Any]) -> str:
    """Return a hash that tells a retry apart from another job with the same idempotency key."""
    return sha256_hex(json.dumps([capability_key, value], sort_keys=True))


def sha256_hex(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()

"""The interface that every executor implements."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

from frontdesk.capabilities.declarations import ExecutorConfig
from frontdesk.capabilities.owner import TaskOwner
from frontdesk.capabilities.reports import Report

Action = Literal["start", "poll", "cancel"]


@dataclass(frozen=True)
class TaskDetails:
    """What the backend of an async capability needs to follow up on its job."""

    attempt: int
    deadline: float
    callback_url: str
    token: str | None
    asset_ids: tuple[str, ...]
    state: Any


@dataclass(frozen=True)
class Call:
    """One request to a backend. A job that is sent more than once has the same `job_id` each time."""

    action: Action
    capability_key: str
    job_id: str
    caller: TaskOwner
    input: dict[str, Any] | None = None  # Only `start` has input.
    task: TaskDetails | None = None  # Only an async capability has a task.


class Executor(Protocol):
    def execute(self, config: ExecutorConfig, call: Call, timeout: float) -> Report:
        """Send the call once, and return the backend's report within `timeout` seconds.

        Raises the `BackendError` that says whether the job may have run. An executor never retries, because only
        its caller knows whether the job may run twice.
        """

"""The state machine of a task. Each function returns a changed copy, or the task itself if nothing changes.

    QUEUED ──claim──▶ RUNNING ──▶ SUCCEEDED, FAILED        any unfinished task ──▶ CANCELLED
       ▲                │  ▲ │
       └── not started ─┘  └─┘ poll, progress

Every task ends: an unfinished one always has a `due_at`, and `settle` always moves an overdue one forward.
"""

import random
import time

from frontdesk.capabilities import job_errors
from frontdesk.capabilities.declarations import Capability, CapabilityDetails
from frontdesk.capabilities.executors.errors import (
    BackendCrashed,
    BackendError,
    BackendRefused,
    NotDelivered,
    OutcomeUnknown,
)
from frontdesk.capabilities.reports import MAX_WAIT_SECONDS, JobError, Report, headers_of
from frontdesk.capabilities.tasks.task import Payload, Task, TaskStatus
from frontdesk.problems import shorten

MAX_QUEUED_SECONDS = 6 * 3600
LEASE_MARGIN_SECONDS = 60  # A lease outlasts its call by this much, which leaves time to record the reply.
GRACE_SECONDS = 60  # A message that is later than this is presumed lost.
MAX_BACKOFF_SECONDS = 300
MAX_FAILED_CALLS = 20  # With the backoff, this many take about an hour.
MAX_IDEMPOTENT_RUNS = 3


def enqueue(task: Task, delay: float = 0) -> Task:
    queued = task.replace(status="QUEUED", deadline=task.created_at + MAX_QUEUED_SECONDS)
    return _schedule_message(queued, delay)


def claim(task: Task, step: int, capability: CapabilityDetails, lease: str) -> Task:
    """Take the lease for one call to the backend. `lease` is the hash of the token that the call will carry."""
    now = time.time()
    if task.final or task.lease or task.step != step or task.deadline <= now:
        return task
    claimed = task.replace(lease=lease, due_at=now + capability.timeout_seconds + LEASE_MARGIN_SECONDS)
    if task.polled:
        return claimed.replace(poll_token=lease)
    if task.status == "RUNNING":
        # The job has started and will report by callback, so there is no call to make.
        return task
    if isinstance(capability, Capability):
        claimed = claimed.replace(executor=capability.executor.for_polling())
    return claimed.replace(
        status="RUNNING",
        attempts=task.attempts + 1,
        tokens=(*task.tokens, lease),
        called_back=False,
        # Only the worker sends a job again, and a sync job never goes to the worker.
        idempotent=capability.idempotent and capability.mode == "async",
        deadline=now + (capability.deadline_seconds or capability.timeout_seconds),
        updated_at=now,
    )


def apply_reply(task: Task, lease: str, report: Report, result: Payload | None) -> Task:
    """Record the backend's reply to a call, if the worker still holds the lease."""
    if task.lease != lease:
        return task
    poll_seconds = report.poll_after_seconds
    if poll_seconds is None:
        poll_seconds = task.poll_seconds

    if task.abandoned and report.status == "RUNNING" and poll_seconds is not None:
        # The task ended during the call, and the backend is still working on it.
        released = task.replace(lease=None, poll_seconds=poll_seconds, state=report.state or task.state)
        return _schedule_cancel_call(released)
    if task.final:
        return task

    task = apply_report(task.replace(lease=None, faults=0), report, result)
    if task.final:
        return task
    if poll_seconds is None:
        return _wait_for_callback(task)
    # Polls get more frequent near the deadline, so that a job which finishes just in time is still seen to.
    half_of_time_left = (task.deadline - time.time()) / 2
    delay = max(1, min(poll_seconds, half_of_time_left))
    return _schedule_message(task.replace(poll_seconds=poll_seconds), delay)


def apply_callback(task: Task, report: Report, result: Payload | None) -> Task:
    if task.final:
        return task
    return apply_report(task.replace(called_back=True), report, result)


def apply_report(task: Task, report: Report, result: Payload | None) -> Task:
    """Record a job's progress or outcome. The first outcome is never replaced."""
    if task.final:
        return task
    if report.status == "SUCCEEDED":
        return _finish(task, "SUCCEEDED").replace(result=result, headers=headers_of(report))
    if report.status == "FAILED":
        return _finish(task, "FAILED").replace(error=report.error)
    changes = report.model_dump(include={"progress", "message", "state"}, exclude_none=True)
    return task.replace(**changes, updated_at=time.time())


def apply_backend_error(task: Task, lease: str, error: BackendError) -> Task:
    """Record a call that gave no report. A job that may have run is sent again only if it is idempotent."""
    if task.final or task.lease != lease:
        return task
    task = task.replace(lease=None, faults=task.faults + 1, last_fault=shorten(str(error), 500))
    delay = _backoff_seconds(task, error)
    has_tries_left = task.faults < MAX_FAILED_CALLS

    if task.polled:
        # A failed poll does not stop the job, so polling goes on until the deadline.
        return _schedule_message(task, delay)

    if task.called_back and not task.idempotent:
        # The callback proves that the job started, whatever the error says.
        if isinstance(error, BackendCrashed):
            return abandon(task, job_errors.CRASHED)
        return _wait_for_callback(task)

    if isinstance(error, OutcomeUnknown):
        if has_tries_left and task.idempotent and len(task.tokens) < MAX_IDEMPOTENT_RUNS:
            return enqueue(task, delay)
        return abandon(task, job_errors.outcome_unknown(error))

    # This call did not start the job, so its token is withdrawn.
    task = task.replace(tokens=task.tokens[:-1])
    if isinstance(error, BackendRefused):
        return abandon(task, job_errors.REFUSED)
    if has_tries_left:
        return enqueue(task, delay)
    return _give_up_starting(task)


def mark_assets_used(task: Task) -> Task:
    if task.final or task.used_assets:
        return task
    return task.replace(used_assets=True)


def settle(task: Task) -> Task:
    """Move an overdue task forward. Either its worker died, its deadline passed, or its message was lost."""
    now = time.time()
    if task.due_at is None or task.due_at > now:
        return task
    if task.lease:
        return apply_backend_error(task, task.lease, OutcomeUnknown("The worker stopped during the call."))
    if task.deadline <= now:
        if task.status == "QUEUED":
            return _give_up_starting(task)
        return abandon(task, job_errors.DEADLINE_EXCEEDED)
    # The message is resent for the same step, because the first one may only be waiting in a long queue.
    resent = task.resent + 1
    wait = min(GRACE_SECONDS * 2**resent, MAX_WAIT_SECONDS)
    return task.replace(resent=resent, wake_at=now, due_at=min(now + wait, task.deadline))


def cancel(task: Task) -> Task:
    return _end_early(task, "CANCELLED", None)


def abandon(task: Task, error: JobError) -> Task:
    """Fail the task with one of Frontdesk's own errors."""
    return _end_early(task, "FAILED", error)


def _end_early(task: Task, status: TaskStatus, error: JobError | None) -> Task:
    if task.final:
        return task
    task = _finish(task, status).replace(error=error, abandoned=True)
    if task.polled:
        return _schedule_cancel_call(task)
    return task


def _give_up_starting(task: Task) -> Task:
    if task.tokens:
        # An earlier start may have reached the backend.
        return abandon(task, job_errors.UNKNOWN)
    return abandon(task, job_errors.UNAVAILABLE)


def _backoff_seconds(task: Task, error: BackendError) -> float:
    longest = min(2**task.faults, MAX_BACKOFF_SECONDS)
    delay = random.uniform(longest / 2, longest)
    if isinstance(error, NotDelivered):
        return max(delay, error.retry_after)
    return delay


def _finish(task: Task, status: TaskStatus) -> Task:
    return task.replace(status=status, input=None, progress=None, message=None, due_at=None, updated_at=time.time())


def _wait_for_callback(task: Task) -> Task:
    return task.replace(due_at=task.deadline)


def _schedule_message(task: Task, delay: float) -> Task:
    """Start a new step. The store sends a message whenever the step changes."""
    wake_at = time.time() + min(delay, MAX_WAIT_SECONDS)
    due_at = min(wake_at + GRACE_SECONDS, task.deadline)
    return task.replace(step=task.step + 1, resent=0, wake_at=wake_at, due_at=due_at)


def _schedule_cancel_call(task: Task) -> Task:
    """Have the worker tell the backend to stop. The task is final, so the sweep does not resend this message."""
    return _schedule_message(task, 0).replace(due_at=None)

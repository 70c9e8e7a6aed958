"""What the caller of a sync capability is told when the job gives no result."""

from frontdesk.capabilities import job_errors
from frontdesk.capabilities.declarations import CapabilityDetails
from frontdesk.capabilities.executors.errors import BackendError, BackendRefused, BackendTimedOut, NotDelivered
from frontdesk.capabilities.reports import JobError
from frontdesk.capabilities.tasks.task import Task
from frontdesk.problems import Problem, join_sentences

DEFAULT_RETRY_AFTER_SECONDS = 2
CHECK_BEFORE_RETRYING = "Find out whether it did before you run it again."


def problem_for_backend_error(error: BackendError, capability: CapabilityDetails) -> Problem:
    if isinstance(error, NotDelivered):
        wait = round(error.retry_after) or DEFAULT_RETRY_AFTER_SECONDS
        advice = join_sentences(error.for_caller, f"Try again in {wait} s.")
        return _problem(503, job_errors.UNAVAILABLE, advice, {"Retry-After": str(wait)})
    if isinstance(error, BackendRefused):
        return _problem(502, job_errors.REFUSED, "Tell the owner.")
    resolution = CHECK_BEFORE_RETRYING
    if capability.idempotent:
        resolution = "It is safe to try again."
    if isinstance(error, BackendTimedOut):
        return _problem(504, job_errors.TIMED_OUT, resolution)
    return _problem(502, job_errors.outcome_unknown(error), resolution)


def problem_for_report(error: JobError) -> Problem:
    return _problem(422, error, f"The capability reported this failure ({error.code}).")


def problem_for_task(task: Task, error: JobError) -> Problem:
    if task.has_unknown_outcome:
        return _problem(502, error, CHECK_BEFORE_RETRYING)
    return problem_for_report(error)


def _problem(status: int, error: JobError, resolution: str, headers: dict[str, str] | None = None) -> Problem:
    return Problem(status, error.code, error.message, resolution, headers=headers)

"""The errors that Frontdesk itself gives a job, as opposed to those that a backend reports."""

from frontdesk.capabilities.executors.errors import BackendCrashed, BackendError, BackendTimedOut
from frontdesk.capabilities.reports import JobError

UNAVAILABLE = JobError(code="BACKEND_UNAVAILABLE", message="The capability is unavailable. The job did not run.")
REFUSED = JobError(code="BACKEND_REFUSED", message="The capability's backend turned the request down.")
UNKNOWN = JobError(code="OUTCOME_UNKNOWN", message="The capability gave no valid answer. The job may have run.")
CRASHED = JobError(code=UNKNOWN.code, message="The capability crashed before it answered. The job may have run.")
TIMED_OUT = JobError(code=UNKNOWN.code, message="The capability did not answer in time. The job may have run.")
DEADLINE_EXCEEDED = JobError(code="DEADLINE_EXCEEDED", message="The job started, and did not finish by its deadline.")
NOT_GRANTED = JobError(code="NOT_GRANTED", message="The key or its grant ended while the task waited.")
WITHDRAWN = JobError(code="CAPABILITY_WITHDRAWN", message="The owner withdrew the capability.")

# These mean that a backend is broken, so they count toward the alarm on faults.
FAULT_CODES = frozenset({UNAVAILABLE.code, REFUSED.code, UNKNOWN.code, DEADLINE_EXCEEDED.code})


def outcome_unknown(cause: BackendError) -> JobError:
    """Return the OUTCOME_UNKNOWN error whose message fits the cause."""
    if isinstance(cause, BackendCrashed):
        return CRASHED
    if isinstance(cause, BackendTimedOut):
        return TIMED_OUT
    return UNKNOWN

"""The ways in which a call can end without a report.

The text of these exceptions is for the owner's log. It names backends, so it is never shown to a caller.
"""

from frontdesk.capabilities.reports import MAX_WAIT_SECONDS


class BackendError(Exception):
    """The backend gave no report."""


class NotDelivered(BackendError):
    """The job certainly did not start, and a later call may get through."""

    def __init__(self, reason: str, retry_after: float | None = None, *, for_caller: str = "") -> None:
        """`for_caller` is a service's own explanation, which the caller may read."""
        super().__init__(reason)
        self.for_caller = for_caller
        self.retry_after = min(retry_after or 0, MAX_WAIT_SECONDS)


class RetryLater(NotDelivered):
    """The backend is working, but wants the call sent again later. This is not counted as a fault."""


class BackendRefused(BackendError):
    """The backend is missing or rejected the request, so a retry would fail too."""


class OutcomeUnknown(BackendError):
    """The job may have run."""


class BackendTimedOut(OutcomeUnknown):
    """The backend did not answer within the capability's timeout."""


class BackendCrashed(OutcomeUnknown):
    """The backend stopped with an error, so the job is no longer running."""


def error_for_status(status: int, reason: str, retry_after: float | None = None) -> BackendError:
    """Decide from an HTTP error status whether the job may have run."""
    if status == 429:
        return RetryLater(reason, retry_after)
    if status == 401:
        return NotDelivered(reason, retry_after)
    # Many servers answer a finished POST with 302 or 303. A proxy answers 503 when the server is only slow.
    if status in {302, 303} or status >= 500:
        return OutcomeUnknown(reason)
    return BackendRefused(reason)

"""The ways in which a call can end without a report.

The text of these exceptions is for the owner's log. It names backends, so it is never shown to a caller.
"""

from frontdesk.capabilities.reports import MAX_WAIT_SECONDS


class BackendError(Exception):
    """The backend gave no report."""


class NotDelivered(BackendError):
    """The job certainly did not start, and a later call may get through."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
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

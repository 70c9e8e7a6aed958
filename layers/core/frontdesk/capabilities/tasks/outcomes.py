"""How the end of a job is counted in the ledger."""

from frontdesk.access.ledger import ExecutionOutcome
from frontdesk.capabilities.declarations import Capability, CapabilityDetails
from frontdesk.capabilities.executors.errors import BackendError, OutcomeUnknown
from frontdesk.capabilities.reports import Report
from frontdesk.capabilities.tasks.task import Task
from frontdesk.problems import Problem, StorageUnavailable


def counted_outcome(task: Task) -> ExecutionOutcome:
    """Return the outcome of a final task. Only a backend's own report counts as a success or a failure."""
    if task.status == "SUCCEEDED":
        return ExecutionOutcome.SUCCEEDED
    if not task.abandoned:
        return ExecutionOutcome.FAILED
    if task.tokens or task.has_unknown_outcome:
        return ExecutionOutcome.UNKNOWN
    return ExecutionOutcome.NOT_RUN


def outcome_of_report(report: Report) -> ExecutionOutcome:
    if report.status == "SUCCEEDED":
        return ExecutionOutcome.SUCCEEDED
    return ExecutionOutcome.FAILED


def outcome_of_error(error: BackendError | Problem, capability: CapabilityDetails) -> ExecutionOutcome:
    if isinstance(error, OutcomeUnknown):
        return ExecutionOutcome.UNKNOWN
    if isinstance(capability, Capability):
        return ExecutionOutcome.NOT_RUN
    # The data service runs in this process, so it reports by raising.
    if isinstance(error, StorageUnavailable):
        return ExecutionOutcome.UNKNOWN
    return ExecutionOutcome.FAILED

"""Hands each call to the executor for its kind of backend. Every call to a backend passes through here."""

import logging

from frontdesk import trace
from frontdesk.capabilities.clients import AwsClients
from frontdesk.capabilities.declarations import ExecutorConfig
from frontdesk.capabilities.executors.base import Call
from frontdesk.capabilities.executors.errors import BackendError, OutcomeUnknown, RetryLater
from frontdesk.capabilities.executors.kinds import ExecutorsByKind
from frontdesk.capabilities.job_files import JobFiles
from frontdesk.capabilities.reports import Report

logger = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, clients: AwsClients, stack_name: str, files: JobFiles) -> None:
        self._executors = ExecutorsByKind(clients, stack_name, files)

    def execute(self, config: ExecutorConfig, call: Call, timeout: float) -> Report:
        """Return a report that is SUCCEEDED, FAILED or, for a task, RUNNING. Raises BackendError otherwise."""
        try:
            report = self._executors[config.kind].execute(config, call, timeout)
            if report.status == "BUSY":
                raise RetryLater("The backend is busy.", report.retry_after_seconds)
            if report.status == "RUNNING" and call.task is None:
                raise OutcomeUnknown("The backend answered RUNNING, which needs `mode: async`.")
        except BackendError as error:
            _log(call, error)
            raise
        return report


def _log(call: Call, error: BackendError) -> None:
    trace.note(backend_fault=type(error).__name__)
    level = logging.WARNING
    if not isinstance(error, RetryLater):
        level = logging.ERROR
        trace.note(fault=True)
    logger.log(level, "%s of %s (%s): %s", call.action, call.job_id, call.capability_key, error)

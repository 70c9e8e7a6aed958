"""The executor for each kind of backend. Each is imported on first use, so a cold start loads none of them."""

from frontdesk.capabilities.clients import AwsClients
from frontdesk.capabilities.declarations import ExecutorKind
from frontdesk.capabilities.executors.base import Executor
from frontdesk.capabilities.job_files import JobFiles


class ExecutorsByKind(dict[ExecutorKind, Executor]):
    def __init__(self, clients: AwsClients, stack_name: str, files: JobFiles) -> None:
        self._clients = clients
        self._stack_name = stack_name
        self._files = files

    def __missing__(self, kind: ExecutorKind) -> Executor:
        return self.setdefault(kind, self._create(kind))

    def _create(self, kind: ExecutorKind) -> Executor:
        if kind == "function":
            from frontdesk.capabilities.executors.function import FunctionExecutor

            return FunctionExecutor(self._clients, self._stack_name)

        from frontdesk.capabilities.executors.credentials import CredentialCache

        credentials = CredentialCache(self._clients)
        if kind == "webhook":
            from frontdesk.capabilities.executors.webhook import WebhookExecutor

            return WebhookExecutor(credentials, self._stack_name)
        if kind == "http":
            from frontdesk.capabilities.executors.http import HttpExecutor

            return HttpExecutor(credentials, self._files, self._stack_name)
        from frontdesk.capabilities.executors.mcp import McpExecutor

        return McpExecutor(credentials, self._files, self._stack_name)

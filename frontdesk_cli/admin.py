"""What the admin commands work with: a stack or a sandbox, and who is at the keyboard."""

import getpass
from argparse import Namespace
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from frontdesk.access.directory import HolderDirectory
from frontdesk.access.keyring import Keyring
from frontdesk.gateway.services import Services
from frontdesk.gateway.settings import Settings
from frontdesk_cli.stack import Stack, open_stack

# The functions' environment variables, and the outputs that hold the same values.
VARIABLES = {
    "NAMESPACE": "Namespace",
    "BACKEND_PREFIX": "BackendPrefix",
    "AUDIT_DAYS": "AuditDays",
    "DOCS_BUCKET": "DocsBucket",
    "DATA_BUCKET": "DataBucket",
    "ACCESS_TABLE": "AccessTable",
    "USAGE_TABLE": "UsageTable",
    "AUDIT_TABLE": "AuditTable",
    "WORK_TABLE": "WorkTable",
    "TASK_QUEUE_URL": "TaskQueue",
    "PUBLIC_URL": "Url",
}


@dataclass(frozen=True)
class Administration:
    stack: Stack
    sandbox: bool = False

    @cached_property
    def environment(self) -> dict[str, str]:
        outputs = self.stack.outputs
        return {variable: outputs[output] for variable, output in VARIABLES.items() if output in outputs}

    @cached_property
    def services(self) -> Services:
        return Services(Settings.from_environment(self.environment), self._patient_client)

    @cached_property
    def name(self) -> str:
        """For the audit records."""
        return getpass.getuser() if self.sandbox else str(self.stack.client("sts").get_caller_identity()["Arn"])

    @cached_property
    def directory(self) -> HolderDirectory:
        return HolderDirectory(self.services.access_table, self.services.audit, self.name)

    @property
    def keyring(self) -> Keyring:
        return Keyring(self.directory, self.services.settings.namespace)

    def _patient_client(self, service: str, **config: Any) -> Any:
        """The functions' short timeouts are for calls inside AWS. Only a backend's own must hold here too."""
        kept = {name: value for name, value in config.items() if service == "lambda" or not name.endswith("_timeout")}
        return self.stack.client(service, **kept)


def open_admin(arguments: Namespace) -> Administration:
    return Administration(open_stack(arguments), arguments.sandbox)

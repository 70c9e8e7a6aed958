"""What the admin commands work with: a stack or a sandbox, and the identity of the person who runs them."""

import getpass
from argparse import Namespace
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from frontdesk.access.directory import HolderDirectory
from frontdesk.access.keyring import Keyring
from frontdesk.access.sign_in_policy import SignInPolicy
from frontdesk.gateway.services import Services
from frontdesk.gateway.settings import Settings
from frontdesk.signin.administration import SignInAdministration
from frontdesk.tables import Table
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
    "SIGN_IN_TABLE": "SignInTable",
    "SIGN_IN": "SignIn",
    "OIDC_ISSUER": "OidcIssuer",
    "DOCS_ACCESS": "DocsAccess",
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
        variables = {variable: outputs[output] for variable, output in VARIABLES.items() if output in outputs}
        return variables | {"STACK_NAME": self.stack.name}

    @cached_property
    def services(self) -> Services:
        return Services(Settings.from_environment(self.environment), self._client)

    @cached_property
    def name(self) -> str:
        """The administrator, as audit records name them."""
        if self.sandbox:
            return getpass.getuser()
        return str(self.stack.client("sts").get_caller_identity()["Arn"])

    @cached_property
    def directory(self) -> HolderDirectory:
        return HolderDirectory(self.services.access_table, self.services.audit, self.name)

    @property
    def keyring(self) -> Keyring:
        return Keyring(self.directory, self.services.settings.namespace)

    @property
    def sign_ins(self) -> SignInAdministration | None:
        """None for a stack that was deployed before Frontdesk had sign-in."""
        table_name = self.services.settings.sign_in_table
        if table_name is None:
            return None
        return SignInAdministration(self.directory, Table(self.services.dynamodb, table_name))

    @property
    def sign_in_policy(self) -> SignInPolicy | None:
        """None if sign-in is off."""
        return self.services.settings.sign_in_policy(self.services.dynamodb)

    def _client(self, service: str, **config: Any) -> Any:
        """Drop the functions' short timeouts, which suit calls inside AWS. A backend's timeout still applies."""
        if service != "lambda":
            config = {name: value for name, value in config.items() if not name.endswith("_timeout")}
        return self.stack.client(service, **config)


def open_admin(arguments: Namespace) -> Administration:
    return Administration(open_stack(arguments), arguments.sandbox)

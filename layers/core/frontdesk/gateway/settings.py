"""The gateway's settings, which the template passes in environment variables."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from frontdesk.access.audit import DEFAULT_DAYS
from frontdesk.access.sign_in_policy import SignInPolicy
from frontdesk.problems import UserError, shorten
from frontdesk.tables import Table

# A namespace is short because it starts every tool's name, and some clients drop a name over 60 characters.
NAMESPACE = re.compile(r"[a-z][a-z0-9-]{0,23}")
DEFAULT_STORAGE_GIB = 100


@dataclass(frozen=True)
class Settings:
    stack_name: str
    namespace: str
    access_table: str
    usage_table: str
    audit_table: str
    work_table: str
    sign_in_table: str | None  # The command also works on a stack that was deployed without one.
    sign_in: str
    oidc_issuer: str
    data_bucket: str
    task_queue_url: str
    backend_prefix: str
    public_url: str  # If this is empty, each request's own origin is used.
    audit_days: int
    dotted_tool_names: bool
    storage_limit_bytes: int

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
        return cls(
            stack_name=environment["STACK_NAME"],
            namespace=check_namespace(environment["NAMESPACE"]),
            access_table=environment["ACCESS_TABLE"],
            usage_table=environment["USAGE_TABLE"],
            audit_table=environment["AUDIT_TABLE"],
            work_table=environment["WORK_TABLE"],
            sign_in_table=environment.get("SIGN_IN_TABLE"),
            sign_in=environment.get("SIGN_IN", "off"),
            oidc_issuer=environment.get("OIDC_ISSUER", ""),
            data_bucket=environment["DATA_BUCKET"],
            task_queue_url=environment["TASK_QUEUE_URL"],
            backend_prefix=environment["BACKEND_PREFIX"],
            public_url=environment.get("PUBLIC_URL", "").rstrip("/"),
            audit_days=int(environment.get("AUDIT_DAYS", DEFAULT_DAYS)),
            dotted_tool_names=environment.get("TOOL_NAMES") == "dotted",
            storage_limit_bytes=int(environment.get("STORAGE_LIMIT_GIB", DEFAULT_STORAGE_GIB)) * 2**30,
        )

    def sign_in_policy(self, dynamodb: Any) -> SignInPolicy | None:
        if self.sign_in_table is None:
            return None
        return SignInPolicy.for_mode(
            self.sign_in, self.oidc_issuer, Table(dynamodb, self.sign_in_table), self.public_url
        )


def check_namespace(namespace: str) -> str:
    if not NAMESPACE.fullmatch(namespace):
        raise UserError(
            f"{shorten(namespace)!r} cannot be a namespace. "
            "Use up to 24 lower-case letters, digits and hyphens, starting with a letter."
        )
    return namespace

"""What every sign-in route is given."""

from dataclasses import dataclass, field

from frontdesk.access.audit import AuditLog
from frontdesk.access.sign_in_policy import SignInPolicy
from frontdesk.signin.clients import ClientFinder
from frontdesk.signin.provider import OidcProvider
from frontdesk.signin.resources import ProtectedResources
from frontdesk.signin.store import SignInStore
from frontdesk.tables import Table
from frontdesk.web.paths import SIGN_IN_API
from frontdesk.web.request import Request


@dataclass(frozen=True)
class SignInServer:
    access: Table
    audit: AuditLog
    policy: SignInPolicy
    resources: ProtectedResources
    provider: OidcProvider | None = None
    clients: ClientFinder = field(default_factory=ClientFinder)

    @property
    def store(self) -> SignInStore:
        return SignInStore(self.policy.table, self.audit)

    @property
    def issuer_path(self) -> str:
        """With public docs the issuer has a path, which keeps its metadata off the root.

        Codex takes metadata at the root to mean that every route on the host needs a sign-in.
        """
        if self.resources.private_docs_route is None:
            return SIGN_IN_API
        return ""

    def issuer(self, request: Request) -> str:
        return self.policy.origin(request) + self.issuer_path

    def endpoint(self, request: Request, name: str) -> str:
        return f"{self.policy.origin(request)}{SIGN_IN_API}/{name}"

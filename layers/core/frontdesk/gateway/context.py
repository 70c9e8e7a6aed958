"""What an operation is given. Each feature asks, in a Protocol of its own, for the part that it needs."""

from dataclasses import dataclass

from frontdesk.access.audit import AuditLog
from frontdesk.access.caller import Caller
from frontdesk.assets.scope import Scope
from frontdesk.assets.service import Assets
from frontdesk.capabilities.service import Capabilities
from frontdesk.gateway.services import Services
from frontdesk.web.request import Request


@dataclass(frozen=True)
class GatewayContext:
    """For the routes that take no API key."""

    services: Services
    request: Request
    started: float  # by time.monotonic()

    @property
    def namespace(self) -> str:
        return self.services.settings.namespace

    @property
    def origin(self) -> str:
        return self.services.settings.public_url or self.request.origin

    @property
    def audit(self) -> AuditLog:
        return self.services.audit

    @property
    def capabilities(self) -> Capabilities:
        return self.services.capabilities


@dataclass(frozen=True)
class CallerContext(GatewayContext):
    caller: Caller

    @property
    def assets(self) -> Assets:
        return self.services.assets

    @property
    def asset_scope(self) -> Scope:
        return Scope.of(self.caller)

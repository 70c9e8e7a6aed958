"""What an operation is given. Each feature asks, in a Protocol of its own, for the part that it needs."""

from dataclasses import dataclass

from frontdesk.access.audit import AuditLog
from frontdesk.access.caller import Caller
from frontdesk.assets.scope import AssetScope
from frontdesk.assets.service import AssetService
from frontdesk.capabilities.service import CapabilityService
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
    def capabilities(self) -> CapabilityService:
        return self.services.capabilities


@dataclass(frozen=True)
class CallerContext(GatewayContext):
    caller: Caller
    max_result_bytes: int  # A program wants a result whole, but an agent must have room left in its context.

    @property
    def assets(self) -> AssetService:
        return self.services.assets

    @property
    def asset_scope(self) -> AssetScope:
        return AssetScope.of(self.caller)

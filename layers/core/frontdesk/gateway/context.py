"""The context that an operation is given. Each feature declares the part that it needs as a Protocol of its own."""

from dataclasses import dataclass

from frontdesk.access.audit import AuditLog
from frontdesk.access.caller import Caller
from frontdesk.access.control import RequestReader
from frontdesk.assets.scope import AssetScope
from frontdesk.assets.service import AssetService
from frontdesk.capabilities.service import CapabilityService
from frontdesk.gateway.services import Services
from frontdesk.web.request import Request


@dataclass(frozen=True)
class GatewayContext:
    """The context of any request, including one to a route that takes no API key."""

    services: Services
    request: Request
    started: float  # This is time.monotonic() at the start of the request.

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
    """The context of a request that has been authorised."""

    caller: Caller
    # A larger result is sent in pieces. The limit is lower over MCP, where the result must fit in a model's context.
    max_result_bytes: int
    reader: RequestReader  # It has the items that were read to authorise the request.

    @property
    def assets(self) -> AssetService:
        return self.services.assets

    @property
    def asset_scope(self) -> AssetScope:
        return AssetScope.of(self.caller)

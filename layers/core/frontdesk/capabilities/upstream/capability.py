"""A capability that calls one operation or tool of a service."""

from typing import Any

from frontdesk.capabilities.declarations import Capability
from frontdesk.capabilities.job_files import JobFile
from frontdesk.capabilities.owner import TaskOwner
from frontdesk.capabilities.upstream.endpoints import ServiceEndpoint
from frontdesk.capabilities.upstream.guards import check_names
from frontdesk.capabilities.upstream.http_requests import RequestBuilder
from frontdesk.capabilities.upstream.withheld import check_fields
from frontdesk.operations import Effects

_EMPTY_FILE = JobFile(None, "application/octet-stream", b"")


class ServiceCapability(Capability):
    executor: ServiceEndpoint
    read_only: bool
    destructive: bool
    listed_as_tool: bool = False

    @property
    def returns_assets(self) -> bool:
        return self.executor.operation is not None and self.executor.operation.returns_file

    @property
    def tool_effects(self) -> Effects | None:
        if not self.listed_as_tool:
            return None
        return Effects(self.read_only, self.destructive, self.idempotent, open_world=True)

    def check_request(self, value: dict[str, Any], caller: TaskOwner) -> None:
        endpoint = self.executor
        if endpoint.operation:
            RequestBuilder(endpoint, endpoint.operation, caller, lambda asset_id: _EMPTY_FILE).build(value)
        else:
            check_names("", value, endpoint.fixed_names)
            check_fields(endpoint, value)

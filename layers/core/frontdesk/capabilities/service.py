"""The parts that serving capabilities needs, and what a request brings to them."""

from collections.abc import Callable
from typing import Any, Protocol

from frontdesk.access.audit import AuditLog
from frontdesk.access.caller import Caller
from frontdesk.capabilities.backends import Backends
from frontdesk.capabilities.clients import Clients
from frontdesk.capabilities.records import Records
from frontdesk.capabilities.registry import Registry
from frontdesk.capabilities.tasks.payloads import Payloads
from frontdesk.capabilities.tasks.store import Tasks
from frontdesk.capabilities.tasks.task import Starter
from frontdesk.tables import Table
from frontdesk.web.request import Request

EVENT_VERSION = 1


class Capabilities:
    def __init__(
        self,
        access_table: Table,
        work_table: Table,
        *,
        client: Callable[..., Any],
        bucket: str,
        queue_url: str,
        has_asset: Callable[[Caller, str], bool],
    ) -> None:
        clients = Clients(client)
        self.registry = Registry(access_table)
        self.records = Records(work_table)
        self.tasks = Tasks(work_table, clients, queue_url)
        self.payloads = Payloads(clients, bucket)
        self.backends = Backends(clients)
        self.has_asset = has_asset


class KeylessContext(Protocol):
    @property
    def capabilities(self) -> Capabilities: ...


class Context(KeylessContext, Protocol):
    @property
    def caller(self) -> Caller: ...

    @property
    def audit(self) -> AuditLog: ...

    @property
    def request(self) -> Request: ...

    @property
    def started(self) -> float:
        """`time.monotonic()` when the request came in."""


def backend_event(action: str, capability_key: str, caller: Starter, job_id: str) -> dict[str, Any]:
    """What every call to a backend carries. `jobId` is the same each time that one job is sent."""
    return {
        "version": EVENT_VERSION,
        "action": action,
        "capabilityKey": capability_key,
        "jobId": job_id,
        "caller": caller.model_dump(mode="json"),
    }

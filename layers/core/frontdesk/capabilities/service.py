"""The stores and executors behind capabilities, and what their operations need from a request."""

from collections.abc import Callable
from typing import Any, Protocol

from frontdesk.access.audit import AuditLog
from frontdesk.access.caller import Caller
from frontdesk.access.control import RequestReader
from frontdesk.access.ledger import Ledger
from frontdesk.capabilities.catalog import CapabilityCatalog
from frontdesk.capabilities.clients import AwsClients
from frontdesk.capabilities.executors.dispatcher import Dispatcher
from frontdesk.capabilities.job_files import JobFiles
from frontdesk.capabilities.records import RecordStore
from frontdesk.capabilities.registry import CapabilityRegistry
from frontdesk.capabilities.tasks.authorisation import TaskAuthoriser
from frontdesk.capabilities.tasks.payloads import PayloadStore
from frontdesk.capabilities.tasks.queue import TaskQueue
from frontdesk.capabilities.tasks.store import TaskStore
from frontdesk.tables import Table


class CapabilityService:
    def __init__(
        self,
        access_table: Table,
        work_table: Table,
        *,
        ledger: Ledger,
        client: Callable[..., Any],
        stack_name: str,
        bucket: str,
        queue_url: str,
        reauthorise: Callable[[str], Caller],
        has_asset: Callable[[Caller, str], bool],
        abort_uploads: Callable[[str, str], None],
        files: JobFiles,
    ) -> None:
        """`has_asset` takes a caller and an asset's id. `abort_uploads` takes a task's domain and id."""
        clients = AwsClients(client)
        self.ledger = ledger
        self.registry = CapabilityRegistry(access_table)
        self.catalog = CapabilityCatalog(self.registry)
        self.records = RecordStore(work_table)
        self.tasks = TaskStore(work_table, TaskQueue(clients, queue_url), ledger, abort_uploads)
        self.authoriser = TaskAuthoriser(self.tasks, reauthorise)
        self.payloads = PayloadStore(clients, bucket)
        self.dispatcher = Dispatcher(clients, stack_name, files)
        self.has_asset = has_asset


class CallbackContext(Protocol):
    """What a backend's callback needs. It comes with a task's token, so it has no caller."""

    @property
    def capabilities(self) -> CapabilityService: ...


class CapabilityContext(CallbackContext, Protocol):
    """What the capability operations need."""

    @property
    def caller(self) -> Caller: ...

    @property
    def reader(self) -> RequestReader: ...

    @property
    def audit(self) -> AuditLog: ...

    @property
    def started(self) -> float:
        """The value of `time.monotonic()` when the request arrived."""

    @property
    def max_result_bytes(self) -> int:
        """The size of the largest result that the reply may hold whole."""

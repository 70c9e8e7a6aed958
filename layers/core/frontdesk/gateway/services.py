"""The gateway's services and AWS clients. Each is made on first use, and kept for the life of the process."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from frontdesk import aws
from frontdesk.access.audit import AuditLog
from frontdesk.access.control import AccessControl
from frontdesk.access.ledger import Ledger
from frontdesk.assets.scope import AssetScope
from frontdesk.assets.service import AssetService
from frontdesk.capabilities.service import CapabilityService
from frontdesk.gateway.asset_files import AssetFiles
from frontdesk.gateway.settings import Settings
from frontdesk.tables import CLIENT_CONFIG, Table


@dataclass(frozen=True)
class Services:
    settings: Settings
    make_client: Callable[..., Any] = aws.client
    _clients: dict[str, Any] = field(default_factory=dict, init=False)
    _clients_lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    @classmethod
    def from_environment(cls) -> Self:
        return cls(Settings.from_environment(os.environ))

    def client(self, service: str, **config: Any) -> Any:
        cache_key = f"{service} {config}"
        # Threads can share a client, but not the session that makes it.
        with self._clients_lock:
            if cache_key not in self._clients:
                self._clients[cache_key] = self.make_client(service, **config)
            return self._clients[cache_key]

    @property
    def dynamodb(self) -> Any:
        return self.client("dynamodb", **CLIENT_CONFIG)

    @cached_property
    def access_table(self) -> Table:
        return Table(self.dynamodb, self.settings.access_table)

    @cached_property
    def work_table(self) -> Table:
        return Table(self.dynamodb, self.settings.work_table)

    @cached_property
    def access(self) -> AccessControl:
        sign_in = self.settings.sign_in_policy(self.dynamodb)
        return AccessControl(self.access_table, Table(self.dynamodb, self.settings.usage_table), sign_in)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(Table(self.dynamodb, self.settings.usage_table))

    @cached_property
    def audit(self) -> AuditLog:
        return AuditLog(Table(self.dynamodb, self.settings.audit_table), self.settings.audit_days)

    @cached_property
    def assets(self) -> AssetService:
        bucket = self.settings.data_bucket
        return AssetService(self.work_table, self.audit, self.client("s3"), bucket, self.settings.storage_limit_bytes)

    @cached_property
    def capabilities(self) -> CapabilityService:
        return CapabilityService(
            self.access_table,
            self.work_table,
            ledger=self.ledger,
            client=self.client,
            stack_name=self.settings.stack_name,
            bucket=self.settings.data_bucket,
            queue_url=self.settings.task_queue_url,
            reauthorise=self.access.reauthorise,
            # These are lambdas so that a request which needs no asset does not create the S3 client.
            has_asset=lambda caller, asset_id: self.assets.has_asset(AssetScope.of(caller), asset_id),
            abort_uploads=lambda domain, task_id: self.assets.abort_task_uploads(domain, task_id),
            files=AssetFiles(lambda: self.assets, self.access.reauthorise),
        )

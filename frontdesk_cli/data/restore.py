"""Copying the tables and buckets of one stack into a new one. The source is only read."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from frontdesk.access.audit import AdminActor
from frontdesk.assets.items import UploadState, upload_from_item
from frontdesk.capabilities import job_errors
from frontdesk.capabilities.tasks import lifecycle
from frontdesk.capabilities.tasks.items import task_from_item, task_to_item
from frontdesk.capabilities.tasks.outcomes import counted_outcome
from frontdesk.docs.published.layout import DERIVED, STATE_KEY
from frontdesk.problems import UserError
from frontdesk.tables import ABSENT, ConditionFailed, Item, PrimaryKey, Put, Table
from frontdesk.wording import counted
from frontdesk_cli.admin import Administration
from frontdesk_cli.data.inventory import kind_of
from frontdesk_cli.data.storage import plain, put_items, stored_items

BUCKETS = ("DataBucket", "DocsBucket")
# The access table is last, so that no key works before its data is there.
TABLES = ("UsageTable", "AuditTable", "WorkTable", "SignInTable", "AccessTable")
OPTIONAL_TABLES = frozenset({"SignInTable"})  # A stack of version 0.1.0 has none.
# This item is in the new stack while a restore is unfinished.
RESTORE_MARKER = PrimaryKey("migrations", "restore")
MAX_COPY_BYTES = 5 * 2**30  # S3 copies a larger object only in parts.


@dataclass(frozen=True)
class StackRestore:
    admin: Administration
    source: Mapping[str, str]  # These are the outputs of the old stack.
    report: Callable[[str], None]

    def run(self) -> None:
        self._check_source()
        self._claim_target()
        for output in BUCKETS:
            self.report(f"{output}: {counted(self._copy_bucket(output), 'object')}")
        for output in self._tables:
            items = self._items_to_copy(self._table(self.source[output]))
            self.report(f"{output}: {counted(put_items(self._table(self._target[output]), items), 'item')}")
        self._abort_open_uploads()
        services = self.admin.services
        services.audit.record(AdminActor(self.admin.name), "stack.restore", source=self.source["AccessTable"])
        services.work_table.delete(RESTORE_MARKER)

    @property
    def _target(self) -> Mapping[str, str]:
        return self.admin.stack.outputs

    @property
    def _tables(self) -> list[str]:
        return [output for output in TABLES if output in self.source or output not in OPTIONAL_TABLES]

    def _table(self, name: str) -> Table:
        return Table(self.admin.services.dynamodb, name)

    def _check_source(self) -> None:
        for output in ("Namespace", *BUCKETS, *self._tables):
            if output not in self.source:
                raise UserError(f"The old stack's outputs have no {output}.")
            if output not in self._target:
                raise UserError(f"The new stack has no {output}. Deploy the present version of Frontdesk to it.")
            if output != "Namespace" and self.source[output] in self._target.values():
                raise UserError(f"{self.source[output]} belongs to the stack that you are restoring into.")
        if self.source["Namespace"] != self._target["Namespace"]:
            raise UserError(f"Deploy the new stack with Namespace={self.source['Namespace']}, which the grants name.")
        # A wrong name must be found before the new stack is tied to this source.
        for output in self._tables:
            self.admin.services.dynamodb.describe_table(TableName=self.source[output])
        for output in BUCKETS:
            self.admin.services.client("s3").list_objects_v2(Bucket=self.source[output], MaxKeys=1)

    def _claim_target(self) -> None:
        """Refuse a stack that has data of its own, unless that is from an unfinished restore of the same source."""
        services = self.admin.services
        sources = [self.source[output] for output in (*BUCKETS, *self._tables)]
        marker = services.work_table.get(RESTORE_MARKER)
        if marker and marker["sources"] == sources:
            return
        has_docs = services.client("s3").list_objects_v2(Bucket=self._target["DocsBucket"], MaxKeys=1)["KeyCount"]
        if marker or has_docs or next(stored_items(services.access_table), None):
            raise UserError(f"The stack {self.admin.stack.name} has data already. Restore into a new stack.")
        services.work_table.put(RESTORE_MARKER._asdict() | {"sources": sources})

    def _items_to_copy(self, table: Table) -> Iterator[Item]:
        for stored in stored_items(table):
            item = plain(stored)
            if kind_of(item) == "task" and "dueAt" in item:
                self._store_as_ended(item)
            elif (item["pk"], item["sk"]) != RESTORE_MARKER:
                yield stored

    def _store_as_ended(self, item: Item) -> None:
        """End an unfinished task, because the old stack may have run its job since, or may yet run it."""
        services = self.admin.services
        task = lifecycle.abandon(task_from_item(item), job_errors.UNKNOWN)
        entry = services.ledger.entry(task.caller, task.capability_key, counted_outcome(task))
        with suppress(ConditionFailed):
            services.work_table.transact(Put(task_to_item(task), ABSENT), entry)
        self.report(f"Task {task.id} of {task.caller.organisation} was unfinished, and is now {task.outcome}.")

    def _abort_open_uploads(self) -> None:
        """S3 cannot copy the parts of an unfinished upload. Left open, it would seem whole and could never complete."""
        assets = self.admin.services.assets
        for item in map(plain, stored_items(self.admin.services.work_table)):
            if kind_of(item) == "upload" and item.get("state") == UploadState.OPEN:
                upload = upload_from_item(item)
                if not assets.files.exists(upload.id):
                    assets.abort_upload(upload)

    def _copy_bucket(self, output: str) -> int:
        s3 = self.admin.services.client("s3")
        pages = s3.get_paginator("list_objects_v2").paginate(Bucket=self.source[output])
        sizes = {entry["Key"]: entry["Size"] for page in pages for entry in page.get("Contents", [])}
        # What functions derive is made again, and the live release is named only once its files are there.
        keys = [key for key in sizes if not key.startswith(f"{DERIVED}/")]
        for key in sorted(keys, key=lambda key: key == STATE_KEY):
            source = {"Bucket": self.source[output], "Key": key}
            target = {"Bucket": self._target[output], "Key": key}
            if sizes[key] <= MAX_COPY_BYTES:
                s3.copy_object(**target, CopySource=source)
            else:
                _copy_in_parts(s3, source, target, sizes[key])
        return len(keys)


def _copy_in_parts(s3: Any, source: Item, target: Item, size: int) -> None:
    head = s3.head_object(**source)
    headers = {name: head[name] for name in ("ContentType", "ContentDisposition", "Metadata") if name in head}
    upload = target | {"UploadId": s3.create_multipart_upload(**target, **headers)["UploadId"]}
    parts = []
    for number, start in enumerate(range(0, size, MAX_COPY_BYTES), 1):
        span = f"bytes={start}-{min(start + MAX_COPY_BYTES, size) - 1}"
        reply = s3.upload_part_copy(**upload, PartNumber=number, CopySource=source, CopySourceRange=span)
        parts.append({"PartNumber": number, "ETag": reply["CopyPartResult"]["ETag"]})
    s3.complete_multipart_upload(**upload, MultipartUpload={"Parts": parts})

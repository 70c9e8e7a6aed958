"""Assets, uploads and storage totals in DynamoDB.

Every file starts as an upload, which is stored before S3 is called. That way the sweep finds whatever a crash leaves.

    OPEN ── publish ──▶ COMPLETED ── delete ──┐
      └──── discard (abort, expiry, failure) ─┴─▶ DISCARDED ── sweep ──▶ gone

Storage is reserved in the transaction that opens an upload, and released in the one that makes it DISCARDED.
An asset is created or deleted in one transaction with its audit record.
"""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from frontdesk.access.audit import AuditLog
from frontdesk.assets import items
from frontdesk.assets.items import ALL_TYPES, StoredAsset, Upload, UploadState
from frontdesk.assets.limits import MAX_ASSETS, UPLOAD_IDLE_SECONDS, UPLOAD_UNUSED_SECONDS
from frontdesk.assets.mime_types import AssetType
from frontdesk.assets.models import Asset, AssetDescription
from frontdesk.assets.parts import PartLayout
from frontdesk.assets.scope import AssetScope
from frontdesk.paging import MAX_PAGE_BYTES, take_within_budget
from frontdesk.problems import Problem
from frontdesk.tables import (
    PRESENT,
    ConditionFailed,
    Delete,
    Item,
    PrimaryKey,
    Put,
    Table,
    Update,
    Write,
    make_cursor,
    when,
)

DUE_PARTITION = "upload"
# A part that was on its way can arrive after a discarded upload is deleted from S3. The sweep deletes it once more.
SECOND_DELETE_SECONDS = 60 * 60
COMPLETED_RETENTION_SECONDS = 30 * 24 * 60 * 60

IS_OPEN = when("#state = :open", open=UploadState.OPEN)


@dataclass(frozen=True)
class AssetStore:
    table: Table
    audit: AuditLog
    storage_limit: int

    def get_asset(self, domain: str, asset_id: str) -> StoredAsset | None:
        item = self.table.get(items.asset_key(domain, ALL_TYPES, asset_id))
        if item is None:
            return None
        return items.asset_from_item(item)

    def list_assets(
        self, domain: str, asset_type: AssetType | None, limit: int, cursor: str | None
    ) -> tuple[list[Asset], str | None]:
        """Return a page of assets, newest first, and the cursor for the next page."""
        partition, prefix = items.asset_key(domain, asset_type or ALL_TYPES, "")
        found, next_cursor = self.table.page(partition, prefix, limit=limit, cursor=cursor, backwards=True)
        page, was_cut = take_within_budget(found, lambda item: len(item["asset"].encode()), MAX_PAGE_BYTES)
        if was_cut:
            next_cursor = make_cursor(partition, prefix, page[-1]["sk"])
        return [items.asset_from_item(item).asset for item in page], next_cursor

    def add_url_asset(self, scope: AssetScope, description: AssetDescription) -> Asset:
        stored = StoredAsset(_new_asset(description), None)
        puts = map(Put, items.asset_items(scope.domain, stored))
        self._reserve_and_write(scope, 0, *puts, self._audit_record(scope, "asset.create", stored.asset))
        return stored.asset

    def delete_asset(self, scope: AssetScope, stored: StoredAsset) -> None:
        asset = stored.asset
        writes: list[Write] = [Delete(key, PRESENT) for key in items.asset_keys(scope.domain, asset)]
        writes.append(_release_storage(scope, asset))
        if stored.upload_id:
            # A discarded upload makes the sweep delete the file. It keeps nothing of what the caller wrote.
            blank = AssetDescription(type=asset.type, size=asset.size, metadata={})
            writes.append(Put(items.upload_item(scope, stored.upload_id, blank) | _discarded()))
        # A failed condition means that another request has just deleted the asset.
        with suppress(ConditionFailed):
            self.table.transact(*writes, self._audit_record(scope, "asset.delete", asset))

    def get_upload(self, key: PrimaryKey) -> Upload | None:
        item = self.table.get(key)
        if item is None:
            return None
        return items.upload_from_item(item)

    def list_open_uploads(self, domain: str, limit: int, cursor: str | None) -> tuple[list[Upload], str | None]:
        """Return a page of the domain's open uploads in parts, and the cursor for the next page."""
        partition = items.uploads_partition(domain)
        entries, next_cursor = self.table.page(partition, items.open_uploads_prefix(), limit=limit, cursor=cursor)
        found = self.table.get_many(items.upload_key(domain, entry["uploadId"]) for entry in entries)
        uploads = map(items.upload_from_item, found.values())
        return [upload for upload in uploads if upload.state is UploadState.OPEN], next_cursor

    def open_uploads_of_task(self, domain: str, task_id: str) -> Iterator[Upload]:
        for entry in self.table.each(items.uploads_partition(domain), items.open_uploads_prefix(task_id)):
            upload = self.get_upload(items.upload_key(domain, entry["uploadId"]))
            if upload:
                yield upload

    def open_upload(self, scope: AssetScope, description: AssetDescription, layout: PartLayout | None) -> Upload:
        item = items.upload_item(scope, f"upload_{os.urandom(16).hex()}", description)
        item |= {"state": UploadState.OPEN, **_due_in(UPLOAD_UNUSED_SECONDS)}
        if layout:
            item |= {"partSize": layout.part_size, "algorithm": layout.algorithm}
        upload = items.upload_from_item(item)
        writes = [Put(item)]
        if layout:
            writes.append(Put(upload.index_key._asdict() | {"uploadId": upload.id}))
        self._reserve_and_write(scope, description.size or 0, *writes)
        return upload

    def set_s3_upload_id(self, upload: Upload, s3_upload_id: str) -> None:
        self._update_if_open(upload, {"s3UploadId": s3_upload_id})

    def extend_expiry(self, upload: Upload) -> None:
        self._update_if_open(upload, _due_in(UPLOAD_IDLE_SECONDS))

    def publish_upload(self, upload: Upload) -> StoredAsset | None:
        """Create the asset for an upload whose file is in S3. Returns None if the upload is no longer open."""
        stored = StoredAsset(_new_asset(upload.description), upload.id)
        completed = {
            "state": UploadState.COMPLETED,
            "assetId": stored.asset.asset_id,
            "duePk": None,
            "dueAt": None,
            "ttl": int(time.time()) + COMPLETED_RETENTION_SECONDS,
        }
        puts = map(Put, items.asset_items(upload.scope.domain, stored))
        audit_record = self._audit_record(upload.scope, "asset.create", stored.asset)
        try:
            self.table.transact(*_close(upload, completed), *puts, audit_record)
        except ConditionFailed:
            return None
        return stored

    def discard_upload(self, upload: Upload) -> bool:
        """Release an upload's storage. Returns False if the upload is no longer open."""
        try:
            self.table.transact(*_close(upload, _discarded()), _release_storage(upload.scope, upload.description))
        except ConditionFailed:
            return False
        return True

    def _update_if_open(self, upload: Upload, changes: Item) -> None:
        # If the upload has just been closed, the caller finds that out at its next step.
        with suppress(ConditionFailed):
            self.table.update(Update(upload.key, changes, IS_OPEN))

    def _audit_record(self, scope: AssetScope, action: str, asset: Asset) -> tuple[Table, Put]:
        return self.audit.entry(scope.caller, action, assetId=asset.asset_id, size=asset.size, taskId=scope.task_id)

    def _reserve_and_write(self, scope: AssetScope, size: int, *writes: Write | tuple[Table, Write]) -> None:
        """Make these writes, provided that the organisation has room for one more asset of this size."""
        if size > self.storage_limit:
            raise self._storage_limit_reached(size)
        has_room = when(
            "attribute_not_exists(#used) OR (#used <= :bytes AND #count < :assets)",
            bytes=self.storage_limit - size,
            assets=MAX_ASSETS,
        )
        reservation = Update(items.storage_key(scope.caller.organisation), {}, has_room, {"used": size, "count": 1})
        try:
            self.table.transact(reservation, *writes)
        except ConditionFailed as error:
            if error.item and error.item["count"] >= MAX_ASSETS:
                detail = f"This organisation has {MAX_ASSETS:,} assets and unfinished uploads, which is the limit."
                raise Problem(409, "ASSET_LIMIT_REACHED", detail, "Delete assets, or abort uploads.") from error
            raise self._storage_limit_reached(size) from error

    def _storage_limit_reached(self, size: int) -> Problem:
        detail = f"{size:,} more bytes would pass this organisation's storage limit of {self.storage_limit:,}."
        resolution = "Delete assets, abort the uploads that list_uploads shows, or ask the owner to raise the limit."
        return Problem(409, "STORAGE_LIMIT_REACHED", detail, resolution)


def _new_asset(description: AssetDescription) -> Asset:
    """The id starts with the time, so that ids sort from oldest to newest."""
    now = time.time()
    asset_id = f"asset_{int(now * 1e6):014x}{os.urandom(9).hex()}"
    return Asset(**dict(description), asset_id=asset_id, created_at=datetime.fromtimestamp(int(now), UTC))


def _close(upload: Upload, changes: Item) -> list[Write]:
    """Return the writes that move an open upload to another state."""
    writes: list[Write] = [Update(upload.key, changes, IS_OPEN)]
    if upload.layout:
        writes.append(Delete(upload.index_key))
    return writes


def _release_storage(scope: AssetScope, description: AssetDescription) -> Update:
    size = description.size or 0
    return Update(items.storage_key(scope.caller.organisation), add={"used": -size, "count": -1})


def _due_in(seconds: int) -> Item:
    return {"duePk": DUE_PARTITION, "dueAt": int(time.time()) + seconds}


def _discarded() -> Item:
    return {"state": UploadState.DISCARDED, **_due_in(SECOND_DELETE_SECONDS)}

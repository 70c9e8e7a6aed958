"""Assets, uploads and each organisation's storage in DynamoDB.

Every stored file starts as an upload, written down before S3 hears of it, so the sweep finds what a crash leaves:

    OPEN ── publish ──▶ COMPLETED ── delete ──┐
      └──── discard (abort, expiry, failure) ─┴─▶ DISCARDED ── sweep ──▶ gone

Room is taken in the transaction that opens an upload, and given back in the one that makes it DISCARDED.
An asset appears and goes in one transaction with its audit record.
"""

import os
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

from frontdesk.access.audit import AuditLog
from frontdesk.access.caller import Caller, KeyKind
from frontdesk.assets.limits import MAX_ASSETS, UPLOAD_IDLE_SECONDS, UPLOAD_UNUSED_SECONDS
from frontdesk.assets.models import Asset, AssetType, Description
from frontdesk.assets.parts import Layout
from frontdesk.assets.scope import Scope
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

DUE = "upload"
# A part or a slow Complete that was under way can land after we clean up, so the sweep cleans once more.
SECOND_CLEANING_SECONDS = 60 * 60
COMPLETED_KEPT_SECONDS = 30 * 24 * 60 * 60
MAX_PAGE_BYTES = 36_000
EVERY_TYPE = "ALL"


class State(StrEnum):
    OPEN = "OPEN"
    COMPLETED = "COMPLETED"
    DISCARDED = "DISCARDED"


IS_OPEN = when("#state = :open", open=State.OPEN)


@dataclass(frozen=True)
class Upload:
    id: str
    scope: Scope  # of whoever started it
    state: State
    description: Description
    layout: Layout | None  # None when the bytes came in the request itself
    s3_upload_id: str | None
    asset_id: str | None
    due_at: int | None

    @property
    def key(self) -> PrimaryKey:
        return upload_key(self.scope.domain, self.id)


class Entry(NamedTuple):
    asset: Asset
    upload_id: str | None  # names the S3 object; None for a URL


@dataclass(frozen=True)
class Ledger:
    table: Table
    audit: AuditLog
    storage_limit: int

    def entry(self, domain: str, asset_id: str) -> Entry | None:
        item = self.table.get(_asset_key(domain, EVERY_TYPE, asset_id))
        return Entry(Asset.model_validate_json(item["asset"]), item.get("uploadId")) if item else None

    def newest_first(
        self, domain: str, asset_type: AssetType | None, limit: int, cursor: str | None
    ) -> tuple[list[Asset], str | None]:
        pk, prefix = _asset_key(domain, asset_type or EVERY_TYPE, "")
        items, next_cursor = self.table.page(pk, prefix, limit=limit, cursor=cursor, backwards=True)
        room = MAX_PAGE_BYTES
        for count, item in enumerate(items):
            room -= len(item["asset"].encode())
            if count and room < 0:
                items, next_cursor = items[:count], make_cursor(pk, prefix, items[count - 1]["sk"])
                break
        return [Asset.model_validate_json(item["asset"]) for item in items], next_cursor

    def add_reference(self, scope: Scope, description: Description) -> Entry:
        entry = Entry(_new_asset(description), None)
        self._take_room(scope, 0, *_listings(scope.domain, entry), self._audited(scope, "asset.create", entry))
        return entry

    def delete(self, scope: Scope, entry: Entry) -> None:
        asset = entry.asset
        writes: list[Write] = [Delete(key, PRESENT) for key in _asset_keys(scope.domain, asset)]
        if entry.upload_id:
            bare = Description(type=asset.type, size=asset.size, metadata={})
            writes.append(Put(_upload_item(scope, entry.upload_id, bare) | _discarded()))
        with suppress(ConditionFailed):  # Another request has just done all this.
            self.table.transact(*writes, _give_back(scope, asset), self._audited(scope, "asset.delete", entry))

    def upload(self, key: PrimaryKey) -> Upload | None:
        item = self.table.get(key)
        return _read_upload(item) if item else None

    def open(self, scope: Scope, description: Description, layout: Layout | None = None) -> Upload:
        item = _upload_item(scope, f"upload_{os.urandom(16).hex()}", description)
        item |= {"state": State.OPEN} | _due_in(UPLOAD_UNUSED_SECONDS)
        if layout:
            item |= {"partSize": layout.part_size, "algorithm": layout.algorithm}
        self._take_room(scope, description.size or 0, Put(item))
        return _read_upload(item)

    def attach(self, upload: Upload, s3_upload_id: str) -> None:
        self._change(upload, {"s3UploadId": s3_upload_id})

    def put_off_expiry(self, upload: Upload) -> None:
        self._change(upload, _due_in(UPLOAD_IDLE_SECONDS))

    def publish(self, upload: Upload) -> Entry | None:
        """List the upload's object as an asset. None if it is no longer open."""
        entry = Entry(_new_asset(upload.description), upload.id)
        changes = {"state": State.COMPLETED, "assetId": entry.asset.asset_id, "duePk": None, "dueAt": None}
        completed = Update(upload.key, changes | {"ttl": int(time.time()) + COMPLETED_KEPT_SECONDS}, IS_OPEN)
        audited = self._audited(upload.scope, "asset.create", entry)
        try:
            self.table.transact(completed, *_listings(upload.scope.domain, entry), audited)
        except ConditionFailed:
            return None
        return entry

    def discard(self, upload: Upload) -> bool:
        """False if it is no longer open."""
        try:
            self.table.transact(Update(upload.key, _discarded(), IS_OPEN), _give_back(upload.scope, upload.description))
        except ConditionFailed:
            return False
        return True

    def _change(self, upload: Upload, changes: Item) -> None:
        with suppress(ConditionFailed):  # It has just been closed, as the caller's next step will find.
            self.table.update(Update(upload.key, changes, IS_OPEN))

    def _audited(self, scope: Scope, action: str, entry: Entry) -> tuple[Table, Put]:
        asset = entry.asset
        return self.audit.entry(scope.caller, action, assetId=asset.asset_id, size=asset.size, taskId=scope.task_id)

    def _take_room(self, scope: Scope, size: int, *writes: Write | tuple[Table, Write]) -> None:
        """Make these writes, if the organisation has room for one more asset of this size."""
        if size > self.storage_limit:
            raise self._no_room(size)
        has_room = "attribute_not_exists(#used) OR (#used <= :bytes AND #count < :assets)"
        fits = when(has_room, bytes=self.storage_limit - size, assets=MAX_ASSETS)
        try:
            self.table.transact(Update(_storage_key(scope), {}, fits, {"used": size, "count": 1}), *writes)
        except ConditionFailed as failure:
            if failure.item and failure.item["count"] >= MAX_ASSETS:
                detail = f"This organisation has {MAX_ASSETS:,} assets and unfinished uploads, which is the limit."
                raise Problem(409, "ASSET_LIMIT_REACHED", detail, "Delete assets, or abort uploads.") from failure
            raise self._no_room(size) from failure

    def _no_room(self, size: int) -> Problem:
        detail = f"{size:,} more bytes would pass this organisation's storage limit of {self.storage_limit:,}."
        resolution = "Delete assets, abort unfinished uploads, or ask the owner to raise the limit."
        return Problem(409, "STORAGE_LIMIT_REACHED", detail, resolution)


def upload_key(domain: str, upload_id: str) -> PrimaryKey:
    return PrimaryKey(f"upload#{domain}", f"upload#{upload_id}")


def _asset_key(domain: str, listing: str, asset_id: str) -> PrimaryKey:
    return PrimaryKey(f"asset#{domain}", f"{listing}#{asset_id}")


def _asset_keys(domain: str, asset: Asset) -> list[PrimaryKey]:
    """An asset is stored twice, so that a list of one type reads no more than it returns."""
    return [_asset_key(domain, listing, asset.asset_id) for listing in (EVERY_TYPE, asset.type)]


def _storage_key(scope: Scope) -> PrimaryKey:
    return PrimaryKey(f"storage#{scope.caller.organisation}", "assets")


def _new_asset(description: Description) -> Asset:
    """Its id starts with the time, so ids sort from oldest to newest."""
    now = time.time()
    asset_id = f"asset_{int(now * 1e6):014x}{os.urandom(9).hex()}"
    return Asset(**dict(description), asset_id=asset_id, created_at=datetime.fromtimestamp(int(now), UTC))


def _listings(domain: str, entry: Entry) -> list[Put]:
    attributes = {"asset": entry.asset.to_json(), "uploadId": entry.upload_id}
    return [Put(key._asdict() | attributes) for key in _asset_keys(domain, entry.asset)]


def _give_back(scope: Scope, description: Description) -> Update:
    return Update(_storage_key(scope), add={"used": -(description.size or 0), "count": -1})


def _due_in(seconds: int) -> Item:
    return {"duePk": DUE, "dueAt": int(time.time()) + seconds}


def _discarded() -> Item:
    return {"state": State.DISCARDED} | _due_in(SECOND_CLEANING_SECONDS)


def _upload_item(scope: Scope, upload_id: str, description: Description) -> Item:
    return upload_key(scope.domain, upload_id)._asdict() | {
        "uploadId": upload_id,
        "caller": asdict(scope.caller) | {"grants": []},  # for the audit record, which the sweep may have to write
        "taskId": scope.task_id,
        "description": description.to_json(),
    }


def _read_upload(item: Item) -> Upload:
    description = Description.model_validate_json(item["description"])
    caller = Caller(**item["caller"] | {"kind": KeyKind(item["caller"]["kind"]), "grants": frozenset()})
    return Upload(
        id=item["uploadId"],
        scope=Scope(caller, item.get("taskId")),
        state=State(item["state"]),
        description=description,
        layout=Layout(description.size or 0, item["partSize"], item["algorithm"]) if "partSize" in item else None,
        s3_upload_id=item.get("s3UploadId"),
        asset_id=item.get("assetId"),
        due_at=item.get("dueAt"),
    )

"""The steps that involve both the table and S3, and the sweep that finishes what a crash or a caller left."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from frontdesk.access.audit import AuditLog
from frontdesk.assets.files import FileStore
from frontdesk.assets.items import StoredAsset, Upload, UploadState, upload_key
from frontdesk.assets.limits import DOWNLOAD_URL_SECONDS, HOW_TO_UPLOAD, MAX_INLINE_BYTES
from frontdesk.assets.models import Asset, AssetDescription
from frontdesk.assets.parts import PartLayout
from frontdesk.assets.scope import AssetScope
from frontdesk.assets.store import DUE_PARTITION, AssetStore
from frontdesk.problems import Problem, StorageUnavailable, shorten
from frontdesk.tables import PrimaryKey, Table
from frontdesk.tables.sweeping import sweep_due_items


class AssetService:
    def __init__(self, table: Table, audit: AuditLog, s3: Any, bucket: str, storage_limit: int) -> None:
        self.store = AssetStore(table, audit, storage_limit)
        self.files = FileStore(s3, bucket)

    def has_asset(self, scope: AssetScope, asset_id: str) -> bool:
        return self.store.get_asset(scope.domain, asset_id) is not None

    def get_asset(self, scope: AssetScope, asset_id: str) -> Asset:
        return self._with_download_url(self._find_asset(scope, asset_id))

    def create_file_asset(self, scope: AssetScope, description: AssetDescription, content: bytes) -> Asset:
        if len(content) > MAX_INLINE_BYTES:
            detail = f"The file is {len(content):,} bytes, and one request can carry {MAX_INLINE_BYTES:,}."
            raise Problem(413, "FILE_TOO_LARGE", detail, HOW_TO_UPLOAD)
        with scope.caller.quotas.spending():
            return self.store_file(scope, description, content)

    def store_file(self, scope: AssetScope, description: AssetDescription, content: bytes) -> Asset:
        with self._new_upload(scope, description, None) as upload:
            self.files.put(upload.id, scope.caller.organisation, content)
        return self.publish_upload(upload)

    def read_file(self, scope: AssetScope, asset_id: str, max_bytes: int) -> tuple[Asset, bytes]:
        stored = self._find_asset(scope, asset_id)
        if stored.upload_id is None:
            detail = f"The asset {asset_id} refers to a URL, and has no stored file."
            raise Problem(400, "ASSET_HAS_NO_FILE", detail, "Upload the file itself.")
        if (stored.asset.size or 0) > max_bytes:
            detail = f"The asset {asset_id} is over {max_bytes:,} bytes."
            raise Problem(413, "FILE_TOO_LARGE", detail, "Use a smaller file.")
        return stored.asset, self.files.get(stored.upload_id)

    def delete_asset(self, scope: AssetScope, asset_id: str) -> None:
        stored = self._find_asset(scope, asset_id)
        self.store.delete_asset(scope, stored)
        if stored.upload_id:
            self._try_to_delete_file(stored.upload_id)

    def start_upload(self, scope: AssetScope, description: AssetDescription, layout: PartLayout) -> Upload:
        with scope.caller.quotas.spending(), self._new_upload(scope, description, layout) as upload:
            s3_upload_id = self.files.start_multipart(upload.id, scope.caller.organisation, layout.algorithm)
        self.store.set_s3_upload_id(upload, s3_upload_id)
        return upload

    def get_upload(self, scope: AssetScope, upload_id: str) -> Upload:
        upload = self.store.get_upload(upload_key(scope.domain, upload_id))
        if upload is None or not scope.may_use_upload(upload.scope.task_id):
            raise upload_not_found(upload_id)
        return upload

    def publish_upload(self, upload: Upload) -> Asset:
        """Return the asset for an upload whose file is in S3. Repeated and concurrent calls get the same asset."""
        stored = None
        if upload.state is UploadState.OPEN:
            stored = self.store.publish_upload(upload)
        if stored is None:
            stored = self._asset_published_earlier(upload)
        if stored is None:
            raise upload_not_found(upload.id)
        return self._with_download_url(stored)

    def abort_upload(self, upload: Upload) -> None:
        if self.store.discard_upload(upload):
            self._try_to_delete_file(upload.id)

    def abort_task_uploads(self, domain: str, task_id: str) -> None:
        for upload in self.store.open_uploads_of_task(domain, task_id):
            self.abort_upload(upload)

    def sweep(self) -> None:
        sweep_due_items(self.store.table, DUE_PARTITION, self._settle_upload)

    def _settle_upload(self, key: PrimaryKey) -> None:
        upload = self.store.get_upload(key)
        if upload is None or upload.due_at is None or upload.due_at > time.time():
            return
        if upload.state is UploadState.DISCARDED:
            self.files.delete(upload.id)
            self.store.table.delete(key)
        elif upload.layout and self.files.exists(upload.id):
            # The caller asked to complete the upload and S3 joined its parts, but the request ended too early.
            self.store.publish_upload(upload)
        else:
            self.abort_upload(upload)

    @contextmanager
    def _new_upload(
        self, scope: AssetScope, description: AssetDescription, layout: PartLayout | None
    ) -> Iterator[Upload]:
        """Reserve storage for an upload, and release it if the call to S3 in the block fails."""
        upload = self.store.open_upload(scope, description, layout)
        try:
            yield upload
        except StorageUnavailable:
            self.store.discard_upload(upload)
            raise

    def _asset_published_earlier(self, upload: Upload) -> StoredAsset | None:
        latest = self.store.get_upload(upload.key)
        if latest is None or latest.asset_id is None:
            return None
        return self.store.get_asset(upload.scope.domain, latest.asset_id)

    def _try_to_delete_file(self, upload_id: str) -> None:
        # The sweep deletes the file of every discarded upload again, so a failure here is harmless.
        with suppress(StorageUnavailable):
            self.files.delete(upload_id)

    def _find_asset(self, scope: AssetScope, asset_id: str) -> StoredAsset:
        if scope.may_read_asset(asset_id):
            stored = self.store.get_asset(scope.domain, asset_id)
            if stored:
                return stored
        resolution = "list_assets shows the ids. To make an asset of a file, use start_upload."
        if scope.task_id:
            resolution = "A task's token reads only its inputs."
        raise Problem(404, "ASSET_NOT_FOUND", f"There is no asset {shorten(asset_id)}.", resolution)

    def _with_download_url(self, stored: StoredAsset) -> Asset:
        asset = stored.asset
        if stored.upload_id:
            asset.download_url = self.files.download_url(stored.upload_id, asset)
            asset.download_url_expires_at = seconds_from_now(DOWNLOAD_URL_SECONDS)
        return asset


def seconds_from_now(seconds: int) -> datetime:
    return datetime.fromtimestamp(int(time.time()) + seconds, UTC)


def upload_not_found(upload_id: str) -> Problem:
    detail = f"There is no upload {shorten(upload_id)}. It may have expired, been aborted, or had its asset deleted."
    return Problem(404, "UPLOAD_NOT_FOUND", detail, "Start a new upload.")

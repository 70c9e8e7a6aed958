"""Assets from creation to deletion, and the sweep that settles what a crash or a caller left unfinished."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from frontdesk.access.audit import AuditLog
from frontdesk.assets.files import Files, FilesUnavailable
from frontdesk.assets.ledger import DUE, Entry, Ledger, State, Upload, upload_key
from frontdesk.assets.limits import DOWNLOAD_URL_SECONDS, HOW_TO_UPLOAD, MAX_INLINE_BYTES
from frontdesk.assets.models import Asset, Description
from frontdesk.assets.parts import Layout
from frontdesk.assets.scope import Scope
from frontdesk.problems import Problem, shorten
from frontdesk.tables import PrimaryKey, Table

logger = logging.getLogger(__name__)


class Assets:
    def __init__(self, table: Table, audit: AuditLog, s3: Any, bucket: str, storage_limit: int) -> None:
        self.ledger = Ledger(table, audit, storage_limit)
        self.files = Files(s3, bucket)

    def has(self, scope: Scope, asset_id: str) -> bool:
        return self.ledger.entry(scope.domain, asset_id) is not None

    def get(self, scope: Scope, asset_id: str) -> Asset:
        return self._with_download_url(self._entry(scope, asset_id))

    def store(self, scope: Scope, description: Description, content: bytes) -> Asset:
        if len(content) > MAX_INLINE_BYTES:
            detail = f"The file is {len(content):,} bytes, and one request can carry {MAX_INLINE_BYTES:,}."
            raise Problem(413, "FILE_TOO_LARGE", detail, HOW_TO_UPLOAD)
        with self.opening(scope, description) as upload:
            self.files.put(upload.id, content)
        return self.publish(upload)

    def delete(self, scope: Scope, asset_id: str) -> None:
        entry = self._entry(scope, asset_id)
        self.ledger.delete(scope, entry)
        if entry.upload_id:
            self._erase_soon(entry.upload_id)

    @contextmanager
    def opening(self, scope: Scope, description: Description, layout: Layout | None = None) -> Iterator[Upload]:
        """Reserve storage for a new upload, and give it back if S3 then fails."""
        upload = self.ledger.open(scope, description, layout)
        try:
            yield upload
        except FilesUnavailable:
            self.ledger.discard(upload)
            raise

    def publish(self, upload: Upload) -> Asset:
        """Make an asset of an upload whose object exists. Every caller gets the same one."""
        if upload.state is State.OPEN and (entry := self.ledger.publish(upload)):
            return self._with_download_url(entry)
        settled = self.ledger.upload(upload.key)
        if settled and settled.asset_id and (entry := self.ledger.entry(upload.scope.domain, settled.asset_id)):
            return self._with_download_url(entry)
        raise upload_not_found(upload.id)

    def upload(self, scope: Scope, upload_id: str) -> Upload:
        upload = self.ledger.upload(upload_key(scope.domain, upload_id))
        if upload is None or not scope.may_continue(upload.scope.task_id):
            raise upload_not_found(upload_id)
        return upload

    def discard(self, upload: Upload) -> None:
        if self.ledger.discard(upload):
            self._erase_soon(upload.id)

    def sweep(self) -> None:
        for key in self.ledger.table.due(DUE):
            try:
                self.settle(key)
            except Problem as problem:  # It stays due, and must not hold up the rest.
                logger.warning("The sweep could not settle %s: %s", key.sk, problem.detail)

    def settle(self, key: PrimaryKey) -> None:
        upload = self.ledger.upload(key)
        if upload is None or upload.due_at is None or upload.due_at > time.time():
            return
        if upload.state is State.DISCARDED:
            self.files.erase(upload.id)
            self.ledger.table.delete(key)
        elif upload.layout and self.files.exists(upload.id):
            self.ledger.publish(upload)  # Its caller asked to complete it, and S3 did.
        else:
            self.discard(upload)

    def _erase_soon(self, upload_id: str) -> None:
        with suppress(FilesUnavailable):  # The upload is due, so the sweep will try again.
            self.files.erase(upload_id)

    def _entry(self, scope: Scope, asset_id: str) -> Entry:
        if scope.may_read(asset_id) and (entry := self.ledger.entry(scope.domain, asset_id)):
            return entry
        resolution = "A task's token reads only its inputs." if scope.task_id else "List the assets to see their ids."
        raise Problem(404, "ASSET_NOT_FOUND", f"There is no asset {shorten(asset_id)}.", resolution)

    def _with_download_url(self, entry: Entry) -> Asset:
        if entry.upload_id:
            entry.asset.download_url = self.files.download_url(entry.upload_id, entry.asset)
            entry.asset.download_url_expires_at = seconds_from_now(DOWNLOAD_URL_SECONDS)
        return entry.asset


def seconds_from_now(seconds: int) -> datetime:
    return datetime.fromtimestamp(int(time.time()) + seconds, UTC)


def upload_not_found(upload_id: str) -> Problem:
    detail = f"There is no upload {shorten(upload_id)}. It may have expired, been aborted, or had its asset deleted."
    return Problem(404, "UPLOAD_NOT_FOUND", detail, "Start a new upload.")

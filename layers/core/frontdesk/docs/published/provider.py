"""The live release, as the docs function gets it from S3."""

import gc
import hashlib
import logging
import time
from collections.abc import Callable, Iterable
from typing import Any

from frontdesk import VERSION, trace
from frontdesk.deadlines import run_with_deadline
from frontdesk.docs.provider import Release
from frontdesk.docs.published.bucket import Bucket, MissingObject
from frontdesk.docs.published.failures import storage_faults
from frontdesk.docs.published.layout import (
    DERIVED,
    POLL_SECONDS,
    REQUEST_SECONDS,
    STATE_KEY,
    BucketState,
    PublishedRelease,
    parse_state,
)
from frontdesk.docs.published.opening import open_record
from frontdesk.docs.published.parts import DamagedObject
from frontdesk.problems import Problem

# Uploads are signed with their content's digest. A second checksum would have to be declared for each multipart upload.
S3_CONFIG: dict[str, Any] = {"request_checksum_calculation": "when_required"}

# A purge waits this long after a release was last live. A pointer that is older may name a purged release.
STALE_SECONDS = POLL_SECONDS + REQUEST_SECONDS
POLL_TIMEOUT_SECONDS = 2
STALE_POLL_TIMEOUT_SECONDS = 10  # long enough for the client to retry after a read that timed out
RETRY_SECONDS = 20
LINK_SECONDS = 300

logger = logging.getLogger(__name__)


class S3Provider:
    """Polls the pointer in live.json as requests come in, since Lambda runs nothing between them.

    A function that is new, or was idle, must read the pointer before it serves anything. A function that has been
    polling goes on serving its release while S3 fails.
    """

    def __init__(self, client: Any, bucket: str, *, opensearch_url: str | None = None) -> None:
        self._bucket = Bucket(client, bucket)
        self._opensearch_url = opensearch_url
        self._record: PublishedRelease | None = None
        self._release: Release | None = None
        self._last_read = 0.0
        self._last_attempt = 0.0
        self._next_poll = 0.0
        self._missed_polls = 0

    def current(self) -> Release | None:
        now = time.time()  # A monotonic clock need not count the time that a function spends frozen.
        was_idle = not 0 <= now - self._last_attempt <= STALE_SECONDS
        if self._release is None or was_idle:
            with storage_faults():
                self._follow(self._read_state(), now)
        elif now >= self._next_poll:
            with storage_faults():
                self._poll(now)
        return self._release

    def store_large_reply(
        self, release: Release, name: str, media_type: str, content: Callable[[], Iterable[bytes]]
    ) -> str:
        digest = hashlib.sha256(f"{VERSION} {name}".encode()).hexdigest()
        key = f"{DERIVED}/{release.manifest.id}/{digest}"
        with storage_faults():
            if not self._bucket.has(key):
                self._bucket.put_stream(key, content(), media_type)
            return self._bucket.link(key, LINK_SECONDS)

    def inspect(self, event: dict[str, Any]) -> dict[str, Any]:
        """Answer a publisher, who invokes the function directly to ask what it can serve."""
        from frontdesk.docs.published.capacity import own_capacity  # No request needs it.

        if event["frontdesk"] != "try":
            return own_capacity(self._opensearch_url).model_dump()
        verdict = self._try_release(PublishedRelease.model_validate(event["release"]))
        gc.collect()  # This frees the disk space of the release that was tried.
        return verdict

    def _try_release(self, record: PublishedRelease) -> dict[str, Any]:
        try:
            release = open_record(self._bucket, record, self._opensearch_url)
            release.files.text(0)
            release.search.search(f"trial {release.files.pages[0].title}", 1)
        except Exception as error:
            logger.warning("A release failed its trial", exc_info=error)
            cause: BaseException = error
            if isinstance(error, Problem) and error.__cause__:  # A Problem hides its cause, which the owner may see.
                cause = error.__cause__
            return {
                "error": f"{type(cause).__name__}: {cause}",
                "damaged": isinstance(cause, DamagedObject | MissingObject),
            }
        return {"error": None}

    def _poll(self, now: float) -> None:
        stale_at = self._last_read + STALE_SECONDS
        timeout = POLL_TIMEOUT_SECONDS if now < stale_at else STALE_POLL_TIMEOUT_SECONDS
        try:
            state = run_with_deadline(self._read_state, timeout)
        except Exception as error:  # noqa: BLE001 - Whatever failed, the open release can still be served.
            self._report_missed_poll(error)
            self._last_attempt = now
            self._next_poll = time.time() + RETRY_SECONDS
            if now < stale_at:
                self._next_poll = min(self._next_poll, stale_at)
        else:
            self._follow(state, now)

    def _report_missed_poll(self, error: Exception) -> None:
        self._missed_polls += 1
        if self._missed_polls == 1:  # A connection often dies unnoticed while a function is frozen.
            logger.warning("Could not read %s; will try again", STATE_KEY, exc_info=error)
        else:
            logger.error("Still serving the open release, since %s cannot be read", STATE_KEY, exc_info=error)
            trace.note(fault=True)

    def _follow(self, state: BucketState, now: float) -> None:
        """Switch to the live release. If it cannot be opened, keep the open one, unless that was purged or pruned."""
        self._last_read = self._last_attempt = now
        self._next_poll = now + POLL_SECONDS
        self._missed_polls = 0
        if self._record and all(record.id != self._record.id for record in state.releases):
            self._switch_to(None)
        try:
            self._switch_to(state.live)
        except Exception:
            if self._record is None:
                raise
            logger.exception("Still serving release %s, since the live one cannot be read", self._record.id)
            trace.note(fault=True)
            self._next_poll = time.time() + RETRY_SECONDS

    def _read_state(self) -> BucketState:
        try:
            return parse_state(self._bucket.read(STATE_KEY))
        except MissingObject:
            return BucketState()

    def _switch_to(self, record: PublishedRelease | None) -> None:
        if record == self._record:
            return
        had_release = self._release is not None
        self._release = open_record(self._bucket, record, self._opensearch_url) if record else None
        self._record = record
        if had_release:
            gc.collect()  # The previous release's disk space is freed only when its files are unmapped.

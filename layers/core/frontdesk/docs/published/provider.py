"""The live release, as the docs function gets it from S3."""

import gc
import hashlib
import logging
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from frontdesk import VERSION, trace
from frontdesk.docs.provider import Release
from frontdesk.docs.published.bucket import Bucket, Missing
from frontdesk.docs.published.failures import storage_faults
from frontdesk.docs.published.layout import DERIVED, POLL_SECONDS, STATE_KEY, Record, State, parse_state
from frontdesk.docs.published.opening import open_record
from frontdesk.docs.published.parts import Damaged
from frontdesk.problems import Problem

# Uploads are signed with their content's digest. A second checksum would have to be declared for each multipart upload.
S3_CONFIG: dict[str, Any] = {"request_checksum_calculation": "when_required"}

POLL_PATIENCE_SECONDS = 2
RETRY_SECONDS = 20
LINK_SECONDS = 300

logger = logging.getLogger(__name__)


class S3Provider:
    """Looks at the pointer as requests come in, since Lambda runs nothing between them."""

    def __init__(self, client: Any, bucket: str, *, opensearch_url: str | None = None) -> None:
        self._bucket = Bucket(client, bucket)
        self._opensearch_url = opensearch_url
        self._record: Record | None = None
        self._release: Release | None = None
        self._due = 0.0

    def current(self) -> Release | None:
        now = time.time()  # A monotonic clock need not count the time that a function spends frozen.
        if self._release is None:
            with storage_faults():
                self._adopt(self._read_state().live)
            self._due = now + POLL_SECONDS
        elif not self._due - RETRY_SECONDS <= now < self._due:
            with storage_faults():
                self._refresh(now)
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
        verdict = self._try_out(Record.model_validate(event["release"]))
        gc.collect()  # Gives its disk back.
        return verdict

    def _try_out(self, record: Record) -> dict[str, Any]:
        try:
            release = open_record(self._bucket, record, self._opensearch_url)
            release.files.text(0)
            release.search.search(f"trial {release.files.pages[0].title}", 1)
        except Exception as error:
            logger.warning("A release failed its trial", exc_info=error)
            cause = error.__cause__ or error if isinstance(error, Problem) else error  # The owner may know why.
            return {"error": f"{type(cause).__name__}: {cause}", "damaged": isinstance(cause, Damaged | Missing)}
        return {"error": None}

    def _refresh(self, now: float) -> None:
        """If this fails, the release in hand serves on, unless the bucket shows that it was purged or pruned."""
        try:
            state = self._read_state_briefly()
            if self._record and all(record.id != self._record.id for record in state.releases):
                self._adopt(None)
            self._adopt(state.live)
            self._due = now + POLL_SECONDS
        except Exception:
            if self._record is None:
                raise
            logger.exception("Still serving release %s, since the live one cannot be read", self._record.id)
            trace.note(fault=True)
            self._due = time.time() + RETRY_SECONDS

    def _read_state(self) -> State:
        try:
            return parse_state(self._bucket.read(STATE_KEY))
        except Missing:
            return State()

    def _read_state_briefly(self) -> State:
        """With a release in hand, a request does not sit through the client's timeouts and retries."""
        reader = ThreadPoolExecutor(1)
        try:
            return reader.submit(self._read_state).result(POLL_PATIENCE_SECONDS)
        finally:
            reader.shutdown(wait=False)

    def _adopt(self, record: Record | None) -> None:
        if record == self._record:
            return
        replacing = self._release is not None
        self._release = open_record(self._bucket, record, self._opensearch_url) if record else None
        self._record = record
        if replacing:
            gc.collect()  # Disk comes back only when the last release's files are unmapped.

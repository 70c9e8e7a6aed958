"""A stack's indexes in OpenSearch: one for each upload of a release."""

import hashlib
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any

from botocore.session import Session
from opensearchpy import ConnectionError as NoAnswer
from opensearchpy import OpenSearchException, TransportError
from pydantic_core import to_json
from urllib3 import Timeout

from frontdesk.content import Corpus
from frontdesk.docs.published.layout import BucketState
from frontdesk.problems import UserError, shorten
from frontdesk.search.index import documents
from frontdesk.search.opensearch import (
    BUSY_STATUSES,
    CALIBRATION_DOCUMENT,
    MAPPINGS,
    connect,
    describe,
    is_serverless,
    stored_form,
)

TIMEOUT = Timeout(connect=3, read=60)  # A collection that has scaled to zero takes up to 30 s to wake.
BATCH_BYTES = 4 * 2**20  # The smallest domains take 10 MiB a request.
BACKOFF_SECONDS = (0, 1, 2, 4, 8, 16, 30, 30)
SEARCHABLE_TIMEOUT_SECONDS = 300
COLLECTION_REFRESH_SECONDS = 10
# A collection confirms a new index before all of its nodes know of it.
RETRYABLE_STATUSES = (404, *BUSY_STATUSES)


class Cluster:
    def __init__(self, url: str, session: Session, bucket: str) -> None:
        self._url = url
        self._client = connect(url, session, TIMEOUT)
        # Stacks may share a cluster, so each one's indexes are named after its own bucket.
        self._prefix = f"frontdesk-{hashlib.sha256(bucket.encode()).hexdigest()[:12]}-"

    def indexes(self) -> set[str]:
        with self._as_user_error():
            return set(self._client.indices.get_mapping(index=f"{self._prefix}*"))

    def fill(self, corpus: Corpus, release_id: str, epoch: int, before_batch: Callable[[], None] = lambda: None) -> str:
        """Make a complete, searchable index and return its name. As with keys in the bucket, no name is reused."""
        index = f"{self._prefix}{epoch}-{release_id.lower()}-{os.urandom(4).hex()}"
        with self._as_user_error():
            try:
                self._create(index)
                total = 0
                for batch in _batches(chain(map(stored_form, documents(corpus)), [CALIBRATION_DOCUMENT])):
                    before_batch()
                    self._send(index, batch)
                    total += len(batch)
                self._await_searchable(index, total)
            except BaseException:
                with suppress(OpenSearchException):  # If this fails, the next pruning deletes it.
                    self._client.indices.delete(index=index)
                raise
        return index

    def delete_unused(self, state: BucketState) -> None:
        for index in self.indexes() - {record.opensearch_index for record in state.releases}:
            epoch = index.removeprefix(self._prefix).partition("-")[0]
            if epoch.isdecimal() and int(epoch) < state.epoch:
                with self._as_user_error():
                    self._client.indices.delete(index=index, ignore=404)

    def _create(self, index: str) -> None:
        body: dict[str, Any] = {"mappings": MAPPINGS}
        if not is_serverless(self._url):  # A collection chooses its own shards and replicas.
            # A domain with Multi-AZ with Standby refuses an index unless its copies come in threes.
            body["settings"] = {"number_of_shards": 1, "auto_expand_replicas": "0-2"}
        try:
            self._client.indices.create(index=index, body=body)
        except TransportError as error:
            if error.error != "resource_already_exists_exception":  # The client's first try made it.
                raise

    def _send(self, index: str, batch: list[bytes]) -> None:
        """Send documents, and retry those that may yet succeed. A bulk call answers 200 however many failed."""
        for seconds in BACKOFF_SECONDS:
            time.sleep(seconds)
            try:
                items = [item["create"] for item in self._client.bulk(index=index, body=b"".join(batch))["items"]]
            except TransportError as error:
                if isinstance(error, NoAnswer) or error.status_code in RETRYABLE_STATUSES:
                    continue
                raise
            # 409 means that an earlier try stored the document, and its answer was lost.
            failed = [
                (lines, item) for lines, item in zip(batch, items, strict=True) if item["status"] not in {201, 409}
            ]
            for _, item in failed:
                if item["status"] not in RETRYABLE_STATUSES and item["status"] < 500:
                    raise UserError(f"OpenSearch refused {item.get('_id')}: {shorten(str(item.get('error')), 400)}")
            if not failed:
                return
            batch = [lines for lines, _ in failed]
        raise UserError(f"OpenSearch at {self._url} stayed busy or silent for {sum(BACKOFF_SECONDS)} s. Try again.")

    def _await_searchable(self, index: str, total: int) -> None:
        if not is_serverless(self._url):  # A collection refreshes by its own clock.
            self._client.indices.refresh(index=index)
        deadline = time.monotonic() + SEARCHABLE_TIMEOUT_SECONDS
        while True:
            count = self._count(index)
            if count == total:
                break
            if time.monotonic() > deadline:
                raise UserError(f"OpenSearch shows {count:,} of the {total:,} documents that it accepted. Try again.")
            time.sleep(1)
        if is_serverless(self._url):  # One replica has answered. The others may be a refresh behind.
            time.sleep(COLLECTION_REFRESH_SECONDS)

    def _count(self, index: str) -> int:
        found = self._client.search(index=index, body={"size": 0, "track_total_hits": True}, ignore=RETRYABLE_STATUSES)
        return int(found["hits"]["total"]["value"]) if "hits" in found else 0

    @contextmanager
    def _as_user_error(self) -> Iterator[None]:
        try:
            yield
        except OpenSearchException as error:
            advice = "Check that it is running, that this machine can reach it, and that its access policy lets you in."
            if isinstance(error, TransportError) and error.status_code == 403:
                advice += " With fine-grained access control, your IAM role must also be mapped to a role there."
            raise UserError(
                f"OpenSearch at {self._url} failed: {describe(error)}. {advice} ({shorten(str(error), 400)})"
            ) from error


def _batches(stored: Iterable[tuple[str, dict[str, Any]]]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for name, source in stored:
        lines = b"%b\n%b\n" % (to_json({"create": {"_id": name}}), to_json(source))
        if batch and size + len(lines) > BATCH_BYTES:
            yield batch
            batch = []
            size = 0
        batch.append(lines)
        size += len(lines)
    yield batch

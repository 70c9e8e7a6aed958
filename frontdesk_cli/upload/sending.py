"""Sending parts to storage, several at a time."""

import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from dataclasses import dataclass, field
from typing import Any

from urllib3 import BaseHTTPResponse
from urllib3.exceptions import HTTPError

from frontdesk.assets.limits import MAX_PARTS_SIGNED
from frontdesk.problems import UserError
from frontdesk_cli.network import PARALLEL_PARTS, PAUSES_SECONDS, connections, jittered
from frontdesk_cli.upload.client import GatewayClient
from frontdesk_cli.upload.journal import Journal, UploadProgress
from frontdesk_cli.upload.local_file import FileChanged, LocalFile

Json = dict[str, Any]

# Signing waits while more parts than this are unsent, so that a URL is still fresh when it is used.
MAX_PENDING_PARTS = PARALLEL_PARTS + 2
S3_ERROR_CODE = re.compile(rb"<Code>(\w+)</Code>")


class SendingStopped(Exception):
    """Another part has failed for good, or the user has pressed Ctrl-C."""


@dataclass
class PartSender:
    gateway: GatewayClient
    source: LocalFile
    progress: UploadProgress
    journal: Journal
    on_bytes_sent: Callable[[int], object]  # After a failed try, it is called with a negative number.
    _stop: threading.Event = field(default_factory=threading.Event)
    _counter_lock: threading.Lock = field(default_factory=threading.Lock)

    def send(self, ranges: list[dict[str, int]]) -> None:
        """Send these ranges of parts. This thread computes checksums and gets URLs, and a pool sends the bytes."""
        pending: set[Future[None]] = set()
        with ThreadPoolExecutor(PARALLEL_PARTS) as pool:
            try:
                for numbers in _batches(ranges):
                    while len(pending) > MAX_PENDING_PARTS:
                        done, pending = wait(pending, return_when=FIRST_COMPLETED)
                        for future in done:
                            future.result()
                    self._record_checksums(numbers)
                    for part in self._sign(numbers):
                        pending.add(pool.submit(self._send_with_retries, part))
                for future in as_completed(pending):
                    future.result()
            finally:
                self._stop.set()
                pool.shutdown(cancel_futures=True)

    def _record_checksums(self, numbers: range) -> None:
        for number in numbers:
            checksum = self.source.checksum(number)
            recorded = self.progress.checksums.setdefault(str(number), checksum)
            if recorded != checksum:
                raise FileChanged(self.source.path)
        self.journal.write(self.progress)

    def _sign(self, numbers: range) -> list[Json]:
        checksums = [self.progress.checksums[str(number)] for number in numbers]
        request = {"firstPart": numbers[0], "checksums": checksums}
        reply = self.gateway.call("POST", f"uploads/{self.progress.upload_id}/parts", request)
        return list(reply["parts"])

    def _send_with_retries(self, part: Json) -> None:
        number = part["partNumber"]
        pauses = iter(PAUSES_SECONDS)
        while True:
            error = self._send_once(part)
            if error is None:
                return
            if self.source.checksum(number) != self.progress.checksums[str(number)]:
                raise FileChanged(self.source.path)
            pause = next(pauses, None)
            if pause is None:
                raise UserError(f"Storage did not take part {number}: {error}")
            if self._stop.wait(jittered(pause)):
                raise SendingStopped
            # Every retry gets a new URL, because S3 can refuse an expired one by just closing the connection.
            [part] = self._sign(range(number, number + 1))

    def _send_once(self, part: Json) -> str | None:
        """Return what went wrong, or None if the part arrived."""
        bytes_sent = 0

        def body() -> Iterator[bytes]:
            nonlocal bytes_sent
            for block in self.source.blocks(part["partNumber"]):
                if self._stop.is_set():
                    raise SendingStopped
                yield block
                bytes_sent += len(block)
                self._count(len(block))

        headers = part["headers"] | {"Content-Length": str(part["size"])}
        try:
            reply = connections(part["url"]).request("PUT", part["url"], body=body(), headers=headers)
            if reply.status == 200:
                return None
            reason = _describe_s3_error(reply)
        except HTTPError as error:
            reason = str(error.__cause__ or error)
        self._count(-bytes_sent)
        return reason

    def _count(self, size: int) -> None:
        with self._counter_lock:
            self.on_bytes_sent(size)


def _describe_s3_error(reply: BaseHTTPResponse) -> str:
    """Only the error's code is shown, because the rest of S3's answer can repeat the signed URL."""
    code = S3_ERROR_CODE.search(reply.data)
    if code:
        return f"{reply.status} {code[1].decode()}"
    return f"{reply.status} {reply.reason}"


def _batches(ranges: list[dict[str, int]]) -> Iterator[range]:
    """Split the ranges into runs of as many consecutive parts as one call can sign."""
    for part_range in ranges:
        numbers = range(part_range["first"], part_range["last"] + 1)
        for start in range(0, len(numbers), MAX_PARTS_SIGNED):
            yield numbers[start : start + MAX_PARTS_SIGNED]

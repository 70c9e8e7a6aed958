"""The S3 calls that functions and publishers share."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import Any, BinaryIO, TypeVar

from frontdesk.aws import error_code

UPLOAD_PART_BYTES = 8 * 2**20  # S3 wants 5 MiB in every part but the last.

Item = TypeVar("Item")
Result = TypeVar("Result")


class MissingObject(Exception):
    pass


@dataclass(frozen=True)
class Bucket:
    client: Any
    name: str

    def get(self, key: str) -> dict[str, Any]:
        try:
            return dict(self.client.get_object(Bucket=self.name, Key=key))
        except Exception as error:
            if error_code(error) == "NoSuchKey":
                raise MissingObject(f"{key} is missing from the docs bucket.") from error
            raise

    def open(self, key: str) -> BinaryIO:
        body: BinaryIO = self.get(key)["Body"]
        return body

    def read(self, key: str) -> bytes:
        with closing(self.open(key)) as body:
            return body.read()

    def has(self, key: str) -> bool:
        try:
            self.client.head_object(Bucket=self.name, Key=key)
        except Exception as error:
            if error_code(error) in {"404", "NoSuchKey"}:
                return False
            raise
        return True

    def put(self, key: str, content: bytes, media_type: str, **conditions: str) -> str:
        """Return the new ETag."""
        reply = self.client.put_object(Bucket=self.name, Key=key, Body=content, ContentType=media_type, **conditions)
        return str(reply["ETag"])

    def put_stream(self, key: str, chunks: Iterable[bytes], media_type: str) -> None:
        """Upload chunks as one object, which appears whole or not at all."""
        pieces = _upload_parts(chunks)
        first = next(pieces, b"")
        if len(first) < UPLOAD_PART_BYTES:
            self.put(key, first, media_type)
            return
        upload = {"Bucket": self.name, "Key": key}
        upload["UploadId"] = self.client.create_multipart_upload(**upload, ContentType=media_type)["UploadId"]
        try:
            parts = []
            for number, piece in enumerate(chain([first], pieces), 1):
                reply = self.client.upload_part(**upload, PartNumber=number, Body=piece)
                parts.append({"PartNumber": number, "ETag": reply["ETag"]})
            self.client.complete_multipart_upload(**upload, MultipartUpload={"Parts": parts})
        except Exception:
            self.client.abort_multipart_upload(**upload)
            raise

    def link(self, key: str, seconds: int) -> str:
        return str(self.client.generate_presigned_url("get_object", {"Bucket": self.name, "Key": key}, seconds))


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Yield the results in order. No work starts after a failure, so an unresponsive S3 times out only once."""
    failures: list[Exception] = []

    def unless_failed(item: Item) -> Result:
        if failures:
            raise failures[0]
        try:
            return work(item)
        except Exception as error:
            failures.append(error)
            raise

    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(unless_failed, items)


def _upload_parts(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Join chunks into pieces that are large enough for a multipart upload."""
    piece = bytearray()
    for chunk in chunks:
        piece += chunk
        if len(piece) >= UPLOAD_PART_BYTES:
            yield bytes(piece)
            piece.clear()
    if piece:
        yield bytes(piece)

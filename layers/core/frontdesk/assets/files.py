"""The files in S3. An object is named after its upload's id, and its S3 metadata holds nothing from a caller."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote

from botocore.exceptions import BotoCoreError, ClientError

from frontdesk.access.object_owner import owner_metadata
from frontdesk.assets.limits import DOWNLOAD_URL_SECONDS, PART_URL_SECONDS
from frontdesk.assets.mime_types import UNKNOWN_MIME_TYPE
from frontdesk.assets.models import AssetDescription
from frontdesk.assets.parts import ChecksumAlgorithm, PartLayout
from frontdesk.aws import failure_name
from frontdesk.problems import StorageUnavailable

# These keep a browser from rendering a stored file, which could run a script in it.
DOWNLOAD_ONLY = {"ContentType": UNKNOWN_MIME_TYPE, "ContentDisposition": "attachment"}
# A download may state these types, because none can run a script. Media players and model APIs rely on the type.
SAFE_MIME_TYPES = frozenset(
    [f"image/{name}" for name in ("avif", "gif", "heic", "jpeg", "jpg", "png", "tiff", "webp")]
    + [f"audio/{name}" for name in ("aac", "flac", "mp3", "mp4", "mpeg", "ogg", "wav", "webm", "x-m4a", "x-wav")]
    + [f"video/{name}" for name in ("mp4", "mpeg", "ogg", "quicktime", "webm")]
    + ["application/json", "application/pdf", "application/zip", "text/csv", "text/plain"]
)
CONTROL_OR_SLASH = re.compile(r"[\x00-\x1f\x7f-\x9f/\\]")
NOT_PLAIN_ASCII = re.compile(r"[^A-Za-z0-9 ._()-]")
MAX_SAVED_NAME_BYTES = 255  # Common file systems cannot save a longer name.

logger = logging.getLogger(__name__)


class NotInS3(Exception):
    """S3 has no such object or multipart upload. An upload is gone once it is completed or aborted."""


class MultipartUpload(NamedTuple):
    upload_id: str
    s3_upload_id: str
    layout: PartLayout


@dataclass(frozen=True)
class FileStore:
    """Any method that calls S3 can raise StorageUnavailable."""

    s3: Any
    bucket: str

    def put(self, upload_id: str, organisation: str, content: bytes) -> None:
        with _s3_errors():
            self.s3.put_object(**self._object(upload_id), Body=content, **DOWNLOAD_ONLY, **owner_metadata(organisation))

    def get(self, upload_id: str) -> bytes:
        with _s3_errors():
            return bytes(self.s3.get_object(**self._object(upload_id))["Body"].read())

    def exists(self, upload_id: str) -> bool:
        """Return whether the file is stored. S3 shows an object only once it is complete."""
        try:
            with _s3_errors(missing="404"):
                self.s3.head_object(**self._object(upload_id))
        except NotInS3:
            return False
        return True

    def delete(self, upload_id: str) -> None:
        """Delete the object and any uploaded parts."""
        location = self._object(upload_id)
        # S3 is asked for its ids, because a crash may have kept ours from being stored.
        with _s3_errors():
            reply = self.s3.list_multipart_uploads(Bucket=self.bucket, Prefix=location["Key"])
        for upload in reply.get("Uploads", []):
            with suppress(NotInS3), _s3_errors(missing="NoSuchUpload"):
                self.s3.abort_multipart_upload(**location, UploadId=upload["UploadId"])
        with _s3_errors():
            self.s3.delete_object(**location)

    def download_url(self, upload_id: str, description: AssetDescription) -> str:
        mime_type = (description.mime_type or "").partition(";")[0].strip().lower()
        if mime_type not in SAFE_MIME_TYPES:
            mime_type = UNKNOWN_MIME_TYPE
        parameters = self._object(upload_id) | {
            "ResponseContentType": mime_type,
            "ResponseContentDisposition": _content_disposition(description.file_name or "file"),
        }
        return str(self.s3.generate_presigned_url("get_object", parameters, DOWNLOAD_URL_SECONDS))

    def start_multipart(self, upload_id: str, organisation: str, algorithm: ChecksumAlgorithm) -> str:
        """Return S3's id for a new multipart upload. S3 will reject any part without a checksum of this kind."""
        location = self._object(upload_id)
        with _s3_errors():
            reply = self.s3.create_multipart_upload(
                **location, ChecksumAlgorithm=algorithm, **DOWNLOAD_ONLY, **owner_metadata(organisation)
            )
        return str(reply["UploadId"])

    def part_url(self, multipart: MultipartUpload, number: int, checksum: str) -> str:
        """Return a URL that accepts only bytes of the part's length and checksum, since both are signed."""
        parameters = self._multipart(multipart) | {
            "PartNumber": number,
            "ContentLength": multipart.layout.size_of(number),
            f"Checksum{multipart.layout.algorithm}": checksum,
        }
        return str(self.s3.generate_presigned_url("upload_part", parameters, PART_URL_SECONDS))

    def list_parts(self, multipart: MultipartUpload) -> dict[int, dict[str, Any]]:
        """Return the parts that arrived whole, by number, in the form that `join_parts` needs. Raises NotInS3."""
        needed = {"PartNumber", "ETag", f"Checksum{multipart.layout.algorithm}"}
        parts = {}
        with _s3_errors(missing="NoSuchUpload"):
            for page in self.s3.get_paginator("list_parts").paginate(**self._multipart(multipart)):
                for part in page.get("Parts", []):
                    number = part["PartNumber"]
                    if part["Size"] == multipart.layout.size_of(number):
                        parts[number] = {name: value for name, value in part.items() if name in needed}
        return parts

    def join_parts(self, multipart: MultipartUpload, parts: dict[int, dict[str, Any]]) -> None:
        """Have S3 join the parts into one object, which can take minutes. Raises NotInS3."""
        in_order = [parts[number] for number in multipart.layout.numbers]
        with _s3_errors(missing="NoSuchUpload"):
            self.s3.complete_multipart_upload(
                **self._multipart(multipart), MultipartUpload={"Parts": in_order}, MpuObjectSize=multipart.layout.size
            )

    def _object(self, upload_id: str) -> dict[str, Any]:
        return {"Bucket": self.bucket, "Key": f"assets/{upload_id}"}

    def _multipart(self, multipart: MultipartUpload) -> dict[str, Any]:
        return self._object(multipart.upload_id) | {"UploadId": multipart.s3_upload_id}


@contextmanager
def _s3_errors(missing: str | None = None) -> Iterator[None]:
    """Turn the error code `missing` into NotInS3, and every other failure into StorageUnavailable."""
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        cause = failure_name(error)
        if cause == missing:
            raise NotInS3 from error
        logger.warning("S3 failed: %s", error)
        raise StorageUnavailable(cause) from error


def _content_disposition(file_name: str) -> str:
    """Name the download twice, as RFC 6266 advises: in ASCII for simple clients, and exactly for the others."""
    name = CONTROL_OR_SLASH.sub("_", file_name)
    # A long name loses its start, so that it keeps its extension.
    name = name.encode()[-MAX_SAVED_NAME_BYTES:].decode(errors="ignore")
    ascii_name = NOT_PLAIN_ASCII.sub("_", name)
    return f"attachment; filename=\"{ascii_name}\"; filename*=UTF-8''{quote(name, safe='')}"

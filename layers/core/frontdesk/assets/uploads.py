"""The operations that upload a file straight to S3, in parts. Each reply tells an agent what to run next."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import Field

from frontdesk.assets import limits
from frontdesk.assets.completion import join_parts
from frontdesk.assets.context import AssetContext
from frontdesk.assets.files import MultipartUpload, NotInS3
from frontdesk.assets.items import Upload, UploadState
from frontdesk.assets.models import AnyCase, Asset, DescriptionArguments
from frontdesk.assets.parts import ChecksumAlgorithm, PartLayout, PartRange
from frontdesk.assets.service import seconds_from_now, upload_not_found
from frontdesk.assets.tools import CREATES, DESTROYS
from frontdesk.models import Arguments, Model, StringList
from frontdesk.operations import Effects, Rest, operation
from frontdesk.problems import Problem
from frontdesk.web.paths import GATEWAY_API

UPLOADS_PATH = f"{GATEWAY_API}/uploads"
UPLOAD_PATH = f"{UPLOADS_PATH}/{{uploadId}}"
IDEMPOTENT_WRITE = Effects(read_only=False)


class StartUploadArguments(DescriptionArguments):
    file_name: str = Field(min_length=1, max_length=1024, description="The file's name, such as talk.mp4.")
    size: int = Field(ge=0, description="Its exact size in bytes, from `wc -c < FILE`.")
    part_size: int = Field(
        limits.DEFAULT_PART_BYTES,
        ge=limits.MIN_PART_BYTES,
        le=limits.MAX_PART_BYTES,
        description="Bytes in each part but the last. The default suits any file.",
    )
    checksum_algorithm: Annotated[ChecksumAlgorithm, AnyCase] = Field(
        "SHA256", description="CRC32 is zlib's, not cksum's."
    )


class UploadArguments(Arguments):
    upload_id: str = Field(description="From start_upload.")


class SignPartsArguments(UploadArguments):
    first_part: int = Field(1, ge=1, le=limits.MAX_PARTS, description="The number of the first part. They start at 1.")
    checksums: StringList = Field(
        min_length=1,
        max_length=limits.MAX_PARTS_SIGNED,
        description="The checksum of firstPart and of each part that follows it, in hex or base64.",
    )


class ListUploadsArguments(Arguments):
    limit: int = Field(20, ge=1, le=100, description="The most to return.")
    cursor: str | None = Field(None, description="The nextCursor of the page before.")


class UploadStatus(Model):
    upload_id: str
    status: Literal["UPLOADING", "COMPLETED", "ABORTED"]
    size: int | None = None
    part_size: int | None = None
    part_count: int | None = None
    checksum_algorithm: ChecksumAlgorithm | None = None
    arrived_bytes: int | None = None
    missing_parts: list[PartRange] | None = Field(None, description=f"The first {limits.MAX_RANGES_NAMED} ranges.")
    expires_at: datetime | None = Field(None, description="Each call to sign_upload_parts extends this.")
    asset_id: str | None = None
    next_step: str | None = None


class UploadSummary(Model):
    upload_id: str
    file_name: str | None
    size: int | None = Field(description="The bytes of storage that it holds.")
    task_id: str | None = Field(description="Only if a task's backend started it.")
    expires_at: datetime


class UploadPage(Model):
    uploads: list[UploadSummary]
    next_cursor: str | None = None


class SignedPart(Model):
    part_number: int
    offset: int
    size: int
    url: str
    headers: dict[str, str]


class SignedParts(Model):
    parts: list[SignedPart]
    urls_expire_at: datetime
    next_step: str


@operation("Start an upload", rest=Rest("POST", UPLOADS_PATH, 201), effects=CREATES)
def start_upload(context: AssetContext, arguments: StartUploadArguments) -> UploadStatus:
    """Start to upload a local file of any size. It needs a shell with curl. Then call sign_upload_parts,
    send each part to its URL, and call complete_upload. Each reply's nextStep gives the commands.
    """
    scope = context.asset_scope
    layout = PartLayout(arguments.size, arguments.part_size, arguments.checksum_algorithm)
    if layout.size > limits.MAX_FILE_BYTES:
        detail = f"A file can have at most {limits.MAX_FILE_BYTES:,} bytes."
        raise Problem(413, "FILE_TOO_LARGE", detail, "Split it, or keep it elsewhere and create an asset of its URL.")
    if layout.count > limits.MAX_PARTS:
        detail = f"That makes {layout.count:,} parts, and the limit is {limits.MAX_PARTS:,}."
        raise Problem(400, "TOO_MANY_PARTS", detail, "Give a larger partSize, or leave it out.")
    upload = context.assets.start_upload(scope, arguments.describe_file(layout.size), layout)
    return _status_of_open_upload(upload, layout, set())


@operation("Get URLs for an upload's parts", rest=Rest("POST", f"{UPLOAD_PATH}/parts"), effects=IDEMPOTENT_WRITE)
def sign_upload_parts(context: AssetContext, arguments: SignPartsArguments) -> SignedParts:
    """Get URLs for up to 8 parts in a row, given their checksums. Each URL accepts only those bytes.
    Call it again for more parts, or when a URL has expired.
    """
    upload = context.assets.get_upload(context.asset_scope, arguments.upload_id)
    multipart = _require_open(upload)
    layout = multipart.layout
    last_part = arguments.first_part + len(arguments.checksums) - 1
    if last_part > layout.count:
        detail = f"These checksums reach part {last_part}, but the last part is {layout.count}."
        raise Problem(400, "NO_SUCH_PART", detail, "Give one checksum for each part, from firstPart on.")
    header = f"x-amz-checksum-{layout.algorithm.lower()}"
    parts = []
    for number, text in enumerate(arguments.checksums, arguments.first_part):
        checksum = layout.parse_checksum(number, text)
        parts.append(
            SignedPart(
                part_number=number,
                offset=layout.offset_of(number),
                size=layout.size_of(number),
                url=context.assets.files.part_url(multipart, number, checksum),
                headers={header: checksum},
            )
        )
    context.assets.store.extend_expiry(upload)
    curl = f'curl -fsS -X PUT -H "Content-Type:" -H "{header}: $SUM" --data-binary @- "$URL"'
    next_step = (
        "Send each part, with N as its partNumber, URL as its url and SUM as its header's value: "
        f"`{_command_to_print_part(layout)} | {curl}`. "
        "Do not send your API key. When all parts are sent, call complete_upload."
    )
    return SignedParts(parts=parts, urls_expire_at=seconds_from_now(limits.PART_URL_SECONDS), next_step=next_step)


@operation("Check an upload", rest=Rest("GET", UPLOAD_PATH))
def get_upload(context: AssetContext, arguments: UploadArguments) -> UploadStatus:
    """See which parts of an upload are still missing, to resume it."""
    upload = context.assets.get_upload(context.asset_scope, arguments.upload_id)
    if upload.state is UploadState.COMPLETED:
        return UploadStatus(upload_id=upload.id, status="COMPLETED", asset_id=upload.asset_id)
    multipart = _require_open(upload)
    try:
        arrived = set(context.assets.files.list_parts(multipart))
    except NotInS3:
        # S3 has joined the parts, but the request that asked for it ended too early to create the asset.
        arrived = set(multipart.layout.numbers)
    return _status_of_open_upload(upload, multipart.layout, arrived)


@operation("Complete an upload", rest=Rest("POST", f"{UPLOAD_PATH}/complete"), effects=IDEMPOTENT_WRITE)
def complete_upload(context: AssetContext, arguments: UploadArguments) -> Asset:
    """Turn an upload whose parts have all arrived into an asset. Calling it again gives the same asset."""
    upload = context.assets.get_upload(context.asset_scope, arguments.upload_id)
    if upload.state is not UploadState.COMPLETED:
        join_parts(context.assets.files, _require_open(upload))
    return context.assets.publish_upload(upload)


@operation("Abort an upload", rest=Rest("DELETE", UPLOAD_PATH), effects=DESTROYS)
def abort_upload(context: AssetContext, arguments: UploadArguments) -> UploadStatus:
    """Give up an unfinished upload, and free the storage that it holds."""
    scope = context.asset_scope
    context.assets.abort_upload(context.assets.get_upload(scope, arguments.upload_id))
    # The upload is read again, because another request may have completed it first.
    upload = context.assets.get_upload(scope, arguments.upload_id)
    if upload.state is UploadState.COMPLETED:
        raise _already_completed(upload)
    return UploadStatus(upload_id=upload.id, status="ABORTED")


@operation("List unfinished uploads", rest=Rest("GET", UPLOADS_PATH))
def list_uploads(context: AssetContext, arguments: ListUploadsArguments) -> UploadPage:
    """List the unfinished uploads in this key's resource domain. Each holds storage until it is completed,
    is aborted or expires.
    """
    domain = context.asset_scope.domain
    uploads, cursor = context.assets.store.list_open_uploads(domain, arguments.limit, arguments.cursor)
    summaries = [
        UploadSummary(
            upload_id=upload.id,
            file_name=upload.description.file_name,
            size=upload.description.size,
            task_id=upload.scope.task_id,
            expires_at=_expires_at(upload),
        )
        for upload in uploads
    ]
    return UploadPage(uploads=summaries, next_cursor=cursor)


def _require_open(upload: Upload) -> MultipartUpload:
    if upload.state is UploadState.COMPLETED:
        raise _already_completed(upload)
    if upload.state is UploadState.DISCARDED or not upload.s3_upload_id or not upload.layout:
        raise upload_not_found(upload.id)
    return MultipartUpload(upload.id, upload.s3_upload_id, upload.layout)


def _already_completed(upload: Upload) -> Problem:
    detail = f"This upload is complete. It is now the asset {upload.asset_id}."
    return Problem(409, "UPLOAD_COMPLETED", detail, "An asset cannot change. Delete it if it is not wanted.")


def _status_of_open_upload(upload: Upload, layout: PartLayout, arrived: set[int]) -> UploadStatus:
    missing = layout.missing_ranges(arrived)
    next_step = "Call complete_upload."
    if missing:
        next_step = _how_to_sign(layout)
    return UploadStatus(
        upload_id=upload.id,
        status="UPLOADING",
        size=layout.size,
        part_size=layout.part_size,
        part_count=layout.count,
        checksum_algorithm=layout.algorithm,
        arrived_bytes=sum(map(layout.size_of, arrived)),
        missing_parts=missing[: limits.MAX_RANGES_NAMED],
        expires_at=_expires_at(upload),
        next_step=next_step,
    )


def _expires_at(upload: Upload) -> datetime:
    return datetime.fromtimestamp(upload.due_at or 0, UTC)


def _how_to_sign(layout: PartLayout) -> str:
    step = "Take the checksum of each missing part N of the file at the path FILE"
    if layout.algorithm == "SHA256":
        step += f": `{_command_to_print_part(layout)} | openssl dgst -sha256` (or sha256sum)"
    return f"{step}. Pass up to {limits.MAX_PARTS_SIGNED} in a row to sign_upload_parts."


def _command_to_print_part(layout: PartLayout) -> str:
    """The command reads the file's path from a variable, so that no file name can inject shell syntax."""
    return f'dd if="$FILE" bs={layout.part_size} skip=$((N-1)) count=1 2>/dev/null'

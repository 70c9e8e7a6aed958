"""Joining an upload's parts into one file. S3 can take minutes, but the request must be answered within 30 s."""

import time
from functools import partial

from frontdesk.assets.files import FileStore, MultipartUpload, NotInS3
from frontdesk.assets.limits import MAX_RANGES_NAMED
from frontdesk.assets.parts import PartRange
from frontdesk.deadlines import run_with_deadline
from frontdesk.problems import Problem, StorageUnavailable

JOIN_TIMEOUT_SECONDS = 20.0
RECHECK_PAUSES_SECONDS = (0, 0.1, 0.4, 1.5)


class PartsMissing(Problem):
    def __init__(self, missing: list[PartRange]) -> None:
        ranges = ", ".join(map(_format_range, missing[:MAX_RANGES_NAMED]))
        if len(missing) > MAX_RANGES_NAMED:
            ranges += " and more"
        resolution = "Sign and send them, then complete the upload again."
        super().__init__(409, "PARTS_MISSING", f"These parts have not arrived: {ranges}.", resolution)


class StillCompleting(Problem):
    def __init__(self) -> None:
        detail = "Storage is still joining the parts."
        resolution = "Complete the upload again in a few seconds. If this lasts an hour, abort it and start again."
        super().__init__(503, "UPLOAD_COMPLETING", detail, resolution, headers={"Retry-After": "3"})


def join_parts(files: FileStore, multipart: MultipartUpload) -> None:
    """Return once the file exists. After any failure, it is safe to call this again."""
    # S3 sends white space while it works, so a read timeout would never fire. It finishes the job without us.
    try:
        run_with_deadline(partial(_join_parts, files, multipart), JOIN_TIMEOUT_SECONDS)
    except TimeoutError as error:
        raise StillCompleting from error


def _join_parts(files: FileStore, multipart: MultipartUpload) -> None:
    try:
        parts = files.list_parts(multipart)
        missing = multipart.layout.missing_ranges(parts)
        if missing:
            raise PartsMissing(missing)
        files.join_parts(multipart, parts)
    except (PartsMissing, StorageUnavailable):
        # Another request may have joined the parts meanwhile, or ours may have worked although its answer was lost.
        if not files.exists(multipart.upload_id):
            raise
    except NotInS3:
        # Another request is joining the parts, or has just done so.
        _wait_for_file(files, multipart.upload_id)


def _wait_for_file(files: FileStore, upload_id: str) -> None:
    for pause in RECHECK_PAUSES_SECONDS:
        time.sleep(pause)
        if files.exists(upload_id):
            return
    raise StillCompleting


def _format_range(parts: PartRange) -> str:
    if parts.first == parts.last:
        return str(parts.first)
    return f"{parts.first}-{parts.last}"

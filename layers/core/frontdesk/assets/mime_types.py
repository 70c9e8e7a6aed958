"""MIME types: guessing one from a file's name, and deriving an asset's type from one."""

import mimetypes
import re
from functools import cache
from typing import Literal

AssetType = Literal["IMAGE", "VIDEO", "AUDIO", "DOCUMENT", "OTHER"]

UNKNOWN_MIME_TYPE = "application/octet-stream"
MAX_MIME_TYPE_CHARS = 255
MIME_TYPE = re.compile(r"[\w!#$&^.+-]+/[\w!#$&^.+-]+( *;[ -~]*)?", re.ASCII)
DOCUMENT_MIME_TYPE = re.compile(
    r"text/|application/(pdf|json|yaml|xml|rtf|epub|msword|vnd\.(ms-(excel|powerpoint)|openxmlformats|oasis))"
)
MEDIA_TYPES: dict[str, AssetType] = {"image": "IMAGE", "video": "VIDEO", "audio": "AUDIO"}
# These extensions are common, but some versions of Python do not know them.
EXTRA_MIME_TYPES = {
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "flac": "audio/flac",
    "gz": "application/gzip",
    "jsonl": "application/jsonl",
    "log": "text/plain",
    "m4a": "audio/mp4",
    "m4v": "video/mp4",
    "md": "text/markdown",
    "mkv": "video/matroska",
    "ogg": "audio/ogg",
    "tgz": "application/gzip",
    "webp": "image/webp",
    "yaml": "application/yaml",
    "yml": "application/yaml",
}


def guess_mime_type(name: str) -> str | None:
    _, dot, extension = name.strip().lower().rpartition(".")
    if not dot:
        return None
    return EXTRA_MIME_TYPES.get(extension) or _standard_mime_types().get(f".{extension}")


def is_specific(mime_type: str) -> bool:
    """Return whether a client's MIME type is valid and informative. Clients send octet-stream when they don't know."""
    if len(mime_type) > MAX_MIME_TYPE_CHARS or mime_type.lower() == UNKNOWN_MIME_TYPE:
        return False
    return MIME_TYPE.fullmatch(mime_type) is not None


def asset_type_of(mime_type: str) -> AssetType:
    mime_type = mime_type.lower()
    if DOCUMENT_MIME_TYPE.match(mime_type):
        return "DOCUMENT"
    return MEDIA_TYPES.get(mime_type.partition("/")[0], "OTHER")


@cache
def _standard_mime_types() -> dict[str, str]:
    """Return Python's own table. /etc/mime.types is left out, so that the sandbox guesses as Lambda does."""
    return mimetypes.MimeTypes().types_map[True]

"""An asset, and the arguments with which a caller describes one."""

import json
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from frontdesk.assets.limits import MAX_METADATA_BYTES, MAX_METADATA_DEPTH
from frontdesk.assets.mime_types import (
    MAX_MIME_TYPE_CHARS,
    MIME_TYPE,
    UNKNOWN_MIME_TYPE,
    AssetType,
    asset_type_of,
    guess_mime_type,
    is_specific,
)
from frontdesk.models import Arguments, Model, decode_json_string


def _blank_to_none(value: Any) -> Any:
    if isinstance(value, str) and not value.strip():
        return None
    return value


def _to_upper_case(value: Any) -> Any:
    if isinstance(value, str):
        return value.strip().upper() or None
    return value


def _check_mime_type(text: str | None) -> str | None:
    if text is None:
        return None
    text = text.strip()
    if not MIME_TYPE.fullmatch(text):
        raise ValueError("Write it as type/subtype, such as image/png, or leave it out")
    return text


def _check_metadata(value: Any) -> Any:
    if _blank_to_none(value) is None:
        return None
    metadata = decode_json_string(value)
    if not isinstance(metadata, dict):
        raise ValueError('It must be a JSON object, such as {"source": "camera"}')
    try:
        text = json.dumps(metadata, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except ValueError as error:
        raise ValueError("It holds a number too large for JSON. Send that as a string") from error
    size = len(text.encode())
    if size > MAX_METADATA_BYTES:
        raise ValueError(f"It is {size:,} bytes, and the limit is {MAX_METADATA_BYTES:,}. Store more as a file")
    if _depth(metadata) > MAX_METADATA_DEPTH:
        raise ValueError(f"It nests more than {MAX_METADATA_DEPTH} deep")
    return metadata


def _depth(value: Any) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list):
        return 0
    return 1 + max(map(_depth, value), default=0)


AnyCase = BeforeValidator(_to_upper_case)
BlankIsAbsent = BeforeValidator(_blank_to_none)


class AssetDescription(Model):
    """What is known about an asset before it exists."""

    type: AssetType
    title: str | None = None
    file_name: str | None = None
    mime_type: str | None = None
    size: int | None = Field(None, description="In bytes. A URL asset has none.")
    url: str | None = Field(None, description="Only for an asset that refers to a URL.")
    metadata: dict[str, Any]


class Asset(AssetDescription):
    asset_id: str
    created_at: datetime
    download_url: str | None = Field(None, description="For a stored file. Needs no key. Lists leave it out.")
    download_url_expires_at: datetime | None = None


class DescriptionArguments(Arguments):
    """The arguments that all ways of creating an asset share."""

    file_name: str | None = Field(None, max_length=1024, description="The file's name, such as cover.png.")
    mime_type: Annotated[str | None, BlankIsAbsent, AfterValidator(_check_mime_type)] = Field(
        None, max_length=MAX_MIME_TYPE_CHARS, description="Such as image/png. By default, from the file name."
    )
    type: Annotated[AssetType | None, AnyCase] = Field(None, description="By default, from the MIME type.")
    title: str | None = Field(None, max_length=1024, description="By default, the file name.")
    metadata: Annotated[dict[str, Any] | None, BeforeValidator(_check_metadata)] = Field(
        None, description=f"Any JSON object of up to {MAX_METADATA_BYTES:,} bytes. It comes back as given."
    )

    def describe(
        self, default_mime_type: str | None, *, size: int | None = None, url: str | None = None
    ) -> AssetDescription:
        mime_type = self.mime_type or default_mime_type
        return AssetDescription(
            type=self.type or asset_type_of(mime_type or ""),
            title=self.title or self.file_name or None,
            file_name=self.file_name or None,
            mime_type=mime_type,
            size=size,
            url=url,
            metadata=self.metadata or {},
        )

    def describe_file(self, size: int, declared_type: str = "") -> AssetDescription:
        """`declared_type` is the MIME type that came with the bytes, in a form or a `data:` prefix."""
        if is_specific(declared_type):
            return self.describe(declared_type, size=size)
        return self.describe(guess_mime_type(self.file_name or "") or UNKNOWN_MIME_TYPE, size=size)

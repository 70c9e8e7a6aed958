"""What the docs bucket holds.

live.json              the one object that changes: the releases, which one is live, and the publishers' lease
pages/EPOCH/SHA256     a page's Markdown, only for a release that is searched on OpenSearch
files/EPOCH/SHA256     a part of a release's folder, compressed, so that a function can fetch it in a few requests
derived/RELEASE/...    what functions made from a release, and can make again

Each pruning starts a new epoch and deletes only from earlier ones, while each upload goes to the current one. So a
key that pruning found unused is never used again, and a deletion is harmless however late it arrives.
"""

import re
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field
from pydantic_core import from_json

from frontdesk.docs.release import Manifest, UnreadableRelease, parse_manifest
from frontdesk.docs.settings import Stored

LAYOUT = 1

STATE_KEY = "live.json"
PAGES = "pages"
FILES = "files"
DERIVED = "derived"
# Publishing adds this file to a release that is searched on OpenSearch. It has each page's key, a line a page.
PAGE_KEYS = "published/page-keys.txt"

# How often a function reads live.json, and the longest that it then spends on a request.
POLL_SECONDS = 10
REQUEST_SECONDS = 30


def check_relative_path(name: str) -> str:
    if not re.fullmatch(r"[\w.+@ /-]+", name) or {"", ".", ".."} & set(name.split("/")):
        raise ValueError(f"{name!r} is not a path inside a release")
    return name


class FileRange(NamedTuple):
    file: Annotated[str, AfterValidator(check_relative_path)]
    offset: int
    size: int


class Part(Stored):
    """Ranges of files, end to end in one object. Its key ends with their digest before compression."""

    key: str
    spans: list[FileRange]

    @property
    def size(self) -> int:
        return sum(span.size for span in self.spans)


class PublishedRelease(Stored):
    id: str
    manifest_json: str  # kept as text, so that a publisher of another version drops none of its fields
    parts: list[Part]
    opensearch_index: str | None = None
    published_at: float
    retired_at: float | None = None  # when it stopped being live

    @property
    def manifest(self) -> Manifest:
        return parse_manifest(self.manifest_json.encode())


class Lease(Stored):
    holder: str
    seconds: float  # The lease expires when live.json is this old.


class BucketState(Stored):
    """The content of live.json. Taking over the lease changes its ETag, so the last holder's writes then fail."""

    format: int = LAYOUT
    serial: int = 0  # rises with every write, so that the ETag always changes
    epoch: int = 0
    lease: Lease | None = None
    # pydantic copies a default. It would inspect a `default_factory`, which adds 10 ms to a cold start.
    releases: list[PublishedRelease] = Field([])  # most recently live first
    trail: list[str] = Field([])  # the ids that rollbacks step back through; the live one last

    @property
    def live(self) -> PublishedRelease | None:
        return self.releases[0] if self.releases else None


def parse_state(data: bytes) -> BucketState:
    try:
        match from_json(data):
            case {"format": int(found)} if found > LAYOUT:
                raise UnreadableRelease(f"The docs bucket has format {found}; this Frontdesk reads up to {LAYOUT}.")
            case {"format": int()} as document:
                return BucketState.model_validate(document)
        raise ValueError("It names no format.")
    except ValueError as error:
        raise UnreadableRelease(f"{STATE_KEY} in the docs bucket is damaged. Delete it and publish again.") from error


def blob_key(kind: str, epoch: int, digest: str) -> str:
    return f"{kind}/{epoch}/{digest}"


def key_digest(key: str) -> str:
    return key.rpartition("/")[2]

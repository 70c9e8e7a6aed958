"""Listing the docs bucket, and deleting the objects that no release uses."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from frontdesk.docs.published.bucket import Bucket, in_parallel
from frontdesk.docs.published.layout import DERIVED, FILES, PAGE_KEYS, PAGES, STATE_KEY, BucketState, PublishedRelease
from frontdesk.docs.published.parts import THREADS, DamagedObject, read_part
from frontdesk.problems import UserError

DELETE_BATCH = 1000  # S3's limit


def stored_keys(bucket: Bucket) -> set[str]:
    return {item["Key"] for item in _list(bucket, "list_objects_v2", "Contents")}


def used_keys(bucket: Bucket, records: Sequence[PublishedRelease]) -> set[str]:
    used: set[str] = set()
    for keys in in_parallel(lambda record: _keys_of(bucket, record), records, THREADS):
        used |= keys
    return used


def epoch_of(key: str) -> int | None:
    """Return the epoch in the key of a page or a part, and None for any other key."""
    match key.split("/"):
        case [kind, epoch, _] if kind in {PAGES, FILES} and epoch.isdecimal():
            return int(epoch)
    return None


def delete_unused(bucket: Bucket, state: BucketState, *, old_versions: bool = False) -> None:
    """Delete what no release uses, and with `old_versions` every version of it. The owner's own objects stay."""
    is_unused = _unused_in(state, used_keys(bucket, state.releases))
    if old_versions:
        unused = [
            {"Key": item["Key"], "VersionId": item["VersionId"]}
            for item in _list(bucket, "list_object_versions", "Versions", "DeleteMarkers")
            if is_unused(item["Key"]) or (item["Key"] == STATE_KEY and not item["IsLatest"])
        ]
    else:
        unused = [{"Key": key} for key in stored_keys(bucket) if is_unused(key)]
    for start in range(0, len(unused), DELETE_BATCH):
        batch = {"Objects": unused[start : start + DELETE_BATCH], "Quiet": True}
        # S3 reports the objects that it did not delete inside a 200.
        errors = bucket.client.delete_objects(Bucket=bucket.name, Delete=batch).get("Errors")
        if errors:
            raise UserError(f"S3 did not delete {errors[0]['Key']}: {errors[0].get('Message') or errors[0]['Code']}")


def _unused_in(state: BucketState, used: set[str]) -> Callable[[str], bool]:
    kept = {record.id for record in state.releases}

    def is_unused(key: str) -> bool:
        if key.startswith(f"{DERIVED}/"):
            return key.split("/")[1] not in kept
        epoch = epoch_of(key)
        return epoch is not None and epoch < state.epoch and key not in used

    return is_unused


def _keys_of(bucket: Bucket, record: PublishedRelease) -> set[str]:
    """Return the keys of a release's parts and, if it stores its pages one by one, of those."""
    listing = [part for part in record.parts if part.spans[0].file == PAGE_KEYS]
    try:
        pages = b"".join(piece for part in listing for _, _, piece in read_part(bucket, part))
    except DamagedObject as error:
        raise DamagedObject(f"Release {record.id} is damaged, so purge it. {error}") from error
    return {*pages.decode().split(), *(part.key for part in record.parts)}


def _list(bucket: Bucket, operation: str, *fields: str) -> Iterator[dict[str, Any]]:
    for page in bucket.client.get_paginator(operation).paginate(Bucket=bucket.name):
        for field in fields:
            yield from page.get(field, [])

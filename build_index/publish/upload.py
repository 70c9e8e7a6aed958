"""Putting a release in the bucket, without the objects that are there already."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from tqdm import tqdm

from build_index.publish.lease import HeldLease
from build_index.publish.prune import epoch_of, used_keys
from build_index.publish.release_folder import ReleaseFolder, uploaded_files
from frontdesk.docs.published.bucket import Bucket, in_parallel
from frontdesk.docs.published.layout import FILES, PAGE_KEYS, PAGES, BucketState, Part, blob_key, key_digest
from frontdesk.docs.published.parts import THREADS, DamagedObject, make_part, split_into_parts, upload_part
from frontdesk.docs.release import TEXT

PAGE_THREADS = 32

Item = TypeVar("Item")


@dataclass
class UploadTotals:
    pages: int = 0
    parts: int = 0
    size: int = 0  # in bytes


def reusable_keys(bucket: Bucket, state: BucketState, stored: set[str]) -> set[str]:
    """Return the stored keys that no pruning can be about to delete: those in use, and those of the current epoch."""
    used: set[str] = set()
    for record in state.releases:
        with suppress(DamagedObject):
            used |= used_keys(bucket, [record])
    return {key for key in stored if key in used or epoch_of(key) == state.epoch}


class Uploader:
    """Uploads what is not among the `reusable` keys, and counts it in `totals`."""

    def __init__(self, bucket: Bucket, lease: HeldLease, reusable: set[str], totals: UploadTotals) -> None:
        self._bucket = bucket
        self._lease = lease
        self._reusable = reusable
        self._totals = totals
        self._reusable_by_content = {(key.partition("/")[0], key_digest(key)): key for key in sorted(reusable)}

    def upload(self, release: ReleaseFolder, on_opensearch: bool) -> list[Part]:
        """Return the parts that the release's files are stored in."""
        contents = {name: release.contents[name] for name in uploaded_files(release.manifest, on_opensearch)}
        # On OpenSearch a function fetches pages one by one. On the default engine it downloads them all, in parts.
        if on_opensearch:
            contents[PAGE_KEYS] = "\n".join(self._upload_pages(release)).encode()

        other_files = {name: content for name, content in contents.items() if name != TEXT}
        spans_by_part = [[span] for span in release.text_spans()] + split_into_parts(other_files)
        key_for = partial(self._key_for, FILES)
        parts = list(in_parallel(lambda spans: make_part(contents, spans, key_for), spans_by_part, THREADS))

        new_parts = {part.key: part for part in parts if part.key not in self._reusable}
        self._send("Uploading", partial(upload_part, self._bucket, contents), new_parts.values(), THREADS)
        self._totals.parts += len(new_parts)
        return parts

    def _upload_pages(self, release: ReleaseFolder) -> list[str]:
        """Store each page as an object of its own, and return all their keys in the catalog's order."""
        keys = [self._key_for(PAGES, digest) for digest in release.files.digests]
        new_pages = {key: number for number, key in enumerate(keys) if key not in self._reusable}

        def put_page(key: str) -> int:
            markdown = release.files.text(new_pages[key])
            self._bucket.put(key, markdown, "text/markdown; charset=utf-8")
            return len(markdown)

        self._send("Uploading pages", put_page, new_pages, PAGE_THREADS)
        self._totals.pages += len(new_pages)
        return keys

    def _key_for(self, kind: str, digest: str) -> str:
        return self._reusable_by_content.get((kind, digest)) or blob_key(kind, self._lease.state.epoch, digest)

    def _send(self, label: str, put: Callable[[Item], int], items: Collection[Item], threads: int) -> None:
        """Call `put` on each item, with a progress bar. It returns how many bytes it sent."""

        def put_while_lease_is_held(item: Item) -> int:
            self._lease.check()
            return put(item)

        sizes = in_parallel(put_while_lease_is_held, items, threads)
        self._totals.size += sum(tqdm(sizes, label, len(items), leave=False, disable=None))

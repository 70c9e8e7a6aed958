"""Pages that stay in S3 until someone reads them, for a release whose search runs on OpenSearch."""

import hashlib
from bisect import bisect_right
from collections import OrderedDict, deque
from collections.abc import Callable, Sequence
from pathlib import Path

from frontdesk.docs.published.bucket import Bucket
from frontdesk.docs.published.failures import storage_faults
from frontdesk.docs.published.layout import PAGE_KEYS, Part
from frontdesk.docs.published.parts import DamagedObject, read_part
from frontdesk.docs.release import TEXT, PageFiles

CACHE_BYTES = 64 * 2**20
# After this many recent cache misses in one part, the whole part is fetched, since the reader is likely to go on.
MISSES_BEFORE_WHOLE_PART = 3


class RemotePages(PageFiles):
    def __init__(self, folder: Path, bucket: Bucket, parts: Sequence[Part]) -> None:
        super().__init__(folder)
        self._bucket = bucket
        self._keys = (folder / PAGE_KEYS).read_text(encoding="ascii").split()
        self._parts = [part for part in parts if part.spans[0].file == TEXT]  # in order, each of whole pages
        self._starts = [part.spans[0].offset for part in self._parts]
        self._cache: OrderedDict[str, bytes] = OrderedDict()
        self._cached_bytes = 0
        self._missed: deque[int] = deque(maxlen=2 * MISSES_BEFORE_WHOLE_PART)

    def _map_text(self) -> None:
        """Do nothing, since the text is not on disk."""

    def text(self, number: int, start: int = 0, end: int | None = None) -> bytes:
        if end is None:
            end = self.sizes[number]
        key = self._keys[number]
        part_number = bisect_right(self._starts, self.offsets[number]) - 1
        part = self._parts[part_number]
        use_part = key not in self._cache
        if use_part and part.key not in self._cache:
            self._missed.append(part_number)
            use_part = self._missed.count(part_number) >= MISSES_BEFORE_WHOLE_PART
        if not use_part:
            return self._cached(key, lambda: self._read_page(number))[start:end]
        part_text = self._cached(part.key, lambda: self._read_part(part))
        offset = self.offsets[number] - self._starts[part_number]
        return part_text[offset + start : offset + end]

    def _read_part(self, part: Part) -> bytes:
        return b"".join(piece for _, _, piece in read_part(self._bucket, part))

    def _read_page(self, number: int) -> bytes:
        markdown = self._bucket.read(self._keys[number])
        if hashlib.sha256(markdown).hexdigest() != self.digests[number]:
            raise DamagedObject(f"{self._keys[number]} in the docs bucket does not match its digest.")
        return markdown

    def _cached(self, key: str, read: Callable[[], bytes]) -> bytes:
        if key not in self._cache:
            with storage_faults():
                self._cache[key] = read()
            self._cached_bytes += len(self._cache[key])
        self._cache.move_to_end(key)
        while self._cached_bytes > CACHE_BYTES and len(self._cache) > 1:
            _, evicted = self._cache.popitem(last=False)
            self._cached_bytes -= len(evicted)
        return self._cache[key]

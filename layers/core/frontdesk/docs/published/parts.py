"""A folder as a few compressed objects, and back."""

import hashlib
import mmap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import zstandard

from frontdesk.docs.published.bucket import Bucket, MissingObject, in_parallel
from frontdesk.docs.published.layout import FileRange, Part, key_digest
from frontdesk.docs.release import UnreadableRelease

PART_BYTES = 8 * 2**20
SMALL_FILE_BYTES = 3 * 2**20  # Smaller files share a part with their neighbours.
CHUNK_BYTES = 256 * 2**10
THREADS = 8

FileContents = Mapping[str, bytes | mmap.mmap]  # by path under the folder


class DamagedObject(UnreadableRelease):
    """An object is missing, or is not what its key says."""


def split_into_parts(contents: FileContents) -> list[list[FileRange]]:
    """Return the ranges of each part. No part mixes folders, so a reader can leave a folder out."""
    parts: list[list[FileRange]] = []
    small: dict[str, list[FileRange]] = {}
    for name, content in sorted(contents.items()):
        size = len(content)
        if size < SMALL_FILE_BYTES:
            folder = name.rpartition("/")[0]
            small.setdefault(folder, []).append(FileRange(name, 0, size))
        else:
            parts += [[FileRange(name, start, min(PART_BYTES, size - start))] for start in range(0, size, PART_BYTES)]
    return [*parts, *small.values()]


def _read_ranges(contents: FileContents, spans: Sequence[FileRange]) -> bytes:
    return b"".join(contents[file][offset : offset + size] for file, offset, size in spans)


def make_part(contents: FileContents, spans: list[FileRange], key_for: Callable[[str], str]) -> Part:
    digest = hashlib.sha256(_read_ranges(contents, spans)).hexdigest()
    return Part(key=key_for(digest), spans=spans)


def upload_part(bucket: Bucket, contents: FileContents, part: Part) -> int:
    """Return how many bytes were sent."""
    compressed = zstandard.compress(_read_ranges(contents, part.spans), level=3)
    bucket.put(part.key, compressed, "application/zstd")
    return len(compressed)


def read_part(bucket: Bucket, part: Part) -> Iterator[tuple[str, int, bytes]]:
    """Yield each piece's file, offset and bytes. The digest is checked only after the last piece."""
    digest = hashlib.sha256()
    try:
        with closing(bucket.open(part.key)) as body:
            reader = zstandard.ZstdDecompressor().stream_reader(body, read_size=CHUNK_BYTES)
            for file, offset, size in part.spans:
                for start in range(0, size or 1, CHUNK_BYTES):  # An empty file gives one empty piece.
                    piece = reader.read(min(CHUNK_BYTES, size - start))
                    digest.update(piece)
                    yield file, offset + start, piece
    except (MissingObject, zstandard.ZstdError) as error:
        raise DamagedObject(f"{part.key} in the docs bucket cannot be read: {error}") from error
    if digest.hexdigest() != key_digest(part.key):
        raise DamagedObject(f"{part.key} in the docs bucket does not match its digest.")


def download(bucket: Bucket, parts: Sequence[Part], folder: Path) -> None:
    for name in {span.file for part in parts for span in part.spans}:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()

    def unpack(part: Part) -> None:
        for name, offset, piece in read_part(bucket, part):
            with (folder / name).open("r+b") as file:
                file.seek(offset)
                file.write(piece)

    largest_first = sorted(parts, key=lambda part: -part.size)
    list(in_parallel(unpack, largest_first, THREADS))

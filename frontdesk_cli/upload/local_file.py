"""The file that is being uploaded. It is read a block at a time, so its size does not affect memory."""

import math
import stat
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from frontdesk.assets.limits import MAX_PARTS, MIB
from frontdesk.problems import UserError

BLOCK_BYTES = 256 * 1024
USUAL_PART_BYTES = 16 * MIB  # With parts of this size, an interruption loses little and requests are still few.


class FileChanged(UserError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} changed while it was being sent, so no asset was made. Upload it again.")


class FileStamp(NamedTuple):
    """These change with any write, even one that restores the modification time. A chmod changes them too."""

    size: int
    mtime_ns: int
    ctime_ns: int
    inode: int


class LocalFile:
    def __init__(self, path: Path) -> None:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UserError(f"{path} is not a regular file. Pack a folder into an archive, and save a pipe to a file.")
        # Fail now if the file cannot be read, before any storage is reserved.
        path.open("rb").close()
        self.path = path
        self.size = status.st_size
        self.part_size = max(USUAL_PART_BYTES, math.ceil(self.size / MAX_PARTS))

    def stamp(self) -> FileStamp:
        status = self.path.stat()
        return FileStamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)

    def blocks(self, part_number: int) -> Iterator[bytes]:
        offset = (part_number - 1) * self.part_size
        remaining = min(self.part_size, self.size - offset)
        with self.path.open("rb", buffering=0) as file:
            file.seek(offset)
            while remaining:
                block = file.read(min(remaining, BLOCK_BYTES))
                if not block:
                    raise FileChanged(self.path)
                remaining -= len(block)
                yield block

    def checksum(self, part_number: int) -> str:
        """Return the part's CRC-32 in hex."""
        crc = 0
        for block in self.blocks(part_number):
            crc = zlib.crc32(block, crc)
        return f"{crc:08x}"

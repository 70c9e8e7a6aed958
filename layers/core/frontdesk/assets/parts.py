"""How a file is divided into parts, and the checksum that S3 verifies for each part."""

import hashlib
import math
import re
from base64 import b64encode
from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

from frontdesk.models import Model
from frontdesk.problems import Problem

# Every shell can compute SHA-256. CRC-32 is offered for programs, because it is several times faster.
ChecksumAlgorithm = Literal["SHA256", "CRC32"]
HEX_DIGEST = {"SHA256": re.compile(r"\b[0-9a-fA-F]{64}\b"), "CRC32": re.compile(r"\b[0-9a-fA-F]{8}\b")}
BASE64_DIGEST = {"SHA256": re.compile(r"[A-Za-z0-9+/]{43}="), "CRC32": re.compile(r"[A-Za-z0-9+/]{6}==")}
EMPTY_SHA256 = b64encode(hashlib.sha256().digest()).decode()


class PartRange(Model):
    first: int
    last: int


@dataclass(frozen=True)
class PartLayout:
    """Parts are numbered from 1. All but the last have `part_size` bytes."""

    size: int
    part_size: int
    algorithm: ChecksumAlgorithm

    @property
    def count(self) -> int:
        """An empty file has one empty part, because S3 cannot complete an upload with none."""
        return max(1, math.ceil(self.size / self.part_size))

    @property
    def numbers(self) -> range:
        return range(1, self.count + 1)

    def offset_of(self, number: int) -> int:
        return (number - 1) * self.part_size

    def size_of(self, number: int) -> int:
        return min(self.part_size, self.size - self.offset_of(number))

    def missing_ranges(self, arrived: Container[int]) -> list[PartRange]:
        ranges: list[PartRange] = []
        for number in self.numbers:
            if number in arrived:
                continue
            if ranges and ranges[-1].last == number - 1:
                ranges[-1].last = number
            else:
                ranges.append(PartRange(first=number, last=number))
        return ranges

    def parse_checksum(self, number: int, text: str) -> str:
        """Return a part's checksum in base64, as S3 wants it. `text` is base64, or a line with one digest in hex."""
        checksum = text.strip()
        if not BASE64_DIGEST[self.algorithm].fullmatch(checksum):
            digests = HEX_DIGEST[self.algorithm].findall(text)
            if len(digests) != 1:
                detail = f"The checksum for part {number} is not one {self.algorithm} digest."
                raise Problem(400, "INVALID_CHECKSUM", detail, "Give one digest for each part, in hex or base64.")
            checksum = b64encode(bytes.fromhex(digests[0])).decode()
        # A pipeline such as `dd ... | sha256sum` prints this checksum when `dd` fails.
        if checksum == EMPTY_SHA256 and self.size_of(number) > 0:
            detail = f"The checksum for part {number} is that of no bytes at all."
            raise Problem(400, "INVALID_CHECKSUM", detail, "Check the file's path, its size and the part's number.")
        return checksum

"""The replies of one site, kept on disk so that a later run only asks whether they have changed."""

import hashlib
import os
import time
import uuid
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError
from zstandard import ZstdCompressor, ZstdError, decompress

FORMAT = 1  # It is part of the folder's name, so another format starts an empty cache.
UNUSED_SECONDS = 7 * 24 * 3600


class Headers(BaseModel):
    """The headers of a reply that matter later."""

    content_type: str = ""
    etag: str = ""
    last_modified: str = ""
    is_noindex: bool = False


class ReplyCache:
    """A file holds one line of headers, then the compressed body. Files are replaced whole, so builds can overlap."""

    def __init__(self, root_url: str) -> None:
        home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self._folder = home / "frontdesk" / f"sites-{FORMAT}" / _digest(root_url)
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def get(self, url: str) -> tuple[Headers, bytes] | None:
        """A damaged entry counts as none."""
        path = self._folder / _digest(url)
        try:
            headers, _, body = path.read_bytes().partition(b"\n")
            os.utime(path)
            return Headers.model_validate_json(headers), decompress(body)
        except (OSError, ValidationError, ZstdError):
            return None

    def put(self, url: str, headers: Headers, body: bytes) -> None:
        """A cache that cannot be written only makes the next run slower."""
        compressed = ZstdCompressor(write_checksum=True).compress(body)
        scratch = self._folder / uuid.uuid4().hex
        with suppress(OSError):
            scratch.write_bytes(headers.model_dump_json().encode() + b"\n" + compressed)
            scratch.replace(self._folder / _digest(url))

    def prune(self) -> None:
        """Delete the replies that no run has asked for lately."""
        with suppress(OSError):
            for path in self._folder.iterdir():
                if path.stat().st_mtime < time.time() - UNUSED_SECONDS:
                    path.unlink()


def _digest(url: str) -> str:
    return hashlib.sha256(url.encode()).hexdigest()[:32]

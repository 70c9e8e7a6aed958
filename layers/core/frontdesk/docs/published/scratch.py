"""Folders on the function's temporary disk, which outlives a process that crashed or timed out."""

import fcntl
import os
import shutil
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

PREFIX = "frontdesk-live-"


class ScratchFolder:
    """A folder that lasts as long as this object. It is locked, so an unlocked one can be deleted as abandoned."""

    def __init__(self) -> None:
        for other in Path(tempfile.gettempdir()).glob(f"{PREFIX}*/lock"):
            with suppress(OSError):  # A folder that is in use cannot be locked.
                _remove(other.parent, _lock(other))
        home = Path(tempfile.mkdtemp(prefix=PREFIX))
        self.remove = weakref.finalize(self, _remove, home, _lock(home / "new", os.O_CREAT))
        (home / "new").rename(home / "lock")  # Other processes see the lock file only once it is held.
        self.path = home / "files"
        self.path.mkdir()

    def keep_for(self, owner: object) -> None:
        """Keep the folder for as long as `owner` lives."""
        weakref.finalize(owner, lambda: self.remove())


def _lock(path: Path, flags: int = 0) -> int:
    descriptor = os.open(path, os.O_RDONLY | flags, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def _remove(home: Path, lock: int) -> None:
    shutil.rmtree(home, ignore_errors=True)
    os.close(lock)

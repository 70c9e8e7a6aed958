"""The file in which a run records its progress, so that a later run can resume. It holds no key and no URL."""

import hashlib
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import filelock

from frontdesk.problems import UserError
from frontdesk_cli.state import state_folder
from frontdesk_cli.upload.local_file import FileStamp, LocalFile

FORMAT = 1


@dataclass
class UploadProgress:
    upload_id: str
    request: dict[str, Any]  # The arguments that the upload was started with.
    stamp: FileStamp
    checksums: dict[str, str] = field(default_factory=dict)  # By part number. Each is saved before its part is sent.

    def matches(self, source: LocalFile) -> bool:
        """Return whether the parts sent so far are still the same in the file. If so, the stamp is refreshed."""
        stamp = source.stamp()
        if stamp == self.stamp:
            return True
        if stamp.size != self.request["size"]:
            return False
        for number, checksum in self.checksums.items():
            if source.checksum(int(number)) != checksum:
                return False
        if source.stamp() != stamp:
            # The file changed while its parts were being compared.
            return False
        self.stamp = stamp
        return True


class Journal:
    """There is one journal for each pair of a stack and a file."""

    def __init__(self, url: str, file: Path) -> None:
        name = hashlib.sha256(os.fsencode(f"{url}\n{file.resolve()}")).hexdigest()[:32]
        self.path = state_folder() / "uploads" / f"{name}.json"
        self._file = file
        self._is_usable = True

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Refuse a second run while this one lasts. It would take this run's upload for a stale one and abort it."""
        lock = filelock.FileLock(self.path.with_suffix(".lock"))
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock.acquire(blocking=False)
        except filelock.Timeout as error:
            raise UserError(f"Another command is uploading {self._file}. Wait until it ends, or stop it.") from error
        except OSError as error:
            self._stop_using(error)
        try:
            yield
        finally:
            lock.release()

    def read(self) -> UploadProgress | None:
        """Return None if there is no journal, or if it is damaged."""
        if not self._is_usable:
            return None
        try:
            saved = json.loads(self.path.read_bytes())
            if saved["format"] > FORMAT:
                raise UserError(f"{self.path} was written by a newer Frontdesk. Upgrade this one, or delete the file.")
            return UploadProgress(saved["upload_id"], saved["request"], FileStamp(*saved["stamp"]), saved["checksums"])
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def write(self, progress: UploadProgress) -> None:
        if not self._is_usable:
            return
        temporary = self.path.with_suffix(".new")
        try:
            temporary.write_text(json.dumps({"format": FORMAT} | asdict(progress)), encoding="utf-8")
            temporary.replace(self.path)
        except OSError as error:
            # An outdated journal would lack the checksums of the parts that are sent from now on.
            self.remove()
            self._stop_using(error)

    def remove(self) -> None:
        if self._is_usable:
            with suppress(OSError):
                self.path.unlink()

    def _stop_using(self, error: OSError) -> None:
        self._is_usable = False
        print(f"This upload cannot be resumed if it stops: {error}", file=sys.stderr)

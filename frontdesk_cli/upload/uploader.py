"""One upload from its start to its asset. It resumes an earlier run's upload where it can."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from frontdesk.problems import UserError
from frontdesk_cli.upload.client import GatewayClient, GatewayError
from frontdesk_cli.upload.journal import Journal, UploadProgress
from frontdesk_cli.upload.local_file import FileChanged, LocalFile
from frontdesk_cli.upload.sending import PartSender

Json = dict[str, Any]


def upload_file(gateway: GatewayClient, path: Path, description: Json) -> Any:
    """Upload the file, and return its asset as the gateway describes it."""
    source = LocalFile(path)
    journal = Journal(gateway.url, path)
    request = description | {"size": source.size, "partSize": source.part_size, "checksumAlgorithm": "CRC32"}
    with journal.locked():
        return _Uploader(gateway, source, journal, request).run()


@dataclass(frozen=True)
class _Uploader:
    gateway: GatewayClient
    source: LocalFile
    journal: Journal
    request: Json  # The arguments for start_upload.

    def run(self) -> Any:
        progress, status = self._resume() or self._start()
        try:
            self._send_missing_parts(progress, status)
            if not progress.matches(self.source):
                raise FileChanged(self.source.path)
            asset = self.gateway.call("POST", f"uploads/{progress.upload_id}/complete")
        except FileChanged:
            self._abort(progress)
            raise
        except (UserError, KeyboardInterrupt):
            print("The upload stopped. Run the same command to carry on.", file=sys.stderr)
            raise
        self.journal.remove()
        return asset

    def _start(self) -> tuple[UploadProgress, Json]:
        stamp = self.source.stamp()
        if stamp.size != self.source.size:
            raise FileChanged(self.source.path)
        status = self.gateway.call("POST", "uploads", self.request)
        progress = UploadProgress(status["uploadId"], self.request, stamp)
        self.journal.write(progress)
        return progress, status

    def _resume(self) -> tuple[UploadProgress, Json] | None:
        progress = self.journal.read()
        if progress is None:
            return None
        if progress.request != self.request or not progress.matches(self.source):
            print("The file or the options have changed since the last run. Starting again.", file=sys.stderr)
            self._abort(progress)
            return None
        try:
            status = self.gateway.call("GET", f"uploads/{progress.upload_id}")
        except GatewayError as error:
            if error.code != "UPLOAD_NOT_FOUND":
                raise
            print("The last run's upload has expired, or is another key's. Starting again.", file=sys.stderr)
            return None
        print(f"Resuming: {self._arrived_bytes(status):,} bytes have arrived.", file=sys.stderr)
        return progress, status

    def _send_missing_parts(self, progress: UploadProgress, status: Json) -> None:
        arrived = self._arrived_bytes(status)
        with tqdm(total=self.source.size, initial=arrived, unit="B", unit_scale=True, disable=None) as bar:
            missing = status.get("missingParts")
            # A status names only the first ranges of missing parts, so one round may not be enough.
            while missing:
                PartSender(self.gateway, self.source, progress, self.journal, bar.update).send(missing)
                still_missing = self.gateway.call("GET", f"uploads/{progress.upload_id}").get("missingParts")
                if still_missing == missing:
                    raise UserError("Storage accepted the parts, but does not list them.")
                missing = still_missing

    def _arrived_bytes(self, status: Json) -> int:
        """The status of a completed upload has no count, because everything has arrived."""
        return int(status.get("arrivedBytes", self.source.size))

    def _abort(self, progress: UploadProgress) -> None:
        try:
            self.gateway.call("DELETE", f"uploads/{progress.upload_id}")
        except GatewayError as error:
            if error.code not in {"UPLOAD_NOT_FOUND", "UPLOAD_COMPLETED"}:
                raise
        self.journal.remove()

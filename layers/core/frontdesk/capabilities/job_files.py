"""The files that go to a service and come back from it. They are the caller's assets."""

from typing import Any, NamedTuple, Protocol

from frontdesk.capabilities.owner import TaskOwner

MAX_JOB_FILE_BYTES = 50 * 2**20  # A call's files are held in memory, and the worker function has 512 MB.


class JobFile(NamedTuple):
    name: str | None
    mime_type: str
    content: bytes


class JobFiles(Protocol):
    """Both methods raise a Problem if the caller may not use assets now, or if storage fails."""

    def read(self, caller: TaskOwner, asset_id: str, max_bytes: int) -> JobFile: ...

    def save(self, caller: TaskOwner, file: JobFile) -> dict[str, Any]:
        """Return the new asset as JSON."""

"""The caller's assets, as the files that services take and return."""

from collections.abc import Callable
from typing import Any

from frontdesk.access.caller import Caller
from frontdesk.assets.mime_types import UNKNOWN_MIME_TYPE
from frontdesk.assets.models import DescriptionArguments
from frontdesk.assets.scope import AssetScope
from frontdesk.assets.service import AssetService
from frontdesk.capabilities.job_files import JobFile
from frontdesk.capabilities.owner import TaskOwner

MAX_FILE_NAME_CHARS = 255
RESULT_FIELDS = {"asset_id", "file_name", "mime_type", "size", "download_url", "download_url_expires_at"}


class AssetFiles:
    """The caller is authorised anew for each file, because a task may run long after it was queued."""

    def __init__(self, assets: Callable[[], AssetService], reauthorise: Callable[[str], Caller]) -> None:
        self._assets = assets
        self._reauthorise = reauthorise

    def read(self, caller: TaskOwner, asset_id: str, max_bytes: int) -> JobFile:
        asset, content = self._assets().read_file(self._scope(caller), asset_id, max_bytes)
        return JobFile(asset.file_name, asset.mime_type or UNKNOWN_MIME_TYPE, content)

    def save(self, caller: TaskOwner, file: JobFile) -> dict[str, Any]:
        name = (file.name or "")[-MAX_FILE_NAME_CHARS:].encode(errors="replace").decode()
        description = DescriptionArguments(file_name=name).describe_file(len(file.content), file.mime_type)
        asset = self._assets().store_file(self._scope(caller), description, file.content)
        return asset.model_dump(mode="json", include=RESULT_FIELDS, exclude_none=True)

    def _scope(self, caller: TaskOwner) -> AssetScope:
        return AssetScope.of(self._reauthorise(caller.key_id))

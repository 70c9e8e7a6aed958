"""What the asset operations need from a request."""

from typing import Protocol

from frontdesk.assets.scope import AssetScope
from frontdesk.assets.service import AssetService


class AssetContext(Protocol):
    @property
    def assets(self) -> AssetService: ...

    @property
    def asset_scope(self) -> AssetScope:
        """Raises a Problem if the caller may not use assets."""

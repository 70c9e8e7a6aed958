"""Which assets and uploads a request may reach."""

from dataclasses import dataclass
from typing import Self

from frontdesk.access.caller import ASSET_SERVICE, Caller


@dataclass(frozen=True)
class AssetScope:
    """A key reaches its whole domain. A task's backend reaches only that task's inputs and its own uploads."""

    caller: Caller
    task_id: str | None = None
    task_inputs: frozenset[str] = frozenset()

    @classmethod
    def of(cls, caller: Caller) -> Self:
        """Return a key's scope. Raises a Problem if the caller lacks the asset grant."""
        caller.require(ASSET_SERVICE)
        return cls(caller)

    @property
    def domain(self) -> str:
        return self.caller.domain

    def may_read_asset(self, asset_id: str) -> bool:
        return self.task_id is None or asset_id in self.task_inputs

    def may_use_upload(self, started_by_task: str | None) -> bool:
        return self.task_id is None or self.task_id == started_by_task

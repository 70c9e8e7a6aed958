"""The capabilities that exist. Each call reads the table, so a sync takes effect at once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from frontdesk.access.caller import Caller, not_granted
from frontdesk.capabilities.built_in import BUILT_IN
from frontdesk.capabilities.declarations import Capability, Description
from frontdesk.tables import Delete, PrimaryKey, Put, Table
from frontdesk.tables.table import MAX_BATCH_KEYS

PARTITION = "capabilities"


@dataclass(frozen=True)
class Registry:
    table: Table

    def declared(self, key: str) -> Capability | None:
        item = self.table.get(PrimaryKey(PARTITION, key))
        return Capability.model_validate_json(item["definition"]) if item else None

    def all_declared(self) -> list[Capability]:
        return [Capability.model_validate_json(item["definition"]) for item in self.table.each(PARTITION)]

    def granted(self, caller: Caller, key: str) -> Description:
        caller.require(key)
        found = BUILT_IN.get(key) or self.declared(key)
        if found is None:
            raise not_granted(key)
        return found

    def each_granted(self, caller: Caller, after: str = "") -> Iterator[Description]:
        """In the order of their keys. Reads only what the caller holds a grant for, however many others exist."""
        keys = sorted(key for key in caller.grants if key > after)
        for start in range(0, len(keys), MAX_BATCH_KEYS):
            yield from self._existing(keys[start : start + MAX_BATCH_KEYS])

    def _existing(self, keys: list[str]) -> Iterable[Description]:
        items = self.table.get_many(PrimaryKey(PARTITION, key) for key in keys if key not in BUILT_IN)
        for key in keys:
            if key in BUILT_IN:
                yield BUILT_IN[key]
            elif item := items.get(PrimaryKey(PARTITION, key)):
                yield Capability.model_validate_json(item["definition"])


def saving(capability: Capability) -> Put:
    return Put({"pk": PARTITION, "sk": capability.capability_key, "definition": capability.to_json()})


def removing(key: str) -> Delete:
    return Delete(PrimaryKey(PARTITION, key))

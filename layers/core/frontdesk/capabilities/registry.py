"""The stored capabilities. Nothing is cached, so a sync takes effect on the next call."""

from collections.abc import Iterator
from dataclasses import dataclass

from frontdesk.access.caller import Caller, not_granted
from frontdesk.capabilities.built_in import BUILT_IN
from frontdesk.capabilities.declarations import Capability, CapabilityDetails
from frontdesk.tables import Delete, Item, PrimaryKey, Put, Table
from frontdesk.tables.table import MAX_BATCH_KEYS

PARTITION = "capabilities"


@dataclass(frozen=True)
class CapabilityRegistry:
    table: Table

    def declared(self, key: str) -> Capability | None:
        """Return the owner's declaration with this key. Built-in capabilities have none."""
        item = self.table.get(PrimaryKey(PARTITION, key))
        if item is None:
            return None
        return _from_item(item)

    def all_declared(self) -> list[Capability]:
        return [_from_item(item) for item in self.table.each(PARTITION)]

    def granted(self, caller: Caller, key: str) -> CapabilityDetails:
        """Return a capability that the caller may use. A missing one is refused like one that is not granted."""
        caller.require(key)
        capability = BUILT_IN.get(key) or self.declared(key)
        if capability is None:
            raise not_granted(key)
        return capability

    def each_granted(self, caller: Caller, after: str = "") -> Iterator[CapabilityDetails]:
        """Yield the caller's capabilities in the order of their keys, without reading any others."""
        keys = sorted(key for key in caller.grants if key > after)
        for start in range(0, len(keys), MAX_BATCH_KEYS):
            yield from self._read_batch(keys[start : start + MAX_BATCH_KEYS])

    def _read_batch(self, keys: list[str]) -> Iterator[CapabilityDetails]:
        items = self.table.get_many(PrimaryKey(PARTITION, key) for key in keys if key not in BUILT_IN)
        for key in keys:
            item = items.get(PrimaryKey(PARTITION, key))
            if item:
                yield _from_item(item)
            elif key in BUILT_IN:
                yield BUILT_IN[key]


def put_capability(capability: Capability) -> Put:
    return Put({"pk": PARTITION, "sk": capability.capability_key, "definition": capability.to_json()})


def delete_capability(key: str) -> Delete:
    return Delete(PrimaryKey(PARTITION, key))


def _from_item(item: Item) -> Capability:
    return Capability.model_validate_json(item["definition"])

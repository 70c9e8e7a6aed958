"""The stored capabilities. Each call reads its capability's item anew, so a sync takes effect on the next call.

A capability that the owner wrote is one item, in format 1. One that was imported from a service is two items, in
format 2: a short entry, which is all that a list reads, and a definition. An entry has its definition's digest, so a
function keeps the definitions that it has read.
"""

import hashlib
import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple, Self

from frontdesk.access.caller import Caller, not_granted
from frontdesk.access.control import RequestReader
from frontdesk.access.grants import MAX_KEY_CHARS, grants_covering, is_wildcard
from frontdesk.capabilities.built_in import BUILT_IN
from frontdesk.capabilities.declarations import Capability, CapabilityDetails, CapabilitySummary, copy_as
from frontdesk.tables import Delete, Item, PrimaryKey, Put, Table, Update, Write
from frontdesk.tables.table import MAX_BATCH_KEYS

PARTITION = "capabilities"
DEFINITIONS_PARTITION = "capabilities#definitions"
CATALOG_KEY = PrimaryKey("capabilities#catalog", "catalog")
SERVICE_FORMAT = 2
MAX_CACHED_DEFINITIONS = 2_000


class CatalogState(NamedTuple):
    """What holds for all capabilities together."""

    revision: str | None = None  # Every change to a capability changes this too, in the same transaction.
    has_tools: bool = False  # Whether any capability was ever listed as a tool.
    instructions: str | None = None
    instructions_file: str | None = None

    @classmethod
    def of(cls, item: Item | None) -> Self:
        item = item or {}
        return cls(
            item.get("revision"), item.get("hasTools", False), item.get("instructions"), item.get("instructionsFile")
        )


class CapabilityEntry(NamedTuple):
    summary: CapabilitySummary
    mode: str
    backend: str
    file: str | None = None  # The file that declared it. Frontdesk 0.1.0 did not record this.
    digest: str | None = None  # Only a service's capability has one.
    listed_as_tool: bool = False
    uses_assets: bool = False

    @property
    def capability_key(self) -> str:
        return self.summary.capability_key


@dataclass(frozen=True)
class CapabilityRegistry:
    table: Table
    _by_digest: dict[str, Capability] = field(default_factory=dict, init=False)

    def declared(self, key: str, reader: RequestReader | None = None) -> Capability | None:
        """Return the owner's declaration with this key. Built-in capabilities have none.

        A request's `reader` may have read the item already.
        """
        item = (reader or RequestReader()).get((self.table, capability_item_key(key)))
        if item is None:
            return None
        if "digest" not in item:
            return _parse_declaration(item["definition"])
        return self._by_digest.get(item["digest"]) or self._read_definitions([key]).get(key)

    def definitions(self, entries: Collection[CapabilityEntry]) -> list[Capability]:
        """Return the capabilities of services for these entries, leaving out any that was just removed."""
        found = {entry.capability_key: self._by_digest.get(entry.digest or "") for entry in entries}
        found |= self._read_definitions([key for key, capability in found.items() if capability is None])
        return [capability for capability in found.values() if capability]

    def all_declared(self) -> list[CapabilityEntry]:
        return [_entry(item) for item in self.table.each(PARTITION)]

    def catalog_state(self) -> CatalogState:
        return CatalogState.of(self.table.get(CATALOG_KEY))

    def granted(self, caller: Caller, key: str, reader: RequestReader | None = None) -> CapabilityDetails:
        """Return a capability that the caller may use. A missing one is refused like one that is not granted."""
        caller.require(key)
        capability = BUILT_IN.get(key) or self.declared(key, reader)
        if capability is None:
            raise not_granted(key)
        return capability

    def each_granted(
        self, grants: Collection[str], after: str = "", batch: int | None = None
    ) -> Iterator[CapabilityEntry]:
        """Yield the entries in the order of their keys, reading no others. `batch` is how many will be needed."""
        after = after[:MAX_KEY_CHARS]
        widest = [grant for grant in grants if sum(wider in grants for wider in set(grants_covering(grant))) == 1]
        # Without its star, a wildcard sorts just before the keys that it covers.
        widest.sort(key=lambda grant: grant.removesuffix("*"))
        for wildcards, group in groupby(widest, is_wildcard):
            if wildcards:
                for wildcard in group:
                    yield from self._each_with_prefix(wildcard.removesuffix("*"), after, batch)
            else:
                yield from self._each_with_key([key for key in group if key > after])

    def _each_with_prefix(self, prefix: str, after: str, batch: int | None) -> Iterable[CapabilityEntry]:
        if after.startswith(prefix):
            return map(_entry, self.table.each(PARTITION, prefix, after=after, batch=batch))
        if after < prefix:
            return map(_entry, self.table.each(PARTITION, prefix, batch=batch))
        return []

    def _each_with_key(self, keys: list[str]) -> Iterator[CapabilityEntry]:
        for start in range(0, len(keys), MAX_BATCH_KEYS):
            batch = keys[start : start + MAX_BATCH_KEYS]
            items = self.table.get_many(PrimaryKey(PARTITION, key) for key in batch if key not in BUILT_IN)
            for key in batch:
                item = items.get(PrimaryKey(PARTITION, key))
                if item:
                    yield _entry(item)
                elif key in BUILT_IN:
                    yield built_in_entry(key)

    def _read_definitions(self, keys: list[str]) -> dict[str, Capability]:
        from frontdesk.capabilities.upstream.capability import ServiceCapability  # A cold start need not load it.

        if len(self._by_digest) > MAX_CACHED_DEFINITIONS:
            self._by_digest.clear()
        found: dict[str, Capability] = {}
        for item in self.table.get_many(PrimaryKey(DEFINITIONS_PARTITION, key) for key in keys).values():
            found[item["sk"]] = ServiceCapability.model_validate_json(item["definition"])
            self._by_digest[item["digest"]] = found[item["sk"]]
        return found


def capability_item_key(key: str) -> PrimaryKey:
    return PrimaryKey(PARTITION, key)


def built_in_entry(key: str) -> CapabilityEntry:
    return CapabilityEntry(BUILT_IN[key], BUILT_IN[key].mode, "built in")


def digest_of_definition(definition: str) -> str:
    return hashlib.sha256(definition.encode()).hexdigest()[:32]


def put_capability(capability: Capability, file: str) -> list[Write]:
    key = capability.capability_key
    definition = capability.to_json()
    entry = {"pk": PARTITION, "sk": key, "file": file}
    if not capability.is_imported:
        return [Put(entry | {"definition": definition}), Delete(PrimaryKey(DEFINITIONS_PARTITION, key))]
    shared = {"v": SERVICE_FORMAT, "digest": digest_of_definition(definition)}
    listing = {
        "summary": copy_as(CapabilitySummary, capability).to_json(),
        "mode": capability.mode,
        "backend": capability.executor.address,
        "tool": capability.tool_effects is not None,
        "assets": capability.takes_assets or capability.returns_assets,
    }
    return [
        Put(entry | shared | listing),
        Put({"pk": DEFINITIONS_PARTITION, "sk": key, "definition": definition} | shared),
    ]


def delete_capability(key: str) -> list[Write]:
    return [Delete(PrimaryKey(PARTITION, key)), Delete(PrimaryKey(DEFINITIONS_PARTITION, key))]


def change_catalog(**changes: Any) -> Update:
    """Return the write that must go with any change to a capability. `changes` are stored fields of CatalogState."""
    return Update(CATALOG_KEY, changes | {"v": SERVICE_FORMAT, "revision": os.urandom(8).hex()})


@lru_cache(maxsize=256)
def _parse_declaration(definition: str) -> Capability:
    """The cache's key is the text that was just read, so a changed declaration is never served from it."""
    return Capability.model_validate_json(definition)


def _entry(item: Item) -> CapabilityEntry:
    if "digest" not in item:
        capability = _parse_declaration(item["definition"])
        return CapabilityEntry(capability, capability.mode, capability.executor.address, item.get("file"))
    summary = CapabilitySummary.model_validate_json(item["summary"])
    return CapabilityEntry(
        summary, item["mode"], item["backend"], item["file"], item["digest"], item["tool"], item["assets"]
    )

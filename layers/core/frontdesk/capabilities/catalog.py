"""The views that need all of a caller's capabilities: search, and the list of tools.

A wildcard can cover thousands, so each view is kept for as long as the catalog's revision stays the same.
"""

from functools import lru_cache
from typing import TYPE_CHECKING

from frontdesk.access.grants import is_wildcard
from frontdesk.capabilities.declarations import Capability
from frontdesk.capabilities.registry import CapabilityRegistry, CatalogState
from frontdesk.tables.table import MAX_BATCH_KEYS

if TYPE_CHECKING:
    from frontdesk.capabilities.ranking import CapabilityIndex

MAX_CACHED_VIEWS = 16  # One for each set of grants.


class CapabilityCatalog:
    def __init__(self, registry: CapabilityRegistry) -> None:
        self._registry = registry
        self._cached_index = lru_cache(MAX_CACHED_VIEWS)(self._read_index)
        self._cached_tools = lru_cache(MAX_CACHED_VIEWS)(self._read_tools)

    def index(self, grants: frozenset[str]) -> "CapabilityIndex":
        revision = None
        # A few capabilities take one read, as the revision would.
        if len(grants) > MAX_BATCH_KEYS or any(map(is_wildcard, grants)):
            revision = self._registry.catalog_state().revision
        if revision is None:
            return self._read_index(grants, None)
        return self._cached_index(grants, revision)

    def tools(self, grants: frozenset[str], state: CatalogState) -> list[Capability]:
        """Return the granted capabilities that are listed as tools of their own."""
        if not state.has_tools:
            return []
        return self._cached_tools(grants, state.revision)

    def _read_index(self, grants: frozenset[str], revision: str | None) -> "CapabilityIndex":
        from frontdesk.capabilities.ranking import CapabilityIndex  # Only a search needs it.

        return CapabilityIndex(entry.summary for entry in self._registry.each_granted(grants))

    def _read_tools(self, grants: frozenset[str], revision: str | None) -> list[Capability]:
        entries = [entry for entry in self._registry.each_granted(grants) if entry.listed_as_tool]
        return self._registry.definitions(entries)

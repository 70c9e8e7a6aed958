"""Making a stack's capabilities agree with a file."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from frontdesk.access.audit import AdminActor
from frontdesk.access.caller import built_in_grants
from frontdesk.capabilities.declarations import Capability
from frontdesk.capabilities.json_text import compact_json
from frontdesk.capabilities.registry import (
    CapabilityEntry,
    CatalogState,
    change_catalog,
    delete_capability,
    digest_of_definition,
    put_capability,
)
from frontdesk.capabilities.upstream.capability import ServiceCapability
from frontdesk.capabilities.upstream.guards import name_parts
from frontdesk.paging import take_within_budget
from frontdesk.problems import UserError
from frontdesk.wording import listed
from frontdesk_cli.admin import Administration
from frontdesk_cli.capabilities.declared import Declared, read_services
from frontdesk_cli.capabilities.differences import describe_differences
from frontdesk_cli.capabilities.file import read_capabilities

SyncChange = Literal["added", "updated", "unchanged", "removed", "kept"]

# A transaction holds 100 writes and 4 MB. A change takes three writes, and the catalog's revision one more.
MAX_TRANSACTION_CHANGES = 33
MAX_TRANSACTION_BYTES = 3_000_000


@dataclass(frozen=True)
class SyncPlan:
    admin: Administration
    declared: Declared
    stored: dict[str, CapabilityEntry]
    catalog: CatalogState
    prune: bool

    @classmethod
    def of(cls, path: Path, admin: Administration, *, prune: bool = False) -> Self:
        """Read the file, its services and the stack. Nothing is changed."""
        services = admin.services
        file = read_capabilities(path, services.settings.backend_prefix, built_in_grants(services.settings.namespace))
        declared = read_services(file, services, allow_loopback=admin.sandbox)
        registry = services.capabilities.registry
        stored = {entry.capability_key: entry for entry in registry.all_declared()}
        plan = cls(admin, declared, stored, registry.catalog_state(), prune)
        plan._check_kept_are_fixed()
        return plan

    @cached_property
    def in_file(self) -> dict[str, Capability]:
        return self.declared.capabilities

    @cached_property
    def changes(self) -> dict[str, SyncChange]:
        """What happens to each capability that the file declares now, or was the last to declare."""
        changes = {key: self._compare(capability) for key, capability in self.in_file.items()}
        for key, entry in self.stored.items():
            if key not in changes and entry.file == self._file_name:
                changes[key] = "removed" if self.prune or self._is_withheld(key) else "kept"
        return changes

    @property
    def instructions_change(self) -> SyncChange | None:
        new, old = self.declared.file.instructions, self.catalog.instructions
        if new is None:
            if old is None or self.catalog.instructions_file != self._file_name:
                return None
            return "removed" if self.prune else "kept"
        if old is None:
            return "added"
        return "unchanged" if old == new else "updated"

    def details(self) -> Iterator[str]:
        """Yield lines on how each updated capability differs, and on what belongs to other files."""
        updated = [self.stored[key] for key, change in self.changes.items() if change == "updated"]
        written = [entry.summary for entry in updated if isinstance(entry.summary, Capability)]
        imported = self.admin.services.capabilities.registry.definitions([entry for entry in updated if entry.digest])
        for old in (*written, *imported):
            yield f"{old.capability_key}:"
            for line in describe_differences(old, self.in_file[old.capability_key]):
                yield f"  {line}"
        earlier_files = {self.stored[key].file for key in self.in_file.keys() & self.stored.keys()}
        for name in sorted(filter(None, earlier_files - {self._file_name})):
            yield f"Some of these were last synced from {name}. They now belong to {self._file_name}."
        others = self.stored.keys() - self.changes.keys()
        if self.prune and others:
            yield f"{len(others):,} more were not synced from {self._file_name}, so --prune leaves them."

    def apply(self) -> None:
        pending = [key for key in self.changes if self._needs_write(key)]
        while pending:
            batch, _ = take_within_budget(pending, self._size, MAX_TRANSACTION_BYTES, limit=MAX_TRANSACTION_CHANGES)
            self._write(batch)
            pending = pending[len(batch) :]
        self._write_instructions()

    @property
    def _file_name(self) -> str:
        return self.declared.file.name

    def _is_withheld(self, key: str) -> bool:
        """Whether a service still has the operation, and every entry for that service leaves it out on purpose."""
        services = self.declared.services
        is_chosen = any(key in service.chosen_keys for service in services)
        return not is_chosen and any(key in service.withheld_keys for service in services)

    def _check_kept_are_fixed(self) -> None:
        """A capability that is kept has its old definition, which may not set what `fixed` says now."""
        kept = [self.stored[key] for key, change in self.changes.items() if change == "kept"]
        unscoped = []
        for old in self.admin.services.capabilities.registry.definitions([entry for entry in kept if entry.digest]):
            if isinstance(old, ServiceCapability):
                old_values = _comparable(old.executor.fixed_values)
                if self._values_fixed_for(old.capability_key) - old_values:
                    unscoped.append(old.capability_key)
        if unscoped:
            raise UserError(
                "Nothing was synced. These are no longer imported, and would stay callable without what `fixed` sets: "
                f"{listed(unscoped)}. Sync with --prune to remove them."
            )

    def _values_fixed_for(self, key: str) -> set[tuple[str, ...]]:
        """Several entries can share a service's name. If none chose this key, return what all of them fix."""
        named = [service for service in self.declared.services if key.startswith(f"{service.declaration.name}.")]
        services = [service for service in named if key in service.chosen_keys] or named
        if not services:
            return set()
        return set.intersection(*(_comparable(service.declaration.fixed) for service in services))

    def _compare(self, new: Capability) -> SyncChange:
        old = self.stored.get(new.capability_key)
        if old is None:
            return "added"
        old_digest = old.digest or digest_of_definition(old.summary.to_json())
        if old_digest == digest_of_definition(new.to_json()):
            return "unchanged"
        return "updated"

    def _needs_write(self, key: str) -> bool:
        """An unchanged capability is written too if it was last synced from another file."""
        return self.changes[key] not in {"unchanged", "kept"} or self.stored[key].file != self._file_name

    def _size(self, key: str) -> int:
        if key not in self.in_file:
            return 0
        return len(self.in_file[key].to_json().encode())

    def _write(self, keys: list[str]) -> None:
        writes: list[Any] = []
        catalog_changes = {}
        for key in keys:
            capability = self.in_file.get(key)
            if capability is None:
                writes += delete_capability(key)
            else:
                writes += put_capability(capability, self._file_name)
                if capability.tool_effects:
                    catalog_changes["hasTools"] = True
            writes.append(self._audit_record("capability.sync", capability=key, change=self.changes[key]))
        self.admin.services.access_table.transact(*writes, change_catalog(**catalog_changes))

    def _write_instructions(self) -> None:
        change = self.instructions_change
        if change in {None, "kept"} or (change == "unchanged" and self.catalog.instructions_file == self._file_name):
            return
        write = change_catalog(instructions=self.declared.file.instructions, instructionsFile=self._file_name)
        self.admin.services.access_table.transact(write, self._audit_record("instructions.sync", change=change))

    def _audit_record(self, action: str, **details: Any) -> Any:
        return self.admin.services.audit.entry(AdminActor(self.admin.name), action, **details)


def _comparable(fixed: dict[str, Any]) -> set[tuple[str, ...]]:
    return {(*name_parts(name), compact_json(value)) for name, value in fixed.items()}

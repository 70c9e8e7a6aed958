"""Making a stack's capabilities agree with a file."""

from pathlib import Path
from typing import Literal

from frontdesk.access.audit import AdminActor
from frontdesk.access.caller import built_in_grants
from frontdesk.capabilities.declarations import Capability
from frontdesk.capabilities.registry import CapabilityRegistry, delete_capability, put_capability
from frontdesk.gateway.services import Services
from frontdesk.tables import Table, Write
from frontdesk_cli.capabilities.file import read_capabilities

SyncChange = Literal["added", "updated", "unchanged", "removed", "kept"]

MAX_TRANSACTION_WRITES = 100  # This is even, so a change and its audit record are never split.


def sync_file(
    path: Path, services: Services, admin_name: str, *, prune: bool = False, dry_run: bool = False
) -> dict[str, SyncChange]:
    """Return what happened to each capability, by key."""
    settings = services.settings
    in_file = _by_key(read_capabilities(path, settings.backend_prefix, built_in_grants(settings.namespace)))
    in_stack = _by_key(CapabilityRegistry(services.access_table).all_declared())
    changes = {key: _compare(in_stack.get(key), in_file.get(key), prune) for key in in_file | in_stack}
    if dry_run:
        return changes

    writes: list[Write | tuple[Table, Write]] = []
    for key, change in changes.items():
        if change in {"unchanged", "kept"}:
            continue
        if change == "removed":
            writes.append(delete_capability(key))
        else:
            writes.append(put_capability(in_file[key]))
        writes.append(services.audit.entry(AdminActor(admin_name), "capability.sync", capability=key, change=change))
    for start in range(0, len(writes), MAX_TRANSACTION_WRITES):
        services.access_table.transact(*writes[start : start + MAX_TRANSACTION_WRITES])
    return changes


def _by_key(capabilities: list[Capability]) -> dict[str, Capability]:
    return {capability.capability_key: capability for capability in capabilities}


def _compare(old: Capability | None, new: Capability | None, prune: bool) -> SyncChange:
    if new is None and prune:
        return "removed"
    if new is None:
        # It may come from another file.
        return "kept"
    if old is None:
        return "added"
    if old.to_json() == new.to_json():
        return "unchanged"
    return "updated"

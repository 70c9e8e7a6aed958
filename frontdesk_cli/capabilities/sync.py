"""Making a stack's capabilities agree with a file."""

from pathlib import Path
from typing import Literal

from frontdesk.access.audit import AdminActor
from frontdesk.access.caller import built_in_grants
from frontdesk.capabilities.declarations import Capability
from frontdesk.capabilities.registry import Registry, removing, saving
from frontdesk.gateway.services import Services
from frontdesk.tables import Write
from frontdesk_cli.capabilities.file import read_capabilities

Change = Literal["added", "updated", "unchanged", "removed", "kept"]

CHANGES_PER_TRANSACTION = 50  # Each comes with its audit record, and DynamoDB takes 100 writes.


def sync_file(
    path: Path, services: Services, admin_name: str, *, prune: bool = False, dry_run: bool = False
) -> dict[str, Change]:
    """What became of each capability. One that the file lacks is kept, since it may come from another file."""
    settings = services.settings
    wanted = read_capabilities(path, settings.backend_prefix, built_in_grants(settings.namespace))
    present = {found.capability_key: found for found in Registry(services.access_table).all_declared()}
    changes = {new.capability_key: _change(present.pop(new.capability_key, None), new) for new in wanted}
    writes: dict[str, Write] = {new.capability_key: saving(new) for new in wanted}
    for key in present:
        changes[key], writes[key] = "removed" if prune else "kept", removing(key)
    if not dry_run:
        needed = [(key, change) for key, change in changes.items() if change not in {"unchanged", "kept"}]
        for start in range(0, len(needed), CHANGES_PER_TRANSACTION):
            part = needed[start : start + CHANGES_PER_TRANSACTION]
            services.access_table.transact(
                *(writes[key] for key, _ in part),
                *(
                    services.audit.entry(AdminActor(admin_name), "capability.sync", capability=k, change=c)
                    for k, c in part
                ),
            )
    return changes


def _change(old: Capability | None, new: Capability) -> Change:
    if old is None:
        return "added"
    return "unchanged" if old.to_json() == new.to_json() else "updated"

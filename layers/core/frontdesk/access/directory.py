"""The owner's changes to organisations, apps, agents and their grants. Each is audited in the same transaction."""

import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

from frontdesk.access.audit import AdminActor, AuditLog, Detail, limit_details, sortable_time
from frontdesk.access.holders import ORGANISATIONS_PARTITION, Holder, HolderId, HolderKind, partition_of
from frontdesk.access.limits import Limits
from frontdesk.problems import UserError, shorten
from frontdesk.tables import ABSENT, ConditionFailed, Put, Table, when

NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")
# Every call reads its holders' items whole, and an item cannot pass 400 KB.
MAX_GRANTS = 1000


@dataclass(frozen=True)
class HolderDirectory:
    table: Table
    audit: AuditLog
    admin: str  # The audit records name this person.

    def find(self, holder_id: HolderId) -> Holder | None:
        item = self.table.get(holder_id.primary_key)
        if item is None:
            return None
        return Holder.model_validate(item)

    def get(self, holder_id: HolderId) -> Holder:
        """Return the holder, or raise a UserError that lists those that exist."""
        holder = self.find(holder_id)
        if holder is not None:
            return holder
        self._check_organisation_exists(holder_id)
        names = shorten(", ".join(sibling.name for sibling in self.siblings(holder_id)), 400) or "none yet"
        raise UserError(f"There is no {holder_id}. There are: {names}.")

    def layers(self, holder_id: HolderId) -> list[Holder]:
        """Return the holders whose grants count for a key of this one."""
        return [self.get(layer) for layer in holder_id.layers]

    def organisations(self) -> list[Holder]:
        names = [item["sk"] for item in self.table.each(ORGANISATIONS_PARTITION)]
        items = self.table.get_many(HolderId.of_organisation(name).primary_key for name in names)
        return [Holder.model_validate(item) for item in items.values()]

    def members(self, organisation: str, kind: HolderKind) -> Iterator[Holder]:
        """Yield an organisation's apps, or its agents."""
        for item in self.table.each(partition_of(organisation), f"{kind}#"):
            yield Holder.model_validate(item)

    def siblings(self, holder_id: HolderId) -> Iterable[Holder]:
        """Return all organisations, or all holders of this one's kind in its organisation."""
        if holder_id.is_organisation:
            return self.organisations()
        return self.members(holder_id.organisation, holder_id.kind)

    def create(self, holder_id: HolderId) -> Holder:
        check_name(holder_id.name)
        self._check_organisation_exists(holder_id)
        organisation, kind, name = holder_id
        holder = Holder(organisation=organisation, kind=kind, name=name, created_at=int(time.time()), grants={})
        writes = [Put(holder.to_item(), ABSENT)]
        if holder_id.is_organisation:
            writes.append(Put({"pk": ORGANISATIONS_PARTITION, "sk": name}))
        try:
            self.table.transact(*writes, self.audit_entry(holder_id, f"{kind}.create"))
        except ConditionFailed as error:
            raise UserError(f"The {holder_id} exists already.") from error
        return holder

    def suspend(self, holder_id: HolderId) -> Holder:
        return self._update(holder_id, lambda holder: {"suspended": True}, f"{holder_id.kind}.suspend")

    def resume(self, holder_id: HolderId) -> Holder:
        return self._update(holder_id, lambda holder: {"suspended": False}, f"{holder_id.kind}.resume")

    def set_quota(self, holder_id: HolderId, quota: Limits) -> Holder:
        details = limit_details(quota)
        return self._update(holder_id, lambda holder: {"quota": quota or None}, f"{holder_id.kind}.limit", **details)

    def grant(self, holder_id: HolderId, capabilities: Collection[str], expires_at: int | None = None) -> Holder:
        def add_grants(holder: Holder) -> dict[str, object]:
            grants = holder.grants | dict.fromkeys(capabilities, expires_at)
            if len(grants) > MAX_GRANTS:
                raise UserError(f"The {holder_id} would have {len(grants):,} grants. The most is {MAX_GRANTS:,}.")
            return {"grants": grants}

        until = sortable_time(expires_at) if expires_at else None
        return self._update(holder_id, add_grants, "grant.add", capabilities=",".join(capabilities), expiresAt=until)

    def withdraw(self, holder_id: HolderId, capabilities: Collection[str]) -> Holder:
        def remove_grants(holder: Holder) -> dict[str, object]:
            return {"grants": {key: expiry for key, expiry in holder.grants.items() if key not in capabilities}}

        return self._update(holder_id, remove_grants, "grant.revoke", capabilities=",".join(capabilities))

    def audit_entry(self, holder_id: HolderId, action: str, **details: Detail) -> tuple[Table, Put]:
        """Return the audit record of a change to a holder or its keys, as a write for that change's transaction."""
        if not holder_id.is_organisation:
            details = {holder_id.kind.value: holder_id.name, **details}
        return self.audit.entry(AdminActor(self.admin, holder_id.organisation), action, **details)

    def _check_organisation_exists(self, holder_id: HolderId) -> None:
        if not holder_id.is_organisation:
            self.get(HolderId.of_organisation(holder_id.organisation))

    def _update(
        self, holder_id: HolderId, changes: Callable[[Holder], dict[str, object]], action: str, **details: Detail
    ) -> Holder:
        """Read, change and write a holder. Start again if another admin changed it meanwhile, so no change is lost."""
        while True:
            before = self.get(holder_id)
            after = before.model_copy(update=changes(before) | {"revision": before.revision + 1})
            unchanged = when("#revision = :read", read=before.revision)
            try:
                self.table.transact(Put(after.to_item(), unchanged), self.audit_entry(holder_id, action, **details))
            except ConditionFailed:
                continue
            return after


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise UserError(
            f"{shorten(name)!r} cannot be a name. Use up to 63 lower-case letters, digits, - and _, "
            "starting with a letter or digit."
        )

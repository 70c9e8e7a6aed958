"""The owner's changes to organisations, apps, agents and their grants. Each is audited in the same transaction."""

import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

from frontdesk.access.audit import AdminActor, AuditLog, Detail, time_of
from frontdesk.access.holders import ORGANISATIONS, Holder, HolderId, HolderKind, partition_of
from frontdesk.problems import UserError, shorten
from frontdesk.tables import ABSENT, ConditionFailed, Put, Table, when

NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")
# Every call reads its holders' items whole, and an item cannot pass 400 KB.
MAX_GRANTS = 1000


@dataclass(frozen=True)
class HolderDirectory:
    table: Table
    audit: AuditLog
    admin: str

    def find(self, address: HolderId) -> Holder | None:
        item = self.table.get(address.key)
        return Holder.model_validate(item) if item else None

    def get(self, address: HolderId) -> Holder:
        if holder := self.find(address):
            return holder
        if not address.is_organisation:
            self.get(HolderId.of_organisation(address.organisation))
        names = shorten(", ".join(holder.name for holder in self.peers(address)), 400) or "none yet"
        raise UserError(f"There is no {address}. There are: {names}.")

    def organisations(self) -> list[Holder]:
        keys = (HolderId.of_organisation(item["sk"]).key for item in self.table.each(ORGANISATIONS))
        return [Holder.model_validate(item) for item in self.table.get_many(keys).values()]

    def members(self, organisation: str, kind: HolderKind) -> Iterator[Holder]:
        return map(Holder.model_validate, self.table.each(partition_of(organisation), f"{kind}#"))

    def peers(self, address: HolderId) -> Iterable[Holder]:
        return self.organisations() if address.is_organisation else self.members(address.organisation, address.kind)

    def create(self, address: HolderId) -> Holder:
        check_name(address.name)
        organisation, kind, name = address
        holder = Holder(organisation=organisation, kind=kind, name=name, created_at=int(time.time()), grants={})
        if address.is_organisation:
            listing = [Put({"pk": ORGANISATIONS, "sk": name})]
        else:
            listing = []
            self.get(HolderId.of_organisation(organisation))
        try:
            self.table.transact(Put(holder.to_item(), ABSENT), *listing, self.audited(address, f"{kind}.create"))
        except ConditionFailed as error:
            raise UserError(f"The {address} exists already.") from error
        return holder

    def suspend(self, address: HolderId) -> Holder:
        return self._change(address, lambda holder: {"suspended": True}, f"{address.kind}.suspend")

    def resume(self, address: HolderId) -> Holder:
        return self._change(address, lambda holder: {"suspended": False}, f"{address.kind}.resume")

    def grant(self, address: HolderId, capabilities: Collection[str], expires_at: int | None = None) -> Holder:
        def extended(holder: Holder) -> dict[str, object]:
            grants = holder.grants | dict.fromkeys(capabilities, expires_at)
            if len(grants) > MAX_GRANTS:
                raise UserError(f"The {address} would have {len(grants):,} grants. The most is {MAX_GRANTS:,}.")
            return {"grants": grants}

        until = time_of(expires_at) if expires_at else None
        return self._change(address, extended, "grant.add", capabilities=",".join(capabilities), expiresAt=until)

    def withdraw(self, address: HolderId, capabilities: Collection[str]) -> Holder:
        def reduced(holder: Holder) -> dict[str, object]:
            return {"grants": {key: expiry for key, expiry in holder.grants.items() if key not in capabilities}}

        return self._change(address, reduced, "grant.revoke", capabilities=",".join(capabilities))

    def audited(self, address: HolderId, action: str, **details: Detail) -> tuple[Table, Put]:
        member = {} if address.is_organisation else {address.kind.value: address.name}
        return self.audit.entry(AdminActor(self.admin, address.organisation), action, **member, **details)

    def _change(
        self, address: HolderId, changes: Callable[[Holder], dict[str, object]], action: str, **details: Detail
    ) -> Holder:
        """Starts again if another admin came between, so that neither undoes the other's change."""
        while True:
            before = self.get(address)
            after = before.model_copy(update=changes(before) | {"revision": before.revision + 1})
            unchanged = when("#revision = :read", read=before.revision)
            try:
                self.table.transact(Put(after.to_item(), unchanged), self.audited(address, action, **details))
            except ConditionFailed:
                continue
            return after


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise UserError(
            f"{shorten(name)!r} cannot be a name. Use up to 63 lower-case letters, digits, - and _, "
            "starting with a letter or digit."
        )

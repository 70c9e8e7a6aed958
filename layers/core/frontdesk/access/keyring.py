"""The owner's changes to keys. Each is audited in the same transaction."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from frontdesk.access.audit import time_of
from frontdesk.access.directory import HolderDirectory
from frontdesk.access.holders import HolderId, partition_of
from frontdesk.access.keys import KEY_KINDS, SECRET, ApiKey, KeyStatus, digest_of, id_of, new_secret, primary_key_of
from frontdesk.access.limits import Limits
from frontdesk.problems import UserError
from frontdesk.tables import ABSENT, PRESENT, ConditionFailed, Put, Update, when

LISTED = "key#"


class IssuedKey(NamedTuple):
    secret: str  # exists nowhere else
    key: ApiKey


@dataclass(frozen=True)
class Keyring:
    directory: HolderDirectory
    namespace: str

    def get(self, id_or_secret: str) -> ApiKey:
        """A leaked key can be named by itself, also with what stood around it, such as "Bearer"."""
        secrets = set(SECRET.findall(id_or_secret))
        if len(secrets) > 1:
            raise UserError("That holds several keys. Give one at a time.")
        item = self.directory.table.get(
            primary_key_of(id_of(secrets.pop()) if secrets else id_or_secret.strip().lower())
        )
        if item is None:  # The message leaves out what was typed, which may be most of a secret.
            raise UserError("There is no such key. Give the key itself, or an id from `frontdesk key list`.")
        return ApiKey.model_validate(item)

    def of_organisation(self, organisation: str) -> list[ApiKey]:
        table = self.directory.table
        places = (
            primary_key_of(item["sk"].removeprefix(LISTED)) for item in table.each(partition_of(organisation), LISTED)
        )
        return sorted(map(ApiKey.model_validate, table.get_many(places).values()), key=lambda key: key.created_at)

    def working_relatives(self, key: ApiKey) -> list[ApiKey]:
        """The keys before and after this one in its line of rotations, as far as they still work."""
        line = (other for other in self.of_organisation(key.organisation) if other.lineage == key.lineage)
        return [other for other in line if other.id != key.id and other.status_at(time.time()) is KeyStatus.ACTIVE]

    def issue(
        self, holder: HolderId, *, label: str | None = None, expires_at: int | None = None, limits: Limits | None = None
    ) -> IssuedKey:
        self.directory.get(holder)
        secret, key = self._make(holder, label, expires_at, limits or {})
        until = time_of(expires_at) if expires_at else None
        entry = self.directory.audited(holder, "key.create", keyId=key.id, expiresAt=until, **_described(key.limits))
        self.directory.table.transact(*_storing(key), entry)
        return IssuedKey(secret, key)

    def rotate(self, old: ApiKey, *, overlap: int, expires_at: int | None = None) -> IssuedKey:
        """The new key has the old one's domain, limits and length of life. The old one works for `overlap` seconds.

        An expired or revoked key can be rotated too: it stays dead, and its agent keeps what it made.
        """
        now = int(time.time())
        if expires_at is None and old.expires_at is not None:
            expires_at = now + old.expires_at - old.created_at
        secret, key = self._make(old.holder, old.label, expires_at, old.limits, old.lineage)
        retire = Update(
            primary_key_of(old.id),
            {"replacedBy": key.id, "expiresAt": old.end_of_overlap(now + overlap)},
            when("attribute_not_exists(#replacedBy)"),
        )
        entry = self.directory.audited(
            old.holder, "key.rotate", keyId=old.id, replacedBy=key.id, overlapSeconds=overlap
        )
        try:
            self.directory.table.transact(retire, *_storing(key), entry)
        except ConditionFailed as error:
            successor = self.get(old.id).replaced_by
            raise UserError(f"Key {old.id} has been replaced by {successor}. Rotate that one.") from error
        return IssuedKey(secret, key)

    def revoke(self, key: ApiKey) -> None:
        if key.status_at(time.time()) is not KeyStatus.REVOKED:
            change = Update(primary_key_of(key.id), {"revokedAt": int(time.time())}, PRESENT)
            self.directory.table.transact(change, self.directory.audited(key.holder, "key.revoke", keyId=key.id))

    def limit(self, key: ApiKey, limits: Limits) -> None:
        entry = self.directory.audited(key.holder, "key.limit", keyId=key.id, **_described(limits))
        self.directory.table.transact(Update(primary_key_of(key.id), {"limits": limits}, PRESENT), entry)

    def _make(
        self, holder: HolderId, label: str | None, expires_at: int | None, limits: Limits, lineage: str | None = None
    ) -> IssuedKey:
        secret = new_secret(self.namespace)
        key = ApiKey(
            digest=digest_of(secret),
            ending=secret[-4:],
            organisation=holder.organisation,
            kind=KEY_KINDS[holder.kind],
            subject=holder.name,
            lineage=lineage or id_of(secret),
            created_at=int(time.time()),
            label=label,
            limits=limits,
            expires_at=expires_at,
        )
        return IssuedKey(secret, key)


def _storing(key: ApiKey) -> tuple[Put, Put]:
    return Put(key.to_item(), ABSENT), Put({"pk": partition_of(key.organisation), "sk": LISTED + key.id})


def _described(limits: Limits) -> dict[str, int]:
    return {f"per{period.title()}": most for period, most in limits.items()}

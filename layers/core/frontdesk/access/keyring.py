"""The owner's changes to keys. Each is audited in the same transaction."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from frontdesk.access.audit import Detail, limit_details, sortable_time
from frontdesk.access.directory import HolderDirectory
from frontdesk.access.holders import HolderId, partition_of
from frontdesk.access.keys import (
    KEY_KINDS,
    SECRET_PATTERN,
    ApiKey,
    KeyStatus,
    digest_of,
    id_of,
    new_secret,
    primary_key_of,
    restriction_attributes,
)
from frontdesk.access.limits import Limits
from frontdesk.problems import UserError
from frontdesk.tables import ABSENT, PRESENT, ConditionFailed, Item, Put, Table, Update, when

# An organisation's partition has one item with this prefix for each of its keys, so that they can be listed.
LISTING_PREFIX = "key#"


class IssuedKey(NamedTuple):
    secret: str  # This is the only copy. It is never stored.
    key: ApiKey


@dataclass(frozen=True)
class Keyring:
    directory: HolderDirectory
    namespace: str

    @property
    def _table(self) -> Table:
        return self.directory.table

    def get(self, id_or_secret: str) -> ApiKey:
        """Find a key by its id or by its secret. A leaked secret may be pasted with other text, such as "Bearer"."""
        secrets = set(SECRET_PATTERN.findall(id_or_secret))
        if len(secrets) > 1:
            raise UserError("That holds several keys. Give one at a time.")
        key_id = id_of(secrets.pop()) if secrets else id_or_secret.strip().lower()
        item = self._table.get(primary_key_of(key_id))
        if item is None:
            # The message leaves out what was typed, which may be most of a secret.
            raise UserError("There is no such key. Give the key itself, or an id from `frontdesk key list`.")
        return ApiKey.model_validate(item)

    def of_organisation(self, organisation: str) -> list[ApiKey]:
        """Return all of an organisation's keys, oldest first."""
        listing = self._table.each(partition_of(organisation), LISTING_PREFIX)
        key_ids = [item["sk"].removeprefix(LISTING_PREFIX) for item in listing]
        items = self._table.get_many(map(primary_key_of, key_ids))
        keys = [ApiKey.model_validate(item) for item in items.values()]
        return sorted(keys, key=lambda key: key.created_at)

    def active_keys(self, organisation: str) -> list[ApiKey]:
        """Return those of an organisation's keys that have neither expired nor been revoked."""
        now = time.time()
        return [key for key in self.of_organisation(organisation) if key.status_at(now) is KeyStatus.ACTIVE]

    def issue(
        self,
        holder: HolderId,
        *,
        label: str | None = None,
        expires_at: int | None = None,
        limits: Limits | None = None,
        restricted_to: list[str] | None = None,
    ) -> IssuedKey:
        self.directory.get(holder)  # This raises an error if the holder does not exist.
        secret = new_secret(self.namespace)
        key = ApiKey(
            digest=digest_of(secret),
            ending=secret[-4:],
            organisation=holder.organisation,
            kind=KEY_KINDS[holder.kind],
            subject=holder.name,
            lineage=id_of(secret),
            created_at=int(time.time()),
            label=label,
            restricted_to=restricted_to,
            limits=limits or {},
            expires_at=expires_at,
        )
        until = sortable_time(expires_at) if expires_at else None
        entry = self.directory.audit_entry(holder, "key.create", keyId=key.id, expiresAt=until, **_audit_details(key))
        self._table.transact(*_writes_for_new_key(key), entry)
        return IssuedKey(secret, key)

    def rotate(self, old: ApiKey, *, overlap: int, expires_at: int | None = None) -> IssuedKey:
        """Replace a key, and let the old one work for `overlap` more seconds.

        The new key has the old one's domain, restriction, limits and length of life. An expired or revoked key can be
        rotated too. It does not work again, but its agent gets back to its data.
        """
        now = int(time.time())
        if expires_at is None and old.expires_at is not None:
            expires_at = now + old.expires_at - old.created_at
        secret = new_secret(self.namespace)
        new = old.model_copy(
            update={
                "digest": digest_of(secret),
                "ending": secret[-4:],
                "created_at": now,
                "expires_at": expires_at,
                "revoked_at": None,
                "replaced_by": None,
            }
        )
        retire_old = Update(
            primary_key_of(old.id),
            {"replacedBy": new.id, "expiresAt": old.expiry_after_rotation(now + overlap)},
            when("attribute_not_exists(#replacedBy)"),
        )
        entry = self.directory.audit_entry(
            old.holder, "key.rotate", keyId=old.id, replacedBy=new.id, overlapSeconds=overlap
        )
        try:
            self._table.transact(retire_old, *_writes_for_new_key(new), entry)
        except ConditionFailed as error:
            successor = self.get(old.id).replaced_by
            raise UserError(f"Key {old.id} has been replaced by {successor}. Rotate that one.") from error
        return IssuedKey(secret, new)

    def revoke(self, key: ApiKey) -> None:
        if key.revoked_at is None:
            self._update(key, {"revokedAt": int(time.time())}, "key.revoke")

    def limit(self, key: ApiKey, changed: ApiKey) -> None:
        """Store the limits and the restriction of `changed`, which is a copy of `key`.

        Only what differs is written, so that another admin's change to the other is not undone.
        """
        changes: Item = {}
        if changed.limits != key.limits:
            changes["limits"] = changed.limits
        if changed.restricted_to != key.restricted_to:
            changes |= restriction_attributes(changed.restricted_to)
        self._update(key, changes, "key.limit", **_audit_details(changed))

    def _update(self, key: ApiKey, changes: Item, action: str, **details: Detail) -> None:
        entry = self.directory.audit_entry(key.holder, action, keyId=key.id, **details)
        self._table.transact(Update(primary_key_of(key.id), changes, PRESENT), entry)


def _writes_for_new_key(key: ApiKey) -> list[Put]:
    listing_item = {"pk": partition_of(key.organisation), "sk": LISTING_PREFIX + key.id}
    return [Put(key.to_item(), ABSENT), Put(listing_item)]


def _audit_details(key: ApiKey) -> dict[str, Detail]:
    details = limit_details(key.limits)
    if key.restricted_to is not None:
        details["restrictedTo"] = ",".join(key.restricted_to)
    return details

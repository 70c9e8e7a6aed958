"""API keys. Only a digest is stored: a key holds 192 random bits, so a slow hash would add nothing."""

import hashlib
import re
import secrets
from enum import StrEnum

from frontdesk.access.caller import KeyKind
from frontdesk.access.holders import HolderId, HolderKind
from frontdesk.access.identity import Identity
from frontdesk.access.limits import Limits, usage_key
from frontdesk.models import Model
from frontdesk.tables import Item, PrimaryKey
from frontdesk.tables.items import FIRST_FORMAT

SECRET_PATTERN = re.compile(r"sk-[a-z0-9-]{1,64}-[0-9a-f]{48}")
ID_LENGTH = 16
# Code that knows only the first format would ignore `restrictedTo`, and allow all of the holder's grants.
# A restricted key is stored in this later format, which that code refuses.
RESTRICTED_KEY_FORMAT = 2

KEY_KINDS = {HolderKind.ORGANISATION: KeyKind.ADMIN, HolderKind.APP: KeyKind.APP, HolderKind.AGENT: KeyKind.AGENT}
HOLDER_KINDS = {key_kind: holder_kind for holder_kind, key_kind in KEY_KINDS.items()}


class KeyStatus(StrEnum):
    ACTIVE = "active"
    EXPIRED = "expired"
    REVOKED = "revoked"


class ApiKey(Model):
    digest: str
    # These are the secret's last four characters, by which people recognise a key.
    ending: str
    organisation: str
    kind: KeyKind
    # This is the holder's name.
    subject: str
    # This is the id of the first key in a series of rotations. The usage counters and an agent's domain are tied to it.
    lineage: str
    created_at: int
    label: str | None = None
    # The key may use only these of its holder's grants. None means that it may use all of them.
    restricted_to: list[str] | None = None
    limits: Limits
    expires_at: int | None = None
    revoked_at: int | None = None
    replaced_by: str | None = None

    @property
    def id(self) -> str:
        return self.digest[:ID_LENGTH]

    @property
    def holder(self) -> HolderId:
        return HolderId(self.organisation, HOLDER_KINDS[self.kind], self.subject)

    @property
    def domain(self) -> str:
        match self.holder.kind:
            case HolderKind.ORGANISATION:
                return f"{self.organisation}/org"
            case HolderKind.APP:
                return f"{self.organisation}/app/{self.subject}"
            case HolderKind.AGENT:
                return f"{self.organisation}/agent/{self.subject}/{self.lineage}"

    def status_at(self, now: float) -> KeyStatus:
        if self.revoked_at is not None:
            return KeyStatus.REVOKED
        if self.expires_at is not None and self.expires_at <= now:
            return KeyStatus.EXPIRED
        return KeyStatus.ACTIVE

    def expiry_after_rotation(self, overlap_ends_at: int) -> int:
        """Return when this key stops working if it is rotated. Rotation never lengthens a key's life."""
        if self.expires_at is None:
            return overlap_ends_at
        return min(self.expires_at, overlap_ends_at)

    def to_identity(self) -> Identity:
        return Identity(
            key_id=self.id,
            kind=self.kind,
            holder=self.holder,
            domain=self.domain,
            restricted_to=None if self.restricted_to is None else frozenset(self.restricted_to),
            limits=self.limits,
            usage_key=usage_key(self.lineage),
        )

    def to_item(self) -> Item:
        fields = self.model_dump(mode="json")
        return primary_key_of(self.id)._asdict() | fields | restriction_attributes(self.restricted_to)


def restriction_attributes(restricted_to: list[str] | None) -> Item:
    """Return the attributes that store a key's restriction: the list itself, and the format that it needs."""
    if restricted_to is None:
        return {"restrictedTo": None, "v": FIRST_FORMAT}
    return {"restrictedTo": restricted_to, "v": RESTRICTED_KEY_FORMAT}


def new_secret(namespace: str) -> str:
    return f"sk-{namespace}-{secrets.token_hex(24)}"


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def id_of(secret: str) -> str:
    return digest_of(secret)[:ID_LENGTH]


def primary_key_of(key_id: str) -> PrimaryKey:
    return PrimaryKey(f"key#{key_id}", "key")

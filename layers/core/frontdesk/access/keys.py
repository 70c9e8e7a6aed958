"""API keys. Only a digest is stored: a key holds 192 random bits, so a slow hash would add nothing."""

import hashlib
import re
import secrets
from enum import StrEnum

from frontdesk.access.caller import KeyKind
from frontdesk.access.holders import HolderId, HolderKind
from frontdesk.access.limits import Limits
from frontdesk.models import Model
from frontdesk.tables import Item, PrimaryKey

SECRET = re.compile(r"sk-[a-z0-9-]{1,64}-[0-9a-f]{48}")
ID_LENGTH = 16

KEY_KINDS = {HolderKind.ORGANISATION: KeyKind.ADMIN, HolderKind.APP: KeyKind.APP, HolderKind.AGENT: KeyKind.AGENT}
HOLDER_KINDS = {key_kind: holder_kind for holder_kind, key_kind in KEY_KINDS.items()}


class KeyStatus(StrEnum):
    ACTIVE = "active"
    EXPIRED = "expired"
    REVOKED = "revoked"


class ApiKey(Model):
    digest: str
    ending: str  # the last four characters, by which people recognise a key
    organisation: str
    kind: KeyKind
    subject: str
    lineage: str  # the id of the first key: rotation keeps it, and with it the counters and an agent's domain
    created_at: int
    label: str | None = None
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
        match self.kind:
            case KeyKind.ADMIN:
                return f"{self.organisation}/org"
            case KeyKind.APP:
                return f"{self.organisation}/app/{self.subject}"
            case KeyKind.AGENT:
                return f"{self.organisation}/agent/{self.subject}/{self.lineage}"

    def status_at(self, now: float) -> KeyStatus:
        if self.revoked_at is not None:
            return KeyStatus.REVOKED
        return KeyStatus.EXPIRED if self.expires_at is not None and self.expires_at <= now else KeyStatus.ACTIVE

    def end_of_overlap(self, wanted: int) -> int:
        """Rotation never lengthens a key's life."""
        return wanted if self.expires_at is None else min(self.expires_at, wanted)

    def to_item(self) -> Item:
        return primary_key_of(self.id)._asdict() | self.model_dump(mode="json")


def new_secret(namespace: str) -> str:
    return f"sk-{namespace}-{secrets.token_hex(24)}"


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def id_of(secret: str) -> str:
    return digest_of(secret)[:ID_LENGTH]


def primary_key_of(key_id: str) -> PrimaryKey:
    return PrimaryKey(f"key#{key_id}", "key")

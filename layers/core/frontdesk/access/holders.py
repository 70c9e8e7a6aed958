"""A holder is whatever has grants and keys: an organisation, or one of its apps or agents."""

from enum import StrEnum
from typing import NamedTuple, Self

from frontdesk.access.grants import grants_covering
from frontdesk.access.limits import Limits, usage_key
from frontdesk.models import Model
from frontdesk.tables import Item, PrimaryKey

ORGANISATIONS_PARTITION = "organisations"  # It has one item for each organisation, so that they can be listed.
# Code that knows only the first format would ignore a quota, so a holder that has one is stored in this later format.
QUOTA_FORMAT = 2


class HolderKind(StrEnum):
    ORGANISATION = "org"
    APP = "app"
    AGENT = "agent"


class HolderId(NamedTuple):
    organisation: str
    kind: HolderKind
    name: str

    @classmethod
    def of_organisation(cls, name: str) -> Self:
        return cls(name, HolderKind.ORGANISATION, name)

    @property
    def is_organisation(self) -> bool:
        return self.kind is HolderKind.ORGANISATION

    @property
    def layers(self) -> list["HolderId"]:
        """The holders whose grants count for a key of this one: the organisation, and then the app or agent."""
        if self.is_organisation:
            return [self]
        return [HolderId.of_organisation(self.organisation), self]

    @property
    def primary_key(self) -> PrimaryKey:
        return PrimaryKey(partition_of(self.organisation), f"{self.kind}#{self.name}")

    @property
    def usage_key(self) -> PrimaryKey:
        """Where the work of all of this holder's keys is counted against its quota."""
        return usage_key(f"{self.organisation}/{self.kind}/{self.name}")

    def __str__(self) -> str:
        if self.is_organisation:
            return f"organisation {self.name}"
        return f"{self.kind} {self.organisation}/{self.name}"


class Holder(Model):
    """A holder's grants are stored in its own item, so that one read gets them all."""

    organisation: str
    kind: HolderKind
    name: str
    created_at: int
    suspended: bool = False
    # This maps each capability key or wildcard to the Unix time at which it expires, or to None if it never does.
    grants: dict[str, int | None]
    quota: Limits | None = None
    # Each change adds one to this, so that a write can detect another that came between.
    revision: int = 0

    @property
    def id(self) -> HolderId:
        return HolderId(self.organisation, self.kind, self.name)

    def holds(self, capability_key: str, now: float) -> bool:
        return any(expires_at is None or now < expires_at for expires_at in self.expiries_of(capability_key))

    def expiries_of(self, capability_key: str) -> list[int | None]:
        """Return when each grant that covers the capability expires."""
        return [self.grants[grant] for grant in grants_covering(capability_key) if grant in self.grants]

    def grants_at(self, now: float) -> frozenset[str]:
        return frozenset(key for key, expires_at in self.grants.items() if expires_at is None or now < expires_at)

    def to_item(self) -> Item:
        item = self.id.primary_key._asdict() | self.model_dump(mode="json")
        if self.quota:
            item["v"] = QUOTA_FORMAT
        return item


def partition_of(organisation: str) -> str:
    return f"org#{organisation}"

"""Organisations, team apps and digital employees: whatever holds grants and is given keys."""

from enum import StrEnum
from typing import NamedTuple, Self

from frontdesk.models import Model
from frontdesk.tables import Item, PrimaryKey

ORGANISATIONS = "organisations"  # the partition that lists them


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
        """Those whose grants count for a key: the organisation, then the app or agent."""
        return [self] if self.is_organisation else [HolderId.of_organisation(self.organisation), self]

    @property
    def key(self) -> PrimaryKey:
        return PrimaryKey(partition_of(self.organisation), f"{self.kind}#{self.name}")

    def __str__(self) -> str:
        return f"organisation {self.name}" if self.is_organisation else f"{self.kind} {self.organisation}/{self.name}"


class Holder(Model):
    """Its grants live in its own item, so one read settles every question about them."""

    organisation: str
    kind: HolderKind
    name: str
    created_at: int
    suspended: bool = False
    grants: dict[str, int | None]  # capability key -> when the grant expires
    revision: int = 0

    @property
    def address(self) -> HolderId:
        return HolderId(self.organisation, self.kind, self.name)

    def holds(self, capability_key: str, now: float) -> bool:
        expires_at = self.grants.get(capability_key, 0)
        return expires_at is None or now < expires_at

    def grants_at(self, now: float) -> frozenset[str]:
        return frozenset(key for key in self.grants if self.holds(key, now))

    def to_item(self) -> Item:
        return self.address.key._asdict() | self.model_dump(mode="json")


def partition_of(organisation: str) -> str:
    return f"org#{organisation}"

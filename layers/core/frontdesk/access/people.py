"""People who sign in at the owner's provider, and the rules that let them in.

Rules and removals are in the access table, which no function can change. The sign-in function records each person in
the sign-in table.
"""

from enum import StrEnum

from frontdesk.access.caller import KeyKind
from frontdesk.access.holders import HolderId, HolderKind, partition_of
from frontdesk.access.identity import PERSON_PREFIX, Identity
from frontdesk.access.limits import Limits, usage_key
from frontdesk.models import Model
from frontdesk.tables import PrimaryKey

RULES_PARTITION = "rules"


class RuleKind(StrEnum):
    """What a rule compares. When several rules match a person, the kind that is first here wins."""

    EMAIL = "email"
    CLAIM = "claim"
    EMAIL_DOMAIN = "email-domain"


class SignInRule(Model):
    """People who match a rule get the grants of its app."""

    id: str
    # A group or an address means something else at another provider, so the rule holds only at this one.
    issuer: str
    kind: RuleKind
    # This is the name of the claim, for a rule of that kind.
    claim: str | None = None
    value: str
    organisation: str
    app: str
    # Each person has these limits to themselves.
    limits: Limits
    created_at: float

    @property
    def holder(self) -> HolderId:
        return HolderId(self.organisation, HolderKind.APP, self.app)

    @property
    def condition(self) -> str:
        return f"{self.claim or self.kind}={self.value}"


class Person(Model):
    # This comes from the provider's issuer and subject, so it stays when the person's e-mail address changes.
    id: str
    organisation: str
    name: str
    signed_in_at: int

    @property
    def domain(self) -> str:
        return f"{self.organisation}/person/{self.id}"

    def to_identity(self, rule: SignInRule) -> Identity:
        return Identity(
            key_id=f"{PERSON_PREFIX}{self.id}-{rule.id}",
            kind=KeyKind.PERSON,
            holder=rule.holder,
            domain=self.domain,
            restricted_to=None,
            limits=rule.limits,
            usage_key=usage_key(self.domain),
            person=self.name,
        )


def person_and_rule_ids(key_id: str) -> tuple[str, str]:
    """Split the `key_id` of a person's identity."""
    person_id, _, rule_id = key_id.removeprefix(PERSON_PREFIX).partition("-")
    return person_id, rule_id


def rule_key(rule_id: str) -> PrimaryKey:
    return PrimaryKey(RULES_PARTITION, f"rule#{rule_id}")


def person_key(organisation: str, person_id: str) -> PrimaryKey:
    return PrimaryKey(partition_of(organisation), f"person#{person_id}")


def removal_key(organisation: str, person_id: str) -> PrimaryKey:
    return PrimaryKey(partition_of(organisation), f"removed#{person_id}")

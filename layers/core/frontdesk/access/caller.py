"""The authorised caller that operations are given, and the built-in grants."""

from dataclasses import dataclass, field
from enum import StrEnum

from frontdesk.access.grants import covers
from frontdesk.access.quotas import QuotaMeter
from frontdesk.problems import Problem, shorten

ASSET_SERVICE = "application-asset-service"
DATA_SERVICE = "application-data-service"
NOT_GRANTED_RPC_CODE = -32003


class KeyKind(StrEnum):
    APP = "TEAM_APP_KEY"
    AGENT = "DIGITAL_EMPLOYEE_KEY"
    ADMIN = "ORG_ADMIN_KEY"
    PERSON = "PERSON"  # This is someone who signed in at the owner's provider, and has no key.


@dataclass(frozen=True, slots=True)
class Caller:
    organisation: str
    # This identifies the key, or a person and the rule that let them in. It is not a secret.
    key_id: str
    kind: KeyKind
    # This is the name of the app, agent or person. For an admin key it is the name of the organisation.
    subject: str
    # The resource domain owns tasks, assets and records.
    # It is `acme/org`, `acme/app/web`, `acme/agent/ada/KEY_ID` or `acme/person/PERSON_ID`.
    domain: str
    # These are the grants that the key may use now, after the organisation's cap and the key's own restriction.
    grants: frozenset[str]
    # Only a request's own caller has quotas. Work that goes on after the request was counted when it started.
    quotas: QuotaMeter = field(default_factory=QuotaMeter, compare=False)

    def may(self, capability_key: str) -> bool:
        return covers(self.grants, capability_key)

    def require(self, capability_key: str) -> None:
        if not self.may(capability_key):
            raise not_granted(capability_key)


def not_granted(capability_key: str) -> Problem:
    """A capability that does not exist gets this answer too, so that a caller cannot learn which ones exist."""
    return Problem(
        403,
        "CAPABILITY_NOT_GRANTED",
        f"open capability not granted: {shorten(capability_key)}",
        "List the capabilities that this key has, or ask the owner for the grant.",
        rpc_code=NOT_GRANTED_RPC_CODE,
    )


def entry_grant(namespace: str) -> str:
    """Return the name of the grant that opens the gateway's MCP route."""
    return f"{namespace}-mcp-server"


def docs_grant(namespace: str) -> str:
    """Return the name of the grant that opens private docs."""
    return f"{namespace}-docs"


def built_in_grants(namespace: str) -> tuple[str, ...]:
    return entry_grant(namespace), docs_grant(namespace), ASSET_SERVICE, DATA_SERVICE

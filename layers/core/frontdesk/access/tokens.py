"""Sign-ins and their tokens, as they are stored. A token is random, and only its digest is kept.

Each sign-in has a partition of the sign-in table: one item for itself, and one for each code and token. Deleting the
sign-in's item ends every token at once.
"""

import re
import secrets
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple, Self

from frontdesk.access.caller import Caller, KeyKind
from frontdesk.access.keys import digest_of
from frontdesk.models import Model
from frontdesk.tables import Item, Location, PrimaryKey, Table, get_together

TOKEN_PATTERN = re.compile(r"fd_(access|refresh|code)_([0-9a-f]{16})_[0-9a-f]{64}")

# This reads several items in one round trip.
ReadItems = Callable[[Sequence[Location]], list[Item | None]]


class TokenKind(StrEnum):
    ACCESS = "access"
    REFRESH = "refresh"
    CODE = "code"


class SignIn(Model):
    """One client's access to one MCP route, on behalf of a key or a person."""

    id: str
    # These five are the caller's at the time. Each call finds the caller anew from `key_id`.
    organisation: str
    key_id: str
    kind: KeyKind
    subject: str
    domain: str
    # This is the path of the MCP route, and the only path on which the tokens work.
    resource: str
    client_digest: str
    client_name: str
    redirect_host: str
    created_at: int
    # A person must sign in at the provider again by this time, however often the client refreshes.
    ends_at: int | None = None
    # Each issue of tokens adds one to this. It is 0 until the code is exchanged.
    generation: int = 0
    renewed_at: int
    ttl: int

    @property
    def actor(self) -> Caller:
        """The caller as audit records name them. It has no grants."""
        return Caller(self.organisation, self.key_id, self.kind, self.subject, self.domain, frozenset())


class StoredToken(Model):
    expires_at: int
    # This is the sign-in's generation when the token was issued.
    generation: int
    # A code has these two, which the request that exchanges it must match.
    code_challenge: str | None = None
    redirect_digest: str | None = None


class Token(NamedTuple):
    """A code or token as a client holds it. It names its sign-in, so that both are read in one round trip."""

    kind: TokenKind
    sign_in_id: str
    text: str

    @classmethod
    def new(cls, kind: TokenKind, sign_in_id: str) -> Self:
        return cls(kind, sign_in_id, f"fd_{kind}_{sign_in_id}_{secrets.token_hex(32)}")

    @classmethod
    def parse(cls, text: str) -> Self | None:
        found = TOKEN_PATTERN.fullmatch(text)
        if found is None:
            return None
        return cls(TokenKind(found[1]), found[2], text)

    @property
    def primary_key(self) -> PrimaryKey:
        """A token is found by its digest, so the time that a look-up takes says nothing about any real token."""
        return PrimaryKey(sign_in_key(self.sign_in_id).pk, f"{self.kind}#{digest_of(self.text)}")


class FoundToken(NamedTuple):
    sign_in: SignIn
    stored: StoredToken


def find_token(table: Table, token: Token, read_items: ReadItems = get_together) -> FoundToken | None:
    """Return None if the token was never issued or its sign-in has ended. The token may have expired."""
    sign_in, stored = read_items([(table, sign_in_key(token.sign_in_id)), (table, token.primary_key)])
    if sign_in is None or stored is None:
        return None
    return FoundToken(SignIn.model_validate(sign_in), StoredToken.model_validate(stored))


def sign_in_key(sign_in_id: str) -> PrimaryKey:
    return PrimaryKey(f"signin#{sign_in_id}", "signin")

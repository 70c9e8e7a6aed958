"""Writing sign-ins and their tokens. `frontdesk.access.tokens` describes the items."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from frontdesk.access.audit import AdminActor, AuditLog, Detail
from frontdesk.access.holders import partition_of
from frontdesk.access.people import Person, person_key
from frontdesk.access.tokens import SignIn, StoredToken, Token, TokenKind, sign_in_key
from frontdesk.models import Model
from frontdesk.tables import ABSENT, PRESENT, ConditionFailed, Delete, Item, PrimaryKey, Put, Table, when

CODE_SECONDS = 120
ACCESS_SECONDS = 3600
# A sign-in ends when its client has not refreshed for this long.
IDLE_SECONDS = 90 * 86_400
# A used code is remembered for this long, so that a replay is noticed.
CODE_MEMORY_SECONDS = 86_400
# An organisation's partition has one item with this prefix for each sign-in, so that they can be listed.
LISTING_PREFIX = "signin#"


class IssuedTokens(NamedTuple):
    access: Token
    refresh: Token
    expires_in: int


@dataclass(frozen=True)
class SignInStore:
    table: Table
    audit: AuditLog

    def start(self, sign_in: SignIn, code_challenge: str, redirect_digest: str, person: Person | None) -> Token:
        """Store a sign-in that a person has approved, and return its code."""
        code = Token.new(TokenKind.CODE, sign_in.id)
        stored = StoredToken(
            expires_at=sign_in.ttl, generation=0, code_challenge=code_challenge, redirect_digest=redirect_digest
        )
        writes = [
            Put(item_of(sign_in_key(sign_in.id), sign_in), ABSENT),
            _put_listing(sign_in),
            Put(item_of(code.primary_key, stored) | {"ttl": sign_in.ttl + CODE_MEMORY_SECONDS}),
        ]
        if person:
            writes.append(Put(item_of(person_key(person.organisation, person.id), person)))
        self.table.transact(*writes)
        return code

    def issue(self, sign_in: SignIn, *, rotate: bool) -> IssuedTokens:
        """Store a new pair of tokens. Raise ConditionFailed if the sign-in has rotated or ended since it was read.

        With `rotate`, the pair starts a new generation. Otherwise it joins the current one.
        """
        now = int(time.time())
        renewed = sign_in
        if rotate:
            ttl = sign_in.ends_at or now + IDLE_SECONDS
            renewed = sign_in.model_copy(update={"generation": sign_in.generation + 1, "renewed_at": now, "ttl": ttl})
        access = Token.new(TokenKind.ACCESS, sign_in.id)
        refresh = Token.new(TokenKind.REFRESH, sign_in.id)
        access_expires_at = min(now + ACCESS_SECONDS, renewed.ttl)

        unchanged = when("#generation = :read", read=sign_in.generation)
        writes: list[Put | tuple[Table, Put]] = [
            Put(item_of(sign_in_key(sign_in.id), renewed), unchanged),
            _put_listing(renewed),
            _put_token(access, renewed.generation, access_expires_at),
            _put_token(refresh, renewed.generation, renewed.ttl),
        ]
        if sign_in.generation == 0:
            writes.append(self.audit.entry(sign_in.actor, "signin.create", **_audit_details(sign_in)))
        self.table.transact(*writes)
        return IssuedTokens(access, refresh, access_expires_at - now)

    def end(self, sign_in: SignIn, reason: str, admin: AdminActor | None = None) -> None:
        """End a sign-in and all of its tokens. It does no harm if it has ended already."""
        entry = self.audit.entry(admin or sign_in.actor, "signin.end", reason=reason, **_audit_details(sign_in))
        try:
            self.table.transact(Delete(sign_in_key(sign_in.id), PRESENT), Delete(_listing_key(sign_in)), entry)
        except ConditionFailed:
            return


def item_of(key: PrimaryKey, model: Model) -> Item:
    return key._asdict() | model.model_dump(mode="json")


def _put_token(token: Token, generation: int, expires_at: int) -> Put:
    stored = StoredToken(expires_at=expires_at, generation=generation)
    return Put(item_of(token.primary_key, stored) | {"ttl": expires_at})


def _listing_key(sign_in: SignIn) -> PrimaryKey:
    return PrimaryKey(partition_of(sign_in.organisation), LISTING_PREFIX + sign_in.id)


def _put_listing(sign_in: SignIn) -> Put:
    return Put(_listing_key(sign_in)._asdict() | {"ttl": sign_in.ttl})


def _audit_details(sign_in: SignIn) -> dict[str, Detail]:
    return {
        "signIn": sign_in.id,
        "keyId": sign_in.key_id,
        "client": sign_in.client_name,
        "host": sign_in.redirect_host,
        "resource": sign_in.resource,
    }

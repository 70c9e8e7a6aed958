"""Deciding who gets in. All that decides it is read anew, so every change holds from the very next call."""

import hmac
import time
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic_core import from_json

from frontdesk import trace
from frontdesk.access.caller import Caller
from frontdesk.access.holders import Holder
from frontdesk.access.keys import SECRET, ApiKey, KeyStatus, digest_of, id_of, primary_key_of
from frontdesk.access.limits import count_calls, usage_key
from frontdesk.mcp.transport import MAX_BATCH
from frontdesk.problems import Problem
from frontdesk.tables import Item, PrimaryKey, Table, get_together
from frontdesk.web.request import Request

HOW_TO_SEND = 'Send an API key from the owner in the header "Authorization: Bearer <key>".'
MOST_KNOWN_KEYS = 10_000

Place = tuple[Table, PrimaryKey]


@dataclass(frozen=True)
class AccessControl:
    access: Table
    usage: Table
    # By key id, where its holders and counters are. What they say is never kept.
    _known_places: dict[str, list[Place]] = field(default_factory=dict, init=False)

    def admit(self, request: Request, *, entry: str | None = None) -> Caller:
        """`entry` is a grant that the key must have. A key with limits costs one more round trip, to count."""
        key, items = self._authenticate(request.bearer_token)
        if not key.limits:
            return _authorise(key, items, entry)
        *holders, usage = items
        caller = _authorise(key, holders, entry)
        count_calls(self.usage, usage_key(key.lineage), usage or {}, key.limits, _calls_in(request))
        return caller

    def reauthorise(self, key_id: str) -> Caller:
        """A caller as it stands now, for work that it asked for earlier. Such work outlives expiry and rotation."""
        item = self.access.get(primary_key_of(key_id))
        key = ApiKey.model_validate(item) if item else None
        if key is None or key.revoked_at is not None:
            raise _revoked()
        return _authorise(key, get_together(self._holder_places(key)), None)

    def _authenticate(self, secret: str | None) -> tuple[ApiKey, list[Item | None]]:
        """The key, and the items of its holders and counters: in one round trip if we know where they are, else two."""
        if secret is None:
            raise Problem(
                401, "KEY_MISSING", "No API key was sent.", HOW_TO_SEND, headers={"WWW-Authenticate": "Bearer"}
            )
        if not SECRET.fullmatch(secret):
            raise _unknown()
        key_id = id_of(secret)
        # Put back only if it is usable, so that a dead key cannot go on using up its organisation's reads.
        if known := self._known_places.pop(key_id, None):
            item, *items = get_together([(self.access, primary_key_of(key_id)), *known])
        else:
            item, items = self.access.get(primary_key_of(key_id)), []
        key = _usable_key(item, secret)
        places = self._holder_places(key) + ([(self.usage, usage_key(key.lineage))] if key.limits else [])
        if len(self._known_places) >= MOST_KNOWN_KEYS:
            self._known_places.clear()
        self._known_places[key_id] = places
        return key, items if places == known else get_together(places)

    def _holder_places(self, key: ApiKey) -> list[Place]:
        return [(self.access, address.key) for address in key.holder.layers]


def _usable_key(item: Item | None, secret: str) -> ApiKey:
    key = ApiKey.model_validate(item) if item else None
    if key is None or not hmac.compare_digest(key.digest, digest_of(secret)):
        raise _unknown()
    trace.note(organisation=key.organisation, key_id=key.id)
    match key.status_at(time.time()):
        case KeyStatus.REVOKED:
            raise _revoked()
        case KeyStatus.EXPIRED:
            raise _unauthenticated("KEY_EXPIRED", "The API key has expired.")
    return key


def _authorise(key: ApiKey, items: list[Item | None], entry: str | None) -> Caller:
    now = time.time()
    layers = []
    for address, item in zip(key.holder.layers, items, strict=True):
        holder = Holder.model_validate(item) if item else None
        if holder is None or holder.suspended:
            raise Problem(403, "SUSPENDED", f"The {address} is suspended.", "Ask the owner to resume it.")
        layers.append(holder.grants_at(now))
        if entry is not None and entry not in layers[-1]:
            detail = f"The {address} is not granted {entry}, which this endpoint needs."
            raise Problem(403, "ENTRY_NOT_GRANTED", detail, "Ask the owner for the grant.")
    return Caller(key.organisation, key.id, key.kind, key.subject, key.domain, frozenset.intersection(*layers))


def _calls_in(request: Request) -> int:
    """Each message of an MCP batch counts, or batching would be a way around a limit."""
    with suppress(Problem, ValueError):  # The route refuses a body that is too large or broken.
        if request.content.lstrip().startswith(b"[") and 1 < (messages := len(from_json(request.content))) <= MAX_BATCH:
            return messages
    return 1


def _unknown() -> Problem:
    return _unauthenticated("KEY_INVALID", "The API key is not known here.")


def _revoked() -> Problem:
    return _unauthenticated("KEY_REVOKED", "The API key has been revoked.")


def _unauthenticated(code: str, detail: str) -> Problem:
    return Problem(401, code, detail, HOW_TO_SEND, headers={"WWW-Authenticate": 'Bearer error="invalid_token"'})

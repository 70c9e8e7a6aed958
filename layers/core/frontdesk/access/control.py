"""Deciding whether a request gets in. Every item is read anew, so a change holds from the very next call."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from frontdesk.access.authentication import authenticate_key, identity_of_key, missing_credential
from frontdesk.access.authorisation import authorise
from frontdesk.access.caller import Caller
from frontdesk.access.holders import HolderKind
from frontdesk.access.identity import PERSON_PREFIX, Identity
from frontdesk.access.keys import digest_of
from frontdesk.access.limits import QUOTA_PERIODS, RATE_PERIODS, count_calls, current_windows, only_periods
from frontdesk.access.quotas import Quota, QuotaMeter
from frontdesk.access.sign_in_policy import TOKEN_PREFIX, SignInPolicy
from frontdesk.mcp.transport import count_messages
from frontdesk.problems import Problem
from frontdesk.tables import Item, Location, Table, get_together
from frontdesk.web.request import Request

MAX_PREFETCH_ENTRIES = 10_000
QUOTA_SCOPES = {HolderKind.ORGANISATION: "organisation", HolderKind.APP: "app", HolderKind.AGENT: "agent"}


class RequestReader:
    """Reads items for one request, each at most once. `wanted_later` are read along with the first batch."""

    def __init__(self, wanted_later: Sequence[Location] = ()) -> None:
        self._wanted_later = wanted_later
        self._items: dict[Location, Item | None] = {}
        # These are the locations whose items were asked for. A prefetched item that nobody asks for is not among them.
        self.used: list[Location] = []

    def prefetch(self, locations: Sequence[Location]) -> None:
        """Read those that have not been read yet, in one round trip."""
        unread = [location for location in locations if location not in self._items]
        if unread:
            unread += [location for location in self._wanted_later if location not in self._items]
            self._items.update(zip(unread, get_together(unread), strict=True))

    def get(self, location: Location) -> Item | None:
        self.used.append(location)
        if location not in self._items:
            table, key = location
            self._items[location] = table.get(key)
        return self._items[location]

    def get_many(self, locations: Sequence[Location]) -> list[Item | None]:
        self.used += locations
        self.prefetch(locations)
        return [self._items[location] for location in locations]


@dataclass(frozen=True)
class AccessControl:
    access: Table
    usage: Table
    sign_in: SignInPolicy | None = None  # Without this, API keys are the only credential.
    # For the digest of each credential, this has the locations that its last request used. The next request reads them
    # all in one round trip instead of two. The items themselves are never kept.
    _prefetch: dict[str, list[Location]] = field(default_factory=dict, init=False)

    def admit(self, request: Request, *, entry: str | None = None, reader: RequestReader | None = None) -> Caller:
        """Authenticate and authorise a request, and apply its rate limit. `entry` is a grant that it needs."""
        credential = request.bearer_token
        try:
            if credential is None:
                raise missing_credential()
            return self._admit(credential, request, entry, reader or RequestReader())
        except Problem as refusal:
            # Only an MCP route has both an entry grant and POST. A client that sent a key has no use for sign-in.
            is_mcp = entry is not None and request.method == "POST"
            sent_key = credential is not None and not credential.startswith(TOKEN_PREFIX)
            if self.sign_in and refusal.status == 401 and is_mcp and not sent_key:
                self.sign_in.point_to_sign_in(refusal, request)
            raise

    def _admit(self, credential: str, request: Request, entry: str | None, reader: RequestReader) -> Caller:
        digest = digest_of(credential)
        # The entry is put back only after authentication, so a revoked key stops using up its organisation's reads.
        reader.prefetch(self._prefetch.pop(digest, []))

        identity = self._authenticate(credential, request.path, reader)
        holder_items, usage = self._read_holders_and_usage(identity, reader)
        self._remember(digest, reader.used.copy())

        caller = authorise(identity, holder_items, entry)
        rate_windows = current_windows(only_periods(identity.limits, RATE_PERIODS))
        if rate_windows:
            count_calls(self.usage, identity.usage_key, usage, rate_windows, _calls_in(request), _scope_of(identity))
        return replace(caller, quotas=self._quota_meter(identity, holder_items))

    def reauthorise(self, key_id: str) -> Caller:
        """Return a caller as it is now, for work that it started earlier. Raise a 401 or a 403 if it has lost access.

        Revocation, suspension and the removal of a person or their rule end such work. Expiry, rotation and the end
        of a sign-in do not, and nothing counts against a limit.
        """
        if self.sign_in and key_id.startswith(PERSON_PREFIX):
            from frontdesk.access.token_authentication import TokenAuthenticator  # Most cold starts need no token.

            identity = TokenAuthenticator(self.access, self.sign_in).identity_of_person(key_id)
        else:
            identity = identity_of_key(key_id, self.access.get)
        return authorise(identity, get_together(self._holder_locations(identity)))

    def _authenticate(self, credential: str, path: str, reader: RequestReader) -> Identity:
        """This is the only step that depends on the kind of credential."""
        if self.sign_in and credential.startswith(TOKEN_PREFIX):
            from frontdesk.access.token_authentication import TokenAuthenticator  # Most cold starts need no token.

            return TokenAuthenticator(self.access, self.sign_in, reader.get_many).authenticate(credential, path)
        return authenticate_key(credential, lambda key: reader.get((self.access, key)))

    def _read_holders_and_usage(self, identity: Identity, reader: RequestReader) -> tuple[list[Item | None], Item]:
        """Read both in one round trip. The usage item is read only for an identity that has a rate limit."""
        holder_locations = self._holder_locations(identity)
        if not only_periods(identity.limits, RATE_PERIODS):
            return reader.get_many(holder_locations), {}
        *holder_items, usage = reader.get_many([*holder_locations, (self.usage, identity.usage_key)])
        return holder_items, usage or {}

    def _quota_meter(self, identity: Identity, holder_items: list[Item | None]) -> QuotaMeter:
        own_limits = only_periods(identity.limits, QUOTA_PERIODS)
        quotas = [Quota(self.usage, identity.usage_key, _scope_of(identity), own_limits)]
        for holder_id, item in zip(reversed(identity.holder.layers), reversed(holder_items), strict=True):
            if item and "quota" in item:
                quotas.append(Quota(self.usage, holder_id.usage_key, QUOTA_SCOPES[holder_id.kind], item["quota"]))
        return QuotaMeter(quotas)

    def _holder_locations(self, identity: Identity) -> list[Location]:
        return [(self.access, holder_id.primary_key) for holder_id in identity.holder.layers]

    def _remember(self, digest: str, locations: list[Location]) -> None:
        if len(self._prefetch) >= MAX_PREFETCH_ENTRIES:
            self._prefetch.clear()
        self._prefetch[digest] = locations


def _scope_of(identity: Identity) -> str:
    if identity.person:
        return "person"
    return "key"


def _calls_in(request: Request) -> int:
    """Count each message of an MCP batch, since batching would otherwise be a way around a limit."""
    try:
        return count_messages(request.content)
    except Problem:  # The body is too large, and the route will refuse it.
        return 1

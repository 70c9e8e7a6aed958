"""What the docs and the gateway need to know about sign-in. It is small, since every cold start imports it."""

from typing import NamedTuple, Self
from urllib.parse import quote

from frontdesk.problems import Problem
from frontdesk.tables import Table
from frontdesk.web.paths import RESOURCE_METADATA
from frontdesk.web.request import Request

TOKEN_PREFIX = "fd_"


class SignInPolicy(NamedTuple):
    table: Table
    # This names the owner's provider. It is None if people can sign in only with a key.
    issuer: str | None
    public_url: str  # If this is empty, each request's own origin is used.

    @classmethod
    def for_mode(cls, mode: str, issuer: str, table: Table, public_url: str) -> Self | None:
        """`mode` and `issuer` are the stack's parameters SignIn and OidcIssuer. Return None if sign-in is off."""
        if mode == "oidc":
            return cls(table, issuer, public_url.rstrip("/"))
        if mode == "key":
            return cls(table, None, public_url.rstrip("/"))
        return None

    def origin(self, request: Request) -> str:
        return self.public_url or request.origin

    def point_to_sign_in(self, refusal: Problem, request: Request) -> None:
        """Add the address of the route's metadata to a 401 (RFC 9728, section 5.1).

        Clients can derive that address too, so sign-in still starts if API Gateway renames the header.
        """
        url = quote(self.origin(request) + RESOURCE_METADATA + request.scope["path"], safe="/:[]", errors="replace")
        challenge = refusal.headers["WWW-Authenticate"]
        separator = " " if challenge == "Bearer" else ", "
        refusal.headers = {"WWW-Authenticate": f'{challenge}{separator}resource_metadata="{url}"'}
        refusal.members = {"resourceMetadata": url}

"""MCP clients, and the two ways in which one gets its id. Neither way stores anything.

- A Client ID Metadata Document: the id is an HTTPS URL, at which the client describes itself.
- Dynamic registration (RFC 7591): the id is the registration itself, encoded. It needs no signature, since anyone may
  register anything.

Every client is public. It has no secret, and PKCE binds each code to it.
"""

import re
import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Any, NamedTuple
from urllib.parse import unquote

from pydantic import BaseModel, Field
from pydantic_core import to_json

from frontdesk.problems import shorten
from frontdesk.signin.addresses import PlainUrl, parse_redirect
from frontdesk.signin.errors import OAuthError
from frontdesk.signin.expiring_cache import ExpiringCache
from frontdesk.signin.fetching import FetchFailed, fetch_public

REGISTERED_PREFIX = "client1."  # The number is the format's version. Clients keep their ids for years.
GRANT_TYPES = ("authorization_code", "refresh_token")
# The id travels in URLs and in a cookie.
MAX_CLIENT_ID_LENGTH = 1500
MAX_NAME_LENGTH = 60
DEFAULT_CACHE_SECONDS = 300
MAX_CACHE_SECONDS = 3600


class OAuthClient(NamedTuple):
    id: str
    name: str  # The client chose this, so it proves nothing.
    redirect_uris: list[str]
    # This is the host of the client's document. A registered client has none.
    publisher: str | None = None


class _ClientMetadata(BaseModel):
    """The fields that matter here. Clients also list grants that this server lacks, which does no harm."""

    client_id: str | None = None
    client_name: str | None = None
    redirect_uris: list[str] = Field(min_length=1)
    token_endpoint_auth_method: str | None = None
    token_endpoint_auth_methods_supported: list[str] | None = None

    @property
    def display_name(self) -> str:
        """Drop the characters that could hide or reorder the text around the name."""
        spaced = " ".join((self.client_name or "").split())
        return shorten("".join(filter(str.isprintable, spaced)), MAX_NAME_LENGTH) or "An unnamed client"

    @property
    def can_be_public(self) -> bool:
        """ChatGPT prefers `private_key_jwt`, and names `none` only in the list."""
        methods = [self.token_endpoint_auth_method or "none", *(self.token_endpoint_auth_methods_supported or [])]
        return "none" in methods


def register(body: bytes) -> dict[str, Any]:
    """Return the reply to a registration request."""
    try:
        metadata = _ClientMetadata.model_validate_json(body)
    except ValueError:
        raise OAuthError("invalid_client_metadata", "Send a JSON object with a list of redirect_uris.") from None
    if not all(map(parse_redirect, metadata.redirect_uris)):
        detail = "Each redirect URI must be https, or http on loopback, in ASCII, with no user name or fragment."
        raise OAuthError("invalid_redirect_uri", detail)

    registration = {"client_name": metadata.display_name, "redirect_uris": metadata.redirect_uris}
    # The random part keeps two clients that register alike from sharing an id.
    encoded = urlsafe_b64encode(to_json(registration | {"random": secrets.token_hex(8)}))
    client_id = REGISTERED_PREFIX + encoded.decode().rstrip("=")
    if len(client_id) > MAX_CLIENT_ID_LENGTH:
        raise OAuthError("invalid_redirect_uri", "The redirect URIs are too long together. Register fewer.")
    return registration | {
        "client_id": client_id,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    }


class ClientFinder:
    def __init__(self) -> None:
        self._documents = ExpiringCache[OAuthClient]()

    def find(self, client_id: str) -> OAuthClient:
        if client_id.startswith(REGISTERED_PREFIX) and len(client_id) <= MAX_CLIENT_ID_LENGTH:
            return _decode_registration(client_id)
        url = PlainUrl.parse(client_id)
        if url is None:
            raise _unknown_client()
        return self._documents.get(client_id) or self._fetch(client_id, url)

    def _fetch(self, client_id: str, url: PlainUrl) -> OAuthClient:
        if url.path == "/" or {".", ".."} & set(unquote(url.path).split("/")):
            raise _bad_document("Its URL must have a path, with no dot segments.")
        try:
            document = fetch_public(url)
        except FetchFailed as failure:
            raise _bad_document(str(failure)) from failure
        try:
            metadata = _ClientMetadata.model_validate_json(document.body)
        except ValueError:
            raise _bad_document("It is not a JSON object with a list of redirect_uris.") from None
        if metadata.client_id != client_id:
            raise _bad_document("Its client_id is not its own URL.")
        if not metadata.can_be_public:
            raise _bad_document("It does not allow the token endpoint authentication method none.")

        client = OAuthClient(client_id, metadata.display_name, metadata.redirect_uris, url.host)
        self._documents.put(client_id, client, _cache_seconds(document.cache_control))
        return client


def _decode_registration(client_id: str) -> OAuthClient:
    try:
        registration = urlsafe_b64decode(client_id.removeprefix(REGISTERED_PREFIX) + "==")
        metadata = _ClientMetadata.model_validate_json(registration)
    except ValueError:
        raise _unknown_client() from None
    return OAuthClient(client_id, metadata.display_name, metadata.redirect_uris)


def _cache_seconds(cache_control: str) -> int:
    directives = cache_control.lower()
    if "no-store" in directives or "no-cache" in directives:
        return 0
    max_age = re.search(r"\bmax-age=([0-9]{1,10})", directives)
    if max_age is None:
        return DEFAULT_CACHE_SECONDS
    return min(int(max_age[1]), MAX_CACHE_SECONDS)


def _unknown_client() -> OAuthError:
    return OAuthError("invalid_client", "The client is not known here. Remove this server from it, and add it again.")


def _bad_document(reason: str) -> OAuthError:
    return OAuthError("invalid_client", f"The document that describes the client cannot be used. {reason}")

"""The owner's OpenID Connect provider, of which Frontdesk is an ordinary client. None of its tokens is kept."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypeVar
from urllib.parse import quote_plus, urlencode, urlsplit

import urllib3
from authlib.common.urls import add_params_to_uri
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from pydantic import BaseModel, TypeAdapter

from frontdesk.deadlines import run_with_deadline
from frontdesk.problems import UserError
from frontdesk.signin.addresses import PlainUrl
from frontdesk.signin.errors import OAuthError
from frontdesk.signin.expiring_cache import ExpiringCache
from frontdesk.signin.rules import Claims

Shape = TypeVar("Shape")

# A shared secret or "none" would let someone other than the provider make an ID token.
ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "Ed25519", "EdDSA"]
CLOCK_SKEW_SECONDS = 60
# A sign-in makes up to four calls, which must all end inside API Gateway's 30 s.
TIMEOUT_SECONDS = 5
MAX_REPLY_BYTES = 1_000_000
CACHE_SECONDS = 300
DEFAULT_SCOPES = "openid,email,profile"
DEFAULT_DAYS = 7

logger = logging.getLogger(__name__)


class ProviderLogin(NamedTuple):
    """The values that tie the provider's answer to one browser's request."""

    redirect_uri: str
    state: str
    nonce: str
    code_verifier: str


class _ProviderMetadata(BaseModel):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]
    authorization_response_iss_parameter_supported: bool = False


class _ProviderTokens(BaseModel):
    id_token: str
    access_token: str


@dataclass(frozen=True)
class OidcProvider:
    issuer: str
    client_id: str
    # This returns the client secret, or "" for a public client.
    read_secret: Callable[[], str]
    scopes: list[str]
    sign_in_days: int
    _metadata: ExpiringCache[_ProviderMetadata] = field(default_factory=ExpiringCache, init=False)
    _secrets: ExpiringCache[str] = field(default_factory=ExpiringCache, init=False)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str], read_secret: Callable[[], str]) -> Self:
        issuer = environment.get("OIDC_ISSUER", "")
        client_id = environment.get("OIDC_CLIENT_ID", "")
        if not _is_secure(issuer) or not client_id:
            raise UserError("Sign-in at a provider needs its issuer, which is an https URL, and a client id.")
        scopes = environment.get("OIDC_SCOPES", DEFAULT_SCOPES).replace(",", " ").split()
        days = int(float(environment.get("OIDC_DAYS", DEFAULT_DAYS)))
        return cls(issuer, client_id, read_secret, list(dict.fromkeys(["openid", *scopes])), days)

    @property
    def host(self) -> str:
        return urlsplit(self.issuer).hostname or ""

    def authorization_url(self, login: ProviderLogin) -> str:
        parameters = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": login.redirect_uri,
            "scope": " ".join(self.scopes),
            "state": login.state,
            "nonce": login.nonce,
            "code_challenge": create_s256_code_challenge(login.code_verifier),
            "code_challenge_method": "S256",
        }
        return add_params_to_uri(self._discover().authorization_endpoint, parameters)

    def verified_claims(self, login: ProviderLogin, answer: Mapping[str, str]) -> Claims:
        """Return what the provider says about the person. `answer` is the query that it sent the browser back with."""
        metadata = self._discover()
        names_issuer = "iss" in answer or metadata.authorization_response_iss_parameter_supported
        if names_issuer and answer.get("iss") != self.issuer:
            raise OAuthError("access_denied", "The answer did not come from the owner's provider.", 403)
        if "code" not in answer:
            raise OAuthError("access_denied", "The provider did not sign you in.", 403)
        tokens = self._exchange(metadata, login, answer["code"])
        claims = self._verify_id_token(metadata, login, tokens)
        if metadata.userinfo_endpoint is None:
            return claims

        # Many providers give the e-mail address and the groups only here.
        headers = {"Authorization": f"Bearer {tokens.access_token}"}
        details = _call(dict[str, Any], "userinfo endpoint", metadata.userinfo_endpoint, headers)
        if details.get("sub") != claims["sub"]:
            raise _provider_fault("Its userinfo endpoint describes someone else.")
        # Whether an address is verified must never be taken from a statement about another address.
        if "email" not in claims:
            claims.pop("email_verified", None)
        elif details.get("email") != claims["email"]:
            details.pop("email_verified", None)
        return details | claims

    def _discover(self) -> _ProviderMetadata:
        metadata = self._metadata.get(self.issuer)
        if metadata is None:
            url = f"{self.issuer.rstrip('/')}/.well-known/openid-configuration"
            metadata = _call(_ProviderMetadata, "metadata", url)
            if metadata.issuer != self.issuer:
                raise _provider_fault(f"It calls itself {metadata.issuer}, and OidcIssuer must be exactly that.")
            if not _is_secure(metadata.authorization_endpoint):
                raise _provider_fault("Its authorization endpoint is not an https URL.")
            self._metadata.put(self.issuer, metadata, CACHE_SECONDS)
        return metadata

    def _exchange(self, metadata: _ProviderMetadata, login: ProviderLogin, code: str) -> _ProviderTokens:
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "redirect_uri": login.redirect_uri,
            "code_verifier": login.code_verifier,
            "client_id": self.client_id,
        }
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        secret = self._client_secret()
        if secret and "client_secret_basic" in metadata.token_endpoint_auth_methods_supported:
            headers |= urllib3.make_headers(basic_auth=f"{quote_plus(self.client_id)}:{quote_plus(secret)}")
        elif secret:
            form["client_secret"] = secret
        return _call(_ProviderTokens, "token endpoint", metadata.token_endpoint, headers, urlencode(form))

    def _client_secret(self) -> str:
        secret = self._secrets.get(self.client_id)
        if secret is None:
            secret = self.read_secret()
            self._secrets.put(self.client_id, secret, CACHE_SECONDS)
        return secret

    def _verify_id_token(self, metadata: _ProviderMetadata, login: ProviderLogin, tokens: _ProviderTokens) -> Claims:
        # The keys are read for each sign-in, so that the provider can replace them at any time.
        keys: Any = _call(dict[str, Any], "key set", metadata.jwks_uri)
        try:
            decoded = jwt.decode(tokens.id_token, KeySet.import_key_set(keys), ALGORITHMS)
            claims = CodeIDToken(
                decoded.claims,
                decoded.header,
                options={"iss": {"essential": True, "value": self.issuer}, "sub": {"essential": True}},
                params={"client_id": self.client_id, "nonce": login.nonce, "access_token": tokens.access_token},
            )
            claims.validate(leeway=CLOCK_SKEW_SECONDS)
        except (JoseError, ValueError, LookupError, TypeError) as error:
            raise _provider_fault(f"Its ID token is not valid ({type(error).__name__}).") from None
        return dict(claims)


def _call(
    shape: type[Shape], what: str, url: str, headers: dict[str, str] | None = None, form: str | None = None
) -> Shape:
    """GET a URL, or POST a form to it, and read the JSON reply. No error quotes the reply, which can hold a token."""
    if not _is_secure(url):
        raise _provider_fault(f"Its {what} is not an https URL.")

    def send() -> tuple[int, bytes]:
        method = "GET" if form is None else "POST"
        all_headers = {"Accept": "application/json", **(headers or {})}
        with urllib3.PoolManager(retries=False, timeout=TIMEOUT_SECONDS) as pool:
            response = pool.request(method, url, body=form, headers=all_headers, preload_content=False)
            with response:
                return response.status, response.read(MAX_REPLY_BYTES)

    try:
        status, body = run_with_deadline(send, TIMEOUT_SECONDS)
    except (urllib3.exceptions.HTTPError, OSError) as error:
        raise _provider_fault(f"Its {what} could not be reached ({type(error).__name__}).") from None
    # Anyone can come back with a made-up code, so this is a refusal and rings no alarm.
    if status in {400, 403} and form is not None:
        detail = "The provider refused the sign-in. Start again. If it lasts, the owner must check the client secret."
        raise OAuthError("access_denied", detail, 403)
    if status != 200:
        raise _provider_fault(f"Its {what} answered {status}.")
    try:
        return TypeAdapter(shape).validate_json(body)
    except ValueError:
        raise _provider_fault(f"Its {what} did not send what OpenID Connect requires.") from None


def _is_secure(url: str) -> bool:
    parsed = PlainUrl.parse(url)
    return parsed is not None and parsed.is_secure


def _provider_fault(reason: str) -> OAuthError:
    logger.error("Sign-in at the provider failed. %s", reason)
    return OAuthError("server_error", f"The owner's provider cannot be used. {reason}", 502)

"""Exchanging a code, refreshing, and revoking.

A code or refresh token that is used again ends its sign-in, since one of the two who used it stole it (RFC 9700,
section 4.14). The exception is a short grace period, because a client's own processes race to refresh.
"""

import hmac
import re
import time
from base64 import b64decode
from urllib.parse import unquote_plus

from authlib.oauth2.rfc7636.challenge import compare_s256_code_challenge
from pydantic_core import to_json
from starlette.responses import Response

from frontdesk import trace
from frontdesk.access.keys import digest_of
from frontdesk.access.token_authentication import TokenAuthenticator
from frontdesk.access.tokens import FoundToken, SignIn, StoredToken, Token, TokenKind, find_token
from frontdesk.problems import Problem
from frontdesk.signin.context import SignInServer
from frontdesk.signin.errors import OAuthError
from frontdesk.signin.parameters import parse_parameters, required
from frontdesk.signin.resources import OFFLINE_SCOPE, resource_path, scope_of
from frontdesk.tables import ConditionFailed
from frontdesk.web.request import Request
from frontdesk.web.routes import JSON

GRACE_SECONDS = 300
CODE_VERIFIER = re.compile(r"[A-Za-z0-9._~-]{43,128}")
# For each grant type, this has the parameter that carries its token, and that token's kind.
GRANTS = {"authorization_code": ("code", TokenKind.CODE), "refresh_token": ("refresh_token", TokenKind.REFRESH)}


def grant_tokens(server: SignInServer, request: Request) -> Response:
    parameters = _read_form(request)
    grant_type = required(parameters, "grant_type")
    if grant_type not in GRANTS:
        raise OAuthError("unsupported_grant_type", "Use authorization_code or refresh_token.")
    name, kind = GRANTS[grant_type]
    token = Token.parse(required(parameters, name))
    if token is None or token.kind is not kind:
        raise _unknown_grant()

    while True:
        sign_in, stored = _check_grant(server, request, parameters, token)
        rotate = stored.generation == sign_in.generation
        if not rotate and not (kind is TokenKind.REFRESH and _is_in_grace(sign_in, stored)):
            server.store.end(sign_in, f"{kind}-reused")
            raise OAuthError("invalid_grant", f"The {name} was used before, so its sign-in has ended. Sign in again.")
        try:
            issued = server.store.issue(sign_in, rotate=rotate)
        except ConditionFailed:  # Another request came first, so this one is judged again.
            continue
        reply = {
            "access_token": issued.access.text,
            "token_type": "Bearer",
            "expires_in": issued.expires_in,
            "refresh_token": issued.refresh.text,
            "scope": f"{scope_of(sign_in.resource)} {OFFLINE_SCOPE}",
        }
        return Response(to_json(reply), headers={"cache-control": "no-store", "pragma": "no-cache"}, media_type=JSON)


def revoke(server: SignInServer, request: Request) -> Response:
    """An access token is revoked alone, and any other ends its sign-in. An unknown token is no error (RFC 7009)."""
    parameters = _read_form(request)
    token = Token.parse(required(parameters, "token"))
    found = token and find_token(server.policy.table, token)
    if token and found:
        _check_client(found.sign_in, parameters)
        if token.kind is TokenKind.ACCESS:
            server.policy.table.delete(token.primary_key)
        else:
            server.store.end(found.sign_in, "signed-out")
    return Response()


def _check_grant(server: SignInServer, request: Request, parameters: dict[str, str], token: Token) -> FoundToken:
    """Check all but whether the token has been used. A request that fails here changes nothing."""
    found = find_token(server.policy.table, token)
    if found is None:
        raise _unknown_grant()
    sign_in, stored = found
    trace.note(sign_in=sign_in.id)
    _check_client(sign_in, parameters)
    if token.kind is TokenKind.CODE:
        _check_code_request(stored, parameters)
    indicator = parameters.get("resource")
    if indicator and resource_path(server.policy.origin(request), indicator) != sign_in.resource:
        raise OAuthError("invalid_target", "The sign-in is for another resource.")
    try:
        TokenAuthenticator(server.access, server.policy).identity_of(sign_in)
    except Problem as problem:
        if problem.status != 401:
            raise
        raise OAuthError("invalid_grant", problem.detail) from problem
    return found


def _check_client(sign_in: SignIn, parameters: dict[str, str]) -> None:
    if not hmac.compare_digest(digest_of(required(parameters, "client_id")), sign_in.client_digest):
        raise OAuthError("invalid_grant", "It was issued to another client.")


def _check_code_request(code: StoredToken, parameters: dict[str, str]) -> None:
    verifier = required(parameters, "code_verifier")
    if not CODE_VERIFIER.fullmatch(verifier) or not compare_s256_code_challenge(verifier, code.code_challenge or ""):
        raise OAuthError("invalid_grant", "The code_verifier does not match the code_challenge.")
    # OAuth 2.1 lets a client leave this out, since PKCE does its job.
    redirect_uri = parameters.get("redirect_uri")
    if redirect_uri and digest_of(redirect_uri) != code.redirect_digest:
        raise OAuthError("invalid_grant", "The redirect_uri is not the one that the code was sent to.")


def _is_in_grace(sign_in: SignIn, stored: StoredToken) -> bool:
    """Only the token that was replaced last has a grace period."""
    return stored.generation == sign_in.generation - 1 and time.time() < sign_in.renewed_at + GRACE_SECONDS


def _read_form(request: Request) -> dict[str, str]:
    """Some clients send their id as the user name of HTTP Basic, even though they have no secret."""
    parameters = parse_parameters(request.content)
    scheme, _, credentials = request.header.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        try:
            user_name = b64decode(credentials).decode().partition(":")[0]
        except ValueError:
            raise OAuthError("invalid_request", "The Authorization header cannot be read.") from None
        parameters.setdefault("client_id", unquote_plus(user_name))
    return parameters


def _unknown_grant() -> OAuthError:
    return OAuthError("invalid_grant", "It is not known here, has expired, or its sign-in has ended. Sign in again.")

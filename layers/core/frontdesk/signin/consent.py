"""The steps in a person's browser: the consent page, its form, and the return from the owner's provider.

The browser goes to a client only after the person has seen the client's host and pressed a button. Anyone can register
any address, so an error is shown here, with a link back, and is never a redirect (RFC 9700, section 4.11.2).
"""

import re
import secrets
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable

from starlette.responses import Response

from frontdesk import trace
from frontdesk.access.authentication import authenticate_key
from frontdesk.access.authorisation import authorise
from frontdesk.access.caller import Caller
from frontdesk.access.identity import Identity
from frontdesk.access.keys import SECRET_PATTERN, digest_of
from frontdesk.access.people import Person
from frontdesk.access.tokens import SignIn
from frontdesk.problems import Problem
from frontdesk.signin import pages
from frontdesk.signin.authorization_request import (
    AuthorizationRequest,
    known_query,
    read_authorization_request,
    read_redirect,
)
from frontdesk.signin.context import SignInServer
from frontdesk.signin.cookies import BrowserCookie, derive, is_derived
from frontdesk.signin.errors import OAuthError
from frontdesk.signin.parameters import parse_parameters
from frontdesk.signin.provider import ProviderLogin
from frontdesk.signin.rules import admit_person
from frontdesk.signin.store import CODE_SECONDS
from frontdesk.tables import get_together
from frontdesk.web.request import Request

CONSENT_COOKIE = "frontdesk-consent"
PROVIDER_COOKIE = "frontdesk-provider"
COOKIE_SECRET = re.compile(r"[0-9a-f]{64}")
MAX_COOKIE_LENGTH = 4000  # Browsers drop a cookie of over 4,096 bytes.

Step = Callable[[SignInServer, Request, AuthorizationRequest], Response]


def show_consent(server: SignInServer, request: Request) -> Response:
    return _run(_consent_page, server, request, request.scope["query_string"])


def submit_consent(server: SignInServer, request: Request) -> Response:
    origin = server.policy.origin(request)
    is_from_here = request.header.get("origin", origin) == origin
    proof = parse_parameters(request.content).get("proof", "")
    secret = _cookie(server, request, CONSENT_COOKIE).read(request)
    query = known_query(parse_parameters(request.scope["query_string"]))
    if not is_from_here or not is_derived(proof, secret, query):
        raise _not_started_here()
    return _run(_decide, server, request, request.scope["query_string"])


def return_from_provider(server: SignInServer, request: Request) -> Response:
    cookie = _cookie(server, request, PROVIDER_COOKIE)
    value = cookie.read(request)
    state = parse_parameters(request.scope["query_string"]).get("state", "")
    if not is_derived(state, value, "state"):
        raise _not_started_here()
    try:
        query = urlsafe_b64decode(value.partition(".")[2] + "==")
    except ValueError:
        raise _not_started_here() from None
    response = _run(_finish_at_provider, server, request, query)
    cookie.clear(response)
    return response


def _run(step: Step, server: SignInServer, request: Request, query: bytes) -> Response:
    """Check the client's request, and take the step. Once its address is known, an error page links back to it."""
    parameters = parse_parameters(query)
    redirect = read_redirect(server, request, parameters)
    try:
        return step(server, request, read_authorization_request(server, request, parameters, redirect))
    except Problem as problem:
        trace.note(error=problem.code)
        return pages.error_page(problem, redirect)


def _consent_page(
    server: SignInServer, request: Request, asked: AuthorizationRequest, refusal: Problem | None = None
) -> Response:
    cookie = _cookie(server, request, CONSENT_COOKIE)
    secret = cookie.read(request)  # It is kept if there is one, so that a page in another tab stays valid.
    if not COOKIE_SECRET.fullmatch(secret):
        secret = secrets.token_hex(32)
    provider_host = server.provider.host if server.provider else None
    proof = derive(secret, asked.query)
    response = pages.consent_page(asked, server.policy.origin(request), proof, provider_host, refusal)
    cookie.write(response, secret)
    return response


def _decide(server: SignInServer, request: Request, asked: AuthorizationRequest) -> Response:
    form = parse_parameters(request.content)
    match form.get("decision"):
        case "cancel":
            return _see_other(asked.redirect.with_answer(error="access_denied"))
        case "provider":
            return _go_to_provider(server, request, asked)
    try:
        identity = authenticate_key(_pasted_key(form.get("key", "")), server.access.get)
        caller = _authorise(server, identity, asked)
    except Problem as refusal:
        trace.note(error=refusal.code)
        return _consent_page(server, request, asked, refusal)
    return _approve(server, asked, caller)


def _go_to_provider(server: SignInServer, request: Request, asked: AuthorizationRequest) -> Response:
    """The cookie carries the approved request. It is set only now, so no other client can use this consent."""
    if server.provider is None:
        raise _no_provider()
    encoded_query = urlsafe_b64encode(asked.query.encode()).decode().rstrip("=")
    value = f"{secrets.token_hex(32)}.{encoded_query}"
    if len(value) > MAX_COOKIE_LENGTH:
        raise OAuthError("invalid_request", "The client's request is too long to carry through the provider.")
    response = _see_other(server.provider.authorization_url(_provider_login(server, request, value)))
    _cookie(server, request, PROVIDER_COOKIE).write(response, value)
    return response


def _finish_at_provider(server: SignInServer, request: Request, asked: AuthorizationRequest) -> Response:
    if server.provider is None:
        raise _no_provider()
    login = _provider_login(server, request, _cookie(server, request, PROVIDER_COOKIE).read(request))
    claims = server.provider.verified_claims(login, parse_parameters(request.scope["query_string"]))
    person, rule = admit_person(server.access, claims)
    caller = _authorise(server, person.to_identity(rule), asked)
    ends_at = person.signed_in_at + server.provider.sign_in_days * 86_400
    return _approve(server, asked, caller, person, ends_at)


def _provider_login(server: SignInServer, request: Request, cookie_value: str) -> ProviderLogin:
    return ProviderLogin(
        redirect_uri=server.endpoint(request, "callback"),
        state=derive(cookie_value, "state"),
        nonce=derive(cookie_value, "nonce"),
        code_verifier=derive(cookie_value, "verifier"),
    )


def _authorise(server: SignInServer, identity: Identity, asked: AuthorizationRequest) -> Caller:
    """Refuse now whoever the route would refuse, since a client hides the reason from its user."""
    holder_items = get_together([(server.access, holder.primary_key) for holder in identity.holder.layers])
    return authorise(identity, holder_items, asked.resource.entry_grant)


def _approve(
    server: SignInServer,
    asked: AuthorizationRequest,
    caller: Caller,
    person: Person | None = None,
    ends_at: int | None = None,
) -> Response:
    now = int(time.time())
    redirect = asked.redirect
    sign_in = SignIn(
        id=secrets.token_hex(8),
        organisation=caller.organisation,
        key_id=caller.key_id,
        kind=caller.kind,
        subject=caller.subject,
        domain=caller.domain,
        resource=asked.resource.path,
        client_digest=digest_of(redirect.client.id),
        client_name=redirect.client.name,
        redirect_host=redirect.url.host,
        created_at=now,
        ends_at=ends_at,
        renewed_at=now,
        ttl=now + CODE_SECONDS,
    )
    code = server.store.start(sign_in, asked.code_challenge, digest_of(redirect.uri), person)
    trace.note(sign_in=sign_in.id, organisation=caller.organisation, key_id=caller.key_id)
    return _see_other(redirect.with_answer(code=code.text))


def _pasted_key(text: str) -> str:
    """People paste a key with the spaces, quotes or "Bearer" that stood around it."""
    keys = set(SECRET_PATTERN.findall(text))
    if len(keys) != 1:
        return ""
    return str(keys.pop())


def _cookie(server: SignInServer, request: Request, name: str) -> BrowserCookie:
    return BrowserCookie(name, secure=server.policy.origin(request).startswith("https:"))


def _see_other(url: str) -> Response:
    """After a 303 the browser sends a GET. After a 307 it would post the form, and the key in it, to the client."""
    return Response(status_code=303, headers={"location": url, "referrer-policy": "no-referrer"})


def _not_started_here() -> OAuthError:
    detail = "This page has expired, or was not opened in this browser. Allow cookies, and start again in your client."
    return OAuthError("access_denied", detail, 403)


def _no_provider() -> OAuthError:
    return OAuthError("access_denied", "This server accepts only API keys.", 403)

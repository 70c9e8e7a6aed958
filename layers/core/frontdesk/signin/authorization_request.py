"""A client's request for a code. It is checked anew at each step, so no step trusts an earlier one."""

import re
from dataclasses import dataclass
from urllib.parse import urlencode

from frontdesk.signin.addresses import PlainUrl, parse_redirect, redirect_matches
from frontdesk.signin.clients import OAuthClient
from frontdesk.signin.context import SignInServer
from frontdesk.signin.errors import OAuthError
from frontdesk.signin.parameters import required
from frontdesk.signin.resources import ProtectedResource
from frontdesk.web.request import Request

S256_CHALLENGE = re.compile(r"[A-Za-z0-9_-]{43}")
# These parameters are carried from step to step, and all others are ignored.
KNOWN_PARAMETERS = (
    "response_type",
    "client_id",
    "redirect_uri",
    "state",
    "code_challenge",
    "code_challenge_method",
    "resource",
    "scope",
)


@dataclass(frozen=True)
class ClientRedirect:
    """A client, and one of its own addresses to which the answer goes."""

    client: OAuthClient
    uri: str
    url: PlainUrl
    state: str | None
    issuer: str

    def with_answer(self, **answer: str) -> str:
        if self.state is not None:
            answer["state"] = self.state
        answer["iss"] = self.issuer  # This tells the client which server answered (RFC 9207).
        separator = "&" if self.url.query else "?"
        return self.uri + separator + urlencode(answer)


@dataclass(frozen=True)
class AuthorizationRequest:
    redirect: ClientRedirect
    resource: ProtectedResource
    code_challenge: str
    query: str  # This is the request again, for the next step.


def read_redirect(server: SignInServer, request: Request, parameters: dict[str, str]) -> ClientRedirect:
    uri = required(parameters, "redirect_uri")
    url = parse_redirect(uri)
    if url is None:
        raise OAuthError("invalid_request", "The client's redirect_uri is not https, or http on loopback.")
    client = server.clients.find(required(parameters, "client_id"))
    if not any(redirect_matches(registered, uri) for registered in client.redirect_uris):
        raise OAuthError("invalid_request", "The redirect_uri is not one of the client's own.")
    return ClientRedirect(client, uri, url, parameters.get("state"), server.issuer(request))


def read_authorization_request(
    server: SignInServer, request: Request, parameters: dict[str, str], redirect: ClientRedirect
) -> AuthorizationRequest:
    if required(parameters, "response_type") != "code":
        raise OAuthError("unsupported_response_type", "The response_type must be code.")
    challenge = parameters.get("code_challenge", "")
    if parameters.get("code_challenge_method") != "S256" or not S256_CHALLENGE.fullmatch(challenge):
        raise OAuthError("invalid_request", "The client must use PKCE, with the method S256.")
    origin = server.policy.origin(request)
    resource = server.resources.requested(origin, parameters.get("resource"), parameters.get("scope", ""))
    return AuthorizationRequest(redirect, resource, challenge, known_query(parameters))


def known_query(parameters: dict[str, str]) -> str:
    return urlencode({name: parameters[name] for name in KNOWN_PARAMETERS if name in parameters})

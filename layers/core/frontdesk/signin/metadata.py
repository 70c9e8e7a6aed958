"""The documents from which a client learns how to sign in."""

from urllib.parse import quote

from pydantic_core import to_json
from starlette.responses import Response

from frontdesk.mcp.messages import VERSION_HEADER
from frontdesk.problems import Problem
from frontdesk.signin.clients import GRANT_TYPES
from frontdesk.signin.context import SignInServer
from frontdesk.signin.resources import DOCS_SCOPE, GATEWAY_SCOPE, OFFLINE_SCOPE
from frontdesk.web.paths import RESOURCE_METADATA
from frontdesk.web.request import Request
from frontdesk.web.routes import JSON


def resource_metadata(server: SignInServer, request: Request) -> Response:
    """Describe one MCP route (RFC 9728)."""
    resource = server.resources.at(request.path.removeprefix(RESOURCE_METADATA))
    if resource is None:
        raise no_sign_in()
    url = server.policy.origin(request) + quote(resource.path)
    # Claude wants the URL exactly as the person typed it.
    if request.scope["path"].endswith("/"):
        url += "/"
    document = {
        "resource": url,
        "authorization_servers": [server.issuer(request)],
        "scopes_supported": [resource.scope],
        "bearer_methods_supported": ["header"],
    }
    return Response(to_json(document), media_type=JSON)


def server_metadata(server: SignInServer, request: Request) -> Response:
    """Describe the authorization server (RFC 8414)."""
    document: dict[str, object] = {
        "issuer": server.issuer(request),
        "authorization_endpoint": server.endpoint(request, "authorize"),
        "token_endpoint": server.endpoint(request, "token"),
        "registration_endpoint": server.endpoint(request, "register"),
        "revocation_endpoint": server.endpoint(request, "revoke"),
        "scopes_supported": [DOCS_SCOPE, GATEWAY_SCOPE, OFFLINE_SCOPE],
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
        "revocation_endpoint_auth_methods_supported": ["none"],
        "client_id_metadata_document_supported": True,
    }
    if not _predates_issuer_check(request):
        document["authorization_response_iss_parameter_supported"] = True
    return Response(to_json(document), headers={"vary": f"{VERSION_HEADER}, User-Agent"}, media_type=JSON)


def _predates_issuer_check(request: Request) -> bool:
    """Codex 0.143 to 0.146 drops `iss` from the redirect, and then fails if the metadata promised it.

    It asks as a client of 2024-11-05, which has no rule on `iss`, and sends no User-Agent. The redirect has `iss` all
    the same, so any client that reads it is still protected from a mix-up.
    """
    return request.header.get(VERSION_HEADER) == "2024-11-05" and not request.header.get("user-agent")


def no_sign_in() -> Problem:
    return Problem(404, "NO_OAUTH", "There is no sign-in at this path.", "Give your client the URL of an MCP route.")

"""The sign-in routes. A browser gets its errors as a page, and a client as OAuth's JSON."""

from collections.abc import Callable
from functools import partial

from pydantic_core import to_json
from starlette.responses import Response

from frontdesk import trace
from frontdesk.problems import Problem
from frontdesk.signin import clients, consent, metadata, pages, token_endpoint
from frontdesk.signin.context import SignInServer
from frontdesk.signin.errors import oauth_code
from frontdesk.web.app import App
from frontdesk.web.origins import OriginPolicy
from frontdesk.web.paths import RESOURCE_METADATA, SERVER_METADATA, SIGN_IN_API
from frontdesk.web.request import BodyLimit, Request
from frontdesk.web.routes import JSON, Route, find_route

BODY_LIMIT = BodyLimit(16_384, "Send only the parameters that OAuth needs.")
BROWSER_PATHS = frozenset({f"{SIGN_IN_API}/authorize", f"{SIGN_IN_API}/callback"})


def sign_in_app(
    server: SignInServer, *, record: Callable[[trace.Facts], None] | None = None, origins: OriginPolicy | None = None
) -> App:
    routes: list[Route[SignInServer]] = [
        Route("GET", f"{RESOURCE_METADATA}/{{path:path}}", metadata.resource_metadata),
        Route("GET", SERVER_METADATA + server.issuer_path, metadata.server_metadata),
        Route("POST", f"{SIGN_IN_API}/register", _register),
        Route("GET", f"{SIGN_IN_API}/authorize", consent.show_consent),
        Route("POST", f"{SIGN_IN_API}/authorize", consent.submit_consent),
        Route("GET", f"{SIGN_IN_API}/callback", consent.return_from_provider),
        Route("POST", f"{SIGN_IN_API}/token", token_endpoint.grant_tokens),
        Route("POST", f"{SIGN_IN_API}/revoke", token_endpoint.revoke),
    ]
    return App(partial(_handle, server, routes), origins or _any_origin_without_cookies, BODY_LIMIT, record)


def _handle(server: SignInServer, routes: list[Route[SignInServer]], request: Request) -> Response:
    route = find_route(routes, request)
    if route is None:
        raise metadata.no_sign_in()
    try:
        return route.handle(server, request)
    except Problem as problem:
        if problem.status == 404:
            raise
        trace.note(error=problem.code)
        if request.path in BROWSER_PATHS:
            return pages.error_page(problem)
        body = {"error": oauth_code(problem), "error_description": str(problem)}
        return Response(to_json(body), problem.status, problem.headers, JSON)


def _register(server: SignInServer, request: Request) -> Response:
    return Response(to_json(clients.register(request.content)), 201, media_type=JSON)


def _any_origin_without_cookies(request: Request) -> str | None:
    """A client in a web page may call the routes that use no cookie. No other site may read the consent page."""
    if request.path in BROWSER_PATHS:
        return None
    return "*"

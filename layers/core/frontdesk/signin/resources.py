"""The MCP routes that a person can sign in to."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from frontdesk.access.caller import docs_grant, entry_grant
from frontdesk.signin.addresses import PlainUrl
from frontdesk.signin.errors import OAuthError
from frontdesk.web.paths import GATEWAY_MCP

# A scope only names a route. What a token may do there depends on grants.
DOCS_SCOPE = "docs"
GATEWAY_SCOPE = "gateway"
OFFLINE_SCOPE = "offline_access"


class ProtectedResource(NamedTuple):
    path: str
    scope: str
    entry_grant: str
    # This completes "will be able to" on the consent page.
    ability: str


@dataclass(frozen=True)
class ProtectedResources:
    namespace: str
    # This returns the docs' MCP route, or None if MCP is switched off. It is itself None if the docs are public.
    private_docs_route: Callable[[], str | None] | None

    def at(self, path: str) -> ProtectedResource | None:
        if path == GATEWAY_MCP:
            return self._gateway()
        docs = self._docs()
        if docs and docs.path == path:
            return docs
        return None

    def requested(self, origin: str, indicator: str | None, scope: str) -> ProtectedResource:
        """Return the route that a client asks for. An older client sends no resource indicator, but only a scope."""
        if indicator is None:
            if GATEWAY_SCOPE in scope.split():
                return self._gateway()
            return self._docs() or self._gateway()
        resource = self.at(resource_path(origin, indicator))
        if resource is None:
            raise _unknown_resource()
        return resource

    def _gateway(self) -> ProtectedResource:
        ability = "run capabilities, and use tasks and files, as you"
        return ProtectedResource(GATEWAY_MCP, GATEWAY_SCOPE, entry_grant(self.namespace), ability)

    def _docs(self) -> ProtectedResource | None:
        route = self.private_docs_route and self.private_docs_route()
        if not route:
            return None
        return ProtectedResource(route, DOCS_SCOPE, docs_grant(self.namespace), "search and read the private docs")


def resource_path(origin: str, indicator: str) -> str:
    """Return the path of a resource indicator (RFC 8707), which must be a URL of this server."""
    url = PlainUrl.parse(indicator)
    if url is None or url._replace(path="/") != PlainUrl.parse(origin):
        raise _unknown_resource()
    return unquote(url.path).rstrip("/")


def scope_of(path: str) -> str:
    if path == GATEWAY_MCP:
        return GATEWAY_SCOPE
    return DOCS_SCOPE


def _unknown_resource() -> OAuthError:
    return OAuthError("invalid_target", "The resource is not an MCP route of this server that needs a sign-in.")

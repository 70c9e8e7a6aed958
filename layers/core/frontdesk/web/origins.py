"""CORS, and the policies that decide which web pages may call an app."""

from collections.abc import Callable, Collection
from urllib.parse import urlsplit

from starlette.responses import Response

from frontdesk.problems import Problem, shorten
from frontdesk.web.request import Request

# A policy returns the value for Access-Control-Allow-Origin, or None to send no CORS headers.
# It raises a Problem to refuse the request.
OriginPolicy = Callable[[Request], str | None]

LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
EXPOSED_HEADERS = (
    b"ETag, Link, RateLimit, RateLimit-Policy, Retry-After, WWW-Authenticate, X-Markdown-Tokens, X-Request-Id"
)
PREFLIGHT_HEADERS = {
    "access-control-allow-methods": "GET, HEAD, POST, PUT, DELETE, OPTIONS",
    "access-control-allow-headers": "Accept, Authorization, Content-Type, Idempotency-Key, If-None-Match, "
    "Mcp-Method, Mcp-Name, Mcp-Protocol-Version, Mcp-Session-Id",
    "access-control-max-age": "600",
}


def any_origin(request: Request) -> str:
    return "*"


def no_origin(request: Request) -> None:
    """Refuse every web page. Browsers send an Origin header, and other programs do not."""
    origin = request.header.get("origin")
    if origin is not None:
        resolution = "A web page cannot keep a key secret. Call from a server or a program, with no Origin header."
        raise _not_allowed("Origin", origin, resolution)


def listed_origins(allowed: Callable[[], Collection[str]]) -> OriginPolicy:
    """Return a policy that accepts programs, and web pages of the origins that `allowed` returns."""

    def policy(request: Request) -> str | None:
        origin = request.header.get("origin")
        if origin is not None and origin not in allowed():
            resolution = "Call from a program, or ask the owner to add it to allowed_origins in frontdesk.toml."
            raise _not_allowed("Origin", origin, resolution)
        return origin

    return policy


def local_only(names: Collection[str] = ()) -> OriginPolicy:
    """Return the policy of a local server, which needs no key. Other sites cannot read it, even by DNS rebinding."""
    hosts = LOOPBACK_NAMES.union(names)

    def policy(request: Request) -> None:
        host = request.header.get("host", "localhost")
        # A server that is bound to 0.0.0.0 can be reached at any of this machine's addresses.
        server_address = (request.scope.get("server") or [""])[0]
        if hostname(host) not in hosts and hostname(host) != server_address:
            raise _not_allowed("Host", host, "Use the address that the server printed, or start it with --host.")
        origin = request.header.get("origin")
        if origin is not None and origin != request.origin:
            raise _not_allowed("Origin", origin, "A local server answers programs and its own pages only.")

    return policy


def add_cors_headers(request: Request, response: Response, origin: str | None) -> None:
    if origin is None:
        return
    response.raw_headers += [
        (b"access-control-allow-origin", origin.encode("latin-1")),
        (b"access-control-expose-headers", EXPOSED_HEADERS),
    ]
    if origin != "*":
        response.headers.add_vary_header("Origin")
    if request.method == "OPTIONS":
        response.headers.update(PREFLIGHT_HEADERS)


def hostname(host: str) -> str | None:
    """Return the value of a Host header without its port, or None if it is malformed."""
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _not_allowed(header: str, value: str, resolution: str) -> Problem:
    return Problem(403, f"{header.upper()}_NOT_ALLOWED", f"The {header} {shorten(value)!r} is not allowed.", resolution)

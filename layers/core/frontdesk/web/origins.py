"""Which web pages may call us."""

from collections.abc import Callable, Collection
from urllib.parse import urlsplit

from starlette.responses import Response

from frontdesk.problems import Problem, shorten
from frontdesk.web.request import Request

# Returns the value for Access-Control-Allow-Origin, if any, or raises a Problem.
OriginPolicy = Callable[[Request], str | None]

LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
EXPOSED_HEADERS = b"ETag, Link, Retry-After, WWW-Authenticate, X-Markdown-Tokens, X-Request-Id"
PREFLIGHT_HEADERS = {
    "access-control-allow-methods": "GET, HEAD, POST, PUT, DELETE, OPTIONS",
    "access-control-allow-headers": "Accept, Authorization, Content-Type, Idempotency-Key, If-None-Match, "
    "Mcp-Method, Mcp-Name, Mcp-Protocol-Version, Mcp-Session-Id",
    "access-control-max-age": "600",
}


def any_origin(request: Request) -> str:
    return "*"


def listed_origins(allowed: Callable[[], Collection[str]]) -> OriginPolicy:
    def policy(request: Request) -> str | None:
        origin = request.header.get("origin")
        if origin is not None and origin not in allowed():
            raise _foreign("Origin", origin, "Call from a program, or ask the owner to allow this origin.")
        return origin

    return policy


def local_only(names: Collection[str] = ()) -> OriginPolicy:
    """For a server that asks for no key: no other web page may read it, even by DNS rebinding."""
    hosts = LOOPBACK_NAMES.union(names)

    def policy(request: Request) -> None:
        host = request.header.get("host", "localhost")
        reached_at = (request.scope.get("server") or [""])[0]  # Any of this machine's addresses, when bound to all.
        if hostname(host) not in hosts and hostname(host) != reached_at:
            raise _foreign("Host", host, "Use the address that the server printed, or start it with --host.")
        origin = request.header.get("origin")
        if origin is not None and origin != request.origin:
            raise _foreign("Origin", origin, "A local server answers programs and its own pages only.")

    return policy


def allow_cors(request: Request, response: Response, origin: str | None) -> None:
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
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _foreign(header: str, value: str, resolution: str) -> Problem:
    return Problem(403, f"{header.upper()}_NOT_ALLOWED", f"The {header} {shorten(value)!r} is not allowed.", resolution)

"""Which URLs a client may use, and when two of them are the same."""

import re
from typing import NamedTuple, Self

from frontdesk.web.origins import LOOPBACK_NAMES

# Only URLs that every parser reads alike are accepted, so that the host on the consent page is the one that the browser
# goes to. That rules out user names, backslashes, fragments and anything but ASCII.
PLAIN_URL = re.compile(
    r"(?P<scheme>[a-z]+)://(?P<host>[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|\[::1\])(?::(?P<port>[0-9]{1,5}))?"
    r"(?P<path>/[\w.~%!$&'()*+,;=:@/-]*)?(?P<query>\?[\w.~%!$&'()*+,;=:@/?-]*)?",
    re.ASCII | re.IGNORECASE,
)
MAX_URL_LENGTH = 1000
DEFAULT_PORTS = {"http": 80, "https": 443}
# The MCP specification allows only HTTPS and loopback. Cursor registers this too, and fails if it is refused.
CURSOR_REDIRECT = "cursor://anysphere.cursor-mcp/"


class PlainUrl(NamedTuple):
    scheme: str
    host: str
    port: int | None  # This is None for the scheme's default port.
    path: str
    query: str  # This includes the question mark.

    @classmethod
    def parse(cls, text: str) -> Self | None:
        if len(text) > MAX_URL_LENGTH:
            return None
        found = PLAIN_URL.fullmatch(text)
        if found is None:
            return None
        scheme = found["scheme"].lower()
        port = None
        if found["port"] and int(found["port"]) != DEFAULT_PORTS.get(scheme):
            port = int(found["port"])
        return cls(scheme, found["host"].lower().strip("[]"), port, found["path"] or "/", found["query"] or "")

    @property
    def is_loopback(self) -> bool:
        return self.host in LOOPBACK_NAMES

    @property
    def is_secure(self) -> bool:
        """Whether what is sent here is safe from others on the network."""
        return self.scheme == "https" or (self.scheme == "http" and self.is_loopback)


def parse_redirect(uri: str) -> PlainUrl | None:
    """Return None for an address that no code may be sent to."""
    url = PlainUrl.parse(uri)
    if url and (url.is_secure or uri.startswith(CURSOR_REDIRECT)):
        return url
    return None


def redirect_matches(registered: str, requested: str) -> bool:
    """The match is exact, except that a program on the person's machine may listen on any port (RFC 8252, 7.3)."""
    if registered == requested:
        return True
    first = PlainUrl.parse(registered)
    second = PlainUrl.parse(requested)
    if first is None or second is None or not first.is_loopback:
        return False
    return first._replace(port=None) == second._replace(port=None)

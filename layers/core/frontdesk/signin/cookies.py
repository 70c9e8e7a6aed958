"""The two cookies. Each ties a step to the browser that took the step before, with nothing stored on the server."""

import hmac
from base64 import urlsafe_b64encode
from typing import NamedTuple

from starlette.responses import Response

from frontdesk.web.request import Request

COOKIE_SECONDS = 1800


class BrowserCookie(NamedTuple):
    base_name: str
    secure: bool  # Only a server on the developer's own machine has no HTTPS.

    @property
    def name(self) -> str:
        """With the prefix, browsers let no other host set the cookie, not even one under the same domain."""
        if self.secure:
            return f"__Host-{self.base_name}"
        return self.base_name

    def read(self, request: Request) -> str:
        return request.cookies.get(self.name, "")

    def write(self, response: Response, value: str) -> None:
        response.set_cookie(self.name, value, COOKIE_SECONDS, secure=self.secure, httponly=True, samesite="lax")

    def clear(self, response: Response) -> None:
        response.delete_cookie(self.name, secure=self.secure, httponly=True, samesite="lax")


def derive(cookie_value: str, purpose: str) -> str:
    """Return a value that only the cookie's holder can compute, and that does not reveal the cookie."""
    digest = hmac.digest(cookie_value.encode(), purpose.encode(), "sha256")
    return urlsafe_b64encode(digest).decode().rstrip("=")


def is_derived(value: str, cookie_value: str, purpose: str) -> bool:
    return bool(cookie_value) and hmac.compare_digest(value.encode(), derive(cookie_value, purpose).encode())

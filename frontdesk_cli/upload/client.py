"""Calls to the gateway's REST routes. These are the only requests that carry the API key."""

import re
import time
from typing import Any

from urllib3 import BaseHTTPResponse
from urllib3.exceptions import HTTPError

from frontdesk.problems import UserError, join_sentences
from frontdesk.web.paths import GATEWAY_API, GATEWAY_PREFIX
from frontdesk_cli.network import NOT_A_STACK_URL, PAUSES_SECONDS, checked_key, connections, jittered

RETRYABLE_STATUSES = frozenset({429, 500, 502, 503, 504})
MAX_RETRY_AFTER_SECONDS = 90  # A rate limit lifts sooner than this, and a quota is not worth waiting for.


class GatewayError(UserError):
    """The gateway answered with an error. `code` is empty if the answer did not come from Frontdesk."""

    def __init__(self, url: str, reply: BaseHTTPResponse) -> None:
        try:
            problem = reply.json()
            self.code = problem["code"]
            message = problem["detail"]
            # The advice for this code lists the route's arguments, which differ from the command's options.
            if self.code != "INVALID_ARGUMENTS":
                message = join_sentences(message, problem["resolution"])
        except (ValueError, KeyError, TypeError):
            self.code = ""
            message = f"{url} answered {reply.status}, and not as Frontdesk's gateway does. Check the URL."
        super().__init__(message)


class GatewayClient:
    def __init__(self, url: str, key: str) -> None:
        """`url` is the stack's URL, or the URL of one of its API routes or MCP servers."""
        self.url = url.strip().partition(GATEWAY_PREFIX)[0].rstrip("/").removesuffix("/mcp")
        if not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", self.url, re.IGNORECASE):
            raise UserError(NOT_A_STACK_URL)
        self._headers = {"Authorization": f"Bearer {checked_key(key)}"}
        self._has_answered = False

    def call(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        """Return the JSON of the reply. Temporary failures are retried for about a minute."""
        url = f"{self.url}{GATEWAY_API}/{path}"
        pauses = iter(PAUSES_SECONDS)
        while True:
            pause = next(pauses, None)
            try:
                reply = connections(url).request(method, url, json=body, headers=self._headers)
            except HTTPError as error:
                # If the gateway has never answered, the URL is probably wrong and a retry would not help.
                if pause is None or not self._has_answered:
                    raise UserError(f"Cannot reach {self.url}: {error.__cause__ or error}") from error
                time.sleep(jittered(pause))
                continue
            self._has_answered = True
            if reply.status < 300 and reply.headers.get("content-type", "").startswith("application/json"):
                return reply.json()
            retry_after = _retry_after(reply)
            if reply.status not in RETRYABLE_STATUSES or pause is None or retry_after > MAX_RETRY_AFTER_SECONDS:
                raise GatewayError(self.url, reply)
            time.sleep(max(retry_after, jittered(pause)))


def _retry_after(reply: BaseHTTPResponse) -> int:
    header = reply.headers.get("retry-after", "")
    if header.isdecimal():
        return int(header)
    return 0

"""Choosing the headers of a service's reply that its caller gets."""

import re
from email.message import Message
from urllib.parse import unquote

from frontdesk.capabilities.upstream.endpoints import HttpOperation, ServiceEndpoint
from frontdesk.capabilities.upstream.guards import name_parts

MAX_HEADERS_CHARS = 4_000
TOO_LONG = "[too long]"
REDACTED = "[secret]"

_QUERY_PAIR = re.compile(r"(?<=[?&])(?P<name>[^?&=#>\s]+)=[^&#>\s]*")


def passed_headers(endpoint: ServiceEndpoint, operation: HttpOperation, received: Message) -> dict[str, str]:
    """Return the headers by their names in lower case. The lines of a repeated one are joined with commas."""
    # A link to the next page repeats the request's query, in which the owner may have fixed a credential.
    private_names = {tuple(name_parts(name)) for name in (*endpoint.fixed_names, *operation.reserved_names)}

    def without_private_value(pair: re.Match[str]) -> str:
        if tuple(name_parts(unquote(pair["name"]))) in private_names:
            return f"{pair['name']}={REDACTED}"
        return pair[0]

    headers = {}
    for name in operation.response_headers:
        lines = received.get_all(name)
        if lines:
            headers[name] = _QUERY_PAIR.sub(without_private_value, " ".join(", ".join(lines).split()))
    return headers


def within_limit(headers: dict[str, str]) -> dict[str, str]:
    """Replace each value that does not fit, since a part of a link or a cursor would mislead."""
    fitted = {}
    chars_left = MAX_HEADERS_CHARS
    for name, value in headers.items():
        if len(value) > chars_left:
            value = TOO_LONG
        chars_left -= len(value)
        fitted[name] = value
    return fitted

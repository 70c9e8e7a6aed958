"""Deciding which headers of an operation's replies are passed on to agents."""

import re
from typing import NamedTuple

from build_index.openapi.model import ApiOperation
from build_index.openapi.references import Resolver
from build_index.openapi.values import as_mapping, is_hidden
from frontdesk.capabilities.upstream.guards import canonical_name
from frontdesk_cli.capabilities.importing.candidates import kebab_case

# These are passed on even if the description does not declare them. They say where the next page or a new resource
# is, and which version of it was read.
COMMON_HEADERS = (
    "Link",
    "Location",
    "Content-Location",
    "Content-Range",
    "ETag",
    "Last-Modified",
    "Retry-After",
    "X-Next-Page",
    "X-Total-Count",
)
_SECRET_WORDS = re.compile(
    r"cookie|secret|passw|credential|session|csrf|xsrf|jwt|bearer|authenticat|authori[sz]|(^|-)auth(-|$)"
    r"|(api|access|private)-?key"
)
_PAGING_WORDS = re.compile(r"pag(e|ing|ination)|next|continuation|cursor|remaining|limit")


class ReplyHeaders(NamedTuple):
    """The names are in lower case."""

    passed: list[str]
    secret: list[str]  # These are declared, and are not passed on since they can hold a credential.


def reply_headers(references: Resolver, operation: ApiOperation, credential_names: list[str]) -> ReplyHeaders:
    """Raises SourceError."""
    credentials = set(map(canonical_name, credential_names))
    names = [name.lower() for name in COMMON_HEADERS]
    hidden = set()
    secret = set()
    for response in operation.responses:
        if response.status.startswith(("4", "5")):
            continue
        for name, written in response.headers.items():
            header = as_mapping(references.resolve(written))
            schema = as_mapping(references.resolve(header.get("schema", header)))
            if is_hidden(header) or is_hidden(schema):
                hidden.add(name.lower())
            elif canonical_name(name) in credentials or _is_named_as_secret(name) or schema.get("format") == "password":
                secret.add(name.lower())
            elif not response.hidden:
                names.append(name.lower())
    passed = [name for name in dict.fromkeys(names) if name not in hidden | secret]
    return ReplyHeaders(passed, sorted(secret))


def _is_named_as_secret(name: str) -> bool:
    words = kebab_case(name)
    if _SECRET_WORDS.search(words):
        return True
    return "token" in words and not _PAGING_WORDS.search(words)

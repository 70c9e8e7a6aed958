"""Guessing which item a request will need, so that it is read in the same round trip as the caller's key.

The body is not parsed here. A wrong guess changes no answer: it only reads an item that nobody asks for.
"""

import re

from frontdesk.capabilities.registry import CATALOG_KEY, capability_item_key
from frontdesk.problems import Problem
from frontdesk.tables import PrimaryKey
from frontdesk.web.paths import GATEWAY_MCP
from frontdesk.web.request import Request

MAX_SCANNED_BYTES = 4_000
NEEDS_CATALOG = (b'"initialize"', b'"server/discover"', b'"tools/list"')
# These are compiled on first use, which a cold start may not reach.
CAPABILITY_ARGUMENT = rb'"capabilityKey": ?"([a-z0-9._-]{1,64})"'
NAMED_TOOL = rb'"name": ?"([a-z0-9-]{1,24}[._][a-z0-9-]{1,62})"'


def likely_item(request: Request) -> PrimaryKey | None:
    """Return a key in the access table."""
    if request.path.endswith("/execute"):
        key = capability_item_key(request.path_params.get("capabilityKey", ""))
        return key if key.fits else None
    if request.path != GATEWAY_MCP:
        return None
    try:
        start = request.content[:MAX_SCANNED_BYTES]
    except Problem:  # The body is too large, and the route will refuse it.
        return None
    if any(method in start for method in NEEDS_CATALOG):
        return CATALOG_KEY
    if b"execute_open_capability" in start:
        keys = re.findall(CAPABILITY_ARGUMENT, start)
    else:
        keys = [name.replace(b"_", b".") for name in re.findall(NAMED_TOOL, start)]
    if not keys:
        return None
    return capability_item_key(keys[0].decode())

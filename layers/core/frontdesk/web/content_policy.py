"""The part of a Content-Security-Policy header that our pages share."""

import hashlib
from base64 import b64encode


def hash_source(inline_text: str) -> str:
    """Return the source expression that allows exactly this inline script or style."""
    digest = hashlib.sha256(inline_text.encode()).digest()
    return f"'sha256-{b64encode(digest).decode()}'"

"""Closing a code block that is cut short."""

import re

_OPENING_FENCE = re.compile(r"([^`~]*)(`{3,}|~{3,})")
_BULLET = re.compile(r"[^>\s]")


def closing_fence(opening_line: str) -> str:
    """Return the line that closes a code block, in the same list item or quote as the line that opens it."""
    found = _OPENING_FENCE.match(opening_line)
    if found is None:
        return ""
    margin, fence = found.groups()
    return f"{_BULLET.sub(' ', margin)}{fence}\n"

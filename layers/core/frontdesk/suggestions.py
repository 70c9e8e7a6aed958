"""Suggesting the name that someone probably meant to type."""

from collections.abc import Iterable
from difflib import get_close_matches

from frontdesk.problems import shorten


def closest_name(typed: str, known: Iterable[str], *, cutoff: float = 0.6) -> str | None:
    """Return the known name most like `typed`, ignoring case. `cutoff` is the least similarity, from 0 to 1."""
    by_lower_case = {name.lower(): name for name in known}
    matches = get_close_matches(shorten(typed).lower(), by_lower_case, n=1, cutoff=cutoff)
    if not matches:
        return None
    return by_lower_case[matches[0]]


def did_you_mean(typed: str, known: Iterable[str], *, cutoff: float = 0.6) -> str:
    """Return the sentence "Did you mean NAME?", or an empty string if no known name is close."""
    name = closest_name(typed, known, cutoff=cutoff)
    if name is None:
        return ""
    return f"Did you mean {name}?"

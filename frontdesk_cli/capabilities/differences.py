"""Saying how a declaration has changed."""

from collections.abc import Iterator
from itertools import islice
from os.path import commonprefix
from typing import Any

from frontdesk.capabilities.declarations import Capability
from frontdesk.capabilities.json_text import compact_json
from frontdesk.problems import shorten

MAX_DIFFERENCES = 10
MAX_VALUE_CHARS = 200
CONTEXT_CHARS = 30


def describe_differences(old: Capability, new: Capability) -> list[str]:
    """Return a line for each changed value, such as `inputSchema.properties.limit.maximum: 50 -> 100`."""
    differences = _differences("", old.model_dump(exclude_none=True), new.model_dump(exclude_none=True))
    lines = list(islice(differences, MAX_DIFFERENCES))
    others = sum(1 for _ in differences)
    if others:
        lines.append(f"and {others:,} more")
    return lines


def _differences(path: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            field = f"{path}.{name}".removeprefix(".")
            if name not in new:
                yield f"{field}: removed"
            elif name not in old:
                yield f"{field}: added {shorten(compact_json(new[name]), MAX_VALUE_CHARS)}"
            else:
                yield from _differences(field, old[name], new[name])
    elif old != new:
        texts = [compact_json(old), compact_json(new)]
        # A change at the end of a long description must not be cut off.
        start = len(commonprefix(texts)) - CONTEXT_CHARS  # noqa: RUF071 - These are texts, not paths.
        if start > 0:
            texts = [f"…{text[start:]}" for text in texts]
        yield f"{path}: {' -> '.join(shorten(text, MAX_VALUE_CHARS) for text in texts)}"

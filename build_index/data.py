"""Looking up values in front matter and site settings.

Every scalar is the text as written, so `1.10` and `no` stay what they are.
"""

import re
from dataclasses import dataclass
from typing import Any

Data = dict[str, Any]

MAX_DEPTH = 50
UNKNOWN_KEYS = "..."  # The key under which an object holds a spread that could not be read.


@dataclass(frozen=True)
class Computed:
    """Stands for a value that only running the site's code could give."""

    file: str
    line: int


def printable(text: str) -> str:
    """Remove what escapes can spell and no file holds: NUL, and half of a surrogate pair."""
    return text.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def dig(data: Any, path: str) -> Any:
    """The value at a dotted path, whatever the case of its keys, or None."""
    if not data or not isinstance(data, dict):
        return None
    if path in data:
        return data[path]
    head, _, rest = path.lower().partition(".")
    for key, value in data.items():
        if key.lower() == head:
            return dig(value, rest) if rest else value
    return None


def merged(base: Data, overrides: Data) -> Data:
    """Return two tables as one, merging the tables that both hold under a key."""
    result = dict(base)
    for key, value in overrides.items():
        is_nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if is_nested else value
    return result


def text_at(data: Any, *paths: str) -> str:
    """Return the first text found at any of the paths."""
    if not data:
        return ""
    for path in paths:
        value = dig(data, path)
        if isinstance(value, str) and value.strip():
            return value.strip()
    return ""


def table_at(data: Any, path: str) -> Data:
    value = dig(data, path)
    return value if isinstance(value, dict) else {}


def texts_at(data: Any, path: str) -> list[str]:
    return [item.strip() for item in as_list(dig(data, path)) if isinstance(item, str) and item.strip()]


def as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []


def truth(text: str) -> bool | None:
    word = text.lower()
    if word in {"true", "yes", "y", "on", "1"}:
        return True
    if word in {"false", "no", "n", "off", "0"}:
        return False
    return None


def is_on(data: Any, path: str) -> bool:
    return truth(text_at(data, path)) is True


def is_off(data: Any, path: str) -> bool:
    """Return whether a setting is false. One that is absent is neither on nor off."""
    return truth(text_at(data, path)) is False


def number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"[-+]?(\d{1,15}(\.\d*)?|\.\d+)", text) else None


def find_key(data: Any, key: str) -> list[Any]:
    """Every value of a key, however deep, shallowest first."""
    level, found = [data], []
    while level:
        found += [node[key] for node in level if isinstance(node, dict) and key in node]
        nested = [node.values() if isinstance(node, dict) else node for node in level if isinstance(node, dict | list)]
        level = list({id(item): item for items in nested for item in items}.values())
    return found

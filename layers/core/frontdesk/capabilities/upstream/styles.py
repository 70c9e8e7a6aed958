"""Writing a value in one of OpenAPI's parameter styles. Only the delimiters of a style are left unencoded."""

from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from frontdesk.capabilities.json_text import compact_json
from frontdesk.capabilities.upstream.endpoints import HttpField
from frontdesk.capabilities.upstream.guards import UnsafeInput

DELIMITERS = {"form": ",", "spaceDelimited": "%20", "pipeDelimited": "%7C", "tabDelimited": "%09"}
STYLES = {
    "path": {"simple", "label", "matrix", *DELIMITERS},
    "query": {"deepObject", *DELIMITERS},
    "header": {"simple", "form"},
    "cookie": {"form"},
}

# A name as it is, and a value that is already percent-encoded.
QueryPair = tuple[str, str]


def scalar_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    # JSON Schema counts 3.0 as an integer, and a server that expects one would refuse that spelling.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return compact_json(value)


def percent_encoded(value: Any) -> str:
    return quote(scalar_text(value), safe="")


def path_text(field: HttpField, value: Any) -> str:
    items = _items(field, value, percent_encoded)
    if field.style == "label":
        return "." + ("." if field.explode else ",").join(items)
    if field.style != "matrix":
        return DELIMITERS.get(field.style, ",").join(items)
    name = percent_encoded(field.name)
    if not field.explode:
        return f";{name}={','.join(items)}"
    if isinstance(value, dict):
        return "".join(f";{item}" for item in items)
    return "".join(f";{name}={item}" for item in items)


def header_text(field: HttpField, value: Any) -> str:
    return ",".join(_items(field, value, scalar_text))


def query_pairs(field: HttpField, value: Any) -> list[QueryPair]:
    if field.media_type:
        return [(field.name, percent_encoded(_in_media_type(field, value)))]
    if field.style == "deepObject":
        return _bracketed_pairs(field.name, value)
    if field.explode and isinstance(value, dict):
        return [pair for name, item in value.items() for pair in _repeated_pairs(name, item)]
    if field.explode:
        return _repeated_pairs(field.name, value)
    return [(field.name, DELIMITERS[field.style].join(_items(field, value, percent_encoded)))]


def join_pairs(pairs: list[QueryPair], separator: str = "&") -> str:
    return separator.join(f"{percent_encoded(name)}={value}" for name, value in pairs)


def _in_media_type(field: HttpField, value: Any) -> str:
    if "json" in (field.media_type or ""):
        return compact_json(value)
    return scalar_text(value)


def _items(field: HttpField, value: Any, encode: Callable[[Any], str]) -> list[str]:
    if field.media_type:
        return [encode(_in_media_type(field, value))]
    if isinstance(value, list):
        return [encode(item) for item in value]
    if not isinstance(value, dict):
        return [encode(value)]
    if field.explode:
        return [f"{encode(name)}={encode(item)}" for name, item in value.items()]
    return [encode(part) for pair in value.items() for part in pair]


def _repeated_pairs(name: str, value: Any) -> list[QueryPair]:
    if not isinstance(value, list):
        value = [value]
    return [(name, percent_encoded(item)) for item in value if item is not None]


def _bracketed_pairs(name: str, value: Any) -> list[QueryPair]:
    """OpenAPI defines one level, `a[b]=1`. Deeper values follow the convention of Rails, PHP and Stripe."""
    if isinstance(value, list):
        value = {str(index): item for index, item in enumerate(value)}
    if not isinstance(value, dict):
        return _repeated_pairs(name, value)
    pairs = []
    for key, item in value.items():
        if "[" in key or "]" in key:
            raise UnsafeInput(name, "A name in this object must have no square brackets")
        pairs += _bracketed_pairs(f"{name}[{key}]", item)
    return pairs

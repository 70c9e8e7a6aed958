"""Reading the fields of a description, in which any value may have the wrong type."""

from typing import Any

from build_index.data import Data, truth

# The marks of Redocly and Stoplight, Mintlify (two), Fern and Scalar.
HIDING_KEYS = ("x-internal", "x-hidden", "x-excluded", "x-fern-ignore", "x-scalar-ignore")


def as_text(value: Any) -> str:
    """YAML turns an unquoted name such as 404 into a number."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    return ""


def as_mapping(value: Any) -> Data:
    return value if isinstance(value, dict) else {}


def as_items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_texts(value: Any) -> tuple[str, ...]:
    """Return the texts in a list. A text on its own counts as a list of one."""
    items = value if isinstance(value, list) else [value]
    return tuple(text for text in map(as_text, items) if text)


def is_true(value: Any) -> bool:
    return value is True or truth(as_text(value)) is True


def is_hidden(fields: Data) -> bool:
    """Any value but a clear "false" hides, so that a typo cannot publish what was meant to stay private."""
    return any(truth(str(fields[key]).strip()) is not False for key in HIDING_KEYS if key in fields)

"""Free-form JSON, such as inputs and results. It is stored as text, because DynamoDB's types lose large numbers."""

import json
from collections.abc import Iterable
from math import inf
from typing import Any

MAX_DEPTH = 100

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def checked_json(value: Any, max_values: float = inf) -> str:
    """Return compact JSON for a value from outside, after checking that it can be read back.

    Raises ValueError with a message that continues a sentence, such as "is nested more than 100 levels deep".
    """
    _check_size(value, max_values)
    try:
        return compact_json(value)
    except ValueError as error:
        raise ValueError("holds a number that is not finite, such as 1e999") from error


def compact_json(value: Any) -> str:
    return _ENCODER.encode(value)


def byte_size(text: str) -> int:
    if text.isascii():
        return len(text)
    return len(text.encode())


def _check_size(value: Any, max_values: float) -> None:
    """Walk the value one level at a time, so that deep nesting cannot overflow the stack."""
    level = [value]
    count = 1
    for _ in range(MAX_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        count += sum(map(len, containers))
        if count > max_values:
            raise ValueError(f"holds more than {max_values:,} values")
        level = [child for container in containers for child in _children(container)]
    raise ValueError(f"is nested more than {MAX_DEPTH} levels deep")


def _children(container: dict[str, Any] | list[Any]) -> Iterable[Any]:
    if isinstance(container, dict):
        return container.values()
    return container

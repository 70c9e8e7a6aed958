"""A small cache in memory, for what is read from other servers."""

import time
from typing import Generic, TypeVar

Value = TypeVar("Value")

MAX_ENTRIES = 200


class ExpiringCache(Generic[Value]):
    def __init__(self) -> None:
        self._entries: dict[str, tuple[float, Value]] = {}

    def get(self, key: str) -> Value | None:
        expires_at, value = self._entries.get(key, (0, None))
        if expires_at <= time.time():
            return None
        return value

    def put(self, key: str, value: Value, seconds: float) -> None:
        if len(self._entries) >= MAX_ENTRIES:
            self._entries.clear()
        self._entries[key] = (time.time() + seconds, value)

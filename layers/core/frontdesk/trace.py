"""The fields of the current request's log line. Any code can add to them, and metrics are derived from them."""

from contextvars import ContextVar

Facts = dict[str, str | int | float | bool]

_facts: ContextVar[Facts] = ContextVar("facts")


def begin(**facts: str | int | float | bool) -> Facts:
    """Start the log line of a new request, and return its fields."""
    _facts.set(facts)
    return facts


def note(**facts: str | int | float | bool) -> None:
    """Add to the request's log line. Never pass a key, a presigned URL or a payload."""
    _facts.get({}).update(facts)


def request_id() -> object:
    return _facts.get({}).get("request_id")

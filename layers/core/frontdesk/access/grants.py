"""Matching grants. A grant is a capability's key, or a wildcard such as `orders.*` for all keys with that start."""

from collections.abc import Collection, Container, Iterator

MAX_KEY_CHARS = 64
WILDCARD_SUFFIX = ".*"


def is_wildcard(grant: str) -> bool:
    return grant.endswith(WILDCARD_SUFFIX)


def grants_covering(name: str) -> Iterator[str]:
    """Yield each grant that covers a key or a wildcard: `a.b.c` is covered by itself, by `a.*` and by `a.b.*`."""
    yield name
    dot = name.find(".", 0, MAX_KEY_CHARS)
    while dot != -1:
        yield name[:dot] + WILDCARD_SUFFIX
        dot = name.find(".", dot + 1, MAX_KEY_CHARS)


def covers(grants: Container[str], name: str) -> bool:
    return any(grant in grants for grant in grants_covering(name))


def common_grants(first: Collection[str], second: Collection[str]) -> frozenset[str]:
    """Return the grants that cover exactly the keys which both collections cover."""
    first, second = frozenset(first), frozenset(second)
    narrower_in_first = {grant for grant in first - second if covers(second, grant)}
    narrower_in_second = {grant for grant in second - first if covers(first, grant)}
    return (first & second) | narrower_in_first | narrower_in_second

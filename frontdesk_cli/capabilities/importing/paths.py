"""Finding the other operations that a path's variables could reach. Hidden and excluded operations count too."""

import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase

from frontdesk.capabilities.upstream.http_requests import PATH_VARIABLE

Segments = list[str]  # Each is a pattern in lower case, with `*` for a variable.


class PathTable:
    def __init__(self, labels: Iterable[str]) -> None:
        """A label is a method and a path, or only a path if its methods are not known."""
        self._by_method: dict[str, list[Segments]] = defaultdict(list)
        for label in labels:
            method, _, path = label.partition("/")
            self._by_method[method.strip()].append(_segments(f"/{path}"))

    def more_specific_paths(self, method: str, path: str) -> list[str]:
        """Return the patterns of the paths that a server would prefer to this one, for some of its values."""
        own = _segments(path)
        found = []
        for other in self._paths(method):
            if len(other) != len(own) or other == own or not all(map(_may_be_equal, own, other)):
                continue
            mine, theirs = next(pair for pair in zip(own, other, strict=True) if pair[0] != pair[1])
            # Two variables joined by a dot are no sign of another operation, since ordinary values have dots too.
            if len(theirs.strip("*.")) > len(mine.strip("*.")) or "*" not in theirs:
                found.append("/".join(other))
        return sorted(set(found))

    def variable_that_allows_slash(self, method: str, path: str) -> str | None:
        """Return the variable that may hold a value such as `docs/index.md`.

        Its slashes are sent encoded, but some servers decode a path before they route it. So only the last variable
        may have them, and only if no longer path could then match.
        """
        own = _segments(path)
        positions = [index for index, segment in enumerate(own) if "*" in segment]
        if not positions:
            return None
        start, end = own[: positions[-1] + 1], own[positions[-1] + 1 :]
        for other in self._paths(method):
            pairs = [*zip(start, other, strict=False), *zip(reversed(end), reversed(other), strict=False)]
            if len(other) > len(own) and all(_may_be_equal(*pair) for pair in pairs):
                return None
        return str(PATH_VARIABLE.findall(path)[-1])

    def _paths(self, method: str) -> list[Segments]:
        return self._by_method[method] + self._by_method[""]


def _segments(path: str) -> Segments:
    return PATH_VARIABLE.sub("*", re.sub(r"[\[*?]", "?", path)).casefold().split("/")


def _may_be_equal(first: str, second: str) -> bool:
    if "*" in first:
        return "*" in second or fnmatchcase(second, first)
    if "*" in second:
        return fnmatchcase(first, second)
    return first == second

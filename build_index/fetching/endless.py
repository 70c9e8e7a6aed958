"""Telling links that never end, such as a calendar's, from those of a large site."""

import re
from collections import Counter, defaultdict

from build_index.fetching.scope import CrawlScope

MAX_LINK_DEPTH = 500
MAX_PATH_DEPTH = 24
MAX_ALIKE = 500  # pages that are far from the start, and whose URLs differ only in their numbers
_NEAR_DEPTH = 3  # A site's tables of contents reach its real pages in this many links.


class LinkSeries:
    """Groups URLs by their shape: the path with a * for each number, which is also a pattern that matches them."""

    def __init__(self, scope: CrawlScope) -> None:
        self._scope = scope
        self._urls: dict[str, list[str]] = defaultdict(list)
        self._far_counts: Counter[str] = Counter()
        self._endless: set[str] = set()

    def add(self, url: str, depth: int) -> None:
        """Note a URL that only links lead to, and how many it takes."""
        shape = self.shape(url)
        self._urls[shape].append(url)
        if depth > _NEAR_DEPTH:
            self._far_counts[shape] += 1
        if self._far_counts[shape] > MAX_ALIKE or depth > MAX_LINK_DEPTH or shape.count("/") > MAX_PATH_DEPTH:
            self._endless.add(shape)

    def is_endless(self, url: str) -> bool:
        return bool(self._endless) and self.shape(url) in self._endless

    def alike(self, url: str) -> list[str]:
        return self._urls[self.shape(url)]

    def shape(self, url: str) -> str:
        return "/" + re.sub(r"\d+", "*", self._scope.inner_path(url))

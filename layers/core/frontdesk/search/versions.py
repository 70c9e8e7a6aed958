"""Ordering hits on sites that keep each version in a folder, such as v2/ or 2025-06-18/, without declaring it."""

import re
from collections import defaultdict
from collections.abc import Sequence

from frontdesk.content import Page
from frontdesk.search.results import Hit

_VERSION_FOLDER = re.compile(r"/v?((?<=v)\d{1,9}|\d{1,9}(?:[.-]\d{1,9})+)/")


def newest_first(hits: list[Hit], pages: Sequence[Page], query: str) -> list[Hit]:
    """Reorder the versions of a page that have the same excerpt and boost, unless the query names a version."""
    if len({hit.excerpt for hit in hits}) == len(hits):
        return hits
    groups = defaultdict(list)
    for rank, hit in enumerate(hits):
        page = pages[hit.page]
        folder = _VERSION_FOLDER.search(page.route)
        if folder is None:
            continue
        if folder[1] in query:
            return hits
        version = [int(number) for number in re.split("[.-]", folder[1])]
        unversioned_route = _VERSION_FOLDER.sub("/", page.route)
        groups[unversioned_route, page.boost, hit.excerpt].append((version, rank))
    ordered = hits.copy()
    for group in groups.values():
        for (_, new_rank), (_, old_rank) in zip(group, sorted(group, reverse=True), strict=True):
            ordered[new_rank] = hits[old_rank]
    return ordered

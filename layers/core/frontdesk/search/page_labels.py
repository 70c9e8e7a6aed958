"""The labels that a scope selects a page by in a search."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from frontdesk.content import Page, Scope
from frontdesk.search.translations import preferred_labels


def is_indexed(page: Page) -> bool:
    return page.listed and page.searchable


class PageLabels:
    def __init__(self, pages: Sequence[Page]) -> None:
        self._pages = pages

    def of(self, page: int) -> set[str]:
        return self._pages[page].labels().union(self._preferred[page])

    def is_in_scope(self, page: int, scope: Scope) -> bool:
        if not scope:
            return True
        labels = self.of(page)
        return all(labels & clause for clause in scope)

    @cached_property
    def _preferred(self) -> defaultdict[int, list[str]]:
        return preferred_labels(self._pages, [number for number, page in enumerate(self._pages) if is_indexed(page)])

"""What the docs tools ask of search."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from frontdesk.content import Scope


class Hit(NamedTuple):
    page: int  # its position in the corpus
    heading: str  # of the section that holds the excerpt; empty before the first heading
    anchor: str
    excerpt: str


# This takes a budget in characters, and returns the Markdown that answers the query by page number.
ContentSource = Callable[[int], dict[int, str]]


class Results(NamedTuple):
    hits: list[Hit]  # best first, one a page
    corrected_query: str | None = None  # what was searched, when a misspelling was corrected
    caveat: str | None = None  # why these hits may be worse than usual
    weak: bool = False  # whether the docs probably do not cover the query
    content: ContentSource | None = None


class SearchIndex(Protocol):
    def search(self, query: str, limit: int, scope: Scope = ()) -> Results: ...

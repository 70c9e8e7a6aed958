"""What the docs tools ask of search."""

from typing import NamedTuple, Protocol

from frontdesk.content import Scope


class Hit(NamedTuple):
    page: int  # its position in the corpus
    heading: str  # of the section that holds the excerpt; empty before the first heading
    anchor: str
    excerpt: str


class Results(NamedTuple):
    hits: list[Hit]  # best first, one a page
    corrected_query: str | None = None  # what was searched, when a misspelling was corrected
    caveat: str | None = None  # why these hits may be worse than usual


class SearchIndex(Protocol):
    def search(self, query: str, limit: int, scope: Scope = ()) -> Results: ...

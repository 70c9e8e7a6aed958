"""What ranking asks of a search engine. An engine only counts terms: it neither analyses text nor parses queries."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple, Protocol

from frontdesk.content import Scope

# Each kind of document is a separate collection, with its own term statistics.
DocumentKind = Literal["pages", "passages"]

FIELDS: dict[DocumentKind, tuple[str, ...]] = {
    "pages": ("body", "title", "summary"),
    "passages": ("body", "heading"),
}


class SearchDocument(NamedTuple):
    kind: DocumentKind
    id: int  # unique within its kind
    fields: dict[str, str]  # every field of its kind, as one or more terms between spaces
    labels: Collection[str]  # what a scope selects it by, each matched whole
    text: bytes = b""  # a passage's Markdown, for an engine that serves without the release's text


Clause = tuple[str, str, float]  # field, term, weight


class Engine(Protocol):
    def top(self, kind: DocumentKind, clauses: Sequence[Clause], scope: Scope, limit: int) -> list[tuple[int, float]]:
        """Return the id and score of the best documents in scope that match any clause, best first.

        A score is the weighted sum of the clauses' BM25 scores, with k1 = 1.2, b = 0.75 and the factor k1 + 1.
        """

    def frequencies(self, terms: Sequence[str]) -> list[int]:
        """Return how many pages hold each term in their body."""

    def texts(self, passages: Sequence[int]) -> list[bytes]:
        """Return the `text` of these passages."""

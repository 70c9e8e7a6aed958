"""Adding similarity of meaning to the scores that words gave."""

import math
from functools import cache
from pathlib import Path

import numpy as np

from frontdesk.content import Scope
from frontdesk.search import weights
from frontdesk.search.page_labels import PageLabels
from frontdesk.search.passages import PassageTable
from frontdesk.search.query import Query
from frontdesk.search.ranking import ScoredPage
from frontdesk.search.semantic.model import EmbeddingModel, Vector

MODEL_FOLDER = "model"
PAGE_VECTORS = "pages.npy"
PASSAGE_VECTORS = "passages.npy"
INT8_SCALE = 127  # Passage vectors are stored as 8-bit integers.

_MAX_ADDED_PAGES = 10  # that words did not find
_MAX_SCANNED_PAGES = 300
_MAX_QUERY_TOKENS = 64
_SCRIPT_SAMPLE_LENGTH = 500


class SemanticReranker:
    def __init__(self, folder: Path, labels: PageLabels, passages: PassageTable) -> None:
        self._model = EmbeddingModel(folder / MODEL_FOLDER)
        self._labels = labels
        self._page_vectors = np.asarray(np.load(folder / PAGE_VECTORS, mmap_mode="r"))
        self._passage_vectors = np.asarray(np.load(folder / PASSAGE_VECTORS, mmap_mode="r"))
        self._first_passage = cache(passages.first_of_page)

    def rerank(self, query: Query, scope: Scope, candidates: dict[int, ScoredPage]) -> dict[int, ScoredPage]:
        is_readable = query.text.strip() and self._model.can_read(query.text[:_SCRIPT_SAMPLE_LENGTH])
        if not is_readable or _words_suffice(query, candidates):
            return candidates
        vector = self._model.embed(query.text, _MAX_QUERY_TOKENS)
        page_cosines = np.einsum("ij,j->i", self._page_vectors, vector)  # `@` would start a pool of threads.
        lowest_score = min((candidate.score for candidate in candidates.values()), default=0)
        added = {page: ScoredPage(lowest_score, None) for page in self._nearest_pages(page_cosines, scope)}
        reranked = added | candidates

        similarities = {}
        closest_passages = {}
        for page in reranked:
            if page_cosines[page]:  # The vector of a page that the model cannot read is zero.
                similarities[page], closest_passages[page] = self._similarity(page, vector, float(page_cosines[page]))
        if not similarities:
            return candidates

        values = np.array(list(similarities.values()))
        mean = float(values.mean())
        deviation = max(float(values.std()), weights.MIN_SIMILARITY_DEVIATION)
        boost = weights.SIMILARITY_BOOST * query.unit / deviation
        for page, similarity in similarities.items():
            candidate = reranked[page]
            passage = candidate.passage
            if passage is None:
                passage = closest_passages[page]
            reranked[page] = candidate._replace(score=candidate.score + boost * (similarity - mean), passage=passage)
        # A page's own boost multiplies its score, so no score may be negative.
        shift = max(0, -min(candidate.score for candidate in reranked.values()))
        return {page: candidate._replace(score=candidate.score + shift) for page, candidate in reranked.items()}

    def _nearest_pages(self, cosines: Vector, scope: Scope) -> list[int]:
        count = min(_MAX_SCANNED_PAGES, len(cosines))
        nearest = np.argpartition(-cosines, count - 1)[:count]
        found: list[int] = []
        for page in nearest[np.argsort(-cosines[nearest])].tolist():
            if len(found) == _MAX_ADDED_PAGES or cosines[page] < weights.MIN_SIMILARITY:
                break
            if self._labels.is_in_scope(page, scope):
                found.append(page)
        return found

    def _similarity(self, page: int, vector: Vector, page_cosine: float) -> tuple[float, int]:
        """Return the page's similarity and its closest passage."""
        first = self._first_passage(page)
        end = self._first_passage(page + 1)
        cosines = self._passage_vectors[first:end].astype(np.float32) @ vector
        closest = int(cosines.argmax())
        share = weights.CLOSEST_PASSAGE_SHARE
        similarity = share * float(cosines[closest]) / INT8_SCALE + (1 - share) * page_cosine
        return similarity - weights.LENGTH_PENALTY * math.log(len(cosines)), first + closest


def _words_suffice(query: Query, candidates: dict[int, ScoredPage]) -> bool:
    """Whether the query is a defined symbol, or two words that many pages hold. The model ranks those worse."""
    if any(candidate.is_definition for candidate in candidates.values()):
        return True
    word_count = len(query.text.split())
    all_are_known = sum(term.weight for term in query.terms) >= word_count
    return word_count <= 2 and all_are_known and len(candidates) >= _MAX_ADDED_PAGES

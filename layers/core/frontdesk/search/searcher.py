"""From a query to hits, on any engine."""

from collections.abc import Callable
from dataclasses import dataclass

from frontdesk.content import Corpus, Scope
from frontdesk.search import weights
from frontdesk.search.engine import Engine
from frontdesk.search.excerpts import Excerpter
from frontdesk.search.passages import PassageTable
from frontdesk.search.plain_text import PassageText, read_passage
from frontdesk.search.query import MAX_QUERY_LENGTH, Query, QueryParser
from frontdesk.search.ranking import Ranker, ScoredPage
from frontdesk.search.results import Hit, Results
from frontdesk.search.versions import newest_first

Rerank = Callable[[Query, Scope, dict[int, ScoredPage]], dict[int, ScoredPage]]

_MIN_FINALISTS = 10  # This many pages are always scored in full, so that a small limit does not change the order.
_MAX_LATE_PASSAGES = 500
_SHORTENED = f"The query is long, so its first and last {MAX_QUERY_LENGTH // 2:,} characters were searched."


@dataclass(frozen=True)
class Searcher:
    corpus: Corpus
    engine: Engine
    passages: PassageTable
    parser: QueryParser
    ranker: Ranker
    rerank: Rerank | None = None
    caveat: str | None = None  # said with every result

    def search(self, query: str, limit: int, scope: Scope = ()) -> Results:
        parsed = self.parser.parse(query)
        candidates = {}
        if parsed.terms or parsed.stop_words or parsed.name:
            candidates = self.ranker.rank(parsed, scope, limit)
        if self.rerank:
            candidates = self.rerank(parsed, scope, candidates)
        caveat = _SHORTENED if parsed.shortened else self.caveat
        if not candidates:
            return Results([], caveat=caveat)
        corrected_query = parsed.text if parsed.corrected else None
        return Results(self._hits(parsed, candidates, limit), corrected_query, caveat)

    def _hits(self, query: Query, candidates: dict[int, ScoredPage], limit: int) -> list[Hit]:
        pages = self.corpus.pages
        # Scores are negated so that one ascending sort gives the best first, and breaks ties by page number.
        ranked = sorted([(-candidate.score * pages[page].boost, page) for page, candidate in candidates.items()])
        finalists = ranked[: max(limit, _MIN_FINALISTS)]
        passages = self._passages_to_show(query, {page: candidates[page].passage for _, page in finalists})
        excerpts = map(Excerpter(query).excerpt, self._texts_to_show(passages))
        phrase_boost = weights.PHRASE_BOOST * query.unit
        reranked = sorted(
            (negated_score - phrase_boost * excerpt.phrase_score, page, passage, excerpt.text)
            for (negated_score, page), passage, excerpt in zip(finalists, passages, excerpts, strict=True)
        )
        hits = [Hit(page, *self.passages.heading_and_anchor(passage), text) for _, page, passage, text in reranked]
        return newest_first(hits, pages, query.text)[:limit]

    def _passages_to_show(self, query: Query, best_passages: dict[int, int | None]) -> list[int]:
        """Search again for the pages that have no best passage yet. A page with no match shows its first passage."""
        lacking = [page for page, passage in best_passages.items() if passage is None]
        found: dict[int, int] = {}
        for match, _ in self.ranker.top_passages(query, lacking, _MAX_LATE_PASSAGES):
            found.setdefault(self.passages.page(match), match)
        shown = []
        for page, passage in best_passages.items():
            if passage is None:
                passage = found.get(page)
            if passage is None:
                passage = self.passages.first_of_page(page)
            shown.append(passage)
        return shown

    def _texts_to_show(self, passages: list[int]) -> list[PassageText]:
        """In place of a heading with no text of its own, show its first subsection, or else the page's description."""
        table = self.passages
        texts = self._read(passages)
        bare = [passage for passage, text in texts.items() if text.is_bare_heading]
        following = self._read([passage + 1 for passage in bare if not table.is_last_of_page(passage)])
        for passage in bare:
            level = table.level(passage)
            next_text = following.get(passage + 1)
            description = self.corpus.pages[table.page(passage)].description
            if next_text and not next_text.is_bare_heading and table.level(passage + 1) > level:
                texts[passage] = next_text
            elif level == 1 and description:
                texts[passage] = PassageText(description)
        return list(texts.values())

    def _read(self, passages: list[int]) -> dict[int, PassageText]:
        if not passages:
            return {}
        texts = {}
        for passage, markdown in zip(passages, self.engine.texts(passages), strict=True):
            page, start, _ = self.passages.location(passage)
            texts[passage] = read_passage(markdown, start, self.corpus.structure(page))
        return texts

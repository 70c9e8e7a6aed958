"""From a query to hits, on any engine."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from frontdesk.content import Corpus, Scope
from frontdesk.search import weights
from frontdesk.search.answers import ContentChooser, Lead
from frontdesk.search.coverage import PASSAGES_JUDGED, is_weak
from frontdesk.search.engine import Engine
from frontdesk.search.excerpts import Excerpt, Excerpter, with_header
from frontdesk.search.locales import LocaleChooser
from frontdesk.search.passages import PassageTable
from frontdesk.search.pieces import PieceReader
from frontdesk.search.plain_text import PassageText, read_passage
from frontdesk.search.query import MAX_QUERY_LENGTH, Query
from frontdesk.search.ranking import Ranker, ScoredPage
from frontdesk.search.results import Hit, Results
from frontdesk.search.versions import newest_first

Rerank = Callable[[Query, Scope, dict[int, ScoredPage]], dict[int, ScoredPage]]

_MIN_FINALISTS = 10  # This many pages are always scored in full, so that a small limit does not change the order.
_MAX_LATE_PASSAGES = 500
_SHORTENED = f"The query is long, so its first and last {MAX_QUERY_LENGTH // 2:,} characters were searched."


class _Finalist(NamedTuple):
    page: int
    score: float
    passage: int  # the one that the hit shows
    text: str  # of that passage, without Markdown's marks
    excerpt: Excerpt


@dataclass(frozen=True)
class Searcher:
    corpus: Corpus
    engine: Engine
    passages: PassageTable
    parser: LocaleChooser
    ranker: Ranker
    rerank: Rerank | None = None
    caveat: str | None = None  # said with every result

    def search(self, query: str, limit: int, scope: Scope = ()) -> Results:
        parsed, scope = self.parser.parse(query, scope)
        candidates = self.ranker.rank(parsed, scope, limit)
        if self.rerank:
            candidates = self.rerank(parsed, scope, candidates)
        caveat = _SHORTENED if parsed.shortened else self.caveat
        if not candidates:
            return Results([], caveat=caveat, weak=True)
        corrected_query = parsed.text if parsed.corrected else None
        reader = PieceReader(self.corpus, self.engine, self.passages)
        finalists = self._finalists(parsed, candidates, limit, reader)
        hits = [self._hit(finalist, reader) for finalist in finalists]
        hits = newest_first(hits, self.corpus.pages, parsed.text)[:limit]
        leads = _leads(hits, finalists, candidates)
        best_passages = map(self._names_and_text, finalists[:PASSAGES_JUDGED])
        weak = not leads[0].is_definition and is_weak(parsed, best_passages, len(self.passages))
        chooser = ContentChooser(reader, self.passages, parsed, leads)
        return Results(hits, corrected_query, caveat, weak, chooser.choose)

    def _finalists(
        self, query: Query, candidates: dict[int, ScoredPage], limit: int, reader: PieceReader
    ) -> list[_Finalist]:
        """Return the best pages in their final order, which depends on the passages that they show."""
        pages = self.corpus.pages
        # Scores are negated so that one ascending sort gives the best first, and breaks ties by page number.
        ranked = sorted([(-candidate.score * pages[page].boost, page) for page, candidate in candidates.items()])
        ranked = ranked[: max(limit, _MIN_FINALISTS)]
        passages = self._passages_to_show(query, {page: candidates[page].passage for _, page in ranked})
        excerpter = Excerpter(query)
        phrase_boost = weights.PHRASE_BOOST * query.unit
        texts = self._texts_to_show(passages, reader)
        finalists = []
        for (negated_score, page), passage, text in zip(ranked, passages, texts, strict=True):
            excerpt = excerpter.excerpt(text)
            score = phrase_boost * excerpt.phrase_score - negated_score
            finalists.append(_Finalist(page, score, passage, text.text, excerpt))
        finalists.sort(key=lambda finalist: (-finalist.score, finalist.page))
        return finalists

    def _hit(self, finalist: _Finalist, reader: PieceReader) -> Hit:
        heading, anchor = self.passages.heading_and_anchor(finalist.passage)
        excerpt, _, table = finalist.excerpt
        if table:
            header = reader.read(finalist.passage, table.start, table.header_end)
            excerpt = with_header(excerpt, read_passage(header, table.start, reader.structure(finalist.page)))
        return Hit(finalist.page, heading, anchor, excerpt)

    def _names_and_text(self, finalist: _Finalist) -> tuple[str, str]:
        page = self.corpus.pages[finalist.page]
        heading, _ = self.passages.heading_and_anchor(finalist.passage)
        return " ".join((page.title, page.route, heading, *page.keywords)), f"{page.description} {finalist.text}"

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

    def _texts_to_show(self, passages: list[int], reader: PieceReader) -> list[PassageText]:
        """In place of a heading with no text of its own, show its first subsection, or else the page's description."""
        table = self.passages
        texts = self._read(passages, reader)
        bare = [passage for passage, text in texts.items() if text.is_bare_heading]
        following = self._read([passage + 1 for passage in bare if not table.is_last_of_page(passage)], reader)
        for passage in bare:
            level = table.level(passage)
            next_text = following.get(passage + 1)
            description = self.corpus.pages[table.page(passage)].description
            if next_text and not next_text.is_bare_heading and table.level(passage + 1) > level:
                texts[passage] = next_text
            elif level == 1 and description:
                texts[passage] = PassageText(description)
        return list(texts.values())

    def _read(self, passages: list[int], reader: PieceReader) -> dict[int, PassageText]:
        texts = {}
        for passage, markdown in zip(passages, reader.fetch(passages), strict=True):
            page, start, _ = self.passages.location(passage)
            texts[passage] = read_passage(markdown, start, reader.structure(page))
        return texts


def _leads(hits: list[Hit], finalists: list[_Finalist], candidates: dict[int, ScoredPage]) -> list[Lead]:
    """A hit that was moved ahead of an older version takes the score of its new place."""
    shown = {finalist.page: finalist.passage for finalist in finalists}
    leads = []
    for hit, finalist in zip(hits, finalists, strict=False):
        scored = candidates[hit.page]
        leads.append(Lead(hit.page, finalist.score, shown[hit.page], scored.matches, scored.is_definition))
    return leads

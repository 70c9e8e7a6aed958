"""How well each page answers a query.

Whole pages are scored first, which gives a shortlist. Each page on it then gains the scores of its two best passages.
A title or heading that equals the query, or a passage that quotes it, gains more. The numbers are in `weights.py`.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from frontdesk.content import Corpus, Scope
from frontdesk.search import weights
from frontdesk.search.analysis import name_term
from frontdesk.search.documents import page_label
from frontdesk.search.engine import Clause, Engine
from frontdesk.search.passages import PassageTable
from frontdesk.search.query import Query

_SHORTLIST_PAGES = 30
_FETCHED_PER_PLACE = 3  # how many pages, and then passages, are fetched for each place on the shortlist
_PASSAGES_CHECKED_FOR_QUOTATION = 40

_FIVE_WORDS = re.compile(r"(?:[a-z]\S{0,40} [^a-z]{0,10}){4}[a-z]", re.IGNORECASE)


class ScoredPage(NamedTuple):
    score: float
    passage: int | None  # the page's best passage, or None if it was not among those fetched
    matches: Sequence[tuple[int, float]] = ()  # the page's fetched passages with their scores, best first


class Ranker:
    def __init__(self, corpus: Corpus, engine: Engine, passages: PassageTable, popularity: Sequence[float]) -> None:
        self._corpus = corpus
        self._titles = [page.title.lower() for page in corpus.pages]
        self._engine = engine
        self._passages = passages
        self._popularity = popularity

    def rank(self, query: Query, scope: Scope, limit: int) -> dict[int, ScoredPage]:
        """Return the shortlist, by page number."""
        size = max(_SHORTLIST_PAGES, limit)
        fetched = size * _FETCHED_PER_PLACE
        pages = self._engine.top("pages", _page_clauses(query), scope, fetched)
        popularity_boost = query.unit * weights.POPULARITY_BOOST
        scores = {page: score + popularity_boost * self._popularity[page] for page, score in pages}
        title_boosts = self._title_boosts(query, scores)
        for page, boost in title_boosts.items():
            scores[page] += query.unit * boost
        shortlist = sorted(scores, key=scores.__getitem__, reverse=True)[:size]

        passages = self.top_passages(query, shortlist, fetched)
        unfetched_score = 0.0
        if len(passages) == fetched:
            unfetched_score = weights.UNFETCHED_PASSAGE_SHARE * passages[-1][1]
        matches: dict[int, list[tuple[int, float]]] = {}
        for match in passages:
            matches.setdefault(self._passages.page(match[0]), []).append(match)
        quoting = self._quoting_passages(query, [passage for passage, _ in passages[:_PASSAGES_CHECKED_FOR_QUOTATION]])
        if quoting:
            passages.sort(key=lambda found: found[0] not in quoting)
            for page in set(map(self._passages.page, quoting)):
                scores[page] += query.unit * weights.QUOTATION_BOOST * len(query.text.split())

        best, second_scores = self._two_best_by_page(passages)
        share = weights.SECOND_PASSAGE_SHARE
        candidates = {}
        for page in shortlist:
            shown, best_score = best.get(page, (None, unfetched_score))
            second_score = second_scores.get(page, unfetched_score or best_score / 2)
            # A query that is part of the title asks for the whole page, so show its start.
            if page in title_boosts and f" {query.text.lower()} " in f" {self._titles[page]} ":
                shown = self._passages.first_of_page(page)
            score = scores[page] + (1 - share) * best_score + share * second_score
            candidates[page] = ScoredPage(score, shown, matches.get(page, ()))
        return candidates

    def top_passages(self, query: Query, pages: list[int], limit: int) -> list[tuple[int, float]]:
        """Return the id and score of these pages' best passages, best first."""
        if not pages:
            return []
        scope = (frozenset(map(page_label, pages)),)
        return self._engine.top("passages", _passage_clauses(query), scope, limit)

    def _two_best_by_page(
        self, passages: list[tuple[int, float]]
    ) -> tuple[dict[int, tuple[int, float]], dict[int, float]]:
        """Return each page's first passage in the list with its score, and the score of each page's second."""
        best: dict[int, tuple[int, float]] = {}
        second_scores: dict[int, float] = {}
        for passage, score in passages:
            page = self._passages.page(passage)
            if page not in best:
                best[page] = passage, score
            elif page not in second_scores:
                second_scores[page] = score
        return best, second_scores

    def _title_boosts(self, query: Query, pages: Iterable[int]) -> dict[int, float]:
        """Return the boost of each page whose title holds the whole query. A shorter title gains more."""
        prefixes = [term.prefix for term in query.terms if term.weight > weights.MINOR_TERM]
        if not prefixes:
            return {}
        titles = self._titles
        for prefix in prefixes:
            pages = [page for page in pages if prefix in titles[page]]
        boosts = {}
        for page in pages:
            if query.name and query.name == name_term(titles[page]):
                boosts[page] = weights.EXACT_TITLE_BOOST
            else:
                covered = min(1, len(query.text) / len(titles[page]))
                boosts[page] = weights.TITLE_MATCH_BOOST * query.brevity * covered**2
        return boosts

    def _quoting_passages(self, query: Query, passages: list[int]) -> set[int]:
        """Return the passages that hold the query word for word, as one may hold a pasted error message."""
        # Questions and headings are not quotations, and a few words can match by chance.
        if not passages or query.name or "?" in query.text or not _FIVE_WORDS.search(query.text):
            return set()
        quotation = query.text.strip(" \"'`.").encode(errors="replace").lower()
        quoting = set()
        for passage, markdown in zip(passages, self._engine.texts(passages), strict=True):
            position = markdown.lower().find(quotation)
            # The text of a link describes another page, so it does not count.
            if position >= 0 and not self._is_in_link(passage, position):
                quoting.add(passage)
        return quoting

    def _is_in_link(self, passage: int, position: int) -> bool:
        page, start, _ = self._passages.location(passage)
        earlier_links = self._corpus.structure(page).links(start, start + position)
        return any(link.end > start + position for link in earlier_links)


def _body_factor(query: Query) -> float:
    """Weigh the body far more for two bare keywords, or any title that held one of them would win."""
    if query.stop_words:
        return 1
    return 1 + weights.KEYWORD_BODY_BOOST * query.brevity**6


def _page_clauses(query: Query) -> list[Clause]:
    body_weight = weights.PAGE_BODY * _body_factor(query)
    body = []
    for term in query.terms:
        # A product's name is on many pages, yet it says which of them are meant, so a common term still counts.
        rarity_factor = 1 + weights.ADDED_RARITY / max(term.rarity, weights.MIN_RARITY)
        body.append(("body", term.text, term.weight * body_weight * rarity_factor))
    if not body:
        body = [("body", stop_word, weights.STOP_WORD_TERM) for stop_word in query.stop_words]
    return [
        *body,
        *_name_clauses(query, "body", body_weight * weights.PAGE_HAS_EXACT_HEADING),
        *_term_clauses(query, "title", weights.PAGE_TITLE * query.brevity**2, with_stop_words=True),
        *_term_clauses(query, "summary", weights.PAGE_SUMMARY),
    ]


def _passage_clauses(query: Query) -> list[Clause]:
    body_weight = weights.PASSAGE_BODY * _body_factor(query)
    return [
        *_term_clauses(query, "body", body_weight),
        *_name_clauses(query, "name", body_weight * weights.PASSAGE_HAS_EXACT_HEADING),
        *_term_clauses(query, "heading", weights.PASSAGE_HEADING * query.brevity, with_stop_words=True),
    ]


def _name_clauses(query: Query, field: str, weight: float) -> list[Clause]:
    """Match a heading that equals the query. A long one counts for more, since it seldom matches by chance."""
    if not query.name:
        return []
    return [(field, query.name, weight / query.brevity**3)]


def _term_clauses(query: Query, field: str, weight: float, *, with_stop_words: bool = False) -> list[Clause]:
    clauses = [(field, term.text, term.weight * weight) for term in query.terms]
    # Stop words matter in the shortest queries, such as "for loop" and "with statement".
    if with_stop_words and query.brevity == 1:
        clauses += [(field, stop_word, weights.STOP_WORD_TERM * weight) for stop_word in query.stop_words]
    return clauses

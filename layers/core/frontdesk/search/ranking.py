"""How well each page answers a query.

Whole pages are scored first, which gives a shortlist. Each page on it then gains the scores of its two best passages.
A page that the query names, that defines what it names, or that quotes it gains more. The numbers are in `weights.py`.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from frontdesk.content import Corpus, Scope
from frontdesk.search import weights
from frontdesk.search.documents import page_label
from frontdesk.search.engine import Clause, Engine
from frontdesk.search.lookup import DefinitionFinder
from frontdesk.search.passages import PassageTable
from frontdesk.search.query import Query
from frontdesk.search.titles import TitleTable

_SHORTLIST_PAGES = 22
_PAGES_PER_PLACE = 2  # how many are fetched for each place on the shortlist
_PASSAGES_PER_PLACE = 3
_PASSAGES_CHECKED_FOR_QUOTATION = 40

_FIVE_WORDS = re.compile(r"(?:[a-z]\S{0,40} [^a-z]{0,10}){4}[a-z]", re.IGNORECASE)

Match = tuple[int, float]  # a passage and its score


class ScoredPage(NamedTuple):
    score: float
    passage: int | None  # the passage to show, or None if none of the page's was among those fetched
    matches: Sequence[Match] = ()  # the page's fetched passages, best first
    is_definition: bool = False  # True if the query is a name from code, and the passage defines it


@dataclass(frozen=True)
class Ranker:
    corpus: Corpus
    engine: Engine
    passages: PassageTable
    titles: TitleTable
    definitions: DefinitionFinder
    popularity: Sequence[float]
    shortlist_size: int = _SHORTLIST_PAGES

    def rank(self, query: Query, scope: Scope, limit: int) -> dict[int, ScoredPage]:
        """Return the shortlist, by page number."""
        size = max(self.shortlist_size, limit)
        fetched = size * _PASSAGES_PER_PLACE
        pages = []
        if query.terms:
            pages = self.engine.top("pages", _page_clauses(query), scope, size * _PAGES_PER_PLACE)
        popularity_boost = query.unit * weights.POPULARITY_BOOST
        scores = {page: score + popularity_boost * self.popularity[page] for page, score in pages}
        definitions = self.definitions.find(query, scope, scores)
        for page in definitions:
            scores[page] = scores.get(page, 0) + query.unit * definitions[page].boost
        shortlist = sorted(scores, key=scores.__getitem__, reverse=True)[:size]

        passages = self.top_passages(query, shortlist, fetched)
        unfetched_score = 0.0
        if len(passages) == fetched:
            unfetched_score = weights.UNFETCHED_PASSAGE_SHARE * passages[-1][1]
        matches: dict[int, list[Match]] = {}
        for found in passages:
            matches.setdefault(self.passages.page(found[0]), []).append(found)
        quotations = {}
        if not any(definition.is_main_topic for definition in definitions.values()):  # A heading is not a quotation.
            quotations = self._quotations(query, passages[:_PASSAGES_CHECKED_FOR_QUOTATION])

        title_boosts = self._title_boosts(query, shortlist)
        in_title = f" {query.text.lower()} "
        candidates = {}
        for page in shortlist:
            own = matches.get(page, ())
            score = scores[page] + query.unit * title_boosts[page] + _passage_score(own, unfetched_score)
            shown = own[0][0] if own else None
            definition = definitions.get(page)
            if page in quotations:
                score += query.unit * weights.QUOTATION_BOOST * len(query.text.split())
                shown = quotations[page]
            elif definition and (definition.is_main_topic or not own):
                shown = definition.passage
            elif title_boosts[page] and in_title in f" {self.corpus.pages[page].title.lower()} ":
                shown = self.passages.first_of_page(page)  # A query that is part of the title asks for the whole page.
            candidates[page] = ScoredPage(score, shown, own, definition is not None and definition.is_exact)
        return candidates

    def top_passages(self, query: Query, pages: list[int], limit: int) -> list[Match]:
        """Return these pages' best passages, best first."""
        if not pages or not query.terms:
            return []
        scope = (frozenset(map(page_label, pages)),)
        return self.engine.top("passages", _passage_clauses(query), scope, limit)

    def _title_boosts(self, query: Query, pages: list[int]) -> dict[int, float]:
        """Return how much each page gains from the query's words in its names and in its route's folders."""
        term_weights = {term.text: term.weight for term in query.terms}
        total = sum([term.weight * term.rarity for term in query.terms])
        shares = {term.text: term.weight * term.rarity / total for term in query.terms}
        asked = frozenset(shares)
        boosts = {}
        for page in pages:
            folders, names = self.titles.terms(page)
            best_match = 0.0
            for name in names:
                shared = name & asked
                if shared:
                    # "Modal props" names the page "Modal" well, though it has a word more.
                    share_of_query = sum(map(shares.__getitem__, shared))
                    match = math.sqrt(share_of_query) * (len(shared) / len(name)) ** weights.TITLE_SHARE_EXPONENT
                    best_match = max(best_match, match)
            boosts[page] = weights.TITLE_BOOST * query.brevity**2 * best_match
            for term in folders & asked:
                boosts[page] += weights.FOLDER_BOOST * term_weights[term]
        return boosts

    def _quotations(self, query: Query, matches: list[Match]) -> dict[int, int]:
        """Return each page's best passage that holds the query word for word, as one may hold a pasted error."""
        # Questions are not quotations, and a few words can match by chance.
        if not matches or "?" in query.text or not _FIVE_WORDS.search(query.text):
            return {}
        quotation = query.text.strip(" \"'`.").encode(errors="replace").lower()
        passages = [passage for passage, _ in matches]
        found: dict[int, int] = {}
        for passage, markdown in zip(passages, self.engine.texts(passages), strict=True):
            position = markdown.lower().find(quotation)
            # The text of a link describes another page, so it does not count.
            if position >= 0 and not self._is_in_link(passage, position):
                found.setdefault(self.passages.page(passage), passage)
        return found

    def _is_in_link(self, passage: int, position: int) -> bool:
        page, start, _ = self.passages.location(passage)
        earlier_links = self.corpus.structure(page).links(start, start + position)
        return any(link.end > start + position for link in earlier_links)


def _passage_score(matches: Sequence[Match], unfetched_score: float) -> float:
    """Return what a page gains from its two best passages."""
    if not matches:
        return unfetched_score
    best = matches[0][1]
    second = unfetched_score or best / 2
    if len(matches) > 1:
        second = matches[1][1]
    return best + weights.SECOND_PASSAGE_SHARE * (second - best)


def _body_factor(query: Query) -> float:
    """Weigh the body far more for two bare keywords, or any title that held one of them would win."""
    if not query.is_keywords:
        return 1
    return 1 + weights.KEYWORD_BODY_BOOST * query.brevity**6


def _page_clauses(query: Query) -> list[Clause]:
    body_weight = weights.PAGE_BODY * _body_factor(query)
    body = []
    for term in query.terms + query.variants:
        # A product's name is on many pages, yet it says which of them are meant, so a common term still counts.
        rarity_factor = 1 + weights.ADDED_RARITY / max(term.rarity, weights.MIN_RARITY)
        body.append(("body", term.text, term.weight * body_weight * rarity_factor))
    return [
        *body,
        *_term_clauses(query, "title", weights.PAGE_TITLE * query.brevity**2),
        *_term_clauses(query, "summary", weights.PAGE_SUMMARY),
    ]


def _passage_clauses(query: Query) -> list[Clause]:
    return [
        *_term_clauses(query, "body", weights.PASSAGE_BODY * _body_factor(query)),
        *_term_clauses(query, "heading", weights.PASSAGE_HEADING * query.brevity),
    ]


def _term_clauses(query: Query, field: str, weight: float) -> list[Clause]:
    return [(field, term.text, term.weight * weight) for term in query.terms + query.variants]

"""Choosing the `content` of a reply's hits: the passages that most likely answer the query, within a budget."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from frontdesk.search.folding import fold_text
from frontdesk.search.passages import PassageTable
from frontdesk.search.pieces import Piece, PieceReader, join_pieces
from frontdesk.search.query import Query

# A passage's likelihood is its page's times its own within that page. The best passage of the best page has 1.
_PAGE_EXPONENT = 1.1  # A page that scores n units below the best is (1 + n) to this power times less likely.
_PASSAGE_EXPONENT = 5  # applied to a passage's score as a share of its page's best
_OTHER_PASSAGE = 0.6  # a factor for every passage but the one that the hit shows
_NEXT_IN_SECTION = 0.6  # for the passage after the one shown, in the same section or a subsection
_NEXT_SECTION = 0.2
_PREVIOUS_IN_SECTION = 0.25
_PAGE_OPENING = 0.2
_HALVING_BYTES = 1500  # A following passage's likelihood halves over this distance.
_SHORT_PAGE_BYTES = 3000
_TOP_BYTES = 100
_MIN_LIKELIHOOD = 0.12

_MAX_PAGES = 5
_MAX_MATCHES = 4  # for each page
_MAX_FOLLOWING = 12
_MAX_TERMS = 6
_FETCHED_AT_ONCE = 12
_TOLERANCE = 1.4  # A passage that is less than this many times its share is not cut.
_MIN_ROOM = 350  # characters
_ROOM_FOR_MISSING_TERMS = 1000
_GENEROSITY = 2  # A passage may take this many times its share of the likelihood, as a share of the budget.
_FIELD_SIZE = len(',"content":""[…]')


Candidate = tuple[float, int]  # a likelihood and a passage


class Lead(NamedTuple):
    """What ranking found on one hit's page."""

    page: int
    score: float
    shown: int  # the passage that the excerpt is from
    matches: Sequence[tuple[int, float]]  # passages and their scores, best first
    is_definition: bool  # True if the shown passage defines the name that was asked for


@dataclass(frozen=True)
class ContentChooser:
    reader: PieceReader
    table: PassageTable
    query: Query
    leads: list[Lead]  # best first

    def choose(self, budget: int) -> dict[int, str]:
        """Return Markdown by page number. As `content` fields in JSON, all of it takes at most `budget` characters."""
        if budget < _MIN_ROOM:
            return {}
        candidates = self._candidates()
        held_back = 0
        if len({self.table.page(passage) for _, passage in candidates}) == 1:
            held_back = max(budget - _SHORT_PAGE_BYTES, 0) // 2  # One page is clearly it, so less is needed.
        chosen: dict[int, list[Piece]] = defaultdict(list)
        budget = self._take(candidates, chosen, budget - held_back) + held_back
        if budget >= _MIN_ROOM:
            self._take(self._for_missing_terms(chosen), chosen, min(budget, _ROOM_FOR_MISSING_TERMS))
        return {page: join_pieces(pieces, self.reader.structure(page)) for page, pieces in chosen.items()}

    def _take(self, candidates: list[Candidate], chosen: dict[int, list[Piece]], budget: int) -> int:
        """Add a piece of each candidate to `chosen` while there is room, and return the budget that is left."""
        reader = self.reader
        reader.fetch([passage for _, passage in candidates[:_FETCHED_AT_ONCE]])
        remaining_likelihood = sum([likelihood for likelihood, _ in candidates])
        terms = [(term.prefix, term.weight * term.rarity) for term in self.query.terms[:_MAX_TERMS]]
        for likelihood, passage in candidates:
            if budget < _MIN_ROOM:
                break
            pieces = chosen[self.table.page(passage)]
            overhead = 0 if pieces else _FIELD_SIZE
            share = round(budget * _GENEROSITY * likelihood / remaining_likelihood)
            remaining_likelihood -= likelihood
            piece = reader.whole(passage, pieces)
            if piece is None:
                continue
            size = piece.size()
            available = budget - overhead
            room = min(max(share, 2 * _MIN_ROOM), available)
            if size > min(room * _TOLERANCE, available):
                # If its best block alone is over its share, the passage is taken whole or not at all.
                piece = reader.best_part(passage, piece, room, terms) or piece
                size = piece.size()
            if size <= available:
                pieces.append(piece)
                budget -= size + overhead
            elif not any(chosen.values()):
                break  # In place of the best passage, a lesser one would look like the answer.
        return budget

    def _for_missing_terms(self, chosen: dict[int, list[Piece]]) -> list[Candidate]:
        """Return a lower hit's passage if it has a word that the content lacks, since a question may have two parts."""
        text = fold_text(" ".join([piece.body for pieces in chosen.values() for piece in pieces]))
        words = [term.prefix for term in self.query.terms[:_MAX_TERMS] if term.weight >= 1]
        missing = [word for word in words if word not in text]
        if not missing:
            return []
        passages = [lead.shown for lead in self.leads[:_MAX_PAGES] if lead.page not in chosen]
        for passage, markdown in zip(passages, self.reader.fetch(passages), strict=True):
            text = fold_text(markdown.decode())
            if any(word in text for word in missing):
                return [(_MIN_LIKELIHOOD, passage)]
        return []

    def _candidates(self) -> list[Candidate]:
        """Return the passages that are worth showing, the likeliest first."""
        candidates = []
        best_score = self.leads[0].score
        leads = self.leads[:_MAX_PAGES]
        if leads[0].is_definition:  # What only mentions the name is not wanted, on this page or on another.
            leads = [lead._replace(matches=()) for lead in leads if lead.is_definition]
        for lead in leads:
            page_likelihood = (1 + max(best_score - lead.score, 0) / self.query.unit) ** -_PAGE_EXPONENT
            if page_likelihood >= _MIN_LIKELIHOOD:
                found = self._passages_of(lead, _MIN_LIKELIHOOD / page_likelihood)
                candidates += [(page_likelihood * likelihood, passage) for passage, likelihood in found.items()]
        candidates.sort(key=lambda candidate: (-round(candidate[0], 3), candidate[1]))  # Engines round differently.
        return candidates

    def _passages_of(self, lead: Lead, minimum: float) -> dict[int, float]:
        """Return the likelihood of a page's matching passages, and of those around the one that the hit shows."""
        table = self.table
        found = {}
        for passage, score in lead.matches[:_MAX_MATCHES]:
            best_score = max(lead.matches[0][1], score)
            found[passage] = _OTHER_PASSAGE * (score / best_score) ** _PASSAGE_EXPONENT
        found[lead.shown] = 1
        if minimum <= _PAGE_OPENING and not lead.is_definition:
            opening = table.first_of_page(lead.page)
            found[opening] = max(found.get(opening, 0), _PAGE_OPENING)

        level = table.level(lead.shown)
        section = table.heading_and_anchor(lead.shown)
        _, shown_start, _ = table.location(lead.shown)
        previous = lead.shown - 1
        if shown_start > 0 and table.page(previous) == lead.page and table.heading_and_anchor(previous) == section:
            found[previous] = max(found.get(previous, 0), _PREVIOUS_IN_SECTION)

        factor = _NEXT_IN_SECTION
        # A short page is about one thing, and a match at the top of a page is about all of it.
        wants_section = (
            shown_start > _TOP_BYTES and self.reader.structure(lead.page).last_block_end() > _SHORT_PAGE_BYTES
        )
        for passage in range(lead.shown + 1, min(lead.shown + _MAX_FOLLOWING, len(table))):
            page, start, _ = table.location(passage)
            if wants_section and table.level(passage) <= level and table.heading_and_anchor(passage) != section:
                factor = _NEXT_SECTION
                wants_section = False
            likelihood = factor * 0.5 ** ((start - shown_start) / _HALVING_BYTES)
            if page != lead.page or likelihood < minimum:
                break
            found[passage] = max(found.get(passage, 0), likelihood)
        return {passage: likelihood for passage, likelihood in found.items() if likelihood >= minimum}

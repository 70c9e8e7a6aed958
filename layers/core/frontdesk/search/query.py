"""Parsing a query: which terms it asks for, and how much each one counts."""

import math
import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from frontdesk.search import weights
from frontdesk.search.analysis import STOP_WORDS, TermGroup, analyse, name_term, stem
from frontdesk.search.engine import Engine
from frontdesk.search.spelling import Speller, is_correctable

# These bound the work that any query can cause.
MAX_QUERY_LENGTH = 4000  # Half is taken from each end, since a pasted trace names its error at one or the other.
_MAX_TERMS_LOOKED_UP = 500
_MAX_TERMS = 40
_MAX_CORRECTED_LENGTH = 300  # A longer query is pasted text, whose unknown words are names and not typos.
_MAX_CORRECTED_WORDS = 3
_MAX_WORDS_TO_JOIN = 4

# The stack frames of Python, JavaScript, Java and .NET. Their paths and numbers would outweigh the error.
_STACK_FRAME = re.compile(r'^[ \t]+(?:File "[^"\n]*", line \d.*|at .*(?:\d|\)))\r?$\n?', re.MULTILINE)


class Term(NamedTuple):
    text: str
    weight: float
    rarity: float  # BM25's inverse document frequency among pages
    prefix: str  # what every form of the word starts with: "retr" for "retry" and "retries"


class Query(NamedTuple):
    text: str  # after spelling correction
    terms: list[Term]  # only those that some page holds, by falling weight times rarity
    stop_words: list[str]  # as terms
    name: str  # the whole query as one term if some heading equals it, else empty
    corrected: bool
    shortened: bool
    brevity: float  # 1 for one or two words, falling toward 0 for a long question
    unit: float  # roughly how far apart the BM25 scores of good pages lie; boosts are multiples of it
    unknown_weight: float  # the summed weight of the terms that no page holds


class QueryParser:
    def __init__(self, engine: Engine, speller: Speller, page_count: int) -> None:
        self._engine = engine
        self._speller = speller
        self._page_count = page_count

    def parse(self, text: str) -> Query:
        if "\n" in text:
            text = _STACK_FRAME.sub("", text).strip() or text
        shortened = len(text) > MAX_QUERY_LENGTH
        text = unicodedata.normalize("NFKC", _shorten(text))
        text = _shorten(text)  # Normalising can lengthen the text: one ligature stands for 18 letters.

        groups = analyse(text)
        term_weights = _term_weights(text, groups)
        name = name_term(text)
        page_counts = self._page_counts([*term_weights, name])

        corrected = text
        if len(text) <= _MAX_CORRECTED_LENGTH:
            corrected = self._correct(text, _unknown_words(groups, page_counts))
        if corrected != text:
            groups = analyse(corrected)
            term_weights = _term_weights(corrected, groups)
            for new_term in term_weights.keys() - page_counts.keys():
                term_weights[new_term] *= weights.CORRECTED_TERM
            name = name_term(corrected)
            page_counts = self._page_counts([*term_weights, name])

        if not page_counts.pop(name) or name == name_term(""):
            name = ""
        terms = self._best_terms(term_weights, page_counts)
        stop_words = dict.fromkeys(stems[0] for role, _, stems in groups if role == "stop word")
        return Query(
            text=corrected,
            terms=terms,
            stop_words=list(stop_words)[:_MAX_TERMS],
            name=name,
            corrected=corrected != text,
            shortened=shortened,
            brevity=2 / max(2, sum([term.weight for term in terms])),
            unit=math.sqrt(2 + sum([term.weight * term.rarity for term in terms])),
            unknown_weight=sum([term_weights[term] for term, count in page_counts.items() if not count]),
        )

    def _best_terms(self, term_weights: dict[str, float], page_counts: dict[str, int]) -> list[Term]:
        terms = []
        for text, count in page_counts.items():
            if count:
                rarity = math.log1p((self._page_count - count + 0.5) / (count + 0.5))
                terms.append(Term(text, term_weights[text], rarity, _common_prefix(text)))
        terms.sort(key=lambda term: -term.weight * term.rarity)
        return terms[:_MAX_TERMS]

    def _page_counts(self, terms: Iterable[str]) -> dict[str, int]:
        """Return how many pages hold each term. Of too many terms, only the first and the last are looked up."""
        wanted = list(terms)
        if len(wanted) > _MAX_TERMS_LOOKED_UP:
            half = _MAX_TERMS_LOOKED_UP // 2
            wanted = wanted[:half] + wanted[-half:]
        return dict(zip(wanted, self._engine.frequencies(wanted), strict=True))

    def _correct(self, text: str, unknown_words: list[str]) -> str:
        for word in unknown_words[:_MAX_CORRECTED_WORDS]:
            correction = self._best_correction(word.lower())
            if not correction:
                continue
            if word.istitle():
                correction = correction.capitalize()
            pattern = f"{word}(?![a-z])"
            if not word[0].isupper():  # A capital may follow a letter, as in "maxRetreis".
                pattern = f"(?<![A-Za-z]){pattern}"
            text = re.sub(pattern, correction, text)
        return text

    def _best_correction(self, word: str) -> str | None:
        """Prefer a stop word, then a word with the same first letter, then the word that is on the most pages."""
        candidates = self._speller.candidates(word)
        stop_words = STOP_WORDS.intersection(candidates)
        if stop_words:
            return max(sorted(stop_words), key=len)
        stems = {candidate: list(map(stem, candidate.split())) for candidate in candidates}
        counts = self._page_counts({term for terms in stems.values() for term in terms})
        pages = {candidate: min(counts[term] for term in terms) for candidate, terms in stems.items()}

        def likelihood(candidate: str) -> tuple[bool, int, int]:
            return candidate[0] == word[0], pages[candidate], -len(candidate)

        return max((candidate for candidate in pages if pages[candidate]), key=likelihood, default=None)


def _common_prefix(term: str) -> str:
    """Drop the last letter of a stem where the word's forms differ in it: "retri" is the stem of "retry"."""
    if len(term) > 3 and term[-1] in "ie":
        return term[:-1]
    return term


def _shorten(text: str) -> str:
    if len(text) <= MAX_QUERY_LENGTH:
        return text
    half = MAX_QUERY_LENGTH // 2
    return f"{text[:half]} {text[1 - half :]}"


def _term_weights(text: str, groups: list[TermGroup]) -> dict[str, float]:
    found: dict[str, float] = {}
    for role, _, terms in groups:
        if role == "stop word":
            continue
        weight = weights.TERM_BY_ROLE[role]
        for term in terms:
            before = found.get(term, 0)
            repeated = min(before + weights.REPEATED_TERM * weight, 2 * weight)
            found[term] = max(weight, before, repeated)
    if len(text.split()) == 1:  # A query of one identifier asks for that identifier, more than for the words in it.
        for role, _, terms in groups:
            if role in ("identifier", "member"):
                found[terms[0]] = weights.LONE_IDENTIFIER_TERM
    if len(groups) <= _MAX_WORDS_TO_JOIN:
        for (first_role, first, _), (second_role, second, _) in pairwise(groups):
            if first_role == second_role == "word":
                found.setdefault(stem(first[0] + second[0]), weights.JOINED_TERM)
    return found


def _unknown_words(groups: list[TermGroup], page_counts: dict[str, int]) -> list[str]:
    """Return the words that no page holds. The parts of an identifier that some page holds are not unknown."""
    unknown = []
    for index, (role, words, terms) in enumerate(groups):
        if role == "part":
            _, _, [identifier] = groups[index + 1]  # An identifier's group follows that of its parts.
            if page_counts.get(identifier):
                continue
        elif role != "word":
            continue
        unknown += [word for word, term in zip(words, terms, strict=True) if page_counts.get(term) == 0]
    return [word for word in dict.fromkeys(unknown) if is_correctable(word)]

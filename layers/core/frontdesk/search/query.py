"""Parsing a query: which terms it asks for, and how much each one counts."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from frontdesk.search import compounds, weights
from frontdesk.search.analysis import TermGroup, analyse
from frontdesk.search.code_terms import KEYWORD_MARK, keyword_term, operators
from frontdesk.search.compounds import CompoundList
from frontdesk.search.engine import Engine
from frontdesk.search.languages import ENGLISH, STOP_WORDS, Language
from frontdesk.search.spelling import Speller, is_correctable, is_real_word

# These bound the work that any query can cause.
MAX_QUERY_LENGTH = 4000  # Half is taken from each end, since a pasted trace names its error at one or the other.
_MAX_TERMS_LOOKED_UP = 500
_MAX_TERMS = 40
_MAX_VARIANTS = 30
_MAX_TYPED_LENGTH = 300  # A longer query is pasted text, whose unknown words are names and not typos.
_MAX_CORRECTED_WORDS = 3
_MAX_WORDS_TO_JOIN = 4
_MAX_WORDS_AROUND_A_SIGN = 2  # In a longer query, a lone sign is punctuation.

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
    variants: list[Term]  # other spellings of the same words, and compounds of them
    is_keywords: bool  # False if it has stop words, as a question does, or if its script does not show them
    corrected: bool
    shortened: bool
    brevity: float  # 1 for one or two words, falling toward 0 for a long question
    unit: float  # roughly how far apart the BM25 scores of good pages lie; boosts are multiples of it
    unknown_weight: float  # the summed weight of the terms that no page holds


class _Reading(NamedTuple):
    """A text's terms, and what the index knows of them."""

    groups: list[TermGroup]
    term_weights: dict[str, float]
    variants: dict[str, list[str]]  # by the term that they stand in for, and only those that some page holds
    page_counts: dict[str, int]

    def is_unknown(self, term: str) -> bool:
        return self.page_counts.get(term) == 0 and not self.variants.get(term)


class QueryParser:
    def __init__(self, engine: Engine, speller: Speller, compound_list: CompoundList, page_count: int) -> None:
        self._engine = engine
        self._speller = speller
        self._compounds = compound_list
        self._page_count = page_count

    def parse(self, text: str, languages: Sequence[Language] = (ENGLISH,)) -> Query:
        """The query is read in the first language. The others are those of other pages that it should find."""
        if "\n" in text:
            text = _STACK_FRAME.sub("", text).strip() or text
        shortened = len(text) > MAX_QUERY_LENGTH
        text = unicodedata.normalize("NFKC", _shorten(text))
        text = _shorten(text)  # Normalising can lengthen the text: one ligature stands for 18 letters.

        reading = self._read(text, languages)
        corrected = text
        if len(text) <= _MAX_TYPED_LENGTH:
            corrected = self._correct(text, _unknown_words(reading), languages)
        if corrected != text:
            typed_terms = reading.term_weights.keys()
            reading = self._read(corrected, languages)
            for new_term in reading.term_weights.keys() - typed_terms:
                reading.term_weights[new_term] *= weights.CORRECTED_TERM

        terms, variants = self._known_terms(reading)
        return Query(
            text=corrected,
            terms=terms,
            variants=variants,
            is_keywords=all(role not in ("stop word", "pair") for role, _, _ in reading.groups),
            corrected=corrected != text,
            shortened=shortened,
            brevity=2 / max(2, sum([term.weight for term in terms])),
            unit=math.sqrt(2 + sum([term.weight * term.rarity for term in terms])),
            unknown_weight=sum([weight for term, weight in reading.term_weights.items() if reading.is_unknown(term)]),
        )

    def _read(self, text: str, languages: Sequence[Language]) -> _Reading:
        groups = _with_stop_words_of(languages[0], analyse(text, languages[0]))
        term_weights = _term_weights(text, groups, languages[0])
        variants = {}
        if len(text) <= _MAX_TYPED_LENGTH:
            variants = self._variants(groups, languages)
        page_counts = self._page_counts([*term_weights, *[term for terms in variants.values() for term in terms]])
        known = {term: list(filter(page_counts.get, others)) for term, others in variants.items()}
        return _Reading(groups, term_weights, known, page_counts)

    def _variants(self, groups: list[TermGroup], languages: Sequence[Language]) -> dict[str, list[str]]:
        variants: dict[str, list[str]] = {}
        for role, words, terms in groups:
            if role == "variant":
                variants.setdefault(words[0], []).extend(terms)
            elif role == "word":
                others = languages[0].related_terms(words[0])
                for language in languages[1:]:
                    others += language.stems(words[0])
                if languages[0].has_compounds:
                    others += tuple(self._compounds.containing(terms[0]))
                if others:
                    variants.setdefault(terms[0], []).extend(others)
        return variants

    def _known_terms(self, reading: _Reading) -> tuple[list[Term], list[Term]]:
        """Return the terms and the variants. A term that no page holds gives its place to its first variant."""
        terms = {}
        variants = {}
        for text, weight in reading.term_weights.items():
            others = reading.variants.get(text, ())
            if not reading.page_counts.get(text):
                if not others:
                    continue
                text, *others = others
            terms[text] = self._term(text, weight, reading.page_counts[text])
            for other in others:
                variants[other] = self._term(other, weight * weights.VARIANT_TERM, reading.page_counts[other])
        best = sorted(terms.values(), key=lambda term: -term.weight * term.rarity)[:_MAX_TERMS]
        return best, [variant for text, variant in variants.items() if text not in terms][:_MAX_VARIANTS]

    def _term(self, text: str, weight: float, page_count: int) -> Term:
        rarity = math.log1p((self._page_count - page_count + 0.5) / (page_count + 0.5))
        return Term(text, weight, rarity, _common_prefix(text))

    def _page_counts(self, terms: Iterable[str]) -> dict[str, int]:
        """Return how many pages hold each term. Of too many terms, only the first and the last are looked up."""
        wanted = list(terms)
        if len(wanted) > _MAX_TERMS_LOOKED_UP:
            half = _MAX_TERMS_LOOKED_UP // 2
            wanted = wanted[:half] + wanted[-half:]
        return dict(zip(wanted, self._engine.frequencies(wanted), strict=True))

    def _correct(self, text: str, unknown_words: list[str], languages: Sequence[Language]) -> str:
        for word in unknown_words[:_MAX_CORRECTED_WORDS]:
            correction = self._best_correction(word.lower(), languages)
            if not correction:
                continue
            if word.istitle():
                correction = correction.capitalize()
            pattern = f"{word}(?![a-z])"
            if not word[0].isupper():  # A capital may follow a letter, as in "maxRetreis".
                pattern = f"(?<![A-Za-z]){pattern}"
            text = re.sub(pattern, correction, text)
        return text

    def _best_correction(self, word: str, languages: Sequence[Language]) -> str | None:
        """Prefer a stop word, then a word with the same first letter, then the word that is on the most pages."""
        language = languages[0]
        candidates = []
        if is_correctable(word):
            candidates = self._speller.candidates(word)
        if candidates and is_real_word(word, language):
            candidates = []
        stop_words = STOP_WORDS.intersection(candidates)
        if stop_words:
            return max(sorted(stop_words), key=len)
        if language.has_compounds:
            candidates += compounds.splits(word)
        if not candidates:
            return None
        stems = {candidate: list(map(language.stem, candidate.split())) for candidate in candidates}
        counts = self._page_counts({term for terms in stems.values() for term in terms})
        pages = {candidate: min(counts.get(term, 0) for term in terms) for candidate, terms in stems.items()}

        def likelihood(candidate: str) -> tuple[bool, int, int]:
            return candidate[0] == word[0], pages[candidate], -len(candidate)

        return max((candidate for candidate in pages if pages[candidate]), key=likelihood, default=None)


def _common_prefix(term: str) -> str:
    """Drop the last letter of a stem where the word's forms differ in it: "retri" is the stem of "retry"."""
    if term.startswith(KEYWORD_MARK):
        return term.removeprefix(KEYWORD_MARK)
    if len(term) > 3 and term[-1] in "ie":
        return term[:-1]
    return term


def _shorten(text: str) -> str:
    if len(text) <= MAX_QUERY_LENGTH:
        return text
    half = MAX_QUERY_LENGTH // 2
    return f"{text[:half]} {text[1 - half :]}"


def _with_stop_words_of(language: Language, groups: list[TermGroup]) -> list[TermGroup]:
    """Mark the language's own stop words, unless the query has no other words."""
    if language is ENGLISH:
        return groups
    marked: list[TermGroup] = []
    for role, words, terms in groups:
        if role == "word" and language.is_stop_word(words[0]):
            role = "stop word"
        marked.append((role, words, terms))
    if all(role in ("stop word", "variant") for role, _, _ in marked):
        return groups
    return marked


def _term_weights(text: str, groups: list[TermGroup], language: Language) -> dict[str, float]:
    found: dict[str, float] = {}
    for role, _, terms in groups:
        if role in ("stop word", "variant"):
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
    code_weights = _code_weights(text, groups, has_other_terms=bool(found))
    if len(groups) <= _MAX_WORDS_TO_JOIN:
        for (first_role, first, _), (second_role, second, _) in pairwise(groups):
            if first_role == second_role == "word":
                found.setdefault(language.joined_stems([first[0], second[0]])[0], weights.JOINED_TERM)
    return code_weights | found


def _code_weights(text: str, groups: list[TermGroup], *, has_other_terms: bool) -> dict[str, float]:
    """Return the weights of the query's operators, and of those of its stop words that may be keywords."""
    if len(text) > _MAX_TYPED_LENGTH:
        return {}
    is_short = len(text.split()) <= _MAX_WORDS_AROUND_A_SIGN
    found = {}
    for operator in operators(text):
        if len(operator) > 1 or is_short or f"`{operator}`" in text:
            found[operator] = weights.TERM_BY_ROLE["keyword"]
    for role, words, _ in groups:
        if role != "stop word" or words[0].lower() not in STOP_WORDS:
            continue
        if not has_other_terms or f"`{words[0]}`" in text:
            found[keyword_term(words[0])] = weights.TERM_BY_ROLE["keyword"]
        elif is_short:  # As in "for loop" and "with statement".
            found[keyword_term(words[0])] = weights.POSSIBLE_KEYWORD_TERM
    return found


def _unknown_words(reading: _Reading) -> list[str]:
    """Return the words that no page holds. The parts of an identifier that some page holds are not unknown."""
    unknown = []
    for index, (role, words, terms) in enumerate(reading.groups):
        if role == "part":
            _, _, [identifier] = reading.groups[index + 1]  # An identifier's group follows that of its parts.
            if reading.page_counts.get(identifier):
                continue
        elif role != "word":
            continue
        unknown += [word for word, term in zip(words, terms, strict=True) if reading.is_unknown(term)]
    return [word for word in dict.fromkeys(unknown) if word.isalpha()]

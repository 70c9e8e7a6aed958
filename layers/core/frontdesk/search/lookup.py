"""Finding the passages that define what a query names."""

import math
from collections.abc import Container, Iterator
from typing import NamedTuple

from frontdesk.content import Scope
from frontdesk.search import weights
from frontdesk.search.names import MAX_LENGTH, Name, NameTable, endpoint, looks_like_code, loose_name
from frontdesk.search.page_labels import PageLabels
from frontdesk.search.passages import PassageTable
from frontdesk.search.query import Query

_MAX_PASSAGES = 300  # A name that more passages have, such as "Examples", tells nothing.
_MAX_PAGES_ADDED = 30
_MAX_SYMBOLS = 3
_MAIN_TOPIC_BREVITY = 0.45  # This allows a symbol about two more words.
_QUOTES_AND_PUNCTUATION = "`'\"“”‘’,;:?!"


class Definition(NamedTuple):
    boost: float  # in units
    passage: int
    is_main_topic: bool  # False if the name is one of many words in the query
    is_exact: bool  # True if the whole query is a name from code, and a title or heading defines it


class _Lookup(NamedTuple):
    name: Name
    boost: float
    is_main_topic: bool = True
    is_exact: bool = False


class DefinitionFinder:
    def __init__(self, names: NameTable, passages: PassageTable, labels: PageLabels) -> None:
        self._names = names
        self._passages = passages
        self._labels = labels

    def find(self, query: Query, scope: Scope, in_scope: Container[int]) -> dict[int, Definition]:
        """Return the best definition on each page that has one. The pages `in_scope` need no check."""
        found: dict[int, Definition] = {}
        for lookup in _lookups(query):
            named = self._names.passages(lookup.name, _MAX_PASSAGES)
            if not named:
                continue
            passages = self._first_on_each_page(named, scope, in_scope)
            boost = lookup.boost
            if passages and not lookup.is_exact:  # A name says less when many pages have it.
                boost /= math.sqrt(len(passages))
            for page, passage in passages.items():
                definition = Definition(boost, passage, lookup.is_main_topic, lookup.is_exact)
                if page not in found or definition.boost > found[page].boost:
                    found[page] = definition
        return found

    def _first_on_each_page(self, passages: list[int], scope: Scope, in_scope: Container[int]) -> dict[int, int]:
        first = {}
        for passage in reversed(passages):
            first[self._passages.page(passage)] = passage
        others = [page for page in first if page not in in_scope]
        for page in others:
            if len(others) > _MAX_PAGES_ADDED or not self._labels.is_in_scope(page, scope):
                del first[page]
        return first


def _lookups(query: Query) -> Iterator[_Lookup]:
    """Yield each name that the query may ask for."""
    text = query.text.strip()
    if len(text) > MAX_LENGTH or not text:
        return
    words = text.split()
    whole = _symbol(text)
    route = endpoint(whole)
    if route or (len(words) == 1 and (looks_like_code(whole) or text.endswith("()"))):
        for name in _names_of(route or whole):
            yield _Lookup(name, weights.LONE_SYMBOL_BOOSTS[name[0]], is_exact=name[0] != "item")
        return
    for name in _names_of(whole):
        yield _Lookup(name, weights.NAME_BOOSTS[name[0]])

    symbols = list(filter(looks_like_code, map(_symbol, words)))
    factor = weights.SYMBOL_AMONG_WORDS_FACTOR * query.brevity
    for symbol in symbols[:_MAX_SYMBOLS]:
        for name in _names_of(symbol):
            yield _Lookup(name, weights.NAME_BOOSTS[name[0]] * factor, query.brevity >= _MAIN_TOPIC_BREVITY)
    # Any of a few keywords may be a symbol, as in "port setting".
    if query.is_keywords and 1 < len(words) <= _MAX_SYMBOLS:
        for word in words:
            yield _Lookup(("symbol", word), weights.NAME_BOOSTS["symbol"] * factor, is_main_topic=False)


def _symbol(word: str) -> str:
    return word.strip(_QUOTES_AND_PUNCTUATION).removesuffix("()") or word


def _names_of(symbol: str) -> list[Name]:
    loose = loose_name(symbol)
    names: list[Name] = [("title", loose), ("heading", loose), ("item", loose)]
    if " " not in symbol or endpoint(symbol):
        names += [("symbol", symbol), ("member", symbol)]
    return names

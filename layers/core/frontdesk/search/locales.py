"""Choosing the locale that a query is searched in, so that a translated page appears once."""

from array import array
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from pathlib import Path
from zlib import crc32

from frontdesk.content import Page, Scope
from frontdesk.search.analysis import analyse
from frontdesk.search.compounds import CompoundList
from frontdesk.search.languages import Language, language_of
from frontdesk.search.query import Query, QueryParser
from frontdesk.search.translations import preferred_label, site_locales, without_locale

_FILE = "vocabularies.bin"
_SAMPLE_LENGTH = 200  # of a query, to tell its language by


def write_vocabularies(terms_by_locale: Mapping[str, set[str]], folder: Path) -> None:
    keys = [_key(locale, term) for locale, terms in terms_by_locale.items() for term in terms]
    (folder / _FILE).write_bytes(array("I", sorted(keys)))


class LocaleChooser:
    """Reads a query in the locale that was asked for, or else in the one that it is written in."""

    def __init__(self, folder: Path, parser: QueryParser, compound_list: CompoundList, pages: Sequence[Page]) -> None:
        self._vocabularies = array("I", (folder / _FILE).read_bytes())
        self._parser = parser
        self._compounds = compound_list
        self._locales = site_locales(pages) or ["en"]

    def parse(self, text: str, scope: Scope) -> tuple[Query, Scope]:
        """Return the query, and the scope with only one translation of each page left in it."""
        locale = self._locales[0] if len(self._locales) == 1 else self._locale_in(scope)
        if locale:
            return self._parse_in(locale, text), scope
        locale = self._locale_of(text)
        query = self._parse_in(locale, text)
        if query.corrected:  # A misspelt word is in no locale, but its correction is.
            locale = self._locale_of(query.text)
            query = self._parse_in(locale, text)
        return query, (*scope, frozenset({preferred_label(locale)}))

    def _parse_in(self, locale: str, text: str) -> Query:
        # Pages that have no translation are shown in the default locale.
        return self._parser.parse(text, [*dict.fromkeys([language_of(locale), language_of(self._locales[0])])])

    def _locale_in(self, scope: Scope) -> str | None:
        """Return the locale that the scope asks for, by name or by its folder."""
        labels = [label.partition("=") for clause in scope for label in clause]
        for name, _, value in labels:
            if name == "locale":
                return value
        for name, _, folder in labels:
            for locale in self._locales:
                if name == "under" and without_locale(folder, locale) != folder:
                    return locale
        return None

    def _locale_of(self, text: str) -> str:
        """Return the locale whose pages have the most of the text's words. The default wins a tie."""
        sample = text[:_SAMPLE_LENGTH]
        return max(self._locales, key=lambda locale: self._known_words(sample, locale))

    def _known_words(self, text: str, locale: str) -> int:
        language = language_of(locale)
        count = 0
        for role, words, terms in analyse(text, language):
            if role == "word":
                count += any(self._has(locale, term) for term in self._readings(words[0], language))
            elif role in ("character", "pair"):
                count += sum(self._has(locale, term) for term in terms)
        return count

    def _readings(self, word: str, language: Language) -> list[str]:
        terms = [*language.stems(word), *language.related_terms(word)]
        if language.has_compounds:
            terms += self._compounds.containing(terms[0])
        return terms

    def _has(self, locale: str, term: str) -> bool:
        key = _key(locale, term)
        position = bisect_left(self._vocabularies, key)
        return position < len(self._vocabularies) and self._vocabularies[position] == key


def _key(locale: str, term: str) -> int:
    return crc32(f"{locale} {term}".encode())

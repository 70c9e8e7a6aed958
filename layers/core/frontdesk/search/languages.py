"""Reducing the forms of a word to one term.

A word in the Latin script is stemmed by its page's locale, and as English if there is no stemmer for that. Any other
script says which stemmer to use, so it needs no locale.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

import tantivy

from frontdesk.search.folding import fold, lower

STOP_WORDS = frozenset(
    """a about also am an and any are as at be been being but by can could did do does for from had has have he how i
    if in into is it its may me might must my of on or our s shall she should so such t than that the their them then
    there these they this those to was we were what when where whether which who whom why will with would you your
    """.split()  # noqa: SIM905 - a list literal would take a line a word
)

_STEMMER_BY_CODE = {
    "da": "danish", "de": "german", "es": "spanish", "fi": "finnish", "fr": "french", "hu": "hungarian",
    "it": "italian", "nb": "norwegian", "nl": "dutch", "nn": "norwegian", "no": "norwegian", "pt": "portuguese",
    "ro": "romanian", "sv": "swedish", "tr": "turkish",
}  # fmt: skip
_SCRIPT = re.compile(
    "(?P<greek>[\u0370-\u03ff\u1f00-\u1fff])|(?P<russian>[\u0400-\u052f])|(?P<hebrew>[\u05d0-\u05ea])"
    "|(?P<arabic>[\u0620-\u06ff])|(?P<tamil>[\u0b80-\u0bff])"
)
_WITH_COMPOUNDS = frozenset({"danish", "dutch", "finnish", "german", "hungarian", "norwegian", "swedish"})
_WITHOUT_STOP_LIST = frozenset({"english", "romanian", "turkish"})  # English has STOP_WORDS instead.
_STEMMED_TWICE = frozenset({"arabic", "turkish"})  # One pass leaves a plural and its singular with different stems.
_MAX_STOP_WORD_LENGTH = 5  # The stop lists also hold longer words that matter in docs, such as the Spanish "estado".

# English stemming leaves the plural of an acronym such as "SDK" or "GPU" alone. "https" and "scss" are not plurals.
_ACRONYM_PLURAL = re.compile(r"[^\Waeiouy]{3,}(?<!tp)(?<!s)s|[^\Waeiouy]{2,}(?<!pl)us")
_LETTERS_THEN_DIGITS = re.compile(r"([a-z]+)([0-9]+)")
_MIN_PIECE_LENGTH = 3  # Shorter pieces, as in "s3" and "ec2", mean nothing alone.
_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_ARABIC_ARTICLE = re.compile("^(?:[وفبك]?ال|لل)(?=...)")
_HEBREW_PREFIXES = "והבלמשכ"

_BRITISH_AND_AMERICAN = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=...[iy])s(?=e[ds]?$|ers?$|ing$|ations?$)", "z"),
        (r"(?<=...[iy])z(?=e[ds]?$|ers?$|ing$|ations?$)", "s"),
        (r"(?<=...)our(?=s?$|ed$|ing$|ites?$)", "or"),
        (r"(?<=...)or(?=s?$|ed$|ing$|ites?$)", "our"),
    )
]
_RELATED_PAIRS = """analysis:analyses axis:axes catalog:catalogue center:centre child:children criterion:criteria
    gray:grey index:indices license:licence matrix:matrices person:people schema:schemata vertex:vertices
    alias:aliases bus:buses status:statuses build:built write:written send:sent hide:hidden freeze:frozen"""


class Language:
    """How the words of one locale become terms. Get one from `language_of`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.has_compounds = name in _WITH_COMPOUNDS
        self.stems = lru_cache(maxsize=32768)(self._stems)
        self.related_terms = lru_cache(maxsize=2048)(self._related_terms)

    def stem(self, word: str) -> str:
        return self.stems(word)[0]

    def joined_stems(self, words: Iterable[str]) -> tuple[str, ...]:
        """Return the terms of these words written as one. Such words seldom recur, so they stay out of the cache."""
        return self._stems("".join(words).lower())

    def is_stop_word(self, word: str) -> bool:
        """Whether a query can do without this word. Pages keep such words, since they tell a query's language."""
        if self.name in _WITHOUT_STOP_LIST or len(word) > _MAX_STOP_WORD_LENGTH or word[1:].isupper():
            return False
        return not _stop_word_filter(self.name)(word.lower())

    def _related_terms(self, word: str) -> tuple[str, ...]:
        """Return the terms of an English word's other spellings and irregular forms. Only queries need them."""
        if self.name != "english":
            return ()
        word = word.lower()
        others = [pattern.sub(replacement, word) for pattern, replacement in _BRITISH_AND_AMERICAN]
        terms = [self.stem(other) for other in others if other != word]
        return (*terms, *_related_stems().get(self.stem(word), ()))

    def _stems(self, word: str) -> tuple[str, ...]:
        """Return the word's term, then any others that it is also found by."""
        if not word.isascii():
            return self._accented_stems(word)
        if not word.isalpha():
            return self._stems_with_digits(word.lower())
        lowered = word.lower()
        if word[-1] == "s" and len(word) > 2:
            if _ACRONYM_PLURAL.fullmatch(lowered):
                return (self.stem(lowered[:-1]),)
            if word[:-1].isupper():  # As in "VMs".
                return _distinct([self.stem(lowered[:-1]), self.stem(lowered)])
        if self.name == "turkish":
            return self._accented_stems(word)
        return (_stemmer(self.name)(lowered)[0],)

    def _stems_with_digits(self, word: str) -> tuple[str, ...]:
        """Let "oauth" find "OAuth2", and "4012" find "E4012"."""
        found = _LETTERS_THEN_DIGITS.fullmatch(word)
        if not found:
            return (_stemmer("english")(word)[0],)
        letters, digits = found.groups()
        terms = [word]
        if len(letters) >= _MIN_PIECE_LENGTH:
            terms.append(self.stem(letters))
        if len(digits) >= _MIN_PIECE_LENGTH:
            terms.append(digits)
        return tuple(terms)

    def _accented_stems(self, word: str) -> tuple[str, ...]:
        """Stemmers need accents and many people type none, so each way to type the word gets a term."""
        script = _SCRIPT.match(word)
        name = (script and script.lastgroup) or self.name
        lowered = lower(word)
        if name == "hebrew":
            return _without_hebrew_prefixes(lowered)
        spellings = [lowered, fold(lowered), fold(lowered.translate(_DIGRAPHS))]
        if name == "arabic":
            spellings = [_ARABIC_ARTICLE.sub("", fold(lowered))]
        elif name == "turkish":
            spellings.insert(0, lower(word.replace("I", "ı")))
        stems = _stemmer(name)(" ".join(_distinct(spellings)))
        if name in _STEMMED_TWICE:
            stems = _stemmer(name)(" ".join(stems))
        return _distinct([fold(stem) for stem in stems if stem] or [fold(lowered)])


def language_of(locale: str) -> Language:
    code = locale.lower().replace("_", "-").partition("-")[0]
    return _language(_STEMMER_BY_CODE.get(code, "english"))


_language = cache(Language)
ENGLISH = language_of("en")


def _distinct(terms: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(terms))


def _without_hebrew_prefixes(word: str) -> tuple[str, ...]:
    """Hebrew joins "the", "and" and "in" to a word. Their letters also start other words, so every reading counts."""
    readings = [word]
    while len(readings) <= 2 and len(word) > _MIN_PIECE_LENGTH and word[0] in _HEBREW_PREFIXES:
        word = word[1:]
        readings.append(word)
    return tuple(readings)


@cache
def _related_stems() -> dict[str, list[str]]:
    related = {}
    for pair in _RELATED_PAIRS.split():
        first, second = map(ENGLISH.stem, pair.split(":"))
        related[first] = [second]
        related[second] = [first]
    return related


@cache
def _stemmer(name: str) -> Callable[[str], list[str]]:
    return _token_filter(tantivy.Filter.stemmer(name))


@cache
def _stop_word_filter(name: str) -> Callable[[str], list[str]]:
    return _token_filter(tantivy.Filter.stopword(name))


def _token_filter(step: tantivy.Filter) -> Callable[[str], list[str]]:
    return tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace()).filter(step).build().analyze

"""Text to terms. Pages and queries both pass through here, whatever the engine."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from operator import add
from typing import Literal

import tantivy

STOP_WORDS = frozenset(
    """a about also am an and any are as at be been being but by can could did do does for from had has have he how i
    if in into is it its may me might must my of on or our s shall she should so such t than that the their them then
    there these they this those to was we were what when where whether which who whom why will with would you your
    """.split()  # noqa: SIM905 - a list literal would take a line a word
)

Role = Literal[
    "word",
    "stop word",
    "part",  # "max" and "retries" in maxRetries, max_retries or --max-retries
    "identifier",  # "maxretries" for all three
    "member",  # "client.close" in client.close(), "5.4" in 5.4.0
    "character",  # of a script without spaces
    "pair",  # of such characters
]
# A role, the pieces of text that have it, and the term for each piece.
TermGroup = tuple[Role, Sequence[str], Sequence[str]]

# Scripts that put no space between words, and Korean, which joins particles to them.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"  # kana, Han
    "\u1100-\u11ff\uac00-\ud7af"  # Hangul
)
_SCRIPT_RUNS = re.compile(f"([{_UNSPACED}]+)|([^ {_UNSPACED}]+)")
_ACCENTED = re.compile("[\u00c0-\u02af\u0386-\u03ce\u0439\u0450-\u045f\u1e00-\u1fff]")
_IDENTIFIER_PARTS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+[0-9]*(?=[A-Z][a-z]{2})|[A-Z]*[^A-Z_-]+|[A-Z]+")
_SIGNS = re.compile(r"(?<![^\W_])([cfCF](?:\+\+|#))(?![\w+#])|[+#]")  # They are kept only in C++, C# and F#.
_ASCII_PUNCTUATION = bytes(byte for byte in range(128) if not (chr(byte).isalnum() or chr(byte) in "_-.+#"))
_PUNCTUATION_TO_SPACE = bytes.maketrans(_ASCII_PUNCTUATION, b" " * len(_ASCII_PUNCTUATION))
_SEPARATORS = bytes(byte for byte in range(128) if not (chr(byte).isalnum() or chr(byte) in "+#"))
_MAX_WORD_LENGTH = 100  # Longer words are hashes or encoded data.
_MAX_CACHED_CHUNK_BYTES = 48
_stems = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    .filter(tantivy.Filter.stemmer("english"))
    .build()
    .analyze
)


class _Folding(dict[int, str]):
    """A table for `str.translate` that drops accents and invisible marks, and turns punctuation into spaces."""

    def __missing__(self, code: int) -> str:
        folded = character = chr(code)
        category = unicodedata.category(character)
        if code < 128:
            folded = chr(_PUNCTUATION_TO_SPACE[code])
        # These are combining accents, variation selectors, and format characters other than the zero-width space.
        elif 0x300 <= code < 0x370 or 0xFE00 <= code < 0xFE10 or (category == "Cf" and code != 0x200B):
            folded = ""
        elif code in (0x2010, 0x2011):  # hyphens
            folded = "-"
        elif category[0] not in "LMN":
            folded = " "
        elif code < 0x530 or 0x1E00 <= code < 0x2000:  # Latin, Greek, Cyrillic
            folded = unicodedata.normalize("NFD", character)[0]
        if code < 0x10000:  # Rarer characters are not cached, which bounds the table's size.
            self[code] = folded
        return folded


_FOLDING = _Folding()


def without_accents(text: str) -> str:
    """Remove accents as terms do. The text keeps its length, so positions in it stay valid."""
    return _ACCENTED.sub(lambda letter: _FOLDING[ord(letter[0])], text)


def stem(word: str) -> str:
    return _stems(word.casefold())[0]


def analyse(text: str) -> list[TermGroup]:
    groups: list[TermGroup] = []
    for chunk in _chunks(text.encode(errors="replace")):
        analyse_chunk = _analyse_short_chunk if len(chunk) <= _MAX_CACHED_CHUNK_BYTES else _analyse_chunk
        groups += analyse_chunk(chunk.rstrip(b"."))
    return groups


def name_term(name: str) -> str:
    """Return one term for a whole title or heading, ignoring case and punctuation. No word has the same term."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name).translate(_FOLDING)
    letters = name.casefold().encode().translate(None, _SEPARATORS).decode()
    if not letters:  # An operator such as `??` has nothing but punctuation.
        letters = "".join(name.split())
    return "=" + letters[:_MAX_WORD_LENGTH]


class Analyzer(dict[bytes, str]):
    """Analyses much text quickly, by caching the terms of each chunk between spaces."""

    def __init__(self, *, keep_stop_words: bool = False) -> None:
        self._dropped_role = None if keep_stop_words else "stop word"

    def terms(self, text: bytes) -> str:
        """Return the text's terms, each followed by a space."""
        return "".join(map(self.__getitem__, _chunks(text)))

    def __missing__(self, chunk: bytes) -> str:
        if chunk.endswith(b"."):
            found = self[chunk.rstrip(b".")]
        else:
            found = ""
            for role, _, terms in _analyse_chunk(chunk):
                if role != self._dropped_role:
                    found += " ".join(terms) + " "
        if len(chunk) <= _MAX_CACHED_CHUNK_BYTES:
            self[chunk] = found
        return found


def _chunks(text: bytes) -> list[bytes]:
    return text.translate(_PUNCTUATION_TO_SPACE).split()


@lru_cache(maxsize=2048)
def _analyse_short_chunk(chunk: bytes) -> list[TermGroup]:
    """Queries share most of their words, so the result is cached. Callers must not change it."""
    return _analyse_chunk(chunk)


def _analyse_chunk(chunk: bytes) -> list[TermGroup]:
    text = chunk.decode()
    if chunk.isalnum():
        return _analyse_word(text)
    if "+" in text or "#" in text:
        text = " ".join(filter(None, _SIGNS.split(text)))
    elif chunk.isascii():
        return _analyse_dotted(text) if "." in text else _analyse_word(text)
    found: list[TermGroup] = []
    for run, word in _SCRIPT_RUNS.findall(unicodedata.normalize("NFKC", text).translate(_FOLDING)):
        if word:
            found += _analyse_dotted(word)
            continue
        found.append(("character", run, run))
        pairs = list(map(add, run, run[1:]))
        if pairs:
            found.append(("pair", pairs, pairs))
    return found


def _analyse_dotted(text: str) -> list[TermGroup]:
    """Analyse each word between dots, and add a term for each pair of neighbours, as in `client.close`."""
    if text[0] in "vV" and text[1:2].isdigit() and "." in text:  # v5.4 is 5.4
        text = text[1:]
    found: list[TermGroup] = []
    previous = ""
    for word in text.split("."):
        groups = _analyse_word(word)
        found += groups
        current = word.casefold() if groups else ""
        if previous and current:
            member = f"{previous}.{current}"
            found.append(("member", [member], [member]))
        previous = current
    return found


def _analyse_word(word: str) -> list[TermGroup]:
    is_plain = word.isalnum() and (word[1:].islower() or word.isdigit())
    parts = [word] if is_plain else _IDENTIFIER_PARTS.findall(word)
    if not parts or len(word) > _MAX_WORD_LENGTH:
        return []
    if word.isdigit():
        return [("word", parts, parts)]
    if len(parts) == 1:
        folded = parts[0].casefold()
        role: Role = "stop word" if folded in STOP_WORDS else "word"
        return [(role, parts, _stems(folded))]
    # One call stems every part and then the whole identifier.
    stems = _stems(f"{' '.join(parts)} {''.join(parts)}".casefold())
    return [("part", parts, stems[:-1]), ("identifier", [word], stems[-1:])]

"""Text to terms. Pages and queries both pass through here, whatever the engine."""

import re
from collections.abc import Sequence
from functools import lru_cache
from operator import add
from typing import Literal

from frontdesk.search.code_terms import keyword_term
from frontdesk.search.folding import PUNCTUATION_TO_SPACE, clean, fold, lower
from frontdesk.search.languages import ENGLISH, STOP_WORDS, Language

Role = Literal[
    "word",
    "stop word",
    "keyword",  # a stop word in capitals, such as WHERE
    "part",  # "max" and "retries" in maxRetries, max_retries or --max-retries
    "identifier",  # "maxretries" for all three
    "member",  # "client.close" in client.close(), "5.4" in 5.4.0, ".net" in .NET
    "character",  # of a script without spaces
    "pair",  # of such characters
    "variant",  # "oauth" for OAuth2, "groess" for Größe
]
# A role, the pieces of text that have it, and the term for each piece.
# In place of its pieces, a group of variants has the one term that they are variants of.
TermGroup = tuple[Role, Sequence[str], Sequence[str]]

# Scripts that put no space between words, and Korean, which joins particles to them.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"  # kana, Han
    "\u1100-\u11ff\uac00-\ud7af"  # Hangul
)
_SCRIPT_RUNS = re.compile(f"([{_UNSPACED}]+)|([^ {_UNSPACED}]+)")
_IDENTIFIER_PARTS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+[0-9]*(?=[A-Z][a-z]{2})|[A-Z]*[^A-Z_-]+|[A-Z]+")
_HYPHENATED_PARTS = re.compile(r"[^_-]+")
_SIGNS = re.compile(r"(?<![^\W_])([cfgCFG](?:\+\+|#))(?![A-Za-z_+#])|[+#]")  # They are kept in names such as C++.
_THOUSANDS_COMMA = re.compile(rb",(?<=\d,)(?=\d{3}(?!\d))")
_THOUSANDS_WITH_DOTS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")
_MAX_WORD_LENGTH = 100  # Longer words are hashes or encoded data.
_MAX_CACHED_CHUNK_BYTES = 64


def analyse(text: str, language: Language = ENGLISH) -> list[TermGroup]:
    groups: list[TermGroup] = []
    for chunk in _chunks(text.encode(errors="replace")):
        analyse_chunk = _analyse_short_chunk if len(chunk) <= _MAX_CACHED_CHUNK_BYTES else _analyse_chunk
        groups += analyse_chunk(chunk.rstrip(b"."), language)
    return groups


def has_unspaced_script(text: str) -> bool:
    return not text.isascii() and any(run for run, _ in _SCRIPT_RUNS.findall(text))


class Analyzer(dict[bytes, str]):
    """Analyses much text quickly, by caching the terms of each chunk between spaces."""

    def __init__(self, language: Language) -> None:
        self.language = language

    def terms(self, text: bytes) -> str:
        """Return the text's terms, each followed by a space. Stop words are left out."""
        return "".join(map(self.__getitem__, _chunks(text)))

    def __missing__(self, chunk: bytes) -> str:
        if chunk.endswith(b"."):
            found = self[chunk.rstrip(b".")]
        elif chunk.isdigit() and len(chunk) <= _MAX_WORD_LENGTH:
            found = chunk.decode() + " "
        else:
            found = ""
            for role, _, terms in _analyse_chunk(chunk, self.language):
                if role != "stop word":
                    found += " ".join(terms) + " "
        if len(chunk) <= _MAX_CACHED_CHUNK_BYTES:
            self[chunk] = found
        return found


def _chunks(text: bytes) -> list[bytes]:
    text = _THOUSANDS_COMMA.sub(b"_", text)  # As an identifier, 10_000 also has the term 10000.
    return text.translate(PUNCTUATION_TO_SPACE).split()


@lru_cache(maxsize=2048)
def _analyse_short_chunk(chunk: bytes, language: Language) -> list[TermGroup]:
    """Queries share most of their words, so the result is cached. Callers must not change it."""
    return _analyse_chunk(chunk, language)


def _analyse_chunk(chunk: bytes, language: Language) -> list[TermGroup]:
    text = chunk.decode()
    if chunk.isalnum():
        return _analyse_word(text, language)
    if "+" in text or "#" in text:
        text = " ".join(filter(None, _SIGNS.split(text)))
    elif chunk.isascii():
        return _analyse_dotted(text, language)
    found: list[TermGroup] = []
    for run, word in _SCRIPT_RUNS.findall(clean(text)):
        if word:
            found += _analyse_dotted(word, language)
            continue
        found.append(("character", run, run))
        pairs = list(map(add, run, run[1:]))
        if pairs:
            found.append(("pair", pairs, pairs))
    return found


def _analyse_dotted(text: str, language: Language) -> list[TermGroup]:
    """Analyse each word between dots, and add a term for each pair of neighbours, as in `client.close`."""
    if "." not in text:
        return _analyse_word(text, language)
    if text[0] in "vV" and text[1].isdigit():  # v5.4 is 5.4
        text = text[1:]
    found: list[TermGroup] = []
    previous = None
    for index, word in enumerate(text.split(".")):
        groups, current = _analyse_member(word, language)
        found += groups
        if current and previous is not None:
            member = f"{previous}.{current}"
            found.append(("member", [member], [member]))
        previous = current
        if index == 0 and not word:  # A leading dot is part of a name, as in .NET and .env.
            previous = ""
    if text[0].isdigit() and _THOUSANDS_WITH_DOTS.fullmatch(text):
        found.append(("identifier", [text], [text.replace(".", "")]))
    return found


@lru_cache(maxsize=8192)
def _analyse_member(word: str, language: Language) -> tuple[list[TermGroup], str | None]:
    """Return the word's groups, and its form in a pair. Dotted names share most words, so the result is cached."""
    groups = _analyse_word(word, language)
    return groups, fold(lower(word)) if groups else None


def _analyse_word(word: str, language: Language) -> list[TermGroup]:
    if len(word) > _MAX_WORD_LENGTH:
        return []
    if word.isalnum() and word[1:].islower():  # Most words have no parts.
        return _analyse_plain_word(word, language)
    if word.isdigit():
        return [("word", [word], [word])]
    parts = _parts(word)
    if not parts:
        return []
    if len(parts) == 1:
        return _analyse_plain_word(parts[0], language)
    joined = language.joined_stems(parts)
    part_terms: list[str] = []
    groups: list[TermGroup] = [("part", parts, part_terms), ("identifier", [word], joined[:1])]
    if len(joined) > 1:
        groups.append(("variant", joined[:1], joined[1:]))
    for stems in map(language.stems, parts):
        part_terms.append(stems[0])
        if len(stems) > 1:
            groups.append(("variant", stems[:1], stems[1:]))
    return groups


def _parts(word: str) -> list[str]:
    if word.isupper() and not word.isascii():  # The pattern for identifiers knows only ASCII capitals.
        return _HYPHENATED_PARTS.findall(word)
    return _IDENTIFIER_PARTS.findall(word)


def _analyse_plain_word(word: str, language: Language) -> list[TermGroup]:
    stems = language.stems(word)
    if word.lower() in STOP_WORDS:
        if len(word) > 1 and word.isupper():
            return [("stop word", [word], stems[:1]), ("keyword", [word], [keyword_term(word)])]
        return [("stop word", [word], stems[:1])]
    if len(stems) == 1:
        return [("word", [word], stems)]
    return [("word", [word], stems[:1]), ("variant", stems[:1], stems[1:])]

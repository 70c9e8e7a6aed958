"""Finding corrections for a word that no page holds."""

import gzip
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from importlib import resources
from pathlib import Path
from string import ascii_lowercase

from frontdesk.search.languages import Language

_WORDS_FILE = "words.txt"
_WORD = re.compile(rb"[A-Z]?[a-z]{2,}|[A-Z]{3,}")
_MIN_LENGTH = 4
_MAX_LENGTH = 24
_LONG_WORD_LENGTH = 7
_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SOUND_ALIKE = ("aeiouy", "cksz")
_MAX_COMPLETIONS = 20
_MAX_SCANNED = 3000
_MAX_COMPARED = 100
_DICTIONARIES = {"dutch": "nl", "french": "fr", "german": "de", "italian": "it", "portuguese": "pt", "spanish": "es"}


def is_correctable(word: str) -> bool:
    return _MIN_LENGTH <= len(word) <= _MAX_LENGTH and word.isascii() and word.isalpha()


@lru_cache(maxsize=1024)
def is_real_word(word: str, language: Language) -> bool:
    """Whether a dictionary has the word. "staging" is then a topic that the docs lack, and not a slip for "string"."""
    return f'"{word}"'.encode() in _dictionary(_DICTIONARIES.get(language.name, "en"))


@lru_cache(maxsize=2)
def _dictionary(code: str) -> bytes:
    """Return one of pyspellchecker's word lists as JSON. Parsing it would take longer than a cold start does."""
    return gzip.decompress(resources.files("spellchecker").joinpath(f"resources/{code}.json.gz").read_bytes())


def write_words(chunks: Iterable[bytes], folder: Path) -> None:
    """Write the sorted list of the words in these chunks of text, and of the words inside their identifiers."""
    text = b" ".join(chunks)
    whole_words = filter(bytes.isalpha, text.split())
    words = {word.lower() for word in {*_WORD.findall(text), *whole_words} if len(word) <= _MAX_LENGTH}
    (folder / _WORDS_FILE).write_bytes(b"\n".join(sorted(words)))


class Speller:
    def __init__(self, folder: Path) -> None:
        self._text = (folder / _WORDS_FILE).read_text(encoding="ascii")

    @cached_property
    def _sorted_words(self) -> list[str]:
        return self._text.split()

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(self._sorted_words)

    def candidates(self, word: str) -> list[str]:
        """Return what may have been meant, by the likeliest kind of mistake that gives anything. Some are two words."""
        return (
            sorted(self._words.intersection(_single_edits(word)))
            or self._starting_with(word)[:_MAX_COMPLETIONS]
            or self._two_edits_away(word)
            or self._split_in_two(word)
        )

    def _starting_with(self, prefix: str) -> list[str]:
        first = bisect_left(self._sorted_words, prefix)
        last = bisect_left(self._sorted_words, prefix + "~")  # "~" sorts after every letter.
        return self._sorted_words[first:last]

    def _two_edits_away(self, word: str) -> list[str]:
        """Only words with the same first two letters are tried, which keeps this quick."""
        if len(word) < _LONG_WORD_LENGTH:
            return []
        letters = set(word)
        similar = [
            other
            for other in self._starting_with(word[:2])[:_MAX_SCANNED]
            if abs(len(other) - len(word)) <= 2 and len(letters.symmetric_difference(other)) <= 3
        ]
        return [other for other in similar[:_MAX_COMPARED] if _within_edits(word, other, 2)]

    def _split_in_two(self, word: str) -> list[str]:
        halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 2))
        return [" ".join(pair) for pair in halves if self._words.issuperset(pair)]


def _single_edits(word: str) -> Iterator[str]:
    """Yield the strings that are one dropped, swapped, added or changed letter away."""
    for position in range(len(word) + 1):
        before = word[:position]
        letter = word[position : position + 1]
        after = word[position + 1 :]
        yield before + after
        yield before + after[:1] + letter + after[1:]
        yield from [before + added + letter + after for added in ascii_lowercase]
        # Short words are often one letter apart, as "cron" and "crop" are, so only likely changes count in them.
        replacements = ascii_lowercase if len(word) >= _LONG_WORD_LENGTH else _often_mistaken_for(letter)
        yield from [before + replacement + after for replacement in replacements]


@cache
def _often_mistaken_for(letter: str) -> str:
    """Return the letters that are beside this one on the keyboard, or that sound like it."""
    letters = ""
    for row in _KEYBOARD_ROWS:
        if letter in row:
            position = row.index(letter)
            letters += row[max(position - 1, 0) : position + 2]
    return letters + "".join(group for group in _SOUND_ALIKE if letter in group)


def _within_edits(left: str, right: str, edits: int) -> bool:
    """Whether the words are at most this many edits apart. Swapping two neighbours is one edit."""
    while left and right and left[0] == right[0]:
        left, right = left[1:], right[1:]
    if not (left and right):
        return len(left + right) <= edits
    if edits == 0:
        return False
    remainders = [(left[1:], right), (left, right[1:]), (left[1:], right[1:])]
    if left[:2] == right[1::-1]:
        remainders.append((left[2:], right[2:]))
    return any(_within_edits(*remainder, edits - 1) for remainder in remainders)

"""Compound words, in languages that write them as one: "Sicherung" should find "Datenbanksicherung"."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

_FILE = "compounds.txt"
_MIN_PART_LENGTH = 4
_MIN_REST_LENGTH = 3
_MAX_LENGTH = 60
_MAX_SCANNED = 100
_MAX_COMPOUNDS = 8


def write_compounds(terms: Iterable[str], folder: Path) -> None:
    """Write those of these terms that are long enough to be compounds."""
    shortest = _MIN_PART_LENGTH + _MIN_REST_LENGTH
    long_terms = {term for term in terms if shortest <= len(term) <= _MAX_LENGTH and term.isalpha()}
    lines = [f"{term}\n" for term in sorted(sorted(long_terms), key=len)]
    (folder / _FILE).write_bytes("".join(lines).encode())


def splits(word: str) -> Iterator[str]:
    """Yield each way to write the word as two. Stemming removes the letter that may link them."""
    for cut in range(_MIN_PART_LENGTH, min(len(word), _MAX_LENGTH) - _MIN_PART_LENGTH + 1):
        yield f"{word[:cut]} {word[cut:]}"
        if word[cut - 1] in "sn" and cut > _MIN_PART_LENGTH:
            yield f"{word[: cut - 1]} {word[cut:]}"


class CompoundList:
    def __init__(self, folder: Path) -> None:
        self._text = (folder / _FILE).read_bytes()
        self.containing = lru_cache(maxsize=1024)(self._containing)

    def _containing(self, term: str) -> list[str]:
        """Return the shortest compounds that have this term as a part."""
        if len(term) < _MIN_PART_LENGTH:
            return []
        text = self._text
        part = term.encode()
        found: list[str] = []
        end = 0
        for _ in range(_MAX_SCANNED):
            position = text.find(part, end)
            if position < 0 or len(found) == _MAX_COMPOUNDS:
                break
            start = text.rfind(b"\n", 0, position) + 1
            end = text.index(b"\n", position)
            sides = {position - start, end - position - len(part)} - {0}
            if sides and min(sides) >= _MIN_REST_LENGTH:
                found.append(text[start:end].decode())
        return found

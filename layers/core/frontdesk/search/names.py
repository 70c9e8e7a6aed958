"""Where things are defined: from a symbol, option, error code, endpoint or heading to its passages."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Literal, Self
from zlib import crc32

from frontdesk.search.folding import clean, fold, lower

NameKind = Literal[
    "symbol",  # the name from code that a title or heading defines, exactly as it is written
    "title",  # a whole title, in any case or style
    "heading",  # a whole title or heading, or its symbol, in any case or style
    "member",  # the exact end of a qualified symbol: "join" and "path.join" in os.path.join
    "item",  # what a list item, table row or paragraph starts with, as code or in bold
]
Name = tuple[NameKind, str]

_FILE = "names.bin"
_PASSAGE_BITS = 24  # A row is 64 bits: a name's checksum, its length, then its passage.
MAX_LENGTH = 200

_SEPARATORS = bytes(byte for byte in range(128) if not (chr(byte).isalnum() or chr(byte) in "+#"))
_SECTION_NUMBER = re.compile(r"^(?:[A-Z]\.)?(?:\d+\.)+\s+")
_SYMBOL = r"[-$@.:]{0,2}\w[\w$]*(?:(?:[-./#]|::)[\w$]+)*"
_DECLARATION = r"(?:(?:class|const|def|enum|exception|fn|func|function|interface|new|struct|trait|type) )?"
# A symbol is followed by nothing, or by its signature, its value or a description.
_DEFINITION = re.compile(rf"{_DECLARATION}({_SYMBOL})(?:$|[(<\[=]|[:,] | [-–—(<\[={{]|(?<=\w) [A-Z_]+$)")
_OPTION = re.compile(r"(?<![^ ,|/\[])--?[A-Za-z0-9][\w-]*")
_QUALIFIER = re.compile(r"\.|::|#")
_LOOKS_LIKE_CODE = re.compile(r"_|\w(?:\.|::)[^\W\d]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]-?\d{3}|^--?[A-Za-z]|^[$@]\w")
_METHODS = "GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS"
_ENDPOINT = re.compile(rf"({_METHODS})[`*\s]+(?:https?://[^/\s]+)?(/[^\s?#`*]*)", re.IGNORECASE)
_PATH_PARAMETER = re.compile(r"(?<=/)(?:\\?\{[^/]*\}|:[^/]+|<[^/]*>|\d+(?=/|$))")
# The lookahead only saves time: it rejects most lines at their first character.
_ITEM = re.compile(rf"\n[-+|> ]*+(?=[*`DGHOP])(?:(?:\* )?(?:\*\*`?|`)([^`*\n]{{1,200}})|((?:{_METHODS}) \S+))".encode())
_ENDPOINT_LINE = re.compile(rf"\n[`*]*+((?:{_METHODS})[`* ]+\S+)".encode())


def loose_name(name: str) -> str:
    """Return what is left of a name without its case, accents, spaces and punctuation."""
    if not name.isascii():
        name = fold(lower(clean(name)))
    letters = name.lower().encode().translate(None, _SEPARATORS).decode()
    return letters or "".join(name.split())  # An operator such as `??` has nothing but punctuation.


def without_section_number(heading: str) -> str:
    return _SECTION_NUMBER.sub("", heading)


def looks_like_code(word: str) -> bool:
    is_plain = word.isalpha() and word[1:].islower()  # This spares most words the pattern.
    return not is_plain and _LOOKS_LIKE_CODE.search(word) is not None


def endpoint(text: str) -> str | None:
    """Return the method and path that the text starts with, spelled the same whatever its parameters are called."""
    found = _ENDPOINT.match(text)
    if not found:
        return None
    path = _PATH_PARAMETER.sub("{}", found[2]).rstrip("/")
    return f"{found[1].upper()} {path}"


def defined_symbols(text: str) -> list[str]:
    """Return what a heading or a signature defines: `-f` and `--force` for "-f, --force", `open` for "open(file)"."""
    if text.startswith("-"):
        return _OPTION.findall(text)
    route = endpoint(text)
    if route:
        return [route]
    found = _DEFINITION.match(text)
    return [found[1]] if found else []


def heading_names(heading: str, *, is_code: bool) -> set[Name]:
    """`is_code` says that the heading is marked as code, which makes even a plain word such as `print` a symbol."""
    heading = without_section_number(heading[:MAX_LENGTH])
    if not heading:
        return set()
    names: set[Name] = {("heading", loose_name(heading))}
    for symbol in defined_symbols(heading):
        if is_code or looks_like_code(symbol) or heading.startswith(f"{symbol}(") or endpoint(symbol):
            names.add(("symbol", symbol))
        names.add(("heading", loose_name(symbol)))
        for qualifier in _QUALIFIER.finditer(symbol, 1):
            names.add(("member", symbol[qualifier.end() :]))
    return names


def title_name(title: str) -> Name:
    return "title", loose_name(without_section_number(title[:MAX_LENGTH]))


def item_names(markdown: bytes) -> set[Name]:
    return set().union(*map(_item_names, _ITEM.findall(b"\n" + markdown)))


def page_endpoints(opening: bytes) -> Iterator[Name]:
    """A page that shows an endpoint before its first subheading is that endpoint's reference."""
    for line in _ENDPOINT_LINE.findall(b"\n" + opening):
        route = endpoint(line.decode())
        if route:
            yield "symbol", route


@lru_cache(maxsize=16384)
def _item_names(groups: tuple[bytes, bytes]) -> list[Name]:
    item = b"".join(groups).decode(errors="ignore").rstrip(": ")
    return [("item", loose_name(symbol)) for symbol in defined_symbols(item)]


class NameTable:
    def __init__(self, rows: bytes = b"") -> None:
        self._rows = array("Q", rows)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls((folder / _FILE).read_bytes())

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(array("Q", sorted(self._rows)))

    def add(self, names: set[Name], passage: int) -> None:
        self._rows.extend([_first_row(name) + passage for name in names])

    def passages(self, name: Name, limit: int) -> list[int]:
        """Return the passages that have this name, in order, or none if there are more than `limit`."""
        first_row = _first_row(name)
        start = bisect_left(self._rows, first_row)
        end = bisect_left(self._rows, first_row + 2**_PASSAGE_BITS, start, min(start + limit + 1, len(self._rows)))
        if end - start > limit:
            return []
        return [row - first_row for row in self._rows[start:end]]


def _first_row(name: Name) -> int:
    key = " ".join(name).encode(errors="replace")
    return (crc32(key) << 8 | len(key) % 256) << _PASSAGE_BITS

"""The fields at the top of a page, in YAML, TOML, JSON or JavaScript."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any

from build_index.data import Data, dig, text_at, texts_at, truth
from build_index.dates import possible_moments
from build_index.diagnostics import SourceError, line_at
from build_index.formats import line_of, parse_json, parse_toml, parse_yaml, syntax_error

_OPENING = re.compile(r"\s*+(?:<!--(?s:.{0,5000}?)-->\s*+)?+(---|\+\+\+) ?(ya?ml|toml|json|js)?[ \t]*\n")
_JSON_OPENING = re.compile(r'\s*\{\s*"[\w-]+"\s*:')
_CLOSING = {"---": re.compile(r"^(?:---+|\.\.\.)[ \t]*$", re.M), "+++": re.compile(r"^\+\+\+[ \t]*$", re.M)}
_FIELD = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*[\"']?[\w.-]+[\"']?[ \t]*[:=：]")
_BARE_FIELDS = re.compile(r"(?:[\w-]+:(?!//).*(?:\n {4}.*)*(?:\n|\Z))+")
_WELL_KNOWN_FIELD = re.compile(r"^(?:title|draft) *[:=]", re.M)


@dataclass(frozen=True)
class FrontMatter:
    """Keys are dotted paths, in any case."""

    fields: Data = field(default_factory=dict)
    file: str = ""  # as errors name it
    written: str = ""  # the start of the file, up to the body
    _first_names: frozenset[str] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        # Each page is asked for dozens of keys that it does not have, so that answer must be quick.
        object.__setattr__(self, "_first_names", frozenset(map(_first_name, self.fields)))

    def may_have(self, *keys: str) -> bool:
        """Return False if none of the keys can be set."""
        return bool(self.fields) and not self._first_names.isdisjoint(map(_first_name, keys))

    @property
    def body_line(self) -> int:
        """The line of the file on which the body starts, from 1."""
        return self.written.count("\n") + 1

    def text(self, *keys: str) -> str:
        """Return the first text that any of the keys has."""
        return text_at(self.fields, *keys) if self.may_have(*keys) else ""

    def texts(self, key: str) -> list[str]:
        return texts_at(self.fields, key) if self.may_have(key) else []

    def is_on(self, *keys: str) -> bool:
        return any(truth(self.text(key)) for key in keys) if self.may_have(*keys) else False

    def is_off(self, *keys: str) -> bool:
        return any(truth(self.text(key)) is False for key in keys) if self.may_have(*keys) else False

    def all_values(self, key: str) -> Iterator[Any]:
        """Yield the key's value under each spelling, so that `draft: false` cannot mask `Draft: true`."""
        for name, value in self.fields.items():
            if _first_name(name) == _first_name(key):
                found = dig({name.strip().lower(): value}, key.lower())
                if found:
                    yield found

    def date(self, *keys: str) -> datetime | None:
        """Return the first of the keys' dates, if it is certain to the day."""
        text = self.text(*keys)
        moments = possible_moments(text) if text else set()
        if not moments or (max(moments) - min(moments)).days > 1:
            return None
        return min(moments)

    def error(self, key: str, message: str) -> SourceError:
        """Return an error at the line that sets the key."""

        def is_present(text: str) -> bool:
            front_matter, _ = split_front_matter(text, self.file)
            if not front_matter.written:
                front_matter, _ = split_bare_front_matter(text, self.file)
            return dig(front_matter.fields, key) is not None

        line = 1
        if is_present(self.written):
            line = line_of(key.rpartition(".")[2], self.written, is_present)
        return SourceError(self.file, line, message)


@lru_cache(maxsize=4096)
def _first_name(key: str) -> str:
    return key.strip().lower().partition(".")[0]


def split_front_matter(text: str, name: str) -> tuple[FrontMatter, str]:
    """Return a file's front matter and its body."""
    if _JSON_OPENING.match(text):
        fields, end = _read_json(text, name)
    else:
        fields, end = _read_fenced(text, name)
    if end and text.startswith("\n", end):
        end += 1
    return FrontMatter(fields, name, text[:end]), text[end:]


def split_bare_front_matter(text: str, name: str) -> tuple[FrontMatter, str]:
    """Split off the `Key: value` lines that open a page of MkDocs with no `---` around them."""
    found = _BARE_FIELDS.match(text)
    if not found:
        return FrontMatter(file=name), text
    fields = {key.lower(): value.strip() for key, value in re.findall(r"(?m)^([\w-]+):(.*)", found[0])}
    return FrontMatter(fields, name, found[0]), text[found.end() :]


def _read_json(text: str, name: str) -> tuple[Data, int]:
    try:
        _, end = json.JSONDecoder().raw_decode(text, text.index("{"))
    except (ValueError, RecursionError) as error:
        raise syntax_error(error, text, name, "JSON") from error
    return parse_json(text[:end], name), end


def _read_fenced(text: str, name: str) -> tuple[Data, int]:
    opening = _OPENING.match(text)
    if not opening:
        return {}, 0
    fence, language = opening.groups()
    line = line_at(text, opening.end() - 1)
    closing = _CLOSING[fence].search(text, opening.end())
    block = text[opening.end() : closing.start() if closing else None]
    is_certain = closing and _WELL_KNOWN_FIELD.search(block.partition("```")[0])
    if "<!--" in opening[0] and not is_certain:  # A licence may stand above front matter, but also above a rule.
        return {}, 0
    has_fields = is_certain or _FIELD.match(block)
    if not has_fields and block.startswith("\n") and block.strip():
        return {}, 0  # The page opens with a horizontal rule.
    if not closing:
        if has_fields:
            raise SourceError(name, line, f"the front matter is never closed. End it with a line of {fence}.")
        return {}, 0
    fields = _parse(block, "toml" if fence == "+++" else language, name, line)
    if isinstance(fields, dict) or not fields:
        return fields or {}, closing.end()
    if has_fields:
        raise SourceError(name, line + 1, "write each line of the front matter as 'key: value', with the space.")
    return {}, 0


def _parse(block: str, language: str | None, name: str, lines_before: int) -> Any:
    if language == "toml":
        return parse_toml(block, name, lines_before)
    if language != "js":
        return parse_yaml(block, name, lines_before, unique_keys=True)
    from build_index import javascript  # Few sites need the parser, which is slow to import.

    fields = javascript.expression(block, name)
    if not isinstance(fields, dict):
        raise SourceError(name, lines_before + 1, "write the front matter as one object, such as {title: 'A'}.")
    return fields

"""Parsing YAML, TOML and JSON into the values that `data` looks up."""

import json
import re
import tomllib
from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

import yaml

from build_index.data import MAX_DEPTH, Data, as_list, printable
from build_index.diagnostics import SourceError, line_at

MAX_VALUES = 500_000  # with aliases expanded

_MAX_MENTIONS = 100
_YAML_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def parse_json(text: str, name: str, lines_before: int = 0) -> Any:
    try:
        return _as_written(json.loads(text, parse_float=str), name)
    except (ValueError, RecursionError) as error:
        raise syntax_error(error, text, name, "JSON", lines_before) from error


def parse_toml(text: str, name: str, lines_before: int = 0) -> Any:
    try:
        return _as_written(tomllib.loads(text, parse_float=str), name)
    except (ValueError, RecursionError) as error:
        raise syntax_error(error, text, name, "TOML", lines_before) from error


def syntax_error(error: Exception, text: str, name: str, language: str, lines_before: int = 0) -> SourceError:
    """Turn the complaint of the JSON or TOML parser into an error at the line that it names."""
    reason = re.sub(r" \(at (?:line|end).*|: line \d+.*", "", str(error))
    named = re.search(r"line (\d+)", str(error))
    line = 1
    if named:
        line = int(named[1])
    elif "end of document" in str(error):
        line = text.rstrip().count("\n") + 1
    return SourceError(name, lines_before + line, f"not valid {language}: {reason}.")


def _as_written(value: Any, name: str, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:
        raise SourceError(name, 1, f"values are nested more than {MAX_DEPTH} deep.")
    if isinstance(value, dict):
        return {key: _as_written(item, name, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_written(item, name, depth + 1) for item in value]
    if isinstance(value, bool):
        return str(value).lower()
    if value is None:
        return ""
    return printable(str(value))


def parse_yaml(text: str, name: str, lines_before: int = 0, *, unique_keys: bool = False) -> Any:
    """Build the value from the parser's events, so tags such as `!!python/name` are inert and nesting is bounded."""
    builder = _YamlBuilder(unique_keys)
    try:
        for event in yaml.parse(text, _YAML_LOADER):
            builder.add(event)
    except (yaml.YAMLError, ValueError) as error:
        line = min(_error_line(error, builder.line), text.rstrip().count("\n"))
        reason = str(getattr(error, "problem", error)).partition("\n")[0]
        message = f"not valid YAML: {reason}."
        if "mapping values" in reason:
            message += " Put quotes around a value that holds ': '."
        raise SourceError(name, lines_before + line + 1, message) from error
    return builder.document[0] if builder.document else {}


def _error_line(error: Exception, last_line: int) -> int:
    """An open quote or bracket, or a key with no colon, is noticed only further down, so cite where it starts."""
    if not isinstance(error, yaml.MarkedYAMLError) or not error.problem_mark:
        return last_line
    if error.context_mark and re.search("quoted scalar|simple key|flow (seq|map)", error.context or ""):
        return error.context_mark.line
    return error.problem_mark.line


class _OpenCollection(NamedTuple):
    anchor: str | None
    items: list[Any]
    lines: list[int]  # of the items
    count_before: int


class _YamlBuilder:
    def __init__(self, unique_keys: bool) -> None:
        self.document: list[Any] = []
        self.line = 0
        self._unique_keys = unique_keys
        self._open = [_OpenCollection(None, self.document, [], 0)]
        self._anchors: dict[str | None, tuple[Any, int]] = {}  # each value, and how many values it holds
        self._count = 0

    def add(self, event: yaml.Event) -> None:
        if event.start_mark:
            self.line = event.start_mark.line
        self._count += 1
        if len(self._open) > MAX_DEPTH or self._count > MAX_VALUES:
            raise ValueError(f"more than {MAX_DEPTH} levels or {MAX_VALUES:,} values")
        if isinstance(event, yaml.ScalarEvent):
            is_null = not event.style and event.value in {"null", "~"}
            self._append("" if is_null else event.value.replace("\0", ""), event.anchor, 0)
        elif isinstance(event, yaml.CollectionStartEvent):
            self._open.append(_OpenCollection(event.anchor, [], [], self._count))
        elif isinstance(event, yaml.CollectionEndEvent):
            closed = self._open.pop()
            value = self._mapping(closed) if isinstance(event, yaml.MappingEndEvent) else closed.items
            self._append(value, closed.anchor, self._count - closed.count_before)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise ValueError("a value that starts with * needs quotes")
            value, size = self._anchors[event.anchor]
            self._count += size
            self._append(value, None, size)

    def _append(self, value: Any, anchor: str | None, size: int) -> None:
        self._anchors[anchor] = value, size
        self._open[-1].items.append(value)
        self._open[-1].lines.append(self.line)

    def _mapping(self, closed: _OpenCollection) -> Data:
        mapping: Data = {}
        merged: Data = {}
        for key, value, line in zip(closed.items[::2], closed.items[1::2], closed.lines[::2], strict=True):
            if key == "<<":
                for other in reversed(as_list(value)):
                    if isinstance(other, dict):
                        merged |= other
            elif isinstance(key, str):
                if self._unique_keys and mapping.get(key, value) != value:
                    self.line = line
                    raise ValueError(f"'{key}' is set twice")
                mapping[key] = value
        return merged | mapping


def line_of(word: str, text: str, is_present: Callable[[str], bool]) -> int:
    """Return the line on which a key or value is set, as opposed to mentioned in a comment or another value.

    The parsers keep no positions. So each mention is altered in turn, until `is_present` no longer finds the setting.
    """
    mentions = re.finditer(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text, re.IGNORECASE)
    for mention in islice(mentions, _MAX_MENTIONS):
        try:
            if not is_present(f"{text[: mention.start()]}x{text[mention.start() :]}"):
                return line_at(text, mention.start())
        except (SourceError, ValueError):
            continue
    return 1

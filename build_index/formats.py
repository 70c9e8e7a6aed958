"""Parsing YAML, TOML and JSON into the values that `data` looks up."""

import json
import re
import tomllib
from collections.abc import Callable
from itertools import islice
from typing import Any

import yaml

from build_index.data import MAX_DEPTH, printable
from build_index.diagnostics import SourceError, line_at
from build_index.yaml_builder import YAML_LOADER, YamlBuilder, error_line

MAX_VALUES = 500_000  # with aliases expanded

_MAX_MENTIONS = 100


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
    builder = YamlBuilder(max_depth=MAX_DEPTH, max_values=MAX_VALUES, unique_keys=unique_keys)
    return build_yaml(builder, text, name, lines_before)


def build_yaml(builder: YamlBuilder, text: str, name: str, lines_before: int = 0) -> Any:
    """Return the first document of a YAML text, as the builder makes it."""
    try:
        for event in yaml.parse(text, YAML_LOADER):
            builder.add(event)
    except (yaml.YAMLError, ValueError) as error:
        line = min(error_line(error, builder.line), text.rstrip().count("\n"))
        reason = str(getattr(error, "problem", error)).partition("\n")[0]
        message = f"not valid YAML: {reason}."
        if "mapping values" in reason:
            message += " Put quotes around a value that holds ': '."
        raise SourceError(name, lines_before + line + 1, message) from error
    return builder.documents[0] if builder.documents else {}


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

"""Parsing one file of an API description, JSON or YAML, into values with their JSON types."""

import json
import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import yaml

from build_index.data import printable
from build_index.diagnostics import SourceError, line_at
from build_index.formats import build_yaml, syntax_error
from build_index.openapi.values import as_texts
from build_index.yaml_builder import TypedYamlBuilder

MAX_DEPTH = 100
MAX_REPEATED_VALUES = 1_000_000  # How many values YAML's aliases may add to those that a file spells out.
MAX_REPEATED_CHARACTERS = 50_000_000

AUDIENCES_KEY = "x-fern-audiences"

_VERSION_KEY = re.compile(r"""(?:^'?|")(?:openapi["']?\s*:\s*["']?3|swagger["']?\s*:\s*["']?2)""", re.MULTILINE)


@dataclass(frozen=True)
class SpecFile:
    path: str  # It identifies the file, and relative references start from its folder.
    name: str  # as messages show it
    text: str
    audiences: frozenset[str] = frozenset()  # If there are any, whatever Fern marks for other audiences is hidden.

    def error(self, mention: str, message: str) -> SourceError:
        """Return an error at the first line that holds `mention` as a whole key or value."""
        found = re.search(rf"""(?<![^\s"']){re.escape(mention[:200])}(?![^\s"':,}}])""", self.text)
        line = 1
        if mention and found:
            line = line_at(self.text, found.start())
        return SourceError(self.name, line, message)


class Reference(str):
    """The text of a `$ref`, which remembers the file that it is relative to."""

    file: SpecFile


def may_be_description(text: str) -> bool:
    """Return whether a file names a version of OpenAPI. This is far quicker than parsing it."""
    return ("openapi" in text or "swagger" in text) and bool(_VERSION_KEY.search(text))


def parse_file(file: SpecFile) -> Any:
    """Return a file's value. Raises SourceError."""
    text = file.text.lstrip("\ufeff")
    is_yaml = file.name.lower().endswith((".yaml", ".yml")) or not text.lstrip().startswith(("{", "["))
    if is_yaml and not file.name.lower().endswith(".json"):
        builder = _Builder(max_depth=MAX_DEPTH, max_values=len(text) + MAX_REPEATED_VALUES, unique_keys=True)
        return _Cleaner(file).copy(build_yaml(builder, text, file.name))
    try:
        return _Cleaner(file).copy(json.loads(text, object_pairs_hook=_without_repeated_keys))
    except RecursionError as error:
        raise _too_deep(file) from error
    except ValueError as error:
        raise syntax_error(error, text, file.name, "JSON") from error


class _Builder(TypedYamlBuilder):
    def scalar(self, event: yaml.ScalarEvent) -> Any:
        # As a number, the version 1.10 would become 1.1.
        is_version = len(self.open_collections) == 3 and self.open_collections[-1].items[-1:] == ["version"]
        if is_version or (event.tag or "").endswith(":str"):
            return event.value
        return super().scalar(event)


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The second value would replace the first in silence, and the first may be an operation or hide one."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        counts = Counter(key for key, _ in pairs)
        for key, value in pairs:
            if counts[key] > 1 and mapping[key] != value:
                raise ValueError(f"'{key}' is set twice")
    return mapping


class _Cleaner:
    """Copies a value so that it holds only what UTF-8 JSON can, and each `$ref` is a Reference."""

    def __init__(self, file: SpecFile) -> None:
        self._file = file
        self._room = len(file.text) + MAX_REPEATED_CHARACTERS

    def copy(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, str):
            return self._text(value)
        if depth > MAX_DEPTH:
            raise _too_deep(self._file)
        if isinstance(value, dict):
            return self._marked({self._text(key): self.copy(item, depth + 1) for key, item in value.items()})
        if isinstance(value, list):
            return [self.copy(item, depth + 1) for item in value]
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)
        return value

    def _marked(self, mapping: dict[str, Any]) -> dict[str, Any]:
        if isinstance(mapping.get("$ref"), str):
            mapping["$ref"] = Reference(mapping["$ref"])
            mapping["$ref"].file = self._file
        audiences = self._file.audiences
        if audiences and mapping.get(AUDIENCES_KEY) and audiences.isdisjoint(as_texts(mapping[AUDIENCES_KEY])):
            mapping["x-internal"] = True
        return mapping

    def _text(self, text: str) -> str:
        self._room -= len(text)
        if self._room < 0:
            raise SourceError(self._file.name, 1, f"aliases repeat more than {MAX_REPEATED_CHARACTERS:,} characters.")
        if text.isascii() and "\0" not in text:
            return text
        return printable(text)


def _too_deep(file: SpecFile) -> SourceError:
    return SourceError(file.name, 1, f"values are nested more than {MAX_DEPTH} levels deep.")

"""Building plain values from the YAML parser's events.

PyYAML's own loaders act on tags, have no limits, and follow YAML 1.1, in which `no` is false and `12:30` is 750.
"""

import json
import re
from typing import Any, NamedTuple

import yaml

YAML_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
MERGE_KEY = "<<"
JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,308})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}


class OpenCollection(NamedTuple):
    """A list or mapping whose end has not been reached. A mapping's items are its keys and values in turn."""

    is_mapping: bool
    anchor: str | None
    items: list[Any]
    lines: list[int]  # The line of each item.
    count_before: int


class YamlBuilder:
    """Reads every scalar as the text that was written. A subclass can type scalars and add checks.

    `add` raises ValueError for invalid content, and `line` then says where. Lines are counted from 0.
    """

    def __init__(self, *, max_depth: int, max_values: float, unique_keys: bool) -> None:
        self.documents: list[Any] = []
        self.line = 0
        self.open_collections = [OpenCollection(False, None, self.documents, [], 0)]
        self._max_depth = max_depth
        self._max_values = max_values
        self._unique_keys = unique_keys
        self._anchors: dict[str | None, tuple[Any, int]] = {}  # Each anchor's value, and how many values that holds.
        self._count = 0  # An alias counts for all the values that it repeats.

    def add(self, event: yaml.Event) -> None:
        if event.start_mark:
            self.line = event.start_mark.line
        self._count += 1
        if len(self.open_collections) > self._max_depth:
            raise ValueError(f"values are nested more than {self._max_depth} levels deep")
        if self._count > self._max_values:
            raise ValueError(f"there are more than {self._max_values:,} values")
        if isinstance(event, yaml.ScalarEvent):
            self._check_indentation(event)
            self._append(self.scalar(event), event.anchor, 0)
        elif isinstance(event, yaml.CollectionStartEvent):
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            self.open_collections.append(OpenCollection(is_mapping, event.anchor, [], [], self._count))
        elif isinstance(event, yaml.CollectionEndEvent):
            self._close_collection()
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise ValueError("a value that starts with * needs quotes, or an anchor that ends before it")
            value, size = self._anchors[event.anchor]
            self._count += size
            self._append(value, None, size)

    def scalar(self, event: yaml.ScalarEvent) -> Any:
        if not event.style and event.value in {"null", "~"}:
            return ""
        return event.value.replace("\0", "")

    def merged_mappings(self, value: Any) -> list[dict[str, Any]]:
        """Return the mappings that the value of a `<<` key names."""
        if not isinstance(value, list):
            value = [value]
        return [item for item in value if isinstance(item, dict)]

    def expects_key(self) -> bool:
        innermost = self.open_collections[-1]
        return innermost.is_mapping and len(innermost.items) % 2 == 0

    def _check_indentation(self, event: yaml.ScalarEvent) -> None:
        """YAML takes a no-break space for part of a key, so a key that is indented with one would lose its parent."""
        first = event.value[:1]
        if first.isspace() and not event.style and self.expects_key():
            raise ValueError(f"the key is indented with U+{ord(first):04X}, which is not a plain space")

    def _close_collection(self) -> None:
        closed = self.open_collections.pop()
        value: Any = closed.items
        if closed.is_mapping:
            value = self._mapping(closed)
        self._append(value, closed.anchor, self._count - closed.count_before)

    def _append(self, value: Any, anchor: str | None, size: int) -> None:
        self._anchors[anchor] = value, size
        self.open_collections[-1].items.append(value)
        self.open_collections[-1].lines.append(self.line)

    def _mapping(self, closed: OpenCollection) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value, line in zip(closed.items[::2], closed.items[1::2], closed.lines[::2], strict=True):
            self.line = line
            if key == MERGE_KEY:
                # Of several merged mappings, the first one wins.
                for other in reversed(self.merged_mappings(value)):
                    merged |= other
            elif isinstance(key, str):
                if self._unique_keys and key in mapping and mapping[key] != value:
                    raise ValueError(f"'{key}' is set twice")
                mapping[key] = value
        return merged | mapping


class TypedYamlBuilder(YamlBuilder):
    """Gives scalars their JSON types. Keys stay text."""

    def scalar(self, event: yaml.ScalarEvent) -> Any:
        is_quoted = bool(event.style)
        if is_quoted or self.expects_key():
            return event.value
        if JSON_NUMBER.fullmatch(event.value):
            return json.loads(event.value)
        return CONSTANTS.get(event.value.lower(), event.value)


def error_line(error: Exception, last_line: int) -> int:
    """Return the line to cite for an error, counted from 0. `last_line` is the builder's."""
    if not isinstance(error, yaml.MarkedYAMLError) or not error.problem_mark:
        return last_line
    # An open quote or bracket, or a key with no colon, is noticed only further down, so cite where it starts.
    if error.context_mark and re.search("quoted scalar|simple key|flow (seq|map)", error.context or ""):
        return error.context_mark.line
    return error.problem_mark.line

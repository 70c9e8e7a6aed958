"""YAML read as the JSON that it stands for, with the line of each value.

PyYAML's own loaders follow YAML 1.1, where an enum's `no` is false, `12:30` is 750, and a repeated key wins in silence.
"""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import Any

import yaml

from frontdesk.capabilities.json_text import MAX_DEPTH
from frontdesk.problems import shorten

ValuePath = tuple[str | int, ...]

NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,308})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
ESCAPE = re.compile(rb"\\\\|(\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2}))")
CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}


class InvalidYaml(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class YamlDocument:
    def __init__(self, content: bytes) -> None:
        self._lines: dict[ValuePath, int] = {}
        self._anchors: dict[str, Any] = {}
        self._events: Iterator[Any] = yaml.parse(_join_surrogates(content), yaml.CSafeLoader)
        try:
            roots = [self._value(event, ()) for event in self._events if isinstance(event, yaml.NodeEvent)]
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            # Escaped, since the usual culprits cannot be seen: a tab or a no-break space.
            text = "".join(content.decode(errors="replace").split("\n")[line - 1 : line]).rstrip("\r")
            raise InvalidYaml(line, f"Not valid YAML: {error.problem}, at or before {shorten(text, 80)!r}") from error
        except yaml.reader.ReaderError as error:
            line = content.count(b"\n", 0, error.position) + 1
            raise InvalidYaml(line, f"Not UTF-8 text: {error.reason}. Save the file as UTF-8.") from error
        roots = [root for root in roots if root is not None]
        if len(roots) > 1:
            raise InvalidYaml(self.line(()), "The file holds more than one YAML document.")
        self.value: Any = roots[0] if roots else None

    def line(self, place: ValuePath) -> int:
        """The line of the value there, or else of the nearest one that holds it."""
        return next((self._lines[place[:n]] for n in range(len(place), -1, -1) if place[:n] in self._lines), 1)

    def _value(self, event: Any, place: ValuePath) -> Any:
        line = event.start_mark.line + 1
        self._lines.setdefault(place, line)
        if len(place) > MAX_DEPTH:
            raise InvalidYaml(line, f"Nested more than {MAX_DEPTH} levels deep.")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise InvalidYaml(line, f"No anchor &{event.anchor} ends before this line.")
            return self._anchors[event.anchor]
        if event.tag:
            raise InvalidYaml(line, f"Tags such as {event.tag} mean nothing here. Write the value itself.")
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else _plain(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, (*place, index)) for index, item in enumerate(self._members())]
        else:
            value = self._mapping(place)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _mapping(self, place: ValuePath) -> dict[str, Any]:
        members: dict[str, Any] = {}
        for key in self._members():
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarEvent):
                raise InvalidYaml(line, "A key must be text.")
            if key.value in members:
                raise InvalidYaml(line, f"{key.value} is given twice.")
            self._lines[*place, key.value] = line
            members[key.value] = self._value(next(self._events), (*place, key.value))
        merged = members.pop("<<", [])
        for inherited in merged if isinstance(merged, list) else [merged]:
            if not isinstance(inherited, dict):
                raise InvalidYaml(self.line((*place, "<<")), "<< takes a mapping or a list of them.")
            members = inherited | members
        return members

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event


def _join_surrogates(content: bytes) -> bytes:
    """JSON escapes an emoji as two halves, which YAML refuses. Outside JSON, the same text may be no escape."""
    if not content.removeprefix(BOM_UTF8).lstrip().startswith(b"{"):
        return content
    return ESCAPE.sub(lambda found: json.loads(b'"%s"' % found[1]).encode() if found[1] else found[0], content)


def _plain(text: str) -> Any:
    return json.loads(text) if NUMBER.fullmatch(text) else CONSTANTS.get(text.lower(), text)

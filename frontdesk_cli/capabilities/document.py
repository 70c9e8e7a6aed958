"""A capabilities file's YAML, read as the JSON that it stands for, with the line of each value."""

import json
import math
import re
from codecs import BOM_UTF8
from typing import Any

import yaml

from build_index.yaml_builder import YAML_LOADER, TypedYamlBuilder, error_line
from frontdesk.capabilities.json_text import MAX_DEPTH
from frontdesk.problems import shorten

# The keys and list indexes that lead from the top of the document to a value.
ValuePath = tuple[str | int, ...]

# An escaped backslash is matched too, so that the text after it is not taken for an escape.
SURROGATE_PAIR = re.compile(rb"\\\\|(?P<pair>\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2}))")


class InvalidYaml(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class YamlDocument:
    def __init__(self, content: bytes) -> None:
        builder = _JsonBuilder()
        try:
            for event in yaml.parse(_join_surrogate_pairs(content), YAML_LOADER):
                builder.add(event)
        except yaml.MarkedYAMLError as error:
            line = error_line(error, builder.line) + 1
            raise InvalidYaml(line, f"Not valid YAML: {error.problem}, near {_quote_line(content, line)}") from error
        except yaml.reader.ReaderError as error:
            line = content.count(b"\n", 0, error.position) + 1
            raise InvalidYaml(line, f"Not UTF-8 text: {error.reason}. Save the file as UTF-8.") from error
        except ValueError as error:
            raise InvalidYaml(builder.line + 1, f"Not valid YAML: {error}.") from error

        self._lines = builder.lines
        self.value: Any = None
        documents = [document for document in builder.documents if document is not None]
        if len(documents) > 1:
            raise InvalidYaml(self.line(()), "The file holds more than one YAML document.")
        if documents:
            self.value = documents[0]

    def line(self, path: ValuePath) -> int:
        """Return the line of the value at this path. For a missing value, it is the line of its nearest parent."""
        while path and path not in self._lines:
            path = path[:-1]
        return self._lines.get(path, 1)


class _JsonBuilder(TypedYamlBuilder):
    """Refuses what JSON cannot say, and records where each value is."""

    def __init__(self) -> None:
        # The number of values is limited later, for each declaration. Aliases are shared, so they cost nothing here.
        super().__init__(max_depth=MAX_DEPTH, max_values=math.inf, unique_keys=True)
        self.lines: dict[ValuePath, int] = {}

    def add(self, event: yaml.Event) -> None:
        if isinstance(event, yaml.NodeEvent) and event.start_mark:
            self.line = event.start_mark.line
            self._check_and_locate(event)
        super().add(event)

    def merged_mappings(self, value: Any) -> list[dict[str, Any]]:
        mappings = super().merged_mappings(value)
        if mappings not in (value, [value]):
            raise ValueError("<< takes a mapping or a list of them")
        return mappings

    def _check_and_locate(self, event: yaml.NodeEvent) -> None:
        tag = getattr(event, "tag", None)
        if tag:
            raise ValueError(f"tags such as {tag} mean nothing here. Write the value itself")
        if not self.expects_key():
            self.lines.setdefault(self._current_path(), self.line + 1)
        elif isinstance(event, yaml.ScalarEvent):
            self.lines[*self._current_path(), event.value] = self.line + 1
        else:
            raise ValueError("a key must be text")

    def _current_path(self) -> ValuePath:
        """Return the path of the value that comes next. If a key comes next, it is the path of its mapping."""
        path: list[str | int] = []
        for collection in self.open_collections[1:]:
            if not collection.is_mapping:
                path.append(len(collection.items))
            elif len(collection.items) % 2 == 1:
                path.append(collection.items[-1])
        return tuple(path)


def _quote_line(content: bytes, line: int) -> str:
    """The line is shown with escapes, because the usual culprit is invisible: a tab or a no-break space."""
    lines = content.decode(errors="replace").split("\n")
    text = lines[min(line, len(lines)) - 1]
    return repr(shorten(text.rstrip("\r"), 80))


def _join_surrogate_pairs(content: bytes) -> bytes:
    """JSON escapes an emoji as two surrogates, which YAML refuses. So in a JSON file they become one character."""
    is_json = content.removeprefix(BOM_UTF8).lstrip().startswith(b"{")
    if not is_json:
        return content
    return SURROGATE_PAIR.sub(_decode_pair, content)


def _decode_pair(match: re.Match[bytes]) -> bytes:
    if match["pair"] is None:
        return match[0]
    character: str = json.loads(b'"' + match["pair"] + b'"')
    return character.encode()

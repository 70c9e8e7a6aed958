"""Parsing the statements of Jinja, Liquid and Markdoc into nested blocks."""

import re
from dataclasses import dataclass, field

from build_index.document.nodes import MAX_DEPTH
from build_index.readers.markdown.fences import fenced_ranges, is_in
from build_index.readers.markdown.lines import ends_line, is_alone, lead_before, starts_line
from build_index.readers.markdown.shortcodes import ARGUMENTS
from build_index.readers.markdown.source_text import SourceText
from build_index.syntax import Syntax

_STATEMENT = re.compile(rf"(?<!\{{)\{{%[-+]?\s*+(/?\w[\w-]*(?<!-))({ARGUMENTS})%\}}")
_JINJA_COMMENT = r"\{#(?![\w:.-]+(?: [^{}#\n]*)?\})"
_JINJA_COMMENT_END = re.compile(r"#\}")
_LIQUID_COMMENT = r"\{%-?\s*+#"
_LIQUID_COMMENT_END = re.compile(r"%\}")
_PATTERNS = {
    Syntax.JINJA: re.compile(f"{_STATEMENT.pattern}|{_JINJA_COMMENT}"),
    Syntax.LIQUID: re.compile(f"{_STATEMENT.pattern}|{_LIQUID_COMMENT}"),
}
_BLOCKS = frozenset({"if", "unless", "for", "case", "capture", "macro", "set"})
_BRANCHES = frozenset({"else", "elif", "elsif", "when"})
_VERBATIM_ENDS = {name: re.compile(rf"\{{%[-+]?\s*end{name}\s*[-+]?%\}}") for name in ("raw", "comment")}
_COMMENT_MARK = re.compile(r"\{%[-+]?\s*(end)?comment\s*[-+]?%\}")
_SIMPLE = frozenset({"liquid", "assign", "link", "post_url", "include", "include_relative", "include-markdown"})


@dataclass
class Statement:
    name: str
    argument: str
    start: int
    end: int
    body: "list[Part]" = field(default_factory=list)


@dataclass
class TemplateBlock:
    """A statement with a body, such as `if`, followed by its other branches."""

    branches: list[Statement]
    end: int = 0


class Raw(str):
    """Text in which nothing is filled in."""


Part = str | Statement | TemplateBlock


def parse_template(
    source: SourceText, language: Syntax | None, *, is_native: bool, includes_anywhere: bool
) -> list[Part]:
    """Without a generator that has templates, only blocks that take up whole lines outside code count."""
    parser = _Parser(source, is_native, includes_anywhere)
    return parser.parse(_PATTERNS[language] if language else _STATEMENT)


class _Parser:
    def __init__(self, source: SourceText, is_native: bool, includes_anywhere: bool) -> None:
        self._source = source
        self._text = source.text
        self._is_native = is_native
        self._includes_anywhere = includes_anywhere
        self._samples = [] if is_native else fenced_ranges(source.text)
        self._root: list[Part] = []
        self._open: list[TemplateBlock] = []
        self._copied = 0
        self._missing_ends: set[re.Pattern[str]] = set()

    @property
    def _parts(self) -> list[Part]:
        return self._open[-1].branches[-1].body if self._open else self._root

    def parse(self, pattern: re.Pattern[str]) -> list[Part]:
        for found in pattern.finditer(self._text):
            if found.start() >= self._copied and self._counts(found):
                self._read(found)
        self._parts.append(self._text[self._copied :])
        if not self._open:
            return self._root
        first = self._open[0].branches[0]
        if self._is_native:
            raise self._source.error(first.start, f"this '{first.name}' is never closed.")
        return [*self._root[:-1], self._text[first.start :]]

    def _counts(self, found: re.Match[str]) -> bool:
        if self._is_native or (self._includes_anywhere and found[1].startswith("include")):
            return True
        if is_in(self._samples, found.start()):
            return False
        if found[1] == "raw" or found[1] in _BRANCHES:
            return True
        if found[1] in _BLOCKS:
            return bool(self._open) or starts_line(found)
        if found[1].startswith("end"):
            return len(self._open) > 1 or ends_line(found)
        return is_alone(found)

    def _read(self, found: re.Match[str]) -> None:
        name = found[1]
        if name is None:
            closing = _JINJA_COMMENT_END if found[0] == "{#" else _LIQUID_COMMENT_END
            self._read_verbatim(found, closing, is_shown=False)
        elif name in _VERBATIM_ENDS:
            self._read_verbatim(found, _VERBATIM_ENDS[name], is_shown=name == "raw")
        elif name in _SIMPLE or (name == "set" and "=" in found[2]):
            self._copy_until(found.start(), found.end())
            self._parts.append(Statement(name, found[2], *found.span()))
        elif name in _BLOCKS:
            self._open_block(self._take(found))
        elif name in _BRANCHES and self._open:
            statement = self._take(found)
            self._open[-1].branches.append(statement)
        elif self._open and name.removeprefix("end").removeprefix("/") == self._open[-1].branches[0].name:
            end = self._take(found).end
            self._open.pop().end = end

    def _open_block(self, statement: Statement) -> None:
        if len(self._open) >= MAX_DEPTH:
            raise self._source.error(statement.start, f"templates are nested more than {MAX_DEPTH} deep.")
        block = TemplateBlock([statement])
        self._parts.append(block)
        self._open.append(block)

    def _read_verbatim(self, found: re.Match[str], closing: re.Pattern[str], *, is_shown: bool) -> None:
        closer = None if closing in self._missing_ends else self._find_end(found, closing)
        if not closer:
            self._missing_ends.add(closing)
            if self._is_native and found[1] == "comment":
                raise self._source.error(found.start(), "this comment is never closed.")
            return
        start, body_start = self._span(found)
        body_end, end = self._span(closer)
        if not self._is_native and not (starts_line(found) and ends_line(closer)):
            # In a sentence the marks may be the subject, so they stay.
            start, end = body_start, body_end = found.start(), closer.end()
            is_shown = True
        self._copy_until(start, end)
        if is_shown:
            self._parts.append(Raw(self._text[body_start:body_end]))

    def _find_end(self, opener: re.Match[str], closing: re.Pattern[str]) -> re.Match[str] | None:
        if opener[1] != "comment" or not self._is_native:
            return closing.search(self._text, opener.end())
        depth = 1  # Liquid's comments nest.
        for mark in _COMMENT_MARK.finditer(self._text, opener.end()):
            depth += -1 if mark[1] else 1
            if depth == 0:
                return mark
        return None

    def _take(self, found: re.Match[str]) -> Statement:
        start, end = self._span(found)
        self._copy_until(start, end)
        return Statement(found[1], found[2].rstrip("-+/ \n"), start, end)

    def _span(self, found: re.Match[str]) -> tuple[int, int]:
        """A statement that has its line to itself takes the line with it, which keeps tables and lists whole."""
        lead = lead_before(self._text, found.start())
        if lead.strip() or not is_alone(found):
            return found.span()
        line_end = self._text.find("\n", found.end())
        return found.start() - len(lead), line_end + 1 or len(self._text)

    def _copy_until(self, start: int, end: int) -> None:
        self._parts.append(self._text[self._copied : start])
        self._copied = end

"""Parsing the statements of Jinja, Liquid and Markdoc into nested blocks."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from build_index.document.nodes import MAX_DEPTH
from build_index.readers.markdown.lines import ends_line, is_alone, lead_before, starts_line
from build_index.readers.markdown.source_text import SourceText
from build_index.readers.markdown.template_marks import (
    BLOCKS,
    BRANCHES,
    STATEMENT,
    block_kind,
    is_assignment,
    is_closer,
    statements_to_run,
)
from build_index.syntax import Syntax

_JINJA_COMMENT = r"\{#(?![\w:.-]+(?: [^{}#\n]*)?\})"
_JINJA_COMMENT_END = re.compile(r"#\}")
_LIQUID_COMMENT = r"\{%-?\s*+#"
_LIQUID_COMMENT_END = re.compile(r"%\}")
_PATTERNS = {
    Syntax.JINJA: re.compile(f"{STATEMENT.pattern}|{_JINJA_COMMENT}"),
    Syntax.LIQUID: re.compile(f"{STATEMENT.pattern}|{_LIQUID_COMMENT}"),
}
_VERBATIM_ENDS = {name: re.compile(rf"\{{%[-+]?\s*(?:end|/){name}\s*[-+]?%\}}") for name in ("raw", "comment")}
_COMMENT_MARK = re.compile(r"\{%[-+]?\s*(end|/)?comment\s*[-+]?%\}")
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
    body_end: int = 0
    end: int = 0


class Raw(str):
    """Text in which nothing is filled in."""


Part = str | Statement | TemplateBlock


def parse_template(
    source: SourceText,
    language: Syntax | None,
    is_set: Callable[[str], bool],
    *,
    is_native: bool,
    includes_anywhere: bool,
) -> list[Part]:
    """Without a generator that has templates, only the statements that `statements_to_run` finds count."""
    to_run = set() if is_native else statements_to_run(source.text, is_set)
    parser = _Parser(source, to_run, is_native, includes_anywhere)
    return parser.parse(_PATTERNS[language] if language else STATEMENT)


class _Parser:
    def __init__(self, source: SourceText, to_run: set[int], is_native: bool, includes_anywhere: bool) -> None:
        self._source = source
        self._text = source.text
        self._is_native = is_native
        self._includes_anywhere = includes_anywhere
        self._to_run = to_run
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
        if self._open:
            first = self._open[0].branches[0]
            raise self._source.error(first.start, f"this '{first.name}' is never closed.")
        return self._root

    def _counts(self, found: re.Match[str]) -> bool:
        if self._is_native or (self._includes_anywhere and found[1].startswith("include")):
            return True
        return found.start() in self._to_run

    def _read(self, found: re.Match[str]) -> None:
        name = found[1]
        if name is None:
            closing = _JINJA_COMMENT_END if found[0] == "{#" else _LIQUID_COMMENT_END
            self._read_verbatim(found, closing, is_shown=False)
        elif name in _VERBATIM_ENDS:
            self._read_verbatim(found, _VERBATIM_ENDS[name], is_shown=name == "raw")
        elif name in _SIMPLE or is_assignment(found):
            self._copy_until(found.start(), found.end())
            self._parts.append(Statement(name, found[2], *found.span()))
        elif block_kind(name) in BLOCKS and not is_closer(name):
            self._open_block(self._take(found))
        elif name in BRANCHES and self._open:
            statement = self._take(found)
            self._open[-1].branches.append(statement)
        elif self._open and block_kind(name) == block_kind(self._open[-1].branches[0].name):
            closer = self._take(found)
            block = self._open.pop()
            block.body_end, block.end = closer.start, closer.end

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
            if found[1] == "comment":
                raise self._source.error(found.start(), "this comment is never closed.")
            return
        start, body_start = self._span(found)
        body_end, end = self._span(closer)
        if is_shown and not self._is_native and not (starts_line(found) and ends_line(closer)):
            # In a sentence the marks may be the subject, so they stay.
            start, end = body_start, body_end = found.start(), closer.end()
        self._copy_until(start, end)
        if is_shown:
            self._parts.append(Raw(self._text[body_start:body_end]))

    def _find_end(self, opener: re.Match[str], closing: re.Pattern[str]) -> re.Match[str] | None:
        if opener[1] != "comment":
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

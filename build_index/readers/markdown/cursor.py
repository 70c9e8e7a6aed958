"""A text that is being scanned, with the questions that the scanner's rules ask about it."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

import pyromark

from build_index.diagnostics import SourceError
from build_index.readers.markdown.fences import fenced_ranges
from build_index.readers.markdown.lines import LEAD
from build_index.readers.markdown.source_text import SourceText
from build_index.syntax import Syntax

_MAX_LEAD = 2_200
_LEAD = re.compile(LEAD)
_SPACES = re.compile(r"[ \t]{0,200}")
_BLANK_TO_LINE_END = re.compile(r"[ \t]*+$", re.MULTILINE)
_PARAGRAPH_END = re.compile(r"\n[ \t>]*+(?:\n|\Z|[-*+] |\d{1,9}[.)] |#{1,6} |\||<!--|```|~~~)")
_LINK_LABEL = re.compile(r"\[([^\[\]\n]{1,200})\](?!:)")
_DEFINITION_MARK = re.compile(r"^([ \t>]*+):(?=[ \t])", re.MULTILINE)
_INDENTED_CODE = {"Start": {"CodeBlock": "Indented"}}
_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_FOOTNOTES)


class Cursor:
    def __init__(self, source: SourceText, syntax: frozenset[Syntax]) -> None:
        self.source = source
        self.text = source.text
        self.syntax = syntax
        self.is_mdx = Syntax.MDX in syntax
        self.end = len(self.text)  # The scanner lowers this while it is inside a delimited body.
        self.is_in_element = False
        self.last_span_end = -1  # of the last span that was not in a sentence
        self.unclosed_brackets: set[int] = set()
        self._searches: dict[re.Pattern[str], tuple[int, re.Match[str] | None]] = {}

    def match(self, pattern: re.Pattern[str], position: int) -> re.Match[str] | None:
        return pattern.match(self.text, position, self.end)

    def skip(self, pattern: re.Pattern[str], position: int) -> int:
        found = self.match(pattern, position)
        return found.end() if found else position

    def find(self, pattern: re.Pattern[str], position: int) -> re.Match[str] | None:
        """Search onwards. The answer is remembered, so many openers with no closer cost one pass in all."""
        searched_from, found = self._searches.get(pattern, (len(self.text) + 1, None))
        if position < searched_from or (found and found.start() < position):
            found = pattern.search(self.text, position)
            self._searches[pattern] = position, found
        if found and found.end() > self.end:
            return None
        return found

    def paragraph_end(self, position: int) -> int:
        found = self.find(_PARAGRAPH_END, position)
        return found.start() if found else self.end

    def line_end(self, position: int) -> int:
        found = self.text.find("\n", position, self.end)
        return self.end if found < 0 else found

    def line_start(self, position: int) -> int:
        """Return the start of the line, or a place within it if the line is very long."""
        earliest = max(0, position - _MAX_LEAD)
        return self.text.rfind("\n", earliest, position) + 1 or earliest

    def lead(self, position: int) -> str:
        """Return the indentation, quote marks and list markers of the line."""
        start = self.line_start(position)
        return self.text[start : self.skip(_LEAD, start)]

    def starts_line(self, position: int) -> bool:
        return self.skip(_LEAD, self.line_start(position)) == position

    def ends_line(self, position: int) -> bool:
        return bool(self.match(_BLANK_TO_LINE_END, position))

    def is_alone(self, start: int, end: int) -> bool:
        return self.starts_line(start) and self.ends_line(end)

    def starts_block(self, position: int) -> bool:
        """Whether no words come before this place on its line, though other tags may."""
        follows_span = self.last_span_end >= 0 and self.skip(_SPACES, self.last_span_end) == position
        return follows_span or self.starts_line(position)

    @cached_property
    def fences(self) -> list[range]:
        return fenced_ranges(self.text)

    @cached_property
    def link_labels(self) -> set[str]:
        """All that stands in square brackets, and so may use a link's definition."""
        return {label.casefold() for label in _LINK_LABEL.findall(self.text)}

    def indented_code_end(self, position: int) -> int | None:
        """If CommonMark reads this place as part of an indented code block, return where that block ends."""
        lead = self.lead(position)
        if "    " not in lead and "\t" not in lead:
            return None
        index = bisect_right(self._indented_code, position, key=lambda block: block[0]) - 1
        if index >= 0 and position < self._indented_code[index][1]:
            return min(self._indented_code[index][1], self.end)
        return None

    @cached_property
    def _indented_code(self) -> list[tuple[int, int]]:
        text = self.text
        if Syntax.DEFINITION_LISTS in self.syntax:
            # The scanner makes each definition a list item, in which indentation is not code.
            text = _DEFINITION_MARK.sub(r"\1-", text)
        offsets = []
        for event, place in _PARSER.events_with_range(text, merge_text=True):
            if event == _INDENTED_CODE:
                offsets += [place["start"], place["end"]]
        # The parser counts bytes, and the scanner counts characters.
        data = self.text.encode()
        lengths = (len(data[start:end].decode()) for start, end in zip([0, *offsets], offsets, strict=False))
        positions = list(accumulate(lengths))
        return list(zip(positions[::2], positions[1::2], strict=True))

    def error(self, position: int, message: str) -> SourceError:
        return self.source.error(position, message)

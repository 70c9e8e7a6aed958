"""Scanner rules for code and formulas, in which nothing is markup."""

import re
from functools import lru_cache

from build_index.document.nodes import CodeBlock, Markup, MathBlock
from build_index.readers.markdown.cursor import Cursor
from build_index.readers.markdown.lines import remove_margin
from build_index.readers.markdown.spans import Leaf, Span

_FENCE = re.compile(r"(`{3,}+(?=[^`\n]*$)|~{3,}+)(.*)", re.MULTILINE)
_BACKTICKS = re.compile(r"`+")
_DISPLAY_MATH_END = re.compile(r"\$\$")
_NOT_IN_MATH = re.compile(r"\n\s*\n|`|<!--|\{/\*")
# Prices come in pairs too, so a formula must hold something that only TeX has.
_INLINE_MATH = re.compile(r"\$(?=[^\s$])(?=[^$\n]{0,300}?(?:\\[A-Za-z]|[_^]\{))[^$\n`]{1,1000}+(?<=\S)\$(?!\d)")


class Fence:
    """A fenced block at any indentation, as inside components."""

    def __init__(self, cursor: Cursor, opener: re.Match[str], closer: re.Match[str] | None) -> None:
        self.start = opener.start()
        self.info = opener[2].strip()
        self.body_start = opener.end()  # at the line break that ends the opening line
        self.body_end = closer.start() if closer else cursor.end
        self.end = closer.end() if closer else cursor.end
        self._cursor = cursor

    def as_leaf(self) -> Leaf:
        body = self._cursor.text[self.body_start : self.body_end]
        if self.body_end == self.end:
            body = body.rstrip("\n")
        code = remove_margin(body, self._cursor.lead(self.start)).removeprefix("\n")
        return Leaf(self.start, self.end, [CodeBlock(code, self.info)], is_block=True)


def find_fence(cursor: Cursor, position: int) -> Fence | None:
    opener = cursor.match(_FENCE, position)
    if not opener or not cursor.starts_block(position):
        return None
    lead = cursor.lead(position)
    closer = cursor.find(_closing_fence(opener[1], lead), opener.end())
    if not closer:
        # In a list or a quote, the fence ends with its container. The Markdown parser knows where that is.
        if lead or not cursor.starts_line(position):
            return None
    elif ">" in lead:
        quote_end = cursor.find(re.compile(r"\n(?![ \t]*>)"), opener.end())
        if quote_end and quote_end.start() <= closer.start():
            return None
    return Fence(cursor, opener, closer)


@lru_cache(maxsize=256)
def _closing_fence(marks: str, lead: str) -> re.Pattern[str]:
    margin = "[ \t>]" if ">" in lead else "[ \t]"
    width = len(lead.expandtabs(4)) + 3
    return re.compile(rf"\n{margin}{{0,{width}}}{marks[0]}{{{len(marks)},}}+(?=[ \t]*(?:\n|\Z|</))")


def code_span(cursor: Cursor, position: int) -> Span:
    """Pass over a code span, or over backticks that open none."""
    opener_end = cursor.skip(_BACKTICKS, position)
    closer = cursor.find(re.compile(f"(?<!`)`{{{opener_end - position}}}(?!`)"), opener_end)
    if closer and closer.start() < cursor.paragraph_end(position):
        return Span(position, closer.end())
    return Span(position, opener_end)


def formula(cursor: Cursor, position: int) -> Span | None:
    text = cursor.text
    if not text.startswith("$$", position):
        inline = cursor.match(_INLINE_MATH, position)
        if not inline or _NOT_IN_MATH.search(inline[0]):
            return None
        return Leaf(position, inline.end(), [Markup(inline[0])])
    closer = cursor.find(_DISPLAY_MATH_END, position + 2)
    if not closer or _NOT_IN_MATH.search(text, position, closer.end()):
        return Span(position, position + 2)
    source = text[position : closer.end()]
    if "\n" not in source:
        return Leaf(position, closer.end(), [Markup(source)])
    if not cursor.starts_line(position):
        return Span(position, position + 2)
    return Leaf(position, closer.end(), [MathBlock(remove_margin(source, cursor.lead(position)))], is_block=True)

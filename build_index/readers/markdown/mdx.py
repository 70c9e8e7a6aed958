"""Scanner rules for the JavaScript in a page. They find where it ends, and `modules` parses it."""

import re
from collections.abc import Iterator
from itertools import islice

from build_index import javascript
from build_index.readers.markdown.cursor import Cursor
from build_index.readers.markdown.lines import remove_quote_marks
from build_index.readers.markdown.spans import Module, Span, Value
from build_index.syntax import Syntax

IMPORTS_COMPONENT = re.compile(r"^import [A-Z{].{0,300} from ['\"]", re.MULTILINE)

_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`(?:[^`\\]|\\[\s\S])*+`"""
_COMMENT = r"(?<![:\w])//.*|/\*"
_COMMENT_END = re.compile(r"\*/")
_BLANK_LINE = re.compile(r"\n[ \t]*\n|\Z")
# An apostrophe after a letter belongs to the text of some JSX, and opens no string.
_TOKEN = re.compile(rf"{_COMMENT}|(?<!\w)(?:{_STRING})|(?<=\w)`(?:[^`\\]|\\[\s\S])*+`|[][(){{}}]|\n[ \t]*\n")
_BINDING = r"(?:[\w$]++|\*\s*as\s+[\w$]++|\{(?:[\w$,\s]|//.*+|/\*[^*]*+\*/)*+\})"
_BINDINGS = rf"(?:type\s+)?{_BINDING}(?:\s*,\s*{_BINDING})?"
_IMPORT = re.compile(
    rf"""(?:import\s*(?:{_BINDINGS}\s*from\s*)?(['"])[^'"\n]+\1(?:\s*with\s*\{{[^{{}}]*\}})?;? *)+"""
    # The lines that directly follow are JavaScript too, and often hold an import that is commented out.
    r"(?:[ \t]*+\n?[ \t]*+(?://.*+|/\*(?:[^*]|\*(?!/)){0,5000}+\*/))*+"
)
_EXPORT = re.compile(
    r"export\s+(?:(?:const|let|var)\s+[\w${\[][^\n=]*=|(?:async\s+)?function\b|class\s|default\s|[{*])"
)
_ATTRIBUTE_LIST = re.compile(r"\{[#:%]|\{ ?[#.]\w")
_VUE_VALUE = re.compile(r"\{\{\s*(\$(?:frontmatter|params)\.[\w.]+)\s*\}\}")
_MAX_JSX_LENGTH = 20_000  # of an export whose end only the parser can find
_MAX_JSX_BLANK_LINES = 20


def end_of_expression(cursor: Cursor, start: int) -> int | None:
    """Return the end of the braces that open here."""
    if not cursor.text.startswith("{", start):
        return None
    return _end_of_code(cursor, start, is_statement=False)


def _end_of_code(cursor: Cursor, start: int, *, is_statement: bool) -> int | None:
    if start in cursor.unclosed_brackets:
        return None
    opened: list[int] = []
    # The text in JSX may hold a lone bracket, as in "1)", but never a lone brace.
    openers, closers = ("([{", ")]}") if is_statement else ("{", "}")
    for token in _tokens(cursor, start):
        mark = token[0][0]
        if mark in openers:
            opened.append(token.start())
        elif mark in closers and opened:
            opened.pop()
        if opened:
            continue
        if not is_statement:
            return token.end()
        if mark == "\n":
            return token.start()
    # Remembering these keeps a page of stray braces from being scanned once for each.
    cursor.unclosed_brackets.update(opened)
    return cursor.end if is_statement and not opened else None


def _tokens(cursor: Cursor, position: int) -> Iterator[re.Match[str]]:
    """Yield the tokens that are outside block comments."""
    while token := _TOKEN.search(cursor.text, position, cursor.end):
        position = token.end()
        if token[0] != "/*":
            yield token
            continue
        comment_end = cursor.find(_COMMENT_END, position)
        if not comment_end:
            return
        position = comment_end.end()


def _end_of_export(cursor: Cursor, start: int) -> int | None:
    """Counting brackets finds the end, unless the text in some JSX has a lone one. Then the parser decides."""
    counted_end = _end_of_code(cursor, start, is_statement=True)
    if counted_end is not None and _is_complete(cursor.text[start:counted_end]):
        return counted_end
    blank_lines = _BLANK_LINE.finditer(cursor.text, start, min(cursor.end, start + _MAX_JSX_LENGTH))
    for blank_line in islice(blank_lines, _MAX_JSX_BLANK_LINES):
        if not javascript.parse(cursor.text[start : blank_line.start()]).has_error:
            return blank_line.start()
    return counted_end


def _is_complete(code: str) -> bool:
    return "<" not in code or not javascript.parse(code).has_error


def module_statement(cursor: Cursor, position: int) -> Span | None:
    if not cursor.is_mdx or cursor.lead(position).strip():
        return None
    statement = cursor.match(_IMPORT, position)
    if statement:
        return Module(position, statement.end())
    if not cursor.match(_EXPORT, position) or cursor.lead(position):
        return None
    end = _end_of_export(cursor, position)
    if end is None:
        raise cursor.error(position, "this export has a bracket that is never closed.")
    return Module(position, end)


def expression(cursor: Cursor, position: int) -> Span | None:
    if Syntax.VUE in cursor.syntax:
        value = cursor.match(_VUE_VALUE, position)
        return Value(position, value.end(), value[1]) if value else None
    if not cursor.is_mdx or cursor.match(_ATTRIBUTE_LIST, position):
        return None
    if cursor.text.startswith("{{", position):
        return Span(position, position + 2)
    end = end_of_expression(cursor, position)
    if end is None:
        return None
    return Value(position, end, remove_quote_marks(cursor.text[position + 1 : end - 1], cursor.lead(position)))

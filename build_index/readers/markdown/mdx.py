"""Scanner rules for the JavaScript in a page. They find where it ends, and `modules` parses it."""

import re

from build_index.readers.markdown.cursor import Cursor
from build_index.readers.markdown.spans import Module, Span, Value
from build_index.syntax import Syntax

IMPORTS_COMPONENT = re.compile(r"^import [A-Z{].{0,300} from ['\"]", re.MULTILINE)

_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`(?:[^`\\]|\\[\s\S])*+`"""
_COMMENT = r"(?<![:\w])//.*|/\*[\s\S]*?(?:\*/|\Z)"
# An apostrophe after a letter belongs to the text of some JSX, and opens no string.
_TOKEN = re.compile(rf"{_COMMENT}|(?<!\w)(?:{_STRING})|(?<=\w)`(?:[^`\\]|\\[\s\S])*+`|[][(){{}}]|\n[ \t]*\n")
_IMPORT = re.compile(
    r"""(?:import\s*(?:(?:[\w$*,\s{}]|//.*\n){1,5000}?\bfrom\s*)?(['"])[^'"\n]+\1(?:\s*with\s*\{[^{}]*\})?;? *)+"""
    r"(?:[ \t]*//.*|[ \t]*/\*.*\*/)?"
)
_EXPORT = re.compile(
    r"export\s+(?:(?:const|let|var)\s+[\w${\[][^\n=]*=|(?:async\s+)?function\b|class\s|default\s|[{*])"
)
_ATTRIBUTE_LIST = re.compile(r"\{[#:%]|\{ ?[#.]\w")
_VUE_VALUE = re.compile(r"\{\{\s*(\$(?:frontmatter|params)\.[\w.]+)\s*\}\}")


def end_of_expression(cursor: Cursor, start: int) -> int | None:
    """Return the end of the braces that open here."""
    if not cursor.text.startswith("{", start):
        return None
    return _end_of_code(cursor, start, is_statement=False)


def _end_of_code(cursor: Cursor, start: int, *, is_statement: bool) -> int | None:
    if start in cursor.unclosed_brackets:
        return None
    opened: list[int] = []
    for token in _TOKEN.finditer(cursor.text, start, cursor.end):
        mark = token[0][0]
        if mark in "([{":
            opened.append(token.start())
        elif mark in ")]}" and opened:
            opened.pop()
        if opened:
            continue
        if not is_statement:
            return token.end() if mark == "}" else None
        if mark == "\n":
            return token.start()
    # Remembering these keeps a page of stray braces from being scanned once for each.
    cursor.unclosed_brackets.update(opened)
    return cursor.end if is_statement and not opened else None


def module_statement(cursor: Cursor, position: int) -> Span | None:
    if not cursor.is_mdx or cursor.lead(position).strip():
        return None
    statement = cursor.match(_IMPORT, position)
    if statement:
        return Module(position, statement.end())
    if not cursor.match(_EXPORT, position) or cursor.lead(position):
        return None
    end = _end_of_code(cursor, position, is_statement=True)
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
    return Value(position, end, cursor.text[position + 1 : end - 1])

"""The text that pyromark parses for one element's body: the source, with a placeholder for each span inside it."""

import re
from typing import NamedTuple

from build_index.document.html_names import INLINE_ELEMENTS
from build_index.readers.markdown.cursor import Cursor
from build_index.readers.markdown.lines import remove_quote_marks
from build_index.readers.markdown.slots import BLOCK_PLACEHOLDER, PLACEHOLDER
from build_index.readers.markdown.spans import Family, Leaf, Module, Replacement, Span, TagSpan
from build_index.syntax import Syntax

_INDENT = re.compile(r"\n([ \t]*+)(?=\S)")
_TABLE_CONTINUES = re.compile(r"[ \t]*\n[ \t>]*(?:\||<!--.*-->[ \t]*\n[ \t>]*\|)")
_BLANK_LINE_FOLLOWS = re.compile(r"[ \t]*\n[ \t>]*\n")


class Placed(NamedTuple):
    span: Span
    is_block: bool


class Skeleton(NamedTuple):
    text: str
    spans: list[Placed]
    has_indented_code: bool


def page_skeleton(cursor: Cursor, spans: list[Span]) -> Skeleton:
    text, placed = _substitute(cursor, 0, len(cursor.text), spans)
    return Skeleton(text, placed, has_indented_code=not cursor.is_mdx)


def body_skeleton(cursor: Cursor, tag: TagSpan) -> Skeleton:
    """The body's lines are moved to the left edge, so that it reads the same however deeply it is nested."""
    text, placed = _substitute(cursor, tag.body_start, tag.body_end, tag.children)
    if "\n" not in text:
        return Skeleton(text, placed, has_indented_code=False)
    lead = cursor.lead(tag.start)
    text = remove_quote_marks(text, lead)
    indent = min((len(found.expandtabs(4)) for found in _INDENT.findall(text)), default=0)
    has_indented_code = _has_indented_code(cursor, tag)
    if has_indented_code and not tag.scans_body:
        own_indent = len(lead.rpartition(">")[2].expandtabs(4))
        if indent >= own_indent + 4:  # The whole body is code.
            indent = own_indent
    if indent:
        text = re.sub(rf"\n(?: {{1,{indent}}}|\t{{1,{(indent + 3) // 4}}})", "\n", text)
    return Skeleton(text.lstrip(" \t"), placed, has_indented_code)


def _has_indented_code(cursor: Cursor, tag: TagSpan) -> bool:
    """In a component, and directly after an HTML tag, indentation only shows the nesting."""
    if cursor.is_mdx or tag.family is Family.COMPONENT:
        return False
    if tag.family is Family.DIRECTIVE:
        return True
    if tag.family is Family.HTML and Syntax.PYTHON_MARKDOWN in cursor.syntax and "markdown" not in tag.props:
        return False  # MkDocs reads no Markdown in such an element.
    first_child = tag.children[0] if tag.children else None
    if isinstance(first_child, TagSpan) and first_child.name == "summary":
        return bool(cursor.match(_BLANK_LINE_FOLLOWS, first_child.end))
    return bool(cursor.match(_BLANK_LINE_FOLLOWS, tag.body_start)) and tag.name not in {"td", "th", "li", "tr"}


def dedented_body(cursor: Cursor, tag: TagSpan) -> str:
    """Return the body as it is written, without the margin that it shares with its tag."""
    lead = cursor.lead(tag.start)
    body = remove_quote_marks(cursor.text[tag.body_start : tag.body_end], lead).rstrip()
    margin = len(lead.rpartition(">")[2])
    indent = min((len(found) for found in _INDENT.findall(body)), default=0)
    if margin and indent:
        body = re.sub(rf"\n[ \t]{{1,{min(margin, indent)}}}", "\n", body)
    return body.lstrip(" \t").lstrip("\n")


def _substitute(cursor: Cursor, start: int, end: int, spans: list[Span]) -> tuple[str, list[Placed]]:
    text = cursor.text
    pieces = []
    placed = []
    for span in spans:
        pieces.append(text[start : span.start])
        start = span.end
        if isinstance(span, Replacement):
            pieces.append(span.text)
            continue
        is_block = _is_block(cursor, span)
        if is_block and _is_comment(span) and cursor.match(_TABLE_CONTINUES, span.end):
            # The comment's line goes altogether, or it would end the table that it stands in.
            pieces[-1] = pieces[-1].rstrip(" \t>")
            start = cursor.line_end(span.end) + 1
            continue
        pieces.append(BLOCK_PLACEHOLDER if is_block else PLACEHOLDER)
        placed.append(Placed(span, is_block))
    pieces.append(text[start:end])
    return "".join(pieces), placed


def _is_comment(span: Span) -> bool:
    return isinstance(span, Leaf) and not span.nodes


def _is_block(cursor: Cursor, span: Span) -> bool:
    if isinstance(span, Leaf) and span.nodes and not span.is_block:
        return False
    if not isinstance(span, Leaf | Module | TagSpan) or not cursor.is_alone(span.start, span.end):
        return False
    if not isinstance(span, TagSpan) or "\n" in cursor.text[span.body_start : span.body_end]:
        return not (isinstance(span, TagSpan) and span.name in INLINE_ELEMENTS and _follows_words(cursor, span))
    if span.family is Family.HTML:
        return span.name not in INLINE_ELEMENTS
    return span.family is Family.DIRECTIVE or not _follows_words(cursor, span)


def _follows_words(cursor: Cursor, span: Span) -> bool:
    """Whether the line above is part of a sentence, which a tag that wrapping put on its own line continues."""
    line_start = cursor.line_start(span.start)
    previous = cursor.text[cursor.line_start(max(0, line_start - 1)) : line_start].strip()
    return previous[-1:].isalnum() or previous.endswith(",")

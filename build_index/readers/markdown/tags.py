"""Scanner rules for HTML and JSX tags."""

import html
import re
from typing import Any

from build_index.document.html_names import BLOCK_ELEMENTS, HTML_ELEMENTS, INLINE_ELEMENTS, VOID_ELEMENTS
from build_index.document.nodes import LineBreak, Markup
from build_index.document.visibility import has_hiding_attributes
from build_index.readers.html.fragment import read_html
from build_index.readers.markdown.comments import find_closer, html_comment
from build_index.readers.markdown.cursor import Cursor
from build_index.readers.markdown.lines import remove_margin
from build_index.readers.markdown.mdx import end_of_expression
from build_index.readers.markdown.spans import ClosingTag, Expression, Family, IfUnclosed, Leaf, Span, TagSpan
from build_index.syntax import Syntax

_NAME = r"[A-Za-z][\w.:-]*+"
_OPENING = re.compile(rf"<({_NAME}(?=[\s/>])|(?=>))")
_CLOSING = re.compile(rf"</({_NAME}|)\s*>")
# JSX allows comments between props. Only one that starts a line may hold a tag, since prose has these marks too.
_OWN_LINE_COMMENT = r"\s*\n[ \t]*+(?://.*+|/\*(?:[^*]|\*(?!/)){0,2000}+\*/)"
_GAP = re.compile(rf"(?:{_OWN_LINE_COMMENT}|\s++|(?<=\s)//[^<\n]*+|/\*[^<*]*+\*/)*+")
_QUOTED_GAP = re.compile(r"(?:\n[ \t>]*>(?=[ \t]*[\w/>])|\s)*+")
_ATTRIBUTE = re.compile(
    r"""([\w:@#.$-]++)(?:\s*+=\s*+("[^"]{0,5000000}+"|'[^']{0,20000}+'|(?=\{)|(?:[^\s"'<>/]|/(?!>))++))?"""
)
_ANY_TAG = re.compile(rf"</?({_NAME})(?=([^<>]{{0,500}}/>)?)")
# An element of any name may hide its text, so a sample with one of these is left to the HTML parser.
_HIDING_SIGN = re.compile(r"(?i)<llms?-|<[^<>\n]*?(?:\bhidden\b|display\s*:\s*none)")
_PARAGRAPH_TAG = re.compile(r"</?p[\s>]", re.IGNORECASE)
_TAG_END = re.compile(r"/?>")
_RAW_TEXT_END = {name: re.compile(rf"(?i)</{name}\s*>") for name in ("script", "style", "pre")}
_TEMPLATE_LITERAL = re.compile(r"(?:\s*<code[^<>]*>)?\s*\{\s*`")
# Old pages write HTML in capitals. Other capitalised names are components.
_OLD_CAPITALS = frozenset(
    ["A", "B", "I", "P", "BR", "HR", "IMG", "UL", "OL", "LI", "DIV", "SPAN", "PRE", "CODE", "EM", "STRONG", "H1", "H2"]
) | {"H3", "TABLE", "THEAD", "TBODY", "TR", "TD", "TH", "SCRIPT", "STYLE"}
_HAS_OPTIONAL_END = frozenset({"li", "dt", "dd", "tr", "td", "th", "thead", "tbody"})
_NOT_FOR_AGENTS = frozenset({"llm-exclude", "llms-ignore"})
_OWN_ELEMENTS = _NOT_FOR_AGENTS | {"include", "llm-only", "llms-only"}
# Each of these components shows its content only to the readers that the prop names.
_AUDIENCE_PROPS = {"Visibility": "for", "If": "roles", "Feature": "flag"}


def angle_bracket(cursor: Cursor, position: int) -> Span | None:
    if cursor.text.startswith("<!--", position):
        return html_comment(cursor, position)
    closing = cursor.match(_CLOSING, position)
    if closing:
        return _closing_tag(cursor, closing)
    opening = cursor.match(_OPENING, position)
    if opening:
        return _opening_tag(cursor, opening) or as_prose(cursor, position)
    return None


def as_prose(cursor: Cursor, position: int) -> Leaf | None:
    """Keep a tag that is only a word from opening an HTML block, which would swallow the Markdown after it."""
    if cursor.text[position] == "<" and cursor.starts_line(position):
        return Leaf(position, position + 1, [Markup("<")])
    return None


def _element_name(cursor: Cursor, written: str) -> tuple[str, Family | None]:
    if written in _OLD_CAPITALS and not cursor.is_mdx:
        return written.lower(), Family.HTML
    if written in HTML_ELEMENTS:
        return written, Family.HTML
    if written[:1].isupper() or written in _OWN_ELEMENTS:
        return written, Family.COMPONENT
    if not written and cursor.is_mdx:
        return "Fragment", Family.COMPONENT
    if "-" in written and Syntax.VUE in cursor.syntax:
        return written, Family.COMPONENT
    return written, None


def _closing_tag(cursor: Cursor, found: re.Match[str]) -> Span | None:
    name, family = _element_name(cursor, found[1])
    if family is None:
        return as_prose(cursor, found.start())
    if name == "br":
        return Leaf(found.start(), found.end(), [LineBreak()])
    is_markup = cursor.starts_block(found.start()) and (family is Family.HTML or cursor.is_mdx)
    return ClosingTag(found.start(), found.end(), f"<{name}>", is_prose_if_unopened=not is_markup)


def _opening_tag(cursor: Cursor, found: re.Match[str]) -> Span | None:
    start = found.start()
    name, family = _element_name(cursor, found[1])
    if family is None:
        return None
    props, tag_end = _read_attributes(cursor, found.end())
    if tag_end is None:
        return None
    if family is Family.HTML and not cursor.is_mdx:
        props = {key.lower(): value for key, value in props.items()}
    tag = TagSpan(start, tag_end.end(), family, name, props, body_start=tag_end.end(), body_end=tag_end.end())
    starts_block = cursor.starts_block(start)
    if tag_end[0] == "/>" or name in VOID_ELEMENTS:
        return tag if _is_empty_element(cursor, tag) else None
    if name in _RAW_TEXT_END:
        return _raw_text_element(cursor, tag)

    if name == "p" and _may_hide(tag) and not _has_closing_tag(cursor, tag):
        # A browser ends a paragraph at the next block, so no more than that is hidden.
        tag.end = tag.body_end = cursor.paragraph_end(start)
        return tag

    tag.key = f"<{name}>"
    opens_block = starts_block or (cursor.ends_line(tag.end) and name not in INLINE_ELEMENTS)
    if not opens_block and not _may_hide(tag):
        tag.close_before = cursor.paragraph_end(start)
    tag.if_unclosed = _if_unclosed(cursor, tag, starts_block)
    return tag


def _has_closing_tag(cursor: Cursor, paragraph: TagSpan) -> bool:
    following = cursor.find(_PARAGRAPH_TAG, paragraph.end)
    return following is not None and following[0].startswith("</")


def _is_empty_element(cursor: Cursor, tag: TagSpan) -> bool:
    """Tell `<img src="a.png">` from a sentence that names `<img>` or `<Route />`."""
    if tag.props or tag.name in {"br", "hr", "wbr"} or cursor.is_alone(tag.start, tag.end):
        return True
    return tag.family is Family.COMPONENT and (cursor.is_mdx or Syntax.VUE in cursor.syntax)


def _if_unclosed(cursor: Cursor, tag: TagSpan, starts_block: bool) -> IfUnclosed:
    if tag.family is Family.COMPONENT and tag.name not in _NOT_FOR_AGENTS:
        return IfUnclosed.PROSE
    has_values = any(value != "true" for value in tag.props.values())
    # A sentence may start by naming `<template>`, which as an element would hide the rest of the page.
    is_block = tag.name in BLOCK_ELEMENTS and (tag.name != "template" or bool(tag.props))
    is_in_layout = starts_block and (is_block or cursor.ends_line(tag.end))
    if not is_in_layout and not has_values and tag.name not in _HAS_OPTIONAL_END:
        return IfUnclosed.PROSE
    if tag.name in _HAS_OPTIONAL_END or (is_in_layout and _may_hide(tag)):
        return IfUnclosed.EXTENDS
    if tag.name == "template" and cursor.is_alone(tag.start, tag.end):
        return IfUnclosed.EXTENDS
    return IfUnclosed.EMPTY


def _may_hide(tag: TagSpan) -> bool:
    """Such an element holds all up to its closing tag, even where it opens in a sentence and closes in another."""
    if tag.name in _NOT_FOR_AGENTS or _AUDIENCE_PROPS.get(tag.name) in tag.props:
        return True
    return "v-if" in tag.props or has_hiding_attributes(tag.props)


def _raw_text_element(cursor: Cursor, tag: TagSpan) -> Span | None:
    closer = find_closer(cursor, tag.start, tag.end, _RAW_TEXT_END[tag.name])
    if not closer:
        return None
    if tag.name != "pre":
        return Leaf(tag.start, closer.end(), [])
    if cursor.is_mdx and cursor.match(_TEMPLATE_LITERAL, tag.end):
        tag.key = "<pre>"
        return tag
    source = remove_margin(cursor.text[tag.start : closer.end()], cursor.lead(tag.start))
    if not _HIDING_SIGN.search(source):
        source = _ANY_TAG.sub(_escape_unless_element, source)
    return Leaf(tag.start, closer.end(), read_html(source), is_block=cursor.is_alone(tag.start, closer.end()))


def _escape_unless_element(found: re.Match[str]) -> str:
    """In a sample, `<region>`, `template<class T>` or XML's `<font />` is code, which an HTML parser would drop."""
    name, self_closing = found.groups()
    is_xml = self_closing is not None and name.lower() not in VOID_ELEMENTS and name.lower() != "a"
    if (name in HTML_ELEMENTS or name in _OLD_CAPITALS) and not is_xml:
        return found[0]
    return "&lt;" + found[0][1:]


def _read_attributes(cursor: Cursor, position: int) -> tuple[dict[str, Any], re.Match[str] | None]:
    """Return the attributes and the mark that ends the tag. There is no such mark if this is not a tag after all."""
    props: dict[str, Any] = {}
    gap = _QUOTED_GAP if ">" in cursor.lead(position) else _GAP
    while True:
        position = cursor.skip(gap, position)
        tag_end = cursor.match(_TAG_END, position)
        if tag_end:
            return props, tag_end
        attribute = cursor.match(_ATTRIBUTE, position)
        if attribute and attribute[2] != "":
            props[attribute[1]] = _string_value(attribute[2])
            position = attribute.end()
            continue
        # What remains is `name={value}` or `{...spread}`.
        start = attribute.end() if attribute else position
        end = end_of_expression(cursor, start)
        if end is None:
            return props, None
        if attribute:
            props[attribute[1]] = Expression(cursor.text[start + 1 : end - 1])
        position = end


def _string_value(written: str | None) -> str:
    if written is None:
        return "true"
    if written[0] in "\"'":
        written = written[1:-1]
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), written)

"""Scanner rules for text that no reader sees: comments, scripts and styles."""

import re

from build_index.document.nodes import Anchor
from build_index.readers.markdown.cursor import Cursor
from build_index.readers.markdown.fences import is_in
from build_index.readers.markdown.mdx import end_of_expression
from build_index.readers.markdown.spans import Leaf, Span
from build_index.syntax import Syntax

_HTML_COMMENT_START = re.compile(r"<!--")
_HTML_COMMENT_END = re.compile(r"--!?>")
_OBSIDIAN_COMMENT_END = re.compile(r"%%")
_CODE_SPAN = re.compile(r"(`++)[^`]++\1(?!`)")
_NO_WORDS_FOLLOW = re.compile(r"[ \t]*(?:$|[{<])", re.MULTILINE)
_JSX_COMMENT = re.compile(r"\{\s*/\*"), re.compile(r"\*/\s*\}")
_TEMPLATE_COMMENTS = [
    (re.compile(r"\{\{-?\s*/\*"), re.compile(r"\*/\s*-?\}\}")),
    (re.compile(r"\{#(?![^{}\n]*(?<!#)\})|\{#(?=-?\s)"), re.compile(r"#\}")),
    (re.compile(r"\{::comment\}"), re.compile(r"\{:/(?:comment)?\}")),
    (re.compile(r"\{%-?\s*#(?=\s)"), re.compile(r"%\}")),
    (re.compile(r"\{%-?\s*comment\b[^{}%]{0,200}%\}"), re.compile(r"\{%-?\s*endcomment\s*-?%\}")),
    (re.compile(r"\{\{[<%]\s*comment\b[^{}%>/]{0,200}[>%]\}\}"), re.compile(r"\{\{[<%]\s*/\s*comment\s*[>%]\}\}")),
]
# How Docusaurus and Markdoc give a heading its id.
_HEADING_ID = re.compile(r"\{/\*\s*#([\w.:-]+)\s*\*/\}|\{%\s*#([\w.:-]+)\s*%\}")
# The definition of a link that leads nowhere, which authors use as a comment even where it is not a valid definition.
_REMARK = r"""\((?:[^()]|\([^()]{0,5000}+\)){0,5000}+\)|"[^"]{0,5000}+\""""
_LINK_COMMENT = re.compile(
    rf"\[(?://|comment|_|#)\]:[ \t]*(?:#|<>)(?!\w)(?:[ \t]*\n?[ \t]*(?:{_REMARK}))?.*"
    rf"|\[//\]:[ \t]*(?:{_REMARK}).*"
    rf"|\[(?!\^)[^\[\]\n]{{1,200}}\]:[ \t]*(?:#|<>)[ \t]+(?:{_REMARK}|[\"(]).*"
)
_EMPTY_DEFINITION = re.compile(r"\[(?!\^)([^\[\]\n]{1,200})\]:[ \t]*(?:#|<>)[ \t]*$", re.MULTILINE)
_MAX_CODE_SPAN = 2_000


def html_comment(cursor: Cursor, position: int) -> Span | None:
    closer = find_closer(cursor, position, position + 2, _HTML_COMMENT_END) or _distant_closer(cursor, position)
    if closer:
        return Leaf(position, closer.end(), [])
    if cursor.starts_line(position):
        raise cursor.error(position, "this comment is never closed.")
    return None


def _distant_closer(cursor: Cursor, position: int) -> re.Match[str] | None:
    """A comment that opens after words may hold whole blocks. Its closer then ends a line, and is not in a sample."""
    closer = cursor.find(_HTML_COMMENT_END, position + 2)
    if not closer or not cursor.ends_line(closer.end()) or is_in(cursor.fences, closer.start()):
        return None
    next_opener = cursor.find(_HTML_COMMENT_START, position + 1)
    if next_opener and next_opener.start() < closer.start():
        return None
    return closer


def braced_comment(cursor: Cursor, position: int) -> Span | None:
    heading_id = cursor.match(_HEADING_ID, position)
    if heading_id and cursor.text.startswith("#", cursor.line_start(position)):
        return Leaf(position, heading_id.end(), [Anchor(heading_id[1] or heading_id[2])])
    for opening, closing in [_JSX_COMMENT, *_TEMPLATE_COMMENTS]:
        opener = cursor.match(opening, position)
        if opener:
            return _comment(cursor, opener, closing)
    return None


def _comment(cursor: Cursor, opener: re.Match[str], closing: re.Pattern[str]) -> Span | None:
    start = opener.start()
    closer = cursor.find(closing, opener.end())
    if not _is_own_syntax(cursor, opener):
        # Elsewhere these marks can be prose, but not when they enclose whole lines.
        if closer and cursor.starts_block(start) and cursor.match(_NO_WORDS_FOLLOW, closer.end()):
            return Leaf(start, closer.end(), [])
        return None
    if opener.re is _JSX_COMMENT[0] and _holds_more_than_a_comment(cursor, start, closer):
        return None
    if closer:
        return Leaf(start, closer.end(), [])
    if cursor.starts_line(start):
        raise cursor.error(start, "this comment is never closed.")
    return None


def _holds_more_than_a_comment(cursor: Cursor, start: int, closer: re.Match[str] | None) -> bool:
    """In `{/* note */ value}` the braces close before the next `*/}`, which belongs to another comment."""
    end = end_of_expression(cursor, start)
    return end is not None and (closer is None or end < closer.end())


def _is_own_syntax(cursor: Cursor, opener: re.Match[str]) -> bool:
    if opener.re is _JSX_COMMENT[0]:
        return cursor.is_mdx
    if opener[0].startswith(("{{<", "{{%")):
        return Syntax.SHORTCODES in cursor.syntax
    if opener[0].startswith("{::"):
        return Syntax.LIQUID in cursor.syntax
    return opener[0].startswith("{%") and Syntax.TAGS in cursor.syntax


def obsidian_comment(cursor: Cursor, position: int) -> Span | None:
    """`%% note %%` counts only where it encloses whole lines."""
    if not cursor.text.startswith("%%", position):
        return None
    closer = cursor.find(_OBSIDIAN_COMMENT_END, position + 2)
    if not closer or not cursor.ends_line(closer.end()) or is_in(cursor.fences, closer.start()):
        return None
    return Leaf(position, closer.end(), [])


def link_comment(cursor: Cursor, position: int) -> Span | None:
    found = cursor.match(_LINK_COMMENT, position)
    if found:
        return Leaf(position, found.end(), [])
    found = cursor.match(_EMPTY_DEFINITION, position)
    if found and found[1].casefold() not in cursor.link_labels:
        return Leaf(position, found.end(), [])
    return None


def find_closer(cursor: Cursor, start: int, body_start: int, closing: re.Pattern[str]) -> re.Match[str] | None:
    """Find the end of something whose content is not Markdown, such as a comment or a script.

    A sentence may merely name the opener. So one that stands in a sentence must close in the same paragraph, and
    outside any code span.
    """
    closer = cursor.find(closing, body_start)
    if not closer or cursor.starts_block(start):
        return closer
    paragraph_end = cursor.paragraph_end(start)
    if closer.start() > paragraph_end:
        return None
    # Counting only near the closer keeps a long paragraph of openers from being counted once for each.
    nearby = max(body_start, closer.start() - _MAX_CODE_SPAN)
    if cursor.text.count("`", nearby, closer.start()) % 2 == 0:
        return closer
    last_backtick = cursor.text.rindex("`", nearby, closer.start())
    if _CODE_SPAN.match(cursor.text, last_backtick, paragraph_end):
        return None
    return closer

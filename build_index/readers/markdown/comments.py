"""Scanner rules for text that no reader sees: comments, scripts and styles."""

import re

from build_index.document.nodes import Anchor
from build_index.readers.markdown.cursor import Cursor
from build_index.readers.markdown.spans import Leaf, Span
from build_index.syntax import Syntax

_HTML_COMMENT_END = re.compile(r"--!?>")
_CODE_SPAN = re.compile(r"(`++)[^`]++\1(?!`)")
_NO_WORDS_FOLLOW = re.compile(r"[ \t]*(?:$|[{<])", re.MULTILINE)
_JSX_COMMENT = re.compile(r"\{\s*/\*"), re.compile(r"\*/\s*\}")
_TEMPLATE_COMMENTS = [
    (re.compile(r"\{\{-?\s*/\*"), re.compile(r"\*/\s*-?\}\}")),
    (re.compile(r"\{#(?=-?\s)"), re.compile(r"#\}")),
    (re.compile(r"\{%-?\s*#(?=\s)"), re.compile(r"%\}")),
    (re.compile(r"\{%-?\s*comment\b[^{}%]{0,200}%\}"), re.compile(r"\{%-?\s*endcomment\s*-?%\}")),
    (re.compile(r"\{\{[<%]\s*comment\b[^{}%>/]{0,200}[>%]\}\}"), re.compile(r"\{\{[<%]\s*/\s*comment\s*[>%]\}\}")),
]
# How Docusaurus and Markdoc give a heading its id.
_HEADING_ID = re.compile(r"\{/\*\s*#([\w.:-]+)\s*\*/\}|\{%\s*#([\w.:-]+)\s*%\}")
# The definition of a link that leads nowhere, which authors use as a comment even where it is not a valid definition.
_LINK_COMMENT = re.compile(
    r"""\[(?://|comment|_|#)\]:[ \t]*(?:#|<>)(?:[ \t]*(?:\([^()]{0,5000}+\)|"[^"]{0,5000}+"))?.*"""
    r"""|\[(?!\^)[^\[\]\n]{1,200}\]:[ \t]*(?:#|<>)[ \t]+["(].*"""
)


def html_comment(cursor: Cursor, position: int) -> Span | None:
    closer = find_closer(cursor, position, position + 2, _HTML_COMMENT_END)
    if closer:
        return Leaf(position, closer.end(), [])
    if cursor.starts_line(position):
        raise cursor.error(position, "this comment is never closed.")
    return None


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
    if _is_own_syntax(cursor, opener):
        closer = cursor.find(closing, opener.end())
        if not closer and cursor.starts_line(start):
            raise cursor.error(start, "this comment is never closed.")
    else:
        # Elsewhere these marks can be prose, but not when they enclose whole lines.
        closer = cursor.find(closing, opener.end())
        if closer and not (cursor.starts_block(start) and cursor.match(_NO_WORDS_FOLLOW, closer.end())):
            return None
    if not closer:
        return None
    return Leaf(start, closer.end(), [])


def _is_own_syntax(cursor: Cursor, opener: re.Match[str]) -> bool:
    if opener.re is _JSX_COMMENT[0]:
        return cursor.is_mdx
    if opener[0].startswith(("{{<", "{{%")):
        return Syntax.SHORTCODES in cursor.syntax
    return opener[0].startswith("{%") and Syntax.TAGS in cursor.syntax


def link_comment(cursor: Cursor, position: int) -> Span | None:
    found = cursor.match(_LINK_COMMENT, position)
    return Leaf(position, found.end(), []) if found else None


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
        opens_below = cursor.ends_line(start + len("<!--")) and cursor.ends_line(closer.end())
        return closer if opens_below else None
    if cursor.text.count("`", body_start, closer.start()) % 2 == 0:
        return closer
    last_backtick = cursor.text.rindex("`", body_start, closer.start())
    if _CODE_SPAN.match(cursor.text, last_backtick, paragraph_end):
        return None
    return closer

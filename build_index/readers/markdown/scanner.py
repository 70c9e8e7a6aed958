"""Finding the spans of a text that are not CommonMark, and pairing opening tags with closing ones.

It is one pass from left to right, since code, comments and tags can each hold what looks like the others.
"""

import re
from collections import Counter
from collections.abc import Callable

from build_index.document.html_names import BLOCK_ELEMENTS
from build_index.document.nodes import MAX_DEPTH, Text
from build_index.readers.markdown import code, comments, directives, include_lines, mdx, myst, shortcodes, tags
from build_index.readers.markdown.cursor import Cursor
from build_index.readers.markdown.inlines import EMPTY_ANCHOR
from build_index.readers.markdown.lines import LEAD
from build_index.readers.markdown.slots import PLACEHOLDER
from build_index.readers.markdown.spans import (
    ClosingTag,
    Family,
    IfUnclosed,
    InlineSource,
    Leaf,
    Replacement,
    Span,
    TagSpan,
)
from build_index.syntax import Syntax

Rule = Callable[[Cursor, int], Span | None]

_LINE_MARKS = r":::|:[ \t]|///|!!!|\?\?\?|===|~~~|<<<|import[ {]|export |\(\S+\)=|%|\[[^\]\n]{1,200}\]:|#{1,6}[^\s#]"
_MARKS = f"`<{{$\n!:{PLACEHOLDER}"
# A list of the characters that are no marks matches twice as fast as the negated list of those that are.
_LATIN_TEXT = re.escape("".join(char for char in map(chr, range(256)) if char not in _MARKS))
# This passes over all that no rule needs to see: words, escaped marks, simple code spans and empty anchors.
_PLAIN = re.compile(
    rf"(?:[{_LATIN_TEXT}]++|\n(?=[\nA-Z])|\n(?!{LEAD}(?:{_LINE_MARKS}))|:(?!::)|[^{_MARKS}]++"
    rf"|(?<!\[)!|(?<=\\)(?<!\\\\)[`<{{$]|`[^`\n]++`(?!`)|{EMPTY_ANCHOR})*+"
)
_LINE_MARK = re.compile(rf"{LEAD}(?={_LINE_MARKS})")
_HASHES = re.compile(r"#+")

# HTML lets some end tags go unwritten. A new element then ends those named here.
_IMPLIED_ENDS = {
    "li": {"li"},
    "dt": {"dt", "dd"},
    "dd": {"dt", "dd"},
    "td": {"td", "th"},
    "th": {"td", "th"},
    "tr": {"tr", "td", "th"},
    "tbody": {"thead", "tr", "td", "th"},
}
_ENCLOSING_LISTS = {"ul", "ol", "dl", "table"}


def _heading_without_space(cursor: Cursor, position: int) -> Span | None:
    if Syntax.PYTHON_MARKDOWN not in cursor.syntax or cursor.lead(position):
        return None
    end = cursor.skip(_HASHES, position)
    return Replacement(position, end, cursor.text[position:end] + " ")


def _definition(cursor: Cursor, position: int) -> Span | None:
    """CommonMark has no definition lists, and would read a definition's later paragraphs as code."""
    if Syntax.DEFINITION_LISTS not in cursor.syntax or not cursor.text.startswith((": ", ":\t"), position):
        return None
    return Replacement(position, position + 1, "-")


def _literal_placeholder(cursor: Cursor, position: int) -> Span:
    return Leaf(position, position + 1, [Text(PLACEHOLDER)])


def _after_bracket(cursor: Cursor, position: int) -> Span | None:
    """`[!` is found by its second character, which is much the rarer."""
    return include_lines.docfx(cursor, position - 1) or directives.alert(cursor, position - 1)


def _fence(cursor: Cursor, position: int) -> Span | None:
    fence = code.find_fence(cursor, position)
    if fence is None:
        return None
    directive = myst.DIRECTIVE_INFO.fullmatch(fence.info) if Syntax.MYST in cursor.syntax else None
    if directive and directive[1] in myst.LEAF_DIRECTIVES:
        return myst.leaf_directive(cursor, fence, directive[1], directive[2])
    if directive and directive[1] in myst.PROSE_DIRECTIVES | myst.TITLED_DIRECTIVES:
        return _fenced_container(cursor, fence, directive[1], directive[2])
    if cursor.is_mdx or cursor.is_in_element:
        # There a fence may be indented in ways that CommonMark would misread.
        return fence.as_leaf()
    return Span(fence.start, fence.end)


def _fenced_container(cursor: Cursor, fence: code.Fence, name: str, argument: str) -> TagSpan:
    tag = directives.container(fence.start, fence.end, name, argument)
    if name in myst.PROSE_DIRECTIVES and argument:
        tag.props["title"] = InlineSource("")
        tag.body_start = cursor.text.rindex(argument, fence.start, fence.body_start)
    else:
        tag.body_start = min(cursor.skip(myst.OPTIONS, fence.body_start), fence.body_end)
    tag.body_end = fence.body_end
    tag.scans_body = True
    return tag


# The rules to try, by the first character of what they match.
_LINE_RULES: dict[str, tuple[Rule, ...]] = {
    ":": (directives.fenced_directive, _definition),
    "/": (directives.fenced_directive,),
    "!": (directives.indented_directive,),
    "?": (directives.indented_directive,),
    "=": (directives.indented_directive,),
    "~": (_fence,),
    "<": (include_lines.arrows,),
    "i": (mdx.module_statement,),
    "e": (mdx.module_statement,),
    "(": (myst.label,),
    "%": (myst.comment, comments.obsidian_comment),
    "[": (comments.link_comment,),
    "#": (_heading_without_space,),
}
_INLINE_RULES: dict[str, tuple[Rule, ...]] = {
    "`": (_fence, code.code_span),
    "<": (tags.angle_bracket,),
    "{": (comments.braced_comment, shortcodes.shortcode, include_lines.stars, myst.role, mdx.expression),
    "$": (code.formula,),
    "!": (_after_bracket,),
    ":": (directives.mid_line_directive,),
    PLACEHOLDER: (_literal_placeholder,),
}


def scan(cursor: Cursor, start: int = 0, depth: int = 0) -> list[Span]:
    """Return the outermost spans from `start` to the cursor's end."""
    return _Scanner(cursor, depth).run(start)


class _Scanner:
    def __init__(self, cursor: Cursor, depth: int) -> None:
        self._cursor = cursor
        self._depth = depth
        self._spans: list[Span] = []
        self._open: list[tuple[TagSpan, int]] = []  # each open tag, and its index among the spans
        self._open_keys: Counter[str] = Counter()
        self._open_directives = 0
        self._open_elements = 0  # how many of them make indentation mean nesting and not code

    def run(self, position: int) -> list[Span]:
        cursor = self._cursor
        if position == 0:
            position = self._read_line_start(position)
        while True:
            position = cursor.skip(_PLAIN, position)
            if position >= cursor.end:
                break
            if cursor.text[position] == "\n":
                position = self._read_line_start(position + 1)
            else:
                position = self._read(_INLINE_RULES, position) or position + 1
        while self._open:
            self._settle_unclosed(cursor.end)
        return _without_skipped(self._spans)

    def _read_line_start(self, position: int) -> int:
        mark = self._cursor.match(_LINE_MARK, position)
        if not mark:
            return position
        return self._read(_LINE_RULES, mark.end()) or mark.end()

    def _read(self, rules: dict[str, tuple[Rule, ...]], position: int) -> int | None:
        """Apply the first rule that matches here, and return where its span ends."""
        cursor = self._cursor
        while self._open and _has_expired(self._open[-1][0], position):
            self._settle_unclosed(position)
        cursor.is_in_element = bool(self._open or self._depth)
        if not (cursor.is_mdx or self._depth or self._open_elements):
            code_end = cursor.indented_code_end(position)
            if code_end and not self._is_shortcode(position):
                return code_end
        for rule in rules[cursor.text[position]]:
            span = rule(cursor, position)
            if span:
                return self._add(span)
        return None

    def _is_shortcode(self, position: int) -> bool:
        """Hugo runs shortcodes before it reads Markdown, so their indentation does not make them code."""
        cursor = self._cursor
        is_shortcode = Syntax.SHORTCODES in cursor.syntax and cursor.text.startswith(("{{<", "{{%"), position)
        return is_shortcode and cursor.starts_line(position) and not cursor.text.startswith("/*", position + 3)

    def _add(self, span: Span) -> int:
        end = span.end
        if type(span) is Span:
            return end
        starts_block = self._cursor.starts_block(span.start)
        if isinstance(span, ClosingTag):
            self._close(span)
        elif isinstance(span, TagSpan):
            self._add_tag(span)
        else:
            self._spans.append(span)
        if starts_block or not _is_in_sentence(span):
            self._cursor.last_span_end = end
        return end

    def _add_tag(self, tag: TagSpan) -> None:
        if tag.family is Family.HTML and tag.name in _IMPLIED_ENDS:
            self._close_implied(tag)
        self._spans.append(tag)
        if tag.key:
            self._open.append((tag, len(self._spans) - 1))
            self._open_keys[tag.key] += 1
            self._open_elements += _is_nesting(tag)
            self._open_directives += _is_sure_directive(tag)
            self._check_depth(tag)
        elif tag.scans_body:
            self._scan_body(tag)

    def _check_depth(self, tag: TagSpan) -> None:
        if self._depth + self._open_directives > MAX_DEPTH:
            raise self._cursor.error(tag.start, f"elements are nested more than {MAX_DEPTH} deep.")

    def _scan_body(self, tag: TagSpan) -> None:
        cursor = self._cursor
        self._check_depth(tag)
        outer_end = cursor.end
        cursor.end = tag.body_end
        tag.children = scan(cursor, tag.body_start, self._depth + 1)
        cursor.end = outer_end

    def _close(self, closing: ClosingTag) -> None:
        if not self._open_keys[closing.key]:
            if not closing.is_prose_if_unopened:
                self._spans.append(Leaf(closing.start, closing.end, []))
            else:
                self._spans.append(self._as_prose(closing))
            return
        while self._open[-1][0].key != closing.key:
            self._settle_unclosed(closing.start)
        self._complete(closing.start, closing.end)

    def _close_implied(self, tag: TagSpan) -> None:
        keep = len(self._open)
        for index in reversed(range(max(0, keep - MAX_DEPTH), keep)):
            name = self._open[index][0].name
            if name in _ENCLOSING_LISTS:
                break
            if name in _IMPLIED_ENDS[tag.name]:
                keep = index
        while len(self._open) > keep:
            self._settle_unclosed(tag.start)

    def _pop(self) -> tuple[TagSpan, int]:
        tag, index = self._open.pop()
        self._open_keys[tag.key] -= 1
        self._open_elements -= _is_nesting(tag)
        self._open_directives -= _is_sure_directive(tag)
        tag.key = ""
        return tag, index

    def _complete(self, body_end: int, end: int) -> None:
        tag, index = self._pop()
        tag.body_end, tag.end = body_end, end
        tag.children = _without_skipped(self._spans[index + 1 :])
        del self._spans[index + 1 :]

    def _settle_unclosed(self, position: int) -> None:
        tag = self._open[-1][0]
        if tag.if_unclosed is IfUnclosed.EXTENDS and not _has_expired(tag, position):
            self._complete(position, position)
            return
        tag, index = self._pop()
        if tag.if_unclosed is not IfUnclosed.EMPTY:
            self._spans[index] = self._as_prose(tag)

    def _as_prose(self, span: Span) -> Span:
        return tags.as_prose(self._cursor, span.start) or Span(span.start, span.end)


def _has_expired(tag: TagSpan, position: int) -> bool:
    return tag.close_before is not None and position > tag.close_before


def _is_in_sentence(span: Span) -> bool:
    """Whether a span that follows words is part of their sentence. `</td>` and `{{% /tab %}}` are not."""
    if isinstance(span, ClosingTag):
        return span.key.startswith("<") and span.key.strip("<>") not in BLOCK_ELEMENTS
    return True


def _is_nesting(tag: TagSpan) -> bool:
    return tag.family is not Family.DIRECTIVE and tag.close_before is None


def _is_sure_directive(tag: TagSpan) -> bool:
    return tag.family is Family.DIRECTIVE and tag.if_unclosed is not IfUnclosed.PROSE


def _without_skipped(spans: list[Span]) -> list[Span]:
    return [span for span in spans if type(span) is not Span]

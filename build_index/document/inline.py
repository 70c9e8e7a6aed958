"""Writing inline nodes as Markdown, and as the plain text that a reader sees."""

import html
import re
from typing import NamedTuple

import pyromark

from build_index.document.nodes import (
    Code,
    CodeBlock,
    Emphasis,
    Label,
    LineBreak,
    Link,
    Markup,
    Node,
    Omission,
    Parent,
    Text,
)

_READS_AS_MARKUP = re.compile(
    r"`|\\(?![^\W_]|\s)|\*(?=\S)|(?<=\S)\*|(?<![^\W_])_|_(?![^\W_])|~(?=~)|\](?=\()|<(?=[A-Za-z/!?])|&(?=#?\w+;)"
)
_HAS_MARKUP = re.compile(r"[*_`\[\\&~]")
_UNSAFE_IN_TARGET = re.compile(r'[\x00-\x20()<>"|`\\]')
_NEEDS_NO_SPACE = re.compile(r"[ \n.,;:?)\]]|!(?!\[)")
_UNESCAPED_BAR = re.compile(r"(?<!\\)\|")
_BRACKET = re.compile(r"\\.|[\[\]]", re.DOTALL)
_BACKSLASH_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_BACKTICKS = re.compile(r"`+")
_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_STRIKETHROUGH)


class WrittenLink(NamedTuple):
    """A link in the three parts that it was written as."""

    opening: str
    text: str
    closing: str


def write_inline(nodes: list[Node], links: list[WrittenLink], *, in_cell: bool = False, is_exact: bool = False) -> str:
    """Return the Markdown of a paragraph, a heading or a table cell, and add its links to `links`.

    Unless `is_exact`, white space is made plain.
    """
    if len(nodes) == 1 and type(nodes[0]) is Markup:
        # Most blocks are just this.
        markdown = nodes[0].markdown
        if "\xa0" not in markdown and "|" not in markdown:
            return markdown
    return _InlineWriter(links, in_cell, is_exact).write(nodes)


class _InlineWriter:
    __slots__ = ("_in_cell", "_is_exact", "_needs_space", "_parts", "_stray_backticks", "links")

    def __init__(self, links: list[WrittenLink], in_cell: bool, is_exact: bool) -> None:
        self._is_exact = is_exact
        self.links = links
        self._in_cell = in_cell
        self._parts: list[str] = []
        self._needs_space = False
        self._stray_backticks = 0  # the longest run so far that opens no code span

    def write(self, nodes: list[Node]) -> str:
        self._add_all(nodes)
        return "".join(self._parts)

    def _add_all(self, nodes: list[Node]) -> None:
        for node in nodes:
            if type(node) is Markup:
                self._add_words(node.markdown)
            elif type(node) is Code:
                self._add_code(node.code)
            elif type(node) is Link:
                self._add_link(node)
            elif type(node) is Text:
                self._add_words(escape(node.text))
            elif type(node) is Emphasis:
                self._add_emphasis(node)
            elif type(node) is Label:
                self._needs_space = True
                self._add_all(node.children)
                self._needs_space = True
            elif type(node) is LineBreak:
                self._add("<br>" if self._in_cell else "\n")
            elif type(node) is Omission:
                self._add_words(omission_mark(escape(node.what)))

    def _add(self, markdown: str) -> None:
        if not markdown:
            return
        if self._parts:
            previous = self._parts[-1][-1]
            if self._needs_space and previous not in " \n([" and not _NEEDS_NO_SPACE.match(markdown):
                self._parts.append(" ")
            elif previous == markdown[0] == "`":
                # Without a gap the two would read as one longer run of backticks.
                self._parts.append(" ")
            elif previous == "!" and markdown[0] == "[" and not self._parts[-1].endswith("\\!"):
                # Without the escape, the link would read as an image.
                self._parts[-1] = self._parts[-1][:-1] + "\\!"
        self._needs_space = False
        self._parts.append(markdown)

    def _add_words(self, markdown: str) -> None:
        if self._is_exact:
            self._add(markdown)
            return
        markdown = markdown.replace("\xa0", " ")
        if self._parts and self._parts[-1][-1] in " \n":
            # A removed node would otherwise leave a double space behind.
            markdown = markdown.lstrip(" ")
        if "`" in markdown:
            self._stray_backticks = max(self._stray_backticks, _longest_backtick_run(markdown))
        if self._in_cell and "|" in markdown:
            markdown = _UNESCAPED_BAR.sub(r"\\|", markdown)
        self._add(markdown)

    def _add_code(self, code: str) -> None:
        if self._in_cell:
            code = code.replace("|", "\\|")
        self._add(_code_span(code, self._stray_backticks))

    def _add_emphasis(self, node: Emphasis) -> None:
        inner = self._nested(node.children)
        content = inner.strip()
        if not content or node.marker in content:
            self._add(inner)
            return
        # Markdown has no emphasis that starts or ends with a space.
        if inner[0].isspace():
            self._add_words(" ")
        self._add(f"{node.marker}{content}{node.marker}")
        if inner[-1].isspace():
            self._add_words(" ")

    def _add_link(self, node: Link) -> None:
        if not node.target:
            self._add_all(node.children)
            return
        position = len(self.links)
        text = self._nested(node.children).replace("\n", " ")
        if "[" in text or "]" in text:
            text = _balance_brackets(text)
        closing = f"]({quote_target(node.target)}{_title(node.title) if node.title else ''})"
        link = WrittenLink("![" if node.is_image else "[", text, closing)
        self.links.insert(position, link)
        self._add("".join(link))

    def _nested(self, nodes: list[Node]) -> str:
        return write_inline(nodes, self.links, in_cell=self._in_cell, is_exact=self._is_exact)


def _title(title: str) -> str:
    title = " ".join(title.split())
    for char in '\\"|':
        title = title.replace(char, "\\" + char)
    return f' "{title}"'


def escape(text: str) -> str:
    return _READS_AS_MARKUP.sub(r"\\\g<0>", text)


def omission_mark(what: str) -> str:
    return f"[omitted: {what}]" if what else ""


def fence_for(code: str) -> str:
    return "`" * max(3, _longest_backtick_run(code) + 1)


def _code_span(code: str, stray_backticks: int) -> str:
    if not code:
        return ""
    code = code.replace("\n", " ")
    ticks = "`" * (max(stray_backticks, _longest_backtick_run(code)) + 1)
    # A reader of Markdown drops one space from each end of a code span.
    has_padding = code[0] == code[-1] == " " and not code.isspace()
    if has_padding or "`" in (code[0], code[-1]):
        code = f" {code} "
    return f"{ticks}{code}{ticks}"


def _longest_backtick_run(code: str) -> int:
    if "`" not in code:
        return 0
    return max(map(len, _BACKTICKS.findall(code)))


def quote_target(target: str) -> str:
    return _UNSAFE_IN_TARGET.sub(lambda char: f"%{ord(char[0]):02X}", target)


def _balance_brackets(text: str) -> str:
    """Escape each bracket that has no partner, since it would end a link's text early."""
    unclosed: list[int] = []
    unopened: list[int] = []
    for bracket in _BRACKET.finditer(text):
        if bracket[0] == "[":
            unclosed.append(bracket.start())
        elif bracket[0] == "]" and unclosed:
            unclosed.pop()
        elif bracket[0] == "]":
            unopened.append(bracket.start())
    characters = list(text)
    for position in unclosed + unopened:
        characters[position] = "\\" + characters[position]
    return "".join(characters)


def visible_text(markdown: str) -> str:
    """Return one line of Markdown as a reader sees it, without its images."""
    markdown = markdown.replace("\n", " ")
    if not _HAS_MARKUP.search(markdown):
        return markdown.strip(" \t")
    words = []
    in_image = False
    for event in _PARSER.events(f"# {markdown} #"):
        match event:
            case {"Start": {"Image": _}}:
                in_image = True
            case {"End": "Image"}:
                in_image = False
            case {"Text": text} | {"Code": text} | {"InlineHtml": text} if not in_image:
                words.append(str(text))
    return "".join(words).strip()


def plain_text(nodes: list[Node]) -> str:
    """Return inline nodes as a reader sees them, on one line."""
    return " ".join(visible_text(write_inline(nodes, [])).split())


def literal_text(nodes: list[Node]) -> str:
    """Return the characters of the nodes, taking none of them for emphasis: `__init__` stays as it is."""
    parts = []
    for node in nodes:
        if isinstance(node, Markup):
            parts.append(_unescape(node.markdown))
        elif isinstance(node, Text):
            parts.append(node.text)
        elif isinstance(node, Code | CodeBlock):
            parts.append(node.code)
        elif isinstance(node, LineBreak):
            parts.append("\n")
        elif isinstance(node, Omission):
            parts.append(omission_mark(node.what))
        elif isinstance(node, Parent):
            parts.append(literal_text(node.children))
    return "".join(parts)


def _unescape(markdown: str) -> str:
    # The split puts each escaped character in a piece of its own, so `\&lt;` is not taken for an entity.
    return "".join(map(html.unescape, _BACKSLASH_ESCAPE.split(markdown)))

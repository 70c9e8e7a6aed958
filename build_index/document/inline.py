"""Writing inline nodes as Markdown, and as the plain text that a reader sees."""

import html
import re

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
_MAY_READ_AS_MARKUP = re.compile(r"[`\\*_~\]<&]")
_HAS_MARKUP = re.compile(r"[*_`\[\\&~]")
_UNSAFE_IN_TARGET = re.compile(r'[\x00-\x20()<>"|`\\]')
_NEEDS_NO_SPACE = re.compile(r"[ \n.,;:?)\]]|!(?!\[)")
_CLASHING_ENDS = frozenset({"  ", "\n ", "``", "!["})
_BRACKET = re.compile(r"\\.|[\[\]]", re.DOTALL)
_BACKSLASH_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_LINE_BREAK = re.compile(r"(\\\\)|(?:\\|(?<! ) *+)\n")  # An escaped backslash is matched only to pass over it.
_BACKTICKS = re.compile(r"`+")
_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_STRIKETHROUGH)


WrittenLink = tuple[str, str, str]  # what opens it, its text, and what closes it


def write_inline(nodes: list[Node], links: list[WrittenLink]) -> str:
    """Return the Markdown of a paragraph, a heading or a table cell, and add its links to `links`."""
    if len(nodes) == 1 and type(nodes[0]) is Markup:
        return nodes[0].markdown
    line = ""
    follows_label = False
    for node in nodes:
        is_label = False
        if type(node) is Markup:
            piece = node.markdown
        elif type(node) is Code:
            piece = _code_span(node.code)
        elif type(node) is Link:
            piece = _link(node, links)
        elif type(node) is Text:
            piece = escape(node.text.replace("\xa0", " "))
        else:
            piece = _other(node, links)
            is_label = type(node) is Label
            follows_label |= is_label
        if line and piece and (follows_label or line[-1] + piece[0] in _CLASHING_ENDS):
            line, piece = _separate(line, piece, follows_label)
        if piece:
            line += piece
            follows_label = is_label
    return line


def _separate(line: str, piece: str, is_beside_label: bool) -> tuple[str, str]:
    """Adjust two neighbours that would otherwise run together or change each other's meaning."""
    ends = line[-1] + piece[0]
    if ends in {"  ", "\n "}:  # A node was removed between them.
        return line, piece.lstrip(" ")
    needs_space = is_beside_label and line[-1] not in " \n([" and not _NEEDS_NO_SPACE.match(piece)
    if needs_space or ends == "``":
        return line + " ", piece
    if ends == "![" and not line.endswith("\\!"):  # The link would read as an image.
        return line[:-1] + "\\!", piece
    return line, piece


def _other(node: Node, links: list[WrittenLink]) -> str:
    if type(node) is Emphasis:
        return _emphasis(write_inline(node.children, links), node.marker)
    if type(node) is Label:
        return write_inline(node.children, links)
    if type(node) is LineBreak:
        return "\n"
    if type(node) is Omission:
        return omission_mark(escape(node.what))
    return ""


def _emphasis(inner: str, marker: str) -> str:
    content = inner.strip()
    if not content or marker in content:
        return inner
    # Markdown has no emphasis that starts or ends with a space.
    before = " " if inner[0].isspace() else ""
    after = " " if inner[-1].isspace() else ""
    return f"{before}{marker}{content}{marker}{after}"


def _link(node: Link, links: list[WrittenLink]) -> str:
    position = len(links)
    text = write_inline(node.children, links)
    if not node.target:
        return text
    text = on_one_line(text)
    if "[" in text or "]" in text:
        text = _balance_brackets(text)
    opening = "![" if node.is_image else "["
    title = _title(node.title) if node.title else ""
    closing = f"]({quote_target(node.target)}{title})"
    links.insert(position, (opening, text, closing))
    return f"{opening}{text}{closing}"


def on_one_line(markdown: str) -> str:
    """Turn each line break into a space, with the backslash or spaces that make it a hard one."""
    if "\n" not in markdown:
        return markdown
    return _LINE_BREAK.sub(lambda found: found[1] or " ", markdown)


def _title(title: str) -> str:
    title = " ".join(title.split())
    for char in '\\"|':
        title = title.replace(char, "\\" + char)
    return f' "{title}"'


def escape(text: str) -> str:
    if not _MAY_READ_AS_MARKUP.search(text):  # This is many times quicker, and true of most text.
        return text
    return _READS_AS_MARKUP.sub(r"\\\g<0>", text)


def omission_mark(what: str) -> str:
    return f"[omitted: {what}]" if what else ""


def fence_for(code: str) -> str:
    return "`" * max(3, _longest_backtick_run(code) + 1)


def _code_span(code: str) -> str:
    if not code:
        return ""
    code = code.replace("\n", " ")
    if "`" not in code and code[0] != " ":
        return f"`{code}`"
    ticks = "`" * (_longest_backtick_run(code) + 1)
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
    return _UNSAFE_IN_TARGET.sub(_percent_encode, target)


def _percent_encode(char: re.Match[str]) -> str:
    return f"%{ord(char[0]):02X}"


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
    markdown = on_one_line(markdown)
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

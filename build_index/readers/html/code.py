"""A code block's exact text, and its language."""

import re
from itertools import islice
from textwrap import dedent

from selectolax.lexbor import LexborNode

from build_index.document.nodes import MAX_DEPTH, CodeBlock
from build_index.readers.html.parsing import ancestors, next_element, remove, select

_LINE_NUMBERS = (
    "[class*=lineno i], [class*=linenum i], [class*=line-num i], .ln, .lnt, .gutter, "
    "[data-nosnippet], [style*=user-select]"
)
_LINE_ELEMENTS = "br, div, p, li, tr, summary, .line"
_LANGUAGE_CLASS = re.compile(
    r"(?:^|\s)(?:(?:lang|language|highlight|highlight-source|src)-|sourceCode |brush: ?)([\w+#.-]+)"
)
_SPACES = re.compile(r"[ \t\r\n]+")
_LANGUAGE_NAME = re.compile(r"[\w+#.-]{1,30}")
_FILE_NAME = re.compile(
    r"\S{1,200}\.([cm]?[jt]sx?|json|ya?ml|toml|html|css|vue|svelte|astro|mdx?|py|rb|go|rs|java|kt|swift|php|sql|sh|prisma)"
)
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "nohighlight"})
_LEVELS_TO_LANGUAGE = 8
_PAGE_PARTS = frozenset({"body", "main", "article", "section"})  # Their language is that of the prose.


def code_block(element: LexborNode) -> CodeBlock:
    return CodeBlock(code_text(element), _language(element))


def code_text(element: LexborNode) -> str:
    if element.css_first(f"{_LINE_NUMBERS}, {_LINE_ELEMENTS}") is None:
        text = element.text()
    else:
        for number in select(element, _LINE_NUMBERS):
            if number.mem_id != element.mem_id and number.text().strip().isdecimal():
                remove(number)
        parts: list[str] = []
        _collect_lines(element, parts, 0)
        text = "".join(parts)
    return text.replace("\xa0", " ").lstrip("\n").rstrip()


def flowed_code_text(element: LexborNode) -> str:
    """Read code that is not preformatted: only `br` ends a line, and only no-break spaces indent one."""
    if element.css_first("div"):
        return dedent(code_text(element))
    lines = [""]
    for node in element.traverse(include_text=True):
        if node.tag == "br":
            lines.append("")
        elif node.is_text_node:
            lines[-1] += node.text()
    text = "\n".join(_SPACES.sub(" ", line).strip(" ").rstrip() for line in lines)
    return text.replace("\xa0", " ").strip("\n")


def _collect_lines(parent: LexborNode, parts: list[str], depth: int) -> None:
    """Highlighters end a line with a line feed, with `br`, or by giving the line an element of its own."""
    follows_line = False
    for node in parent.iter(include_text=True):
        if node.is_text_node or depth > MAX_DEPTH:
            text = node.text()
            parts.append(text.removeprefix("\n") if follows_line else text)
            follows_line = False
        elif node.tag == "br":
            parts.append("\n")
        elif node.is_element_node and node.tag != "summary":  # A summary is the control that unfolds the code.
            follows_line = node.tag in {"div", "p", "li", "tr"} or "line" in (node.attrs.get("class") or "").split()
            start = len(parts)
            _collect_lines(node, parts, depth + 1)
            last = next((part for part in reversed(parts[start:]) if part), "")
            if follows_line and not last.endswith("\n"):
                parts.append("\n")


def _language(element: LexborNode) -> str:
    inner = element.css_first("code")
    figure = None
    for holder in (inner or element, element, *islice(ancestors(element), _LEVELS_TO_LANGUAGE)):
        if holder.tag in _PAGE_PARTS:
            break
        props = holder.attributes
        classes = props.get("class") or ""
        in_class = _LANGUAGE_CLASS.search(classes)
        language = props.get("data-language") or props.get("data-lang") or (in_class[1] if in_class else "")
        if _LANGUAGE_NAME.fullmatch(language):
            return "" if language in _NO_LANGUAGE else language
        if holder.tag == "pre" and "rust" in classes.split():
            return "rust"
        if holder.tag == "figure":
            figure = figure or holder
    return _language_in_caption(figure) if figure else ""


def _language_in_caption(figure: LexborNode) -> str:
    """A caption such as `auth.ts` names the file that the code belongs in."""
    caption = figure.css_first("figcaption")
    name = _FILE_NAME.fullmatch(caption.text().strip()) if caption else None
    return name[1] if name else ""


def cells_of_code_table(table: LexborNode) -> list[LexborNode]:
    """Return the cells other than line numbers, if a table only lays out a code block."""
    if len(table.css("pre")) not in {1, 2} or len(table.css("table")) > 1:
        return []
    cells = [cell for cell in table.css("td, th") if cell.text().strip()]
    if not cells or len(cells) > 3:
        return []
    kept = [cell for cell in cells if not _is_gutter(cell)]
    if len(kept) == 1 or len(kept) < len(cells):
        return kept
    return []


def _is_gutter(cell: LexborNode) -> bool:
    beside = next_element(cell)
    if beside is None or beside.css_first("pre") is None:
        return False
    return _counts_up(cell.text(separator=" ").split())


def _counts_up(words: list[str]) -> bool:
    if not words[0].isdecimal() or len(words[0]) > 9:
        return False
    first = int(words[0])
    return words == [str(first + offset) for offset in range(len(words))]

"""The content of a built page as a tree.

Most of a page is text, paragraphs, links and code, so those become their nodes at once. Other elements are left to
the pass that converts the HTML in Markdown.
"""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborNode

from build_index.document.html_names import BLOCK_ELEMENTS, HTML_ELEMENTS
from build_index.document.nodes import (
    Block,
    Code,
    CodeBlock,
    Element,
    Heading,
    LineBreak,
    Link,
    Node,
    Paragraph,
    Quote,
    Text,
    Unsearched,
)
from build_index.document.tree import find_all, is_blank
from build_index.readers.html import definitions
from build_index.readers.html.anchors import heading_anchor, is_permalink, own_anchor
from build_index.readers.html.code import code_block, code_in_table, code_text
from build_index.readers.html.maths import formula
from build_index.readers.html.parsing import attribute, child_elements, next_element, remove, words_in
from build_index.readers.html.roles import ADMONITION_KINDS, Role, class_words, is_source_link, role_of

MAX_ELEMENT_DEPTH = 100  # Below this, only the text is kept.

_WHITE_SPACE = re.compile(r"[ \t\n\r\f]+")
_KEPT_PROPS = ("alt", "aria-label", "checked", "colspan", "disabled", "rowspan", "src", "start", "title", "type")
_ARIA_TAGS = {"table": "table", "row": "tr", "cell": "td", "columnheader": "th", "rowgroup": "tbody"}
# rustdoc repeats these on the page of nearly every type.
_UNSEARCHED_IDS = frozenset({"blanket-implementations-list", "synthetic-implementations-list"})
_TITLE_WORDS = frozenset({"title", "heading", "header", "label"})


class PageReader:
    def __init__(self, title: LexborNode | None, description: str) -> None:
        self.title: Heading | None = None  # what the title's element became
        self._title_id = title.mem_id if title else None
        self._subject = definitions.page_subject(description, words_in(title) if title else "")
        self._depth = 0
        self._level = 1  # of the heading or definition that the next definition belongs to

    def read(self, roots: list[LexborNode]) -> list[Node]:
        nodes: list[Node] = []
        for root in roots:
            nodes += [Paragraph([]), *self._element(root, root.tag or "")]
        return nodes

    def _children(self, parent: LexborNode) -> list[Node]:
        if self._depth > MAX_ELEMENT_DEPTH:
            return [Text(" ".join(parent.text(separator=" ").split()))]
        self._depth += 1
        nodes: list[Node] = []
        for node in parent.iter(include_text=True):
            tag = node.tag
            if tag == "-text":
                _add_text(nodes, node.text_content or "")
            elif tag and tag[0] != "-":
                found = self._element(node, tag)
                if len(found) == 1 and type(found[0]) is Text:
                    _add_text(nodes, found[0].text)
                else:
                    nodes += found
        self._depth -= 1
        return nodes

    def _element(self, element: LexborNode, tag: str) -> list[Node]:
        return _READERS.get(tag, PageReader._other)(self, element)

    def _other(self, element: LexborNode) -> list[Node]:
        tag = element.tag or ""
        props = element.attributes
        role = role_of(tag, props.get("class") or "")
        if role is not Role.PLAIN:
            return self._by_role(element, role)
        tag = _ARIA_TAGS.get(props.get("role") or "", tag)
        if tag not in HTML_ELEMENTS:
            return self._children(element)
        kept = {name: props[name] or "" for name in _KEPT_PROPS if name in props} if props else {}
        return [Element(self._children(element), tag, kept, is_block=tag in BLOCK_ELEMENTS)]

    def _by_role(self, element: LexborNode, role: Role) -> list[Node]:
        if role is Role.ADMONITION:
            return self._admonition(element)
        if role is Role.FORMULA:
            return formula(element)
        if role is Role.GRID:
            return self._grid(element)
        if role is Role.DECORATION:
            return []
        if element.css_first("pre, p") or (role is Role.CODE and not element.css_first(".line")):
            return _apart(self._children(element))
        if role is Role.CODE:
            return [code_block(element)]
        return [CodeBlock(definitions.signature_text(element))]

    def _container(self, element: LexborNode) -> list[Node]:
        props = element.attributes
        role = role_of(element.tag or "", props.get("class") or "")
        if role is not Role.PLAIN or props.get("role") in _ARIA_TAGS:
            return self._other(element)
        anchor = props.get("id") or ""
        if "." in anchor and definitions.rust_name(anchor, self._subject):
            return self._rust_member(element)
        children = _apart(self._children(element))
        if anchor in _UNSEARCHED_IDS or "data-search-exclude" in props or "data-pagefind-ignore" in props:
            return [Unsearched(children)]
        return children

    def _paragraph(self, element: LexborNode) -> list[Node]:
        return [Paragraph(self._children(element))]

    def _span(self, element: LexborNode) -> list[Node]:
        props = element.attributes
        classes = props.get("class") or ""
        if role_of("span", classes) is not Role.PLAIN or element.first_child is None:
            return self._other(element)
        if classes == "lang" and (next_element(element) or element).tag == "pre":
            return []  # The fence names the language.
        if (props.get("id") or "").startswith("structfield."):
            return self._rust_member(element)
        return self._children(element)

    def _link(self, element: LexborNode) -> list[Node]:
        props = element.attributes
        target = (props.get("href") or "").strip()
        if (target.startswith("#") and is_permalink(element)) or is_source_link(props.get("class") or ""):
            return []
        children = self._children(element)
        if not target or target == "#" or target.lower().startswith("javascript:"):
            return children
        if all(type(child) is Text or type(child) is Code for child in children):
            return children if is_blank(children) else [Link(children, target)]
        return [Element(children, "a", {"href": target})]

    def _code(self, element: LexborNode) -> list[Node]:
        first = element.first_child
        if first is None:
            return []
        is_simple = first.next is None and first.tag != "a" and (first.first_child is None or first.tag == "span")
        if not is_simple:
            if element.css_first("pre"):
                return self._children(element)
            if element.css_first("br, div"):
                return _code_lines(element)
        text = element.text()
        code = " ".join(text.split())
        nodes: list[Node] = [Code(code)]
        link = None if is_simple else element.css_first("a[href]")
        if link is not None and words_in(link) == code:
            nodes = [Link(nodes, attribute(link, "href"))]
        if len(code) == len(text):
            return nodes
        return [Text(" " * text[:1].isspace()), *nodes, Text(" " * text[-1:].isspace())]

    def _preformatted(self, element: LexborNode) -> list[Node]:
        block = code_block(element)
        is_gutter = "numbers" in attribute(element, "class") and "".join(block.code.split()).isdecimal()
        if not block.code or is_gutter:
            return []
        return [block]

    def _table(self, element: LexborNode) -> list[Node]:
        cell = code_in_table(element)
        if cell is not None:
            return _apart(self._children(cell))
        return self._other(element)

    def _bullets(self, element: LexborNode) -> list[Node]:
        """A list whose items are whole sections only lays them out."""
        nodes = self._children(element)
        items = [node for node in nodes if isinstance(node, Element) and node.name == "li"]
        if not any(type(child) is Heading for item in items for child in item.children):
            return [Element(nodes, "ul", is_block=True)]
        flat: list[Node] = []
        for node in nodes:
            flat += _apart(node.children) if isinstance(node, Element) and node.name == "li" else [node]
        return flat

    def _heading(self, element: LexborNode) -> list[Node]:
        anchor = heading_anchor(element)
        level = int((element.tag or "")[1])
        self._level = level
        classes = attribute(element, "class").split()
        name = definitions.member_name(element, anchor, self._subject)
        signature: list[Node] = []
        if "code-header" in classes:
            words: list[Node] = [Code(definitions.signature_text(element))]
        elif name:
            words = [Code(name)]
            signature = _signature_in_heading(element)
        else:
            words = [_without_link(node) for node in self._children(element)]
        heading = Heading(words, level, anchor=anchor)
        if element.mem_id == self._title_id:
            self.title = heading
        return [heading, *signature]

    def _rust_member(self, element: LexborNode) -> list[Node]:
        anchor = element.id or ""
        header = element.css_first(".code-header, code") or element
        level = int(header.tag[1]) if header.tag in {"h3", "h4"} else 3
        name = definitions.rust_name(anchor, self._subject)
        return [Heading([Code(name)], level, anchor=anchor), CodeBlock(definitions.signature_text(header), "rust")]

    def _definition_list(self, element: LexborNode) -> list[Node]:
        outer_level = self._level
        self._level = min(outer_level + 1, 6)
        nodes = self._container(element)
        self._level = outer_level
        return nodes

    def _term(self, element: LexborNode) -> list[Node]:
        anchor = own_anchor(element)
        name = definitions.sphinx_name(element)
        if name:
            signature = CodeBlock(definitions.signature_text(element))
            if not anchor:  # Another form of the definition before it.
                return [signature]
            return [Heading([Code(name)], self._level, anchor=anchor), signature]
        if anchor and definitions.is_defined_term(element):
            return [Heading(self._children(element), self._level, anchor=anchor)]
        return self._other(element)

    def _summary(self, element: LexborNode) -> list[Node]:
        if role_of("summary", attribute(element, "class")) is Role.DECORATION:
            return []
        children = self._children(element)
        if any(type(child) is Heading for child in children):
            return _apart(children)
        return [Element(children, "summary", is_block=True)]

    def _admonition(self, element: LexborNode) -> list[Node]:
        words = class_words(attribute(element, "class"))
        kind = next((kind for kind in ADMONITION_KINDS if kind in words), "")
        title: list[Node] = [Text(kind.capitalize())]
        label = _admonition_label(element)
        content = element.css_first("td.icon + td.content")
        if content is not None and "admonitionblock" in words:  # AsciiDoc lays out its icon and text as a table.
            return [Quote([Element(title, "summary", is_block=True), *self._children(content)])]
        if label is not None:
            title = self._children(label)
            remove(label)
        elif words_in(element).lower().startswith(kind):
            title = []
        return [Quote([Element(title, "summary", is_block=True), *self._children(element)])]

    def _grid(self, element: LexborNode) -> list[Node]:
        cells = child_elements(element)
        width = sum("header" in class_words(attribute(cell, "class")) for cell in cells)
        if not width:
            return _apart(self._children(element))
        nodes: list[Node] = [Element(self._children(cell), "td") for cell in cells]
        rows: list[Node] = [Element(nodes[start : start + width], "tr") for start in range(0, len(nodes), width)]
        return [Element(rows, "table", is_block=True)]

    def _svg(self, element: LexborNode) -> list[Node]:
        """The labels of a diagram say something. An icon has none."""
        labels = [words_in(label) for label in element.css("text, foreignObject")]
        if labels:
            return [Text(f" {'; '.join(filter(None, labels))} ")]
        return [Element([], "svg", {"aria-label": attribute(element, "aria-label")})]


def _add_text(nodes: list[Node], text: str) -> None:
    """Neighbouring texts are joined, so that the writer sees each character beside the next."""
    previous = nodes[-1] if nodes else None
    if isinstance(previous, Block) and text.isspace():
        return
    if "\n" in text or "  " in text or "\t" in text:
        text = _WHITE_SPACE.sub(" ", text)
    if type(previous) is Text and len(previous.text) < 10_000:
        previous.text += text.lstrip(" ") if previous.text.endswith(" ") else text
    else:
        nodes.append(Text(text))


def _apart(nodes: list[Node]) -> list[Node]:
    """Keep the words at both ends from running into their neighbours."""
    if not nodes or not isinstance(nodes[0], Block):
        nodes.insert(0, Paragraph([]))
    if not isinstance(nodes[-1], Block):
        nodes.append(Paragraph([]))
    return nodes


def _code_lines(element: LexborNode) -> list[Node]:
    """Code with line breaks is a block, unless it stands in a sentence."""
    lines = [line for line in code_text(element).split("\n") if line.strip()]
    parent = element.parent
    if len(lines) > 1 and parent is not None and parent.tag in {"p", "div"} and words_in(parent) == words_in(element):
        return [CodeBlock("\n".join(line.strip() for line in lines))]
    nodes: list[Node] = []
    for line in lines:
        nodes += [LineBreak(), Code(" ".join(line.split()))]
    return nodes[1:]


def _signature_in_heading(heading: LexborNode) -> list[Node]:
    codes = [code for code in heading.css("code") if not code.css_first(".doc-symbol")]
    signatures = [words_in(code) for code in codes]
    return [CodeBlock(text) for text in signatures if any(sign in text for sign in "(=:")]


def _without_link(node: Node) -> Node:
    """A heading often links to itself, and a link to a page in a title only repeats the navigation."""
    for element in find_all([node], Element):
        if element.name == "a" and element.props["href"].startswith("#"):
            element.name = "span"
    for link in find_all([node], Link):
        if link.target.startswith("#"):
            link.target = ""
    return node


def _admonition_label(admonition: LexborNode) -> LexborNode | None:
    first = next((child for child in admonition.iter(include_text=True) if child.text().strip()), None)
    if first is None or not first.is_element_node or first.css_first("pre"):
        return None
    is_label = first.tag in {"h3", "h4", "h5"} or not _TITLE_WORDS.isdisjoint(class_words(attribute(first, "class")))
    return first if is_label else None


_Reader = Callable[[PageReader, LexborNode], list[Node]]
_READERS_BY_NAMES: dict[str, _Reader] = {
    "div section article main body aside header footer dd details figure figcaption": PageReader._container,
    "h1 h2 h3 h4 h5 h6": PageReader._heading,
    "code kbd tt samp": PageReader._code,
    "pre xmp listing": PageReader._preformatted,
    "math script": lambda reader, element: formula(element),
    "a": PageReader._link,
    "dl": PageReader._definition_list,
    "dt": PageReader._term,
    "p": PageReader._paragraph,
    "span": PageReader._span,
    "summary": PageReader._summary,
    "svg": PageReader._svg,
    "table": PageReader._table,
    "ul": PageReader._bullets,
}
_READERS = {name: reader for names, reader in _READERS_BY_NAMES.items() for name in names.split()}

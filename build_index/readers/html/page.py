"""The content of a built page as a tree.

Most of a page is text, paragraphs, links and code, so those become their nodes at once. Any other element goes
through the pass that converts the HTML in Markdown, as soon as it is read, which spares that pass a walk of the page.
"""

from collections.abc import Callable
from textwrap import dedent

from selectolax.lexbor import LexborNode

from build_index.document.html_names import BLOCK_ELEMENTS, HTML_ELEMENTS
from build_index.document.nodes import (
    Block,
    Code,
    CodeBlock,
    Element,
    Emphasis,
    Heading,
    LineBreak,
    Link,
    Node,
    Paragraph,
    Parent,
    Quote,
    Text,
    Unsearched,
)
from build_index.document.tree import as_blocks, as_inlines, find_all, has_blocks, is_blank, titled
from build_index.readers.html import definitions, docbook, javadoc, rustdoc
from build_index.readers.html.anchors import heading_anchor, is_permalink, own_anchor
from build_index.readers.html.code import cells_of_code_table, code_block, code_text, flowed_code_text
from build_index.readers.html.diagrams import diagram_labels
from build_index.readers.html.layout import ClassLayout, space_children
from build_index.readers.html.maths import formula
from build_index.readers.html.parsing import attribute, next_element, previous_element, remove, words_in
from build_index.readers.html.roles import ADMONITION_KINDS, Role, class_words, is_source_link, role_of

MAX_ELEMENT_DEPTH = 100  # Below this, only the text is kept.

_EMPHASIS_MARKERS = {"em": "*", "i": "*", "var": "*", "strong": "**", "b": "**"}
_TABLE_PARTS = frozenset({"thead", "tbody", "tfoot", "tr", "td", "th"})  # These are converted with their table.
_KEPT_PROPS = frozenset(
    {"alt", "aria-label", "checked", "colspan", "disabled", "rowspan", "src", "start", "title", "type"}
)
_ARIA_TAGS = {"table": "table", "row": "tr", "cell": "td", "columnheader": "th", "rowgroup": "tbody"}
_TITLE_WORDS = frozenset({"title", "heading", "header", "label"})


class PageReader:
    def __init__(
        self,
        title: LexborNode | None,
        description: str,
        layout: ClassLayout,
        convert: Callable[[list[Node]], list[Node]],
    ) -> None:
        self._layout = layout
        self._convert = convert
        self.title: Heading | None = None  # what the title's element became
        self._title_id = title.mem_id if title else None
        self._subject = definitions.page_subject(description, words_in(title) if title else "")
        self._depth = 0
        self._level = 1  # of the heading or definition that the next definition belongs to

    def read(self, roots: list[LexborNode]) -> list[Node]:
        nodes: list[Node] = []
        for root in roots:
            self._layout.give_roles_to_grid_tables(root)
            nodes += [Paragraph([]), *_READERS.get(root.tag or "", PageReader._other)(self, root)]
        return nodes

    def _children(self, parent: LexborNode, classes: str | None = None) -> list[Node]:
        """`classes` are the parent's, from callers that read elements which a style sheet often lays out."""
        if classes and self._layout.separates_children(classes):
            space_children(parent)
        if self._depth > MAX_ELEMENT_DEPTH:
            return [Text(" ".join(parent.text(separator=" ").split()))]
        self._depth += 1
        nodes: list[Node] = []
        text = ""  # Neighbouring texts are joined, so that the writer sees each character beside the next.
        for node in parent.iter(include_text=True):
            tag = node.tag
            if tag == "-text":
                text += node.text_content or ""
                continue
            if not tag or tag[0] == "-":
                continue
            found = _READERS.get(tag, PageReader._other)(self, node)
            if len(found) == 1 and type(found[0]) is Text:
                text += found[0].text
            elif found:
                if text and not (text.isspace() and isinstance(found[0], Block)):
                    nodes.append(_text(text))
                text = ""
                nodes += found
        if text and not (nodes and isinstance(nodes[-1], Block) and text.isspace()):
            nodes.append(_text(text))
        self._depth -= 1
        return nodes

    def _other(self, element: LexborNode) -> list[Node]:
        tag = element.tag or ""
        props = element.attributes
        role = role_of(tag, props.get("class") or "")
        if role is not Role.PLAIN:
            return self._by_role(element, role)
        tag = _ARIA_TAGS.get(props.get("role") or "", tag)
        if tag not in HTML_ELEMENTS:
            return self._children(element)
        kept = {name: props[name] or "" for name in _KEPT_PROPS.intersection(props)}
        nodes: list[Node] = [
            Element(self._children(element, props.get("class")), tag, kept, is_block=tag in BLOCK_ELEMENTS)
        ]
        if tag in _TABLE_PARTS or tag == "li":
            return nodes
        return self._convert(nodes)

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
            return [CodeBlock(dedent(code_text(element)))]
        return [CodeBlock(definitions.signature_text(element))]

    def _container(self, element: LexborNode) -> list[Node]:
        props = element.attributes
        role = role_of(element.tag or "", props.get("class") or "")
        if role is not Role.PLAIN or props.get("role") in _ARIA_TAGS:
            return self._other(element)
        anchor = props.get("id") or ""
        if "." in anchor and rustdoc.member_name(anchor, self._subject):
            return rustdoc.member(element, self._subject, self._children)
        children = _apart(self._children(element, props.get("class")))
        is_marked = "data-search-exclude" in props or "data-pagefind-ignore" in props
        is_source = element.tag == "details" and definitions.shows_source(element)
        if is_marked or is_source or anchor in rustdoc.REPEATED_LIST_IDS:
            return [Unsearched(as_blocks(children))]
        return children

    def _paragraph(self, element: LexborNode) -> list[Node]:
        children = self._children(element, element.attributes.get("class"))
        if has_blocks(children):
            return _apart(children)
        return [Paragraph(children)]

    def _emphasis(self, element: LexborNode) -> list[Node]:
        child = element.first_child
        if child is not None and child.is_text_node and child.next is None:
            text = _text(child.text_content or "")
            if text.text.strip():
                return [Emphasis([text], _EMPHASIS_MARKERS[element.tag or ""])]
        return self._other(element)

    def _span(self, element: LexborNode) -> list[Node]:
        props = element.attributes
        classes = props.get("class") or ""
        if role_of("span", classes) is not Role.PLAIN or element.first_child is None:
            return self._other(element)
        if classes == "lang" and (next_element(element) or element).tag == "pre":
            return []  # The fence names the language.
        if "description" in classes and (element.prev or element).tag == "a":
            return [Text(" "), *self._children(element)]  # A card's style sheet sets it apart from the link.
        if (props.get("id") or "").startswith("structfield."):
            return rustdoc.member(element, self._subject, self._children)
        if classes and self._layout.is_block(classes):
            return [Text(" "), *self._children(element, classes), Text(" ")]
        return self._children(element, classes)

    def _link(self, element: LexborNode) -> list[Node]:
        props = element.attributes
        target = (props.get("href") or "").strip()
        if (target.startswith("#") and is_permalink(element)) or is_source_link(props.get("class") or ""):
            return []
        children = self._children(element, props.get("class"))
        if not target or target == "#" or target.lower().startswith("javascript:"):
            return children
        if len(children) == 1 and _is_words(children[0]):
            return [Link(children, target)]
        # A card is one link around a title and some text.
        title = next(
            (child for child in children if type(child) in {Heading, Paragraph} and not is_blank([child])), None
        )
        if type(title) is Heading and target == f"#{title.anchor}":
            return children
        if isinstance(title, Parent):
            title.children = self._convert([Element(title.children, "a", {"href": target})])
            return children
        return self._convert([Element(children, "a", {"href": target})])

    def _code(self, element: LexborNode) -> list[Node]:
        inner = None
        text = _only_text(element)
        if text is None:
            inner = element.css_first("pre, br, div, a[href]")
            if inner is not None and element.css_first("pre"):
                return self._children(element)
            if inner is not None and element.css_first("br, div"):
                return _code_lines(element)
            text = element.text()
        code = " ".join(text.split())
        if not code:
            return [Text(text)]
        nodes: list[Node] = [Code(code)]
        if inner is not None and words_in(inner) == code:
            nodes = [Link(nodes, attribute(inner, "href"))]
        if text[0].isspace():
            nodes.insert(0, Text(" "))
        if text[-1].isspace():
            nodes.append(Text(" "))
        return nodes

    def _preformatted(self, element: LexborNode) -> list[Node]:
        block = code_block(element)
        is_gutter = "numbers" in attribute(element, "class") and "".join(block.code.split()).isdecimal()
        if not block.code or is_gutter:
            return []
        return [block]

    def _table(self, element: LexborNode) -> list[Node]:
        cells = cells_of_code_table(element)
        if cells:
            return [node for cell in cells for node in _apart(self._children(cell))]
        return self._other(element)

    def _bullets(self, element: LexborNode) -> list[Node]:
        """A list whose items are whole sections only lays them out."""
        nodes = self._children(element)
        items = [node for node in nodes if isinstance(node, Element) and node.name == "li"]
        if not any(type(child) is Heading for item in items for child in item.children):
            return self._convert([Element(nodes, "ul", is_block=True)])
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
            signature = definitions.signature_in_heading(element)
        else:
            words = self._heading_words(element)
        heading = Heading(words, level, anchor=anchor)
        if element.mem_id == self._title_id:
            self.title = heading
        return [heading, *signature]

    def _heading_words(self, element: LexborNode) -> list[Node]:
        """A heading often links to itself, and the links in a title only repeat the navigation."""
        words = as_inlines(self._children(element))
        for link in find_all(words, Link):
            if not link.is_image and (link.target.startswith("#") or element.mem_id == self._title_id):
                link.target = ""
        return words

    def _definition_list(self, element: LexborNode) -> list[Node]:
        if docbook.is_contents(element):
            return docbook.contents_list(element, self._children, self._convert)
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
            return [Heading(self._heading_words(element), self._level, anchor=anchor)]
        return self._other(element)

    def _summary(self, element: LexborNode) -> list[Node]:
        if role_of("summary", attribute(element, "class")) is Role.DECORATION:
            return []
        children = self._children(element)
        if any(type(child) is Heading for child in children):
            return _apart(children)
        return self._convert([Element(children, "summary", is_block=True)])

    def _admonition(self, element: LexborNode) -> list[Node]:
        words = class_words(attribute(element, "class"))
        kind = next((kind for kind in ADMONITION_KINDS if kind in words), "")
        # A theme may hide the title from screen readers, and give it to them as a label.
        title: list[Node] = [Text(attribute(element, "aria-label").strip() or kind.capitalize())]
        label = _admonition_label(element)
        content = element.css_first("td.icon + td.content")
        if content is not None and "admonitionblock" in words:  # AsciiDoc lays out its icon and text as a table.
            icon = previous_element(content) or content
            return [Quote(titled([Text(words_in(icon) or kind.capitalize())], self._children(content)))]
        if label is not None:
            title = self._children(label)
            remove(label)
        elif words_in(element).lower().startswith(kind):
            title = []
        return [Quote(titled(as_inlines(title), self._children(element)))]

    def _grid(self, element: LexborNode) -> list[Node]:
        table = javadoc.summary_table(element, self._children)
        if table is None:
            return _apart(self._children(element))
        return self._convert([table])

    def _svg(self, element: LexborNode) -> list[Node]:
        """The labels of a diagram say something. An icon has none."""
        labels = diagram_labels(element)
        if labels:
            return [Text(f" {'; '.join(filter(None, labels))} ")]
        label = attribute(element, "aria-label")
        return [Text(f" {label} ")] if label else []


def _text(text: str) -> Text:
    if "\n" in text or "  " in text or "\t" in text:
        # The dots keep a space at either end.
        text = " ".join(f".{text}.".split())[1:-1]
    return Text(text)


def _is_words(node: Node) -> bool:
    if type(node) is Emphasis and len(node.children) == 1:
        node = node.children[0]
    return type(node) is Code or (type(node) is Text and not node.text.isspace() and node.text != "")


def _apart(nodes: list[Node]) -> list[Node]:
    """Keep the words at both ends from running into their neighbours."""
    if not nodes or not isinstance(nodes[0], Block):
        nodes.insert(0, Paragraph([]))
    if not isinstance(nodes[-1], Block):
        nodes.append(Paragraph([]))
    return nodes


def _only_text(element: LexborNode) -> str | None:
    """Most code spans are one text, perhaps in a `span`. Seeing that is much quicker than running a selector."""
    child = element.first_child
    if child is not None and child.tag == "span" and child.next is None:
        child = child.first_child
    if child is not None and child.next is None:
        return child.text_content
    return None


def _code_lines(element: LexborNode) -> list[Node]:
    """Code with line breaks is a block, unless it stands in a sentence."""
    lines = [line for line in code_text(element).split("\n") if line.strip()]
    parent = element.parent
    if len(lines) > 1 and parent is not None and parent.tag in {"p", "div"} and words_in(parent) == words_in(element):
        return [CodeBlock(flowed_code_text(element))]
    nodes: list[Node] = []
    for line in lines:
        nodes += [LineBreak(), Code(" ".join(line.split()))]
    return nodes[1:]


def _admonition_label(admonition: LexborNode) -> LexborNode | None:
    first = next((child for child in admonition.iter(include_text=True) if child.text().strip()), None)
    if first is None or not first.is_element_node or first.css_first("pre"):
        return None
    if first.tag in {"h3", "h4", "h5"}:
        return None if first.id else first  # With an anchor, it is a section that links lead to.
    is_label = not _TITLE_WORDS.isdisjoint(class_words(attribute(first, "class")))
    return first if is_label else None


_Reader = Callable[[PageReader, LexborNode], list[Node]]
_READERS_BY_NAMES: dict[str, _Reader] = {
    "div section article main body aside header footer dd details figure figcaption": PageReader._container,
    "h1 h2 h3 h4 h5 h6": PageReader._heading,
    "code kbd tt samp": PageReader._code,
    "pre xmp listing": PageReader._preformatted,
    "math script": lambda reader, element: formula(element),
    " ".join(_EMPHASIS_MARKERS): PageReader._emphasis,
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

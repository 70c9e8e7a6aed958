"""What each HTML element becomes."""

import re

from build_index.document.inline import literal_text
from build_index.document.nodes import (
    Anchor,
    Code,
    CodeBlock,
    Element,
    Emphasis,
    Heading,
    Label,
    LineBreak,
    Link,
    List,
    ListItem,
    Markup,
    Node,
    Paragraph,
    Quote,
    Rule,
    Text,
)
from build_index.document.tree import as_blocks, as_inlines, bold, find_all, has_blocks, is_blank, titled, unwrap
from build_index.document.visibility import has_hiding_attributes
from build_index.passes.elements import Conversion, ElementView, conversions_by_name
from build_index.passes.html_tables import table

_LANGUAGE_CLASS = re.compile(r"\blang(?:uage)?-([\w+#-]+)")
_ORDINAL_SUFFIXES = frozenset({"st", "nd", "rd", "th"})
_SVG_TITLE = re.compile(r"(?:(?!<!--).)*?<title>([^<>]*)</title>", re.DOTALL)


def nothing(element: ElementView) -> list[Node]:
    return [Label([])]


def block(element: ElementView) -> list[Node]:
    content = titled(element.words("label"), element.children)
    return [Paragraph(_anchor(element)), *content, Paragraph([])]


def linked(words: list[Node], target: str) -> list[Node]:
    """Return the words as a link, where there is a target and they hold no link already."""
    if not target or any(not link.is_image for link in find_all(words, Link)):
        return words
    if is_blank(words):
        words = [Text(target)]
    return [Link(words, target)]


def _anchor(element: ElementView) -> list[Node]:
    name = element.text("name", "id") if element.name == "a" else element.text("id")
    return [Anchor(name)] if name else []


def _inline(element: ElementView) -> list[Node]:
    if is_blank(element.children):
        return _icon_label(element) or [*_anchor(element), *element.children]
    return unwrap(element.children)


def _icon_label(element: ElementView) -> list[Node]:
    """An element with no text is an icon, whose label may be all that a table cell says."""
    label = element.text("aria-label", "title")
    return [Label([Text(label)], in_anchor=False)] if label else []


def _svg(element: ElementView) -> list[Node]:
    title = _SVG_TITLE.match(element.body)
    if title and not element.text("aria-label"):
        return [Label([Markup(title[1])], in_anchor=False)]
    return _icon_label(element) or nothing(element)


def _emphasis(marker: str) -> Conversion:
    def convert(element: ElementView) -> list[Node]:
        children = unwrap(element.children)
        if is_blank(children) or has_blocks(children):
            return _inline(element)
        return [Emphasis(children, marker)]

    return convert


def code(element: ElementView) -> list[Node]:
    children = unwrap(element.children)
    if has_blocks(children) or find_all(children, Link):
        return children
    return [Code(" ".join(literal_text(children).split()))]


def _preformatted(element: ElementView) -> list[Node]:
    inner = find_all(element.unconverted, Element)
    classes = [str(props.get("class", props.get("className"))) for props in (element.props, *(e.props for e in inner))]
    language = _LANGUAGE_CLASS.search(" ".join(classes))
    text = _preformatted_text(element.unconverted).strip("\n")
    return [CodeBlock(text, language[1] if language else element.text("lang"))]


def _preformatted_text(nodes: list[Node]) -> str:
    parts = []
    for node in nodes:
        if not isinstance(node, Element):
            parts.append(literal_text([node]))
        elif node.name == "br":
            parts.append("\n")
        elif node.name not in {"button", "script", "style"} and not has_hiding_attributes(node.props):
            parts.append(_preformatted_text(node.children))
    return "".join(parts)


def _link(element: ElementView) -> list[Node]:
    target = element.text("href", "to")
    children = unwrap(element.children)
    if not target:
        return [*children, *_anchor(element)]
    if has_blocks(children):
        return [*children, Paragraph(linked([], target))]
    if is_blank(children):
        return _anchor(element)
    return linked(children, target)


def image(element: ElementView) -> list[Node]:
    source = element.text("src", "img")
    alternative: list[Node] = [Text(element.text("alt", "title"))]
    if not source:
        return [Label(alternative, in_anchor=False)]
    return [Label([Link(alternative, source, is_image=True)], in_anchor=False)]


def media(element: ElementView) -> list[Node]:
    source = element.text("src", "url")
    if not source:
        return unwrap(element.children)
    return [Label(linked([Text(element.text("title") or element.name.capitalize())], source))]


def heading(element: ElementView) -> list[Node]:
    level = element.name[1:] if element.name[1:].isdecimal() else element.text("level")
    words = [*_anchor(element), *as_inlines(element.children)]
    return [Heading(words, int(level) if level in set("123456") else 2)]


def _list(element: ElementView) -> list[Node]:
    items: list[list[Node]] = []
    for part in element.parts():
        if isinstance(part, ElementView) and part.name == "li":
            items.append(part.children)
        elif items:
            items[-1] += element.convert(part)
        else:
            items.append(element.convert(part))
    contents = [as_blocks(item) for item in items]
    is_tight = all(isinstance(extra, List) for content in contents for extra in content[1:])
    result = List([ListItem(content) for content in contents], is_tight=is_tight)
    if element.name == "ol":
        start = element.text("start")
        result.start = int(start) if re.fullmatch("[0-9]{1,8}", start) else 1
        result.marker = "."
    return [result]


def _term(element: ElementView) -> list[Node]:
    children = unwrap(element.children)
    if has_blocks(children):
        return children
    return [Paragraph(bold(children))]


def _explained(element: ElementView) -> list[Node]:
    title = element.text("title")
    if not title:
        return unwrap(element.children)
    return [*unwrap(element.children), Text(f" ({title})")]


def _raised_or_lowered(element: ElementView) -> list[Node]:
    """Without a mark, 2<sup>10</sup> would read as 210."""
    children = as_inlines(element.children)
    text = literal_text(children).strip()
    if find_all(children, Link) or not any(char.isalnum() for char in text) or text.startswith(("[", "(")):
        return [Label(children)]
    if text in _ORDINAL_SUFFIXES:
        return children
    mark = "^" if element.name == "sup" else "_"
    if re.fullmatch(r"[-+−]?\w+(?:\.\d+)?", text):
        return [Markup(mark), *children]
    return [Markup(f"{mark}("), *children, Markup(")")]


def _template(element: ElementView) -> list[Node]:
    """A browser shows no template. Vue shows its slots, and the reader has dropped those under a false condition."""
    if any(name.startswith(("#", "v-")) for name in element.props):
        return block(element)
    return nothing(element)


def _rule(element: ElementView) -> list[Node]:
    return [Rule()] if element.converter.cell is None else [LineBreak()]


def _input(element: ElementView) -> list[Node]:
    if element.text("type") != "checkbox" or "disabled" not in element.props:
        return nothing(element)
    return [Label([Markup("[x]" if "checked" in element.props else "[ ]")])]


HTML_CONVERSIONS = conversions_by_name(
    {
        "div p section article aside main nav header footer center figure figcaption details": block,
        "dl dd thead tbody tfoot tr td th form fieldset hgroup address": block,
        "span font u ins mark small big cite time picture nobr bdi select": _inline,
        "noscript meta link track col colgroup script style": nothing,
        "b strong": _emphasis("**"),
        "i em var": _emphasis("*"),
        "s del strike": _emphasis("~~"),
        "code kbd tt samp": code,
        "h1 h2 h3 h4 h5 h6": heading,
        "iframe video audio source embed": media,
        "summary dt legend caption": _term,
        "button label option": lambda element: [Label(as_inlines(element.children))],
        "abbr dfn": _explained,
        "sup sub": _raised_or_lowered,
        "ul ol": _list,
        "li": lambda element: [ListItem(as_blocks(element.children))],
        "q": lambda element: [Text("“"), *as_inlines(element.children), Text("”")],
        "blockquote": lambda element: [Quote(as_blocks(element.children))],
        "br": lambda element: [LineBreak()],
        "wbr": lambda element: [],
        "a": _link,
        "hr": _rule,
        "img": image,
        "input": _input,
        "pre": _preformatted,
        "svg": _svg,
        "table": table,
        "template": _template,
    }
)

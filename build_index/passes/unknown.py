"""What becomes of a site's own component or shortcode: all of its text, or a mark where it has none."""

import re
import textwrap

from build_index.data import is_on, text_at
from build_index.diagnostics import Loss, Severity
from build_index.document.nodes import (
    Code,
    CodeBlock,
    Fragment,
    Label,
    List,
    ListItem,
    Markup,
    Node,
    Omission,
    Paragraph,
)
from build_index.document.tree import has_blocks, is_blank, joined, titled, unwrap
from build_index.passes.elements import ElementView
from build_index.passes.html import linked

UNKNOWN_COMPONENT = "Unknown components keep their text only"
OMITTED_COMPONENT = Loss(Severity.COMPONENTS, "Components were omitted, since only the site's code can show them")
ONLY_PROPS = Loss(Severity.COMPONENTS, "Components show their props, and not what the site's code makes of them")

TITLE_PROPS = ("title", "label", "header", "heading", "summary", "name")
TEXT_PROPS = ("subtitle", "subTitle", "description", "text", "caption", "content", "message", "alt")
TARGET_PROPS = ("href", "to", "url", "link")
_CODE_PROPS = ("code", "command", "cmd")
# These say how a component looks or behaves, and are not part of what it says.
_LAYOUT_PROP = re.compile(
    r"(?i)class(name)?|style|id|key|ref|slot|(icon|image|img|logo|preview|default[A-Z])\w*|\w*(width|height|color|colour)"
    r"|size|variant|theme|layout|align"
    r"|cols|columns|gap|target|rel|loading|role|tabindex|groupid|synckey|(client|is|set):.*|(aria|data|v)-.*|[:@#].*"
)
_USED_PROPS = frozenset({*TEXT_PROPS, *_CODE_PROPS, "lang", "language", "children"})


def unknown_component(element: ElementView) -> list[Node]:
    name = element.name.strip("{}")
    title = linked(element.words(*TITLE_PROPS), element.text(*TARGET_PROPS))
    texts = [element.words(prop) for prop in TEXT_PROPS]
    blocks = [*_code_props(element), *_listed_props(element)]
    children = unwrap(element.children)
    details = _other_props(element)

    if is_blank([*title, *blocks, *children, *(node for text in texts for node in text)]):
        element.converter.diagnostics.lose(OMITTED_COMPONENT, name)
        mark = Omission(" ".join([name, *details]))
        if element.is_block:
            return [Paragraph([mark])]
        # A shortcode often stands for part of a word or of a URL.
        return [mark] if element.name.startswith("{") else [Label([mark], in_anchor=False)]
    if is_blank(children):
        element.converter.diagnostics.lose(ONLY_PROPS, name)
    else:
        element.converter.diagnostics.count(UNKNOWN_COMPONENT, name)
    if element.is_block or has_blocks([*blocks, *children]):
        facts = Paragraph([Markup(" · ".join(details))])
        return [Paragraph([]), *titled(title, [facts, *map(Paragraph, texts), *blocks, *element.children])]
    if details:
        children = [*children, Markup(f" ({', '.join(details)})")]
    return [Label(joined([title, *texts, blocks, children], Markup(" ")))]


def _code_props(element: ElementView) -> list[Node]:
    nodes: list[Node] = []
    if element.text("method") and element.text("path", "endpoint"):
        nodes.append(Code(f"{element.text('method')} {element.text('path', 'endpoint')}"))
    for name, value in element.props.items():
        is_code = isinstance(value, str) and (name in _CODE_PROPS or _is_multiline_code(name, value))
        if is_code and (element.is_block or "\n" in value):
            nodes.append(CodeBlock(textwrap.dedent(value).strip("\n").rstrip(), element.text("lang", "language")))
        elif is_code:
            nodes.append(Code(value))
    if element.is_block and nodes and isinstance(nodes[0], Code):
        nodes[0] = Paragraph([nodes[0]])
    return nodes


def _is_multiline_code(name: str, value: str) -> bool:
    return "\n" in value.strip() and name not in {*TEXT_PROPS, *TITLE_PROPS} and not _LAYOUT_PROP.fullmatch(name)


def _listed_props(element: ElementView) -> list[Node]:
    """A grid or a list often takes its items as data."""
    props = {name: value for name, value in element.props.items() if not _LAYOUT_PROP.fullmatch(name)}
    # Where there are several lists, such as one for each package manager, only its name tells what each is for.
    has_several_lists = sum(isinstance(value, list) for value in props.values()) > 1
    items: list[Node] = []
    for name, value in props.items():
        label = f"{name}: " if has_several_lists else ""
        if isinstance(value, dict):
            value = [f"{key}: {_data_as_text(item)}" for key, item in value.items() if _data_as_text(item)]
        if isinstance(value, list):
            shown = [item for item in value if not is_on(item, "hidden") and not is_on(item, "draft")]
            items += [ListItem([Paragraph([Markup(label), *_item_words(item)])]) for item in shown]
        if isinstance(value, Fragment) and name not in {*TITLE_PROPS, *_USED_PROPS}:
            items.append(ListItem([Paragraph(element.words(name))]))
    return [List(items)] if items else []


def _item_words(item: object) -> list[Node]:
    if not isinstance(item, dict):
        return [Markup(_data_as_text(item))]
    title = linked([Markup(text_at(item, *TITLE_PROPS))], text_at(item, *TARGET_PROPS))
    rest = {key: value for key, value in item.items() if key not in {*TITLE_PROPS, *TARGET_PROPS, *TEXT_PROPS}}
    description = " ".join(text_at(item, *TEXT_PROPS).split())
    return joined([title, [Markup(description)], [Markup(_data_as_text(rest))]], Markup(": "))


def _data_as_text(value: object) -> str:
    if isinstance(value, dict):
        texts = {key: _data_as_text(item) for key, item in value.items() if not _LAYOUT_PROP.fullmatch(key)}
        return ", ".join(f"{key} {text}" for key, text in texts.items() if text)
    if isinstance(value, list):
        return ", ".join(filter(None, map(_data_as_text, value)))
    return " ".join(value.split()) if isinstance(value, str) else ""


def _other_props(element: ElementView) -> list[str]:
    """Return the string props that are not shown in some other way, as `name: value`."""
    shown = {_first_with_text(element, TITLE_PROPS), _first_with_text(element, TARGET_PROPS), *_USED_PROPS}
    if element.text("method") and element.text("path", "endpoint"):
        shown |= {"method", "path", "endpoint"}
    details = []
    for name, value in element.props.items():
        if name in shown or not isinstance(value, str) or _LAYOUT_PROP.fullmatch(name):
            continue
        if not value.strip() or value == "false" or "\n" in value.strip() or value.startswith("data:"):
            continue
        if name.isdecimal():
            details.append(value)
        elif value == "true":
            details.append(name)
        else:
            details.append(f"{name}: {value}")
    return details


def _first_with_text(element: ElementView, names: tuple[str, ...]) -> str:
    return next((name for name in names if element.text(name)), "")

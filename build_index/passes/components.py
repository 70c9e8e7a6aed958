"""What each of the components that docs generators share becomes."""

from build_index.data import as_list, table_at, text_at, texts_at, truth
from build_index.diagnostics import Diagnostics, Loss, Severity
from build_index.document.inline import literal_text, plain_text
from build_index.document.nodes import (
    Code,
    CodeBlock,
    Element,
    Label,
    Link,
    List,
    ListItem,
    Markup,
    Node,
    Omission,
    Paragraph,
    Quote,
    Text,
)
from build_index.document.tree import as_blocks, as_inlines, bold, find_all, is_blank, joined, table_of, titled, unwrap
from build_index.passes import html
from build_index.passes.elements import Conversion, Converter, ElementView, conversions_by_name
from build_index.passes.html import HTML_CONVERSIONS, linked
from build_index.passes.unknown import OMITTED_COMPONENT, TARGET_PROPS, TEXT_PROPS, TITLE_PROPS, unknown_component

OMITTED_REFERENCE = Loss(Severity.PARTS, "The API reference that the site makes from docstrings was omitted")

_GENERIC_CALLOUTS = frozenset({"Callout", "Aside", "Admonition", "Alert", "Banner"})
_SEVERE_CALLOUTS = frozenset({"Warning", "Danger", "Caution", "Error"})
_AGENT_AUDIENCES = frozenset({"agents", "agent", "ai", "llm"})


def convert_elements(nodes: list[Node], diagnostics: Diagnostics) -> list[Node]:
    return Converter(_CONVERSIONS, unknown_component, diagnostics).convert(nodes)


def _callout(element: ElementView) -> list[Node]:
    kind = element.name
    if kind in _GENERIC_CALLOUTS:
        default = "info" if kind == "Callout" else "note"
        kind = (element.text("type", "variant", "kind") or default).capitalize()
    title = element.words("title")
    if not title:
        title = [Text(kind)]
    elif kind in _SEVERE_CALLOUTS and kind.lower() not in plain_text(title).lower():
        # "Warning" is part of the meaning, so a title does not replace it.
        title = [Text(f"{kind}: "), *title]
    return [Quote(titled(title, _content(element)))]


def _content(element: ElementView) -> list[Node]:
    """Return what a component says, in props such as `description` and between its tags."""
    texts = [Paragraph(element.words(name)) for name in TEXT_PROPS if name in element.props]
    return [*texts, *element.children]


def _captioned(convert: Conversion) -> Conversion:
    """Keep the text that comes with an image or a video."""

    def convert_with_caption(element: ElementView) -> list[Node]:
        caption = element.words("caption", "description")
        return joined([convert(element), caption, as_inlines(element.children)], Text(" "))

    return convert_with_caption


def _titled(element: ElementView) -> list[Node]:
    title = linked(element.words(*TITLE_PROPS), element.text(*TARGET_PROPS))
    tags = Paragraph([Text(", ".join(texts_at(element.props, "tags")))])
    return [Paragraph([]), *titled(title, [tags, *_content(element), Paragraph(element.words("cta"))])]


def _tab(element: ElementView) -> list[Node]:
    title = element.words(*TITLE_PROPS, "tab") or [Markup(_tab_label(element))]
    language = _tab_language(element)
    if language is not None:
        return titled(title, [CodeBlock(element.body, language)])
    return [Paragraph([]), *titled(title, _content(element))]


def _tab_label(element: ElementView) -> str:
    """The group may hold the labels, by each tab's value or in order."""
    value = element.text("value")
    group = element.parent.props if element.parent else {}
    labels = [text_at(item, "label") for item in as_list(group.get("values")) if text_at(item, "value") == value]
    labels += texts_at(group, "items")[element.position - 1 :]
    return next(iter(labels), value)


def _tab_language(element: ElementView) -> str | None:
    """Return the language of a Hugo tab whose body is code, and None for any other tab."""
    if element.text("renders") != "code":
        return None
    group = element.parent.props if element.parent else {}
    props = group | element.props
    language = text_at(props, "lang", "codelang", "language", "highlight")
    is_code = bool(language) or text_at(group, "renders") == "code"
    if not is_code or text_at(props, "text") == "true" or any(mark in element.body for mark in ("```", "{{<", "{{%")):
        return None
    return language


def _step(element: ElementView) -> list[Node]:
    item = ListItem(titled(element.words("title"), _content(element)))
    return [List([item], element.position, ".", is_tight=False)]


def _field(element: ElementView) -> list[Node]:
    place = next((name for name in ("path", "query", "body", "header") if element.text(name)), "")
    facts: list[list[Node]] = [bold([Code(element.text("name", place))]), [Text(place)]]
    if element.text("type"):
        facts.append([Code(element.text("type"))])
    facts += [[Text(flag)] for flag in ("required", "deprecated") if truth(element.text(flag))]
    if element.text("default"):
        facts.append([Text("default: "), Code(element.text("default"))])
    item = ListItem(as_blocks([Paragraph(joined(facts, Text(" · "))), *_content(element)]))
    return [List([item], is_tight=False)]


def _type_table(element: ElementView) -> list[Node]:
    rows: list[list[list[Node]]] = [[[Text(name)] for name in ("Prop", "Type", "Default", "Description")]]
    for name, prop in table_at(element.props, "type").items():
        is_required = truth(text_at(prop, "required"))
        codes = (name if is_required else f"{name}?", text_at(prop, "type"), text_at(prop, "default"))
        cells: list[list[Node]] = [[Code(code)] for code in codes]
        rows.append([*cells, element.as_words(text_at(prop, "description"))])
    if len(rows) == 1:
        return unknown_component(element)
    return [table_of(rows)]


def _code(element: ElementView) -> list[Node]:
    code = next((element.props[name] for name in ("code", "chart", "value") if name in element.props), None)
    language = "mermaid" if element.name == "Mermaid" else element.text("lang", "language")
    title = element.words("title")
    if isinstance(code, str):
        return titled(title, [CodeBlock(code.strip("\n"), language)])
    is_shortcode = "renders" in element.props
    if element.body.startswith(("```", "~~~")) or (find_all(element.unconverted, CodeBlock) and not is_shortcode):
        return titled(title, element.children)
    if is_blank(element.unconverted):
        return unknown_component(element)
    if not element.is_block and "\n" not in element.body:
        return html.code(element)
    if element.body.lstrip().startswith("{") and not is_shortcode:
        # In JSX the code is an expression, such as a template literal or an imported file.
        return titled(title, [CodeBlock(literal_text(element.children).strip("\n"), language)])
    return titled(title, [CodeBlock(element.body, language)])


def _diff(element: ElementView) -> list[Node]:
    language = element.text("lang")
    blocks: list[Node] = []
    for title, name, info in (("Before", "old", language), ("After", "new", language), ("", "patch", "diff")):
        code = element.props.get(name)
        if isinstance(code, str):
            blocks += titled([Text(title)], [CodeBlock(code, info)])
    return blocks or unknown_component(element)


def _math(element: ElementView) -> list[Node]:
    formula = element.text("code", "math", "tex") or " ".join(element.body.split())
    marks = "$$" if element.is_block else "$"
    return [Markup(f"{marks}{formula}{marks}")]


def _tooltip(element: ElementView) -> list[Node]:
    tip = joined([element.words("headline"), element.words("tip", "content", "text")], Text(": "))
    if not tip:
        return unwrap(element.children)
    return [*unwrap(element.children), Text(" ("), *tip, Text(")")]


def _video(element: ElementView) -> list[Node]:
    target = element.text("url", "src", "id", "videoId")
    if "/" not in target:
        host = "https://vimeo.com/" if element.name == "Vimeo" else "https://www.youtube.com/watch?v="
        target = host + target
    return [Label(linked(element.words("title") or [Text("Video")], target))]


def _video_file(element: ElementView) -> list[Node]:
    if not element.text("src", "url"):
        return []
    return html.media(element)


def _visibility(element: ElementView) -> list[Node]:
    if element.text("for") not in _AGENT_AUDIENCES:
        return html.nothing(element)
    return _wrapper(element)


def _restricted(element: ElementView) -> list[Node]:
    """Fern shows such content only to signed-in readers with some role, or where a feature flag is on."""
    if "roles" not in element.props and "flag" not in element.props:
        return unknown_component(element)
    if truth(element.text("not")) or texts_at(element.props, "roles") == ["everyone"]:
        return _wrapper(element)
    return html.nothing(element)


def _file(element: ElementView) -> list[Node]:
    words = joined([[Text(element.text("name"))], element.words("comment")], Text(": "))
    return [ListItem(as_blocks([Paragraph(words), *_content(element)]))]


def _button(element: ElementView) -> list[Node]:
    words = as_inlines(element.children)
    if is_blank(words):
        words = element.words(*TITLE_PROPS, "text")
    return [Label(linked(words, element.text(*TARGET_PROPS)))]


def _icon(element: ElementView) -> list[Node]:
    """In a table, an icon's name may be all that a cell says."""
    label = element.text("label", "aria-label", "title", "alt")
    cell = element.converter.cell
    if not label and cell is not None and is_blank(node for node in unwrap(cell) if not isinstance(node, Element)):
        label = element.text("icon", "name")
    return [Label([Text(label), *as_inlines(element.children)], in_anchor=False)]


def _badge(element: ElementView) -> list[Node]:
    if is_blank(element.children):
        return [Label(element.words("text", "label"), in_anchor=False)]
    return [Label(as_inlines(element.children))]


def _figure(element: ElementView) -> list[Node]:
    return as_blocks([Paragraph(html.image(element)), *element.children, Paragraph(element.words("caption", "title"))])


def _frame(element: ElementView) -> list[Node]:
    return as_blocks([Paragraph(element.words("hint")), *element.children, Paragraph(element.words("caption"))])


def _wrapper(element: ElementView) -> list[Node]:
    if element.is_block:
        return [Paragraph([]), *element.children, Paragraph([])]
    return unwrap(element.children)


def _cross_reference(element: ElementView) -> list[Node]:
    return [Link(element.children, element.text("target"), is_reference=True)]


def _api_reference(element: ElementView) -> list[Node]:
    element.converter.diagnostics.lose(OMITTED_REFERENCE, "::: blocks")
    return [*element.children, Markup(" "), Omission("API reference")]


def _computed(element: ElementView) -> list[Node]:
    element.converter.diagnostics.lose(OMITTED_COMPONENT, "{expression}")
    return [Omission("computed text")]


_CONVERSIONS = HTML_CONVERSIONS | conversions_by_name(
    {
        "Callout Aside Admonition Alert Banner Note Tip Info Warning Danger Caution Check Important Success": _callout,
        "Card LinkCard Tile Update Accordion AccordionItem Expandable Panel View Details Collapsible Prompt": _titled,
        "Tab TabItem Tabs.Tab TabPanel": _tab,
        "Tabs Steps CardGroup CardGrid Cards Columns Column CodeGroup CodeBlocks AccordionGroup Accordions": _wrapper,
        "FileTree Tree Files RequestExample ResponseExample Fragment BrowserOnly ClientOnly": _wrapper,
        "llm-only llms-only": _wrapper,
        "ParamField ResponseField": _field,
        "Code CodeBlock Mermaid": _code,
        "Math Latex": _math,
        "YouTube Vimeo": _captioned(_video),
        "File Folder Tree.File Tree.Folder FileTree.File FileTree.Folder": _file,
        "Link LinkButton Button": _button,
        "DocCardList TOCInline Head llm-exclude llms-ignore": html.nothing,
        "Image Picture ThemedImage": _captioned(html.image),
        "AnchorHeading": html.heading,
        "ApiReference": _api_reference,
        "Badge": _badge,
        "CrossReference": _cross_reference,
        "Diff": _diff,
        "Figure": _figure,
        "Frame": _frame,
        "Icon": _icon,
        "If Feature": _restricted,
        "Kbd": lambda element: [Code(element.text("text") or literal_text(element.children))],
        "Step": _step,
        "Tooltip": _tooltip,
        "TypeTable": _type_table,
        "Video": _captioned(_video_file),
        "Visibility": _visibility,
        "{expression}": _computed,
    }
)

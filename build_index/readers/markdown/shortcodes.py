"""Scanner rules for Hugo's shortcodes (`{{< tab >}}`) and the tags of GitBook, Markdoc and Liquid (`{% tab %}`)."""

import re
from typing import NamedTuple

from build_index.document.nodes import Markup
from build_index.readers.markdown.cursor import Cursor
from build_index.readers.markdown.spans import ClosingTag, Family, IfUnclosed, Leaf, Span, TagSpan
from build_index.syntax import Syntax

_QUOTED = r""""(?:[^"\\]|\\.){0,5000}+"|`[^`]{0,5000}+`|(?<=[\s=(])'[^'\n{}]{0,200}+'"""
ARGUMENTS = rf"""(?:{_QUOTED}|[^"{{}}%>]|[%>](?!\}})|\{{[^{{}}]*+\}})*+"""
ESCAPED_SHORTCODE = re.compile(r"(\{\{[<%])/\*(.{0,2000}?)\*/([>%]\}\})", re.DOTALL)

_SHORTCODE = re.compile(rf"\{{\{{[<%]-?\s*+(/\s*)?([\w./-]++)({ARGUMENTS})[>%]\}}\}}")
_TAG = re.compile(rf"\{{%-?\s*+(/\s*|end(?=\w))?([\w./-]++)({ARGUMENTS})%\}}")
_ARGUMENT = re.compile(r"""(?:([\w-]+)\s*=\s*)?("(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`|[^\s"]+)""")
# Whatever is left of these once templates have been expanded is an example, and stays as it is.
_TEMPLATE_KEYWORDS = frozenset(
    ["if", "unless", "else", "elif", "elsif", "for", "block", "with", "macro", "comment", "raw"]
)


class Component(NamedTuple):
    name: str
    first_prop: str = ""  # the prop that an unnamed argument fills


_COMPONENTS = {
    **dict.fromkeys(("alert", "callout", "hint", "notice", "admonition", "aside"), Component("Callout", "type")),
    **{kind: Component(kind.capitalize(), "title") for kind in ("note", "tip", "info", "warning", "caution", "danger")},
    **dict.fromkeys(("tab", "tabitem"), Component("Tab", "title")),
    **dict.fromkeys(("details", "expand", "card", "linkcard"), Component("Card", "title")),
    **dict.fromkeys(("tabs", "tabpane", "cards", "cardpane", "cardgrid", "steps", "stepper"), Component("Tabs")),
    **dict.fromkeys(("columns", "column", "rawhtml", "content-ref"), Component("Fragment")),
    **dict.fromkeys(("highlight", "codeblock", "code-block", "code"), Component("CodeBlock", "lang")),
    **dict.fromkeys(("toc", "copyable"), Component("TOCInline")),
    **dict.fromkeys(("include", "readfile", "partial"), Component("include", "file")),
    "pageinfo": Component("Info"),
    "icon": Component("Icon", "name"),
    "mermaid": Component("Mermaid"),
    "step": Component("Step", "title"),
    "badge": Component("Badge", "text"),
    "button": Component("Button", "text"),
    "kbd": Component("Kbd", "text"),
    "youtube": Component("YouTube", "id"),
    "vimeo": Component("Vimeo", "id"),
    "embed": Component("Video", "url"),
    "figure": Component("Figure", "src"),
    "filetree/container": Component("FileTree"),
    "filetree/folder": Component("Folder", "name"),
    "filetree/file": Component("File", "name"),
}


def parse_arguments(written: str) -> dict[str, str]:
    """Return the arguments by name. Unnamed ones are under their position: "0", "1" and so on."""
    arguments: dict[str, str] = {}
    position = 0
    for name, value in _ARGUMENT.findall(written.rstrip("/- \n")):
        if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"`":
            value = value[1:-1].replace('\\"', '"')
        if not name:
            name = str(position)
            position += 1
        arguments[name] = value
    return arguments


def shortcode(cursor: Cursor, position: int) -> Span | None:
    is_hugo = cursor.text.startswith("{{", position)
    is_native = (Syntax.SHORTCODES if is_hugo else Syntax.TAGS) in cursor.syntax
    escaped = cursor.match(ESCAPED_SHORTCODE, position)
    if escaped and is_native:
        return Leaf(position, escaped.end(), [Markup("".join(escaped.groups()))])
    found = cursor.match(_SHORTCODE if is_hugo else _TAG, position)
    if not found:
        return None
    closing_mark, name, written = found.groups()
    is_in_sentence = not cursor.starts_block(position) and not cursor.ends_line(found.end())
    if not is_hugo and name in _TEMPLATE_KEYWORDS:
        return Span(position, found.end())
    if closing_mark:
        return ClosingTag(position, found.end(), f"{{{name}}}")

    tag = _tag(found, name, parse_arguments(written))
    tag.key = f"{{{name}}}"
    if is_native and written.rstrip().endswith("/"):
        tag.key = ""
    elif is_in_sentence and not is_native:
        return Span(position, found.end())
    elif not is_native and not _is_known_block(cursor, tag, name):
        tag.if_unclosed = IfUnclosed.PROSE
    return tag


def _is_known_block(cursor: Cursor, tag: TagSpan, name: str) -> bool:
    # `{% include %}` is left to the templates, which keep it as an example if there is no such file.
    is_template_include = name == "include" and cursor.text.startswith("{%", tag.start)
    return name.lower() in _COMPONENTS and not is_template_include and cursor.is_alone(tag.start, tag.end)


def _tag(found: re.Match[str], name: str, props: dict[str, str]) -> TagSpan:
    # A site's own shortcode is named in braces, so that `{{< table >}}` is not taken for the HTML element.
    component = _COMPONENTS.get(name.lower(), Component(f"{{{name}}}"))
    if component.first_prop and "0" in props:
        unnamed = [props[key] for key in props if key.isdecimal()]
        if component.first_prop == "title":
            props.setdefault("title", " ".join(unnamed))
        else:
            props.setdefault(component.first_prop, unnamed[0])
        if component.name == "Callout":
            props.setdefault("title", " ".join(unnamed[1:]))
    if component.name == "Callout":
        kind = props.get("type") or props.get("style") or props.get("color", "")
        props["type"] = "note" if kind in {"", "primary", "secondary"} else kind
    if component.name in {"CodeBlock", "Mermaid"} or (name in {"tab", "tabpane"} and found[0].startswith("{{<")):
        # Hugo does not read the body of `{{< >}}` as Markdown, so a tab may hold bare code.
        props["renders"] = "code"
    tag = TagSpan(found.start(), found.end(), Family.SHORTCODE, component.name, props)
    tag.body_start = tag.body_end = found.end()
    return tag

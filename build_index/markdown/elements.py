"""Tags, and the tree they form. Every other syntax for containers is first rewritten as tags."""

import html
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from build_index.markdown import javascript
from build_index.markdown.context import Conversion
from build_index.markdown.margins import (
    flush_left,
    hang,
    lead_of,
    line_start,
    margin_of,
    one_line,
    skip,
    squeeze,
    unhang,
)
from build_index.markdown.vault import ADDED_SPACE, NO_ANCHOR, TICKET, anchor_mark

MAX_DEPTH = 64

_VALUE = r""""[^"]{0,20000}+"|'[^']{0,20000}+'|(?:[^\s"'<>/]|/(?!>))++"""
_COMMENT = r"(?<=\s)(?://[^<\n]*+|/\*[^<*]*+\*/)"
ATTRIBUTES = rf"""(?:\s*+(?:{_COMMENT}|[\w:@#.-]++(?:\s*+=\s*+(?:{_VALUE}))?+|\{{\.\.\.[\w.]+\}}))*+"""
_TAG = re.compile(rf"<(/?)([A-Za-z][\w.:-]*+|(?=>))(?![@+])({ATTRIBUTES})\s*(/?)>")
_ATTRIBUTE = re.compile(rf"{_COMMENT}|([\w:@#.-]+)(?:\s*=\s*({_VALUE}))?")
_VOID = {"br", "hr", "img", "input", "source", "track", "col", "wbr", "meta", "link", "embed"}
# HTML lets the end tags of these go unwritten. The value names the open elements that a new one ends.
_ENDS = {"li": {"li", "p"}, "p": {"p"}, "dt": {"dt", "dd"}, "dd": {"dt", "dd"}, "tr": {"tr", "td", "th"}}
_ENDS |= dict.fromkeys(("td", "th"), {"td", "th"})  # noqa: RUF024
_SHOUTED = frozenset(
    re.findall(r"\w+", "A B I P BR IMG UL OL LI DIV SPAN TABLE THEAD TBODY TR TD TH EM STRONG H1 H2 H3")
)
_SPACES = re.compile(r"[ \t]*")
_ONE_LINE = re.compile(r"\||#+ |.{1,200}? \| ")  # a table row or a heading


class Block(str):
    """Markdown that needs lines of its own."""


class Apart(str):
    """Inline Markdown that the site sets off from the words beside it."""


@dataclass
class Element:
    name: str
    attributes: str
    page: Conversion
    names: dict[str, Any]
    parent: "Element | None" = None
    position: int = 1  # among its siblings of the same name
    body: str = ""  # its content as Markdown, at the left edge
    alone: bool = False  # whether it has its lines to itself
    children: "list[Element]" = field(default_factory=list)
    _props: dict[str, Any] | None = None

    @property
    def props(self) -> dict[str, Any]:
        if self._props is None:
            self._props = parse_attributes(self.attributes, self.page, self.names)
        return self._props

    def text(self, *names: str) -> str:
        """The first of these attributes that holds text."""
        values = (self.props.get(name) for name in names)
        return next((one_line(value) for value in values if isinstance(value, str) and value.strip()), "")


Render = Callable[[Element], str]


def parse_attributes(attributes: str, page: Conversion, names: dict[str, Any]) -> dict[str, Any]:
    props: dict[str, Any] = {}
    for name, value in _ATTRIBUTE.findall(attributes):
        if re.fullmatch(TICKET, value):
            props[name] = _value_of(page.vault.restore(value)[1:-1], names)
        elif name:
            props[name] = html.unescape(value[1:-1] if value[:1] in {"'", '"'} else value or "true")
    return props


def _value_of(code: str, names: dict[str, Any]) -> Any:
    if markup := re.fullmatch(r"(?s)[\s(]*+(<.*>)[\s)]*", code):
        return one_line(re.sub(r"<[^<>]*>|\{[^{}]*\}", " ", markup[1]))
    return javascript.literal(code, names)


def open_tag(name: str, /, **props: str) -> str:
    written = "".join(f' {key}="{html.escape(value)}"' for key, value in props.items() if value)
    return f"<{name}{written}>"


@dataclass(slots=True)
class _Tag:
    start: int
    end: int
    name: str
    attributes: str
    role: str  # "open", "close", "void", or "stray" for one with no partner
    render: Render


def lower_elements(text: str, page: Conversion, names: dict[str, Any], renderer: Callable[[str], Render | None]) -> str:
    """Replace each element that has a renderer. Other tags, such as the placeholder `<region>`, are text."""
    root = Element("", "", page, names)
    frames: list[tuple[Element, list[str], _Tag | None, Counter[str]]] = [(root, [], None, Counter())]
    done = 0
    for tag in _pair(text, renderer):
        element, parts, opener, seen = frames[-1]
        parts.append(text[done : tag.start])
        done = tag.end
        if tag.role == "stray":
            parts.append(_stray(text, tag))
            continue
        if tag.role != "close":
            if len(frames) > MAX_DEPTH:
                raise page.fault(text[tag.start : tag.end], f"elements are nested more than {MAX_DEPTH} deep.")
            seen[tag.name] += 1
            element, parts, opener = Element(tag.name, tag.attributes, page, names, element, seen[tag.name]), [], tag
            frames.append((element, parts, opener, Counter()))
        if tag.role != "open" and opener:
            frames.pop()
            frames[-1][0].children.append(element)
            done = _place(element, "".join(parts), text, opener, tag.end, frames[-1][1])
    return squeeze("".join([*frames[0][1], text[done:]])) if done else text


def _pair(text: str, renderer: Callable[[str], Render | None]) -> list[_Tag]:
    tags: list[_Tag] = []
    opened: list[_Tag] = []
    depth: Counter[str] = Counter()
    closes_paragraphs = text.count("</p>") >= text.count("<p>") + text.count("<p ")

    def close_last(start: int, end: int, *, paired: bool = True) -> None:
        last = opened.pop()
        depth[last.name] -= 1
        if paired:
            last.role = "open"
            tags.append(_Tag(start, end, last.name, "", "close", last.render))

    for found in _TAG.finditer(text):
        closing, name, attributes, self_closing = found.groups()
        name = name.lower() if name in _SHOUTED else name
        start, end = found.span()
        if not (render := renderer(name)) or (text[start - 2 : start] == "](" and not closing and not attributes):
            continue
        if closing and depth[name]:
            while opened[-1].name != name:
                close_last(start, start, paired=opened[-1].name in _ENDS)
            close_last(start, end)
            continue
        ended = () if closing or (name == "p" and closes_paragraphs) else _ENDS.get(name, ())
        while opened and opened[-1].name in ended:
            close_last(start, start)
        is_void = self_closing or (name in _VOID and (attributes or name in {"br", "hr", "wbr"}))
        tags.append(_Tag(start, end, name, attributes, "void" if is_void else "stray", render))
        if not is_void and not closing:
            opened.append(tags[-1])
            depth[name] += 1
    return tags


def _stray(text: str, tag: _Tag) -> str:
    """A bare tag with no partner is most often prose, as in `List<String>` or `FROM <table>`."""
    written = text[tag.start : tag.end]
    is_markup = tag.name.islower() and ("=" in tag.attributes or written[1] == "/" or tag.name in {"p", "li", "div"})
    is_markup = is_markup or tag.name == "Wrapper" or tag.name.startswith("Shortcode:")
    if tag.name == "a" and (anchor := re.search(r"""\b(?:name|id)=["']([^"']+)""", written)):
        return anchor_mark(anchor[1])
    return " " * (not text[tag.start - 1].isspace()) if is_markup else written


def _place(element: Element, inner: str, text: str, opener: _Tag, end: int, out: list[str]) -> int:
    """Render an element into the text around it, and say where that text resumes."""
    start = line_start(text, opener.start)
    lead = lead_of(text, start)
    margin = margin_of(lead) if lead else ""
    starts_line = start + len(lead) == opener.start
    resume = skip(_SPACES, text, end)
    ends_line = text[resume : resume + 1] in "\n"
    element.alone = starts_line and ends_line
    element.body = flush_left(squeeze(unhang(inner, margin)) if "\n" in inner else inner)
    result = opener.render(element)

    if not starts_line and "\n" not in inner and _ONE_LINE.match(text, start + len(lead)):
        result = Apart(one_line(result)) if isinstance(result, Block) or "\n" in result else result
    elif result == "\n":
        out.append("" if ends_line else f"\n{margin}")
        return resume
    elif isinstance(result, Block) or "\n\n" in result or "\x02" in result:
        gap = f"\n{margin.rstrip()}\n{margin}"
        opens_item = starts_line and (lead != margin or (">" in lead and text[start - 2 : start] == "\n\n"))
        out += ["" if opens_item else gap, hang(result, margin), gap if result or not opens_item else ""]
        return resume
    before = next((part[-1] for part in reversed(out[-8:]) if part), " ")
    if not result and before.isspace():
        return resume
    apart, after = isinstance(result, Apart), text[end : end + 1]
    space_before = not before.isspace() and (inner[:1].isspace() or (apart and before not in "(["))
    space_after = result and after.strip() and (inner[-1:].isspace() or (apart and after not in ".,;:!?)]"))
    in_heading = text.startswith("#", start + len(lead))
    space = ADDED_SPACE if in_heading and inner == inner.strip() else " "
    if in_heading and element.name == "Badge" and not (inner and element.page.site.settings.generator != "Blume"):
        result = NO_ANCHOR + result + NO_ANCHOR
    out += [space * (space_before and out[-2:] != [ADDED_SPACE, ""]), hang(result, margin), space * bool(space_after)]
    return end

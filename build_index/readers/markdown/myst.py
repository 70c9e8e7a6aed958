"""Scanner rules for MyST, the Markdown of Sphinx: roles, directives, labels and comments."""

import re
from collections.abc import Iterator

from build_index.document.nodes import Anchor, Code, CodeBlock, Element, List, ListItem, Node, Omission, Paragraph, Text
from build_index.document.slugs import sphinx_slug
from build_index.readers.markdown.code import Fence
from build_index.readers.markdown.cursor import Cursor
from build_index.readers.markdown.fences import fenced_ranges, is_in
from build_index.readers.markdown.lines import remove_margin
from build_index.readers.markdown.spans import Family, InlineSource, Leaf, Span, TagSpan
from build_index.syntax import Syntax

_CODE_DIRECTIVES = frozenset(
    {"code", "code-block", "code-cell", "sourcecode", "testcode", "testoutput", "doctest", "mermaid", "math"}
)
_COMPONENTS = {
    "image": "Figure",
    "figure": "Figure",
    "button-ref": "Button",
    "button-link": "Button",
    "raw": "Fragment",
}
_UNSHOWN_DIRECTIVES = frozenset({"contents", "title", "testsetup", "testcleanup", "todo", "meta"})
_CONDITIONS = frozenset({"only", "ifconfig"})
LEAF_DIRECTIVES = frozenset({"include", "literalinclude", "toctree", "rubric"}).union(
    _CONDITIONS, _CODE_DIRECTIVES, _COMPONENTS, _UNSHOWN_DIRECTIVES
)
# The text after the name of these is their first paragraph. After any other container it is the title.
PROSE_DIRECTIVES = frozenset(
    {"note", "tip", "warning", "important", "caution", "danger", "hint", "attention", "error", "seealso"}
)
TITLED_DIRECTIVES = frozenset(
    {"admonition", "dropdown", "tab-set", "tab-item", "margin", "sidebar", "topic", "grid", "card", "list-table"}
) | {"grid-item", "grid-item-card", "table", "deprecated", "versionadded", "versionchanged", "div"}

DIRECTIVE_INFO = re.compile(r"\{([a-z][\w:-]*)\}[ \t]*(.*)")
OPTIONS = re.compile(r"\n[ \t]*---\n(?:[ \t]*[\w-]+:.*\n)*[ \t]*---|(?:\n[ \t]*:[\w-]+:.*)*+")

# These two start with their rarest character, which makes a search of a whole page quick.
_ROLE_OR_DIRECTIVE_HINT = re.compile(r"\{(?:(?<=```\{|:::\{|`` \{|:: \{)|[a-z:]{3,9}\}`)")
_LABEL_HINT = re.compile(r"=(?<=\)=)")
_OPTION = re.compile(r"([\w-]+):[ \t]*(.*)")
_LABEL = re.compile(r"\(([^()\s]+)\)=[ \t]*$", re.MULTILINE)
_LABELLED_HEADING = re.compile(r"^\(([^()\s]+)\)=[ \t]*$(?=(?:\s*\([^()\s]+\)=){0,5}\s*(?:#+ (.*))?)", re.MULTILINE)
_HTML_COMMENT = re.compile(r"^[ \t]*+<!--.*?(?:-->|\Z)", re.MULTILINE | re.DOTALL)
_COMMENT = re.compile(r"%.*")
_ROLE = re.compile(r"\{([a-z][\w:-]*)\}`([^`]{1,1000})`")
_COMMON_ROLE = r"(?:py:)?(?:ref|doc|meth|class|func|mod|obj|attr|term|data|exc)"
_KNOWN_DIRECTIVES = "|".join(sorted(LEAF_DIRECTIVES | PROSE_DIRECTIVES | TITLED_DIRECTIVES))
_SIGN = re.compile(
    rf"^[ \t]*(?:`{{3,}}|:{{3,}}) ?\{{(?:{_KNOWN_DIRECTIVES})\}}|\{{{_COMMON_ROLE}\}}`[\w~]", re.MULTILINE
)


def resembles_myst(text: str) -> bool:
    """Whether a page has a label, a common role or a directive, none of which other Markdown has."""
    if any(labels_in(text)):
        return True
    if not _ROLE_OR_DIRECTIVE_HINT.search(text):
        return False
    samples = fenced_ranges(text)
    # A directive is itself a fence, so only one that starts inside another is a sample.
    return any(
        not is_in(samples, sign.start()) or not is_in(samples, sign.start() - 1) for sign in _SIGN.finditer(text)
    )


def labels_in(text: str) -> Iterator[tuple[str, str]]:
    """Yield each label outside code and comments, with the source of the heading that it stands above."""
    if not _LABEL_HINT.search(text):
        return
    samples = fenced_ranges(text)
    comments = [range(*found.span()) for found in _HTML_COMMENT.finditer(text) if not is_in(samples, found.start())]
    for label in _LABELLED_HEADING.finditer(text):
        if not is_in(samples, label.start()) and not is_in(comments, label.start()):
            yield label[1], label[2] or ""


def label_anchor(label: str) -> str:
    return sphinx_slug(label) or label


def label(cursor: Cursor, position: int) -> Span | None:
    found = cursor.match(_LABEL, position)
    if not found or Syntax.MYST not in cursor.syntax:
        return None
    return Leaf(position, found.end(), [Anchor(label_anchor(found[1]))], is_block=True)


def comment(cursor: Cursor, position: int) -> Span | None:
    if Syntax.MYST not in cursor.syntax:
        return None
    return Leaf(position, cursor.skip(_COMMENT, position), [])


def role(cursor: Cursor, position: int) -> Span | None:
    found = cursor.match(_ROLE, position)
    if not found or Syntax.MYST not in cursor.syntax:
        return None
    return Leaf(position, found.end(), [_role(found[1], " ".join(found[2].split()))])


def _role(name: str, content: str) -> Node:
    text, target = "", content
    if content.endswith(">") and "<" in content:
        text, _, target = content[:-1].rpartition("<")
        text = text.strip()
    if name in {"ref", "doc"}:
        return Element([Text(text)] if text else [], "CrossReference", {"target": target})
    if target.startswith("~"):
        target = target.rpartition(".")[2]
    return Code(text or target)


def colon_directive(cursor: Cursor, opener: re.Match[str]) -> Span | None:
    closer = cursor.find(re.compile(rf"\n[ \t]*{opener[1]}:*[ \t]*$", re.MULTILINE), opener.end())
    if not closer:
        return None
    return leaf_directive(cursor, Fence(cursor, opener, closer), opener[2], opener[3].strip())


def leaf_directive(cursor: Cursor, fence: Fence, name: str, argument: str) -> Span:
    """Read a directive that is not simply a container of Markdown."""
    body_start = min(cursor.skip(OPTIONS, fence.body_start), fence.body_end)
    options = dict(_OPTION.findall(cursor.text, fence.body_start, body_start))
    if name in {"include", "literalinclude"}:
        props = _include_props(argument, options, is_code=name == "literalinclude")
        return TagSpan(fence.start, fence.end, Family.DIRECTIVE, "include", props)
    if name in _COMPONENTS or (name == "only" and argument == "html"):
        tag = TagSpan(fence.start, fence.end, Family.DIRECTIVE, _COMPONENTS.get(name, "Fragment"))
        tag.props = {"src": argument, "href": argument, "alt": options.get("alt", "")}
        tag.body_start, tag.body_end, tag.scans_body = body_start, fence.body_end, True
        return tag
    if name == "rubric":
        return TagSpan(fence.start, fence.end, Family.DIRECTIVE, "Details", {"title": InlineSource(argument)})
    body = remove_margin(cursor.text[body_start : fence.body_end], cursor.lead(fence.start)).strip("\n")
    return Leaf(fence.start, fence.end, _leaf_nodes(name, argument, options, body), is_block=True)


def _include_props(file: str, options: dict[str, str], *, is_code: bool) -> dict[str, str]:
    props = {name: value.strip() for name, value in options.items()}
    if is_code:
        props["lang"] = props.get("language") or file.rpartition(".")[2]
    return props | {"file": file}


def _leaf_nodes(name: str, argument: str, options: dict[str, str], body: str) -> list[Node]:
    if name in _CONDITIONS:
        return [Omission("conditional text")]
    if name in _UNSHOWN_DIRECTIVES or "hidden" in options or "hide" in options:
        return []
    if name == "toctree":
        entries = [line.strip() for line in body.split("\n") if line.strip()]
        return [List([ListItem([Paragraph([_role("doc", entry)])]) for entry in entries])]
    if name in {"mermaid", "math"}:
        return [CodeBlock(f"{argument}\n{body}".strip("\n"), name)]
    return [CodeBlock(body, argument)]

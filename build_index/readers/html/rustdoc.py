"""The members of a type, as rustdoc lays them out."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborNode

from build_index.document.nodes import Code, CodeBlock, Heading, Node, Paragraph
from build_index.readers.html.definitions import signature_text

# These lists are repeated on the page of nearly every type.
REPEATED_LIST_IDS = frozenset({"blanket-implementations-list", "synthetic-implementations-list"})

_MEMBER_ID = re.compile(r"(?:method|tymethod|variant|structfield|associated\w+)\.(\w+)(?:\.field\.(\w+))?")


def member_name(anchor: str, subject: str) -> str:
    """Return the qualified name that an id stands for, if it is that of a member."""
    found = _MEMBER_ID.match(anchor)
    if not found:
        return ""
    return "::".join(filter(None, [subject, *found.groups()]))


def member(element: LexborNode, subject: str, read_children: Callable[[LexborNode], list[Node]]) -> list[Node]:
    anchor = element.id or ""
    header = element.css_first(".code-header, code") or element
    level = int(header.tag[1]) if header.tag in {"h3", "h4"} else 3
    signature = CodeBlock(signature_text(header), "rust")
    notes = [Paragraph(read_children(note)) for note in element.css(".since, .stab")]
    return [Heading([Code(member_name(anchor, subject))], level, anchor=anchor), signature, *notes]

"""The pass that removes attribute lists such as `{#id .class}`, keeping the anchor and the search exclusion."""

import re

from build_index.document.nodes import Anchor, Block, Code, Heading, Link, Markup, Node, Paragraph, Parent, Unsearched
from build_index.document.visibility import has_hiding_attributes

_ATTRIBUTE = r"""(?:[#.][^\s{}\\]++|[\w-]++=(?:"[^"\n]*"|'[^'\n]*'|[^\s{}"']++)|data-[\w-]++|(?<=: )hidden)"""
_ATTRIBUTES = rf"\\?\{{:? *+((?:{_ATTRIBUTE} *+)++)\\?\}}"
# Fumadocs writes a heading's id as `[#id]`, and keeps it out of the table of contents with `[!toc]`.
_END_OF_HEADING = re.compile(rf"(?:{_ATTRIBUTES}|\[(#[^\s\[\]]+)\]|\[!?toc\])\s*$")
_AFTER_SPAN = re.compile(_ATTRIBUTES)
_AFTER_EMPHASIS = re.compile(rf"(?<=[*\]:]){_ATTRIBUTES}")
_OWN_LINE = re.compile(rf"(?:^|\n[ \t]*+){_ATTRIBUTES}[ \t]*(?=\n|$)")
_ID = re.compile(r"(?:^| )#(\S+)")
_CLASS = re.compile(r"(?:^| )\.(\S+)")
_SEARCH_EXCLUSION = "data-search-exclude"
_MAX_LENGTH = 1_000  # of a heading's attributes


def apply_attribute_lists(blocks: list[Node], *, everywhere: bool) -> list[Node]:
    """Without `everywhere`, only those that cannot be prose count: after a heading or a link, and a lone `{#id}`."""
    result: list[Node] = []
    excluded_level = 0  # of the heading whose section is kept out of search
    for block in blocks:
        attributes = ""
        if isinstance(block, Heading):
            attributes = _take_from_heading(block)
            if block.level <= excluded_level:
                excluded_level = 0
            if _SEARCH_EXCLUSION in attributes and not excluded_level:
                excluded_level = block.level
        elif isinstance(block, Parent) and block.children and isinstance(block.children[0], Block):
            block.children = apply_attribute_lists(block.children, everywhere=everywhere)
        elif isinstance(block, Parent):
            attributes = _take_from_inlines(block, everywhere)
        if isinstance(block, Paragraph) and attributes and _hides(attributes):
            continue
        if excluded_level or _SEARCH_EXCLUSION in attributes:
            block = Unsearched([block])
        result.append(block)
    return result


def _hides(attributes: str) -> bool:
    classes = " ".join(_CLASS.findall(attributes))
    return "hidden" in attributes.split() or has_hiding_attributes({"class": classes, "style": attributes})


def _take_from_heading(heading: Heading) -> str:
    attributes = ""
    for node in reversed(heading.children):
        if not isinstance(node, Markup):
            continue
        while found := _END_OF_HEADING.search(node.markdown, max(0, len(node.markdown) - _MAX_LENGTH)):
            attributes += f" {found[1] or found[2] or ''}"
            node.markdown = node.markdown[: found.start()]
        if node.markdown.strip():
            break
    heading.children[:0] = _anchors(attributes)
    return attributes


def _take_from_inlines(parent: Parent, everywhere: bool) -> str:
    """Return the attributes of the block itself, which stand on a line of their own."""
    attributes = ""
    previous = None
    for node in parent.children:
        if isinstance(node, Parent):
            _take_from_inlines(node, everywhere)
        elif isinstance(node, Markup) and "{" in node.markdown:
            if isinstance(previous, Link) or (everywhere and isinstance(previous, Code)):
                found = _AFTER_SPAN.match(node.markdown)
                node.markdown = node.markdown[found.end() if found else 0 :]
            if everywhere:
                node.markdown = _AFTER_EMPHASIS.sub("", node.markdown)
            if isinstance(parent, Paragraph) and (everywhere or node.markdown.startswith("{#")):
                attributes += " ".join(_OWN_LINE.findall(node.markdown))
                node.markdown = _OWN_LINE.sub("", node.markdown)
        previous = node
    parent.children += _anchors(attributes)
    return attributes


def _anchors(attributes: str) -> list[Node]:
    return [Anchor(name) for name in _ID.findall(attributes)]

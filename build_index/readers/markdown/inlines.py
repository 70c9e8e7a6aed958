"""Turning the parser's inline events into nodes.

The content is copied from the source. Only links, code and slots break it into pieces.
"""

import re
from collections.abc import Iterator
from typing import Any

from build_index.document.nodes import Anchor, Code, Link, Markup, Node
from build_index.readers.markdown.escapes import tidy
from build_index.readers.markdown.slots import PLACEHOLDER, SlotTable

Event = tuple[Any, dict[str, int]]  # with its range in bytes

# The scanner leaves this tag to the parser. It is by far the commonest, and needs no pairing.
EMPTY_ANCHOR = rf'<a (?:name|id)="[^"\s{{}}<>|{PLACEHOLDER}]+"></a>'

_EMPTY_ANCHOR = re.compile(rb'<a (?:name|id)="([^"]+)"></a>')
_BARE_BACKTICK = re.compile(r"(?<!\\)`")
_EMPHASIS = ("Strong", "Emphasis")
_AUTOLINKS = ("Autolink", "Email")
_BACKSLASH = ord("\\")


class InlineReader:
    def __init__(self, data: bytes, slots: SlotTable, events: Iterator[Event], *, escapes_parentheses: bool) -> None:
        self.quote_depth = 0
        self.in_heading = False
        self._data = data
        self._slots = slots
        self._events = events
        self._escapes_parentheses = escapes_parentheses
        self._text_end = 0  # of what was read last

    def read(self, first: Event, copied: int = -1) -> tuple[list[Node], Event]:
        """Read up to the end of a link, or to the next event of a block. Return the nodes and that event.

        `copied` is where the source starts, if that is not at the first event.
        """
        event, place = first
        if copied < 0:
            copied = place["start"]
            # The parser leaves an escape's backslash out of the text's range.
            if copied and self._data[copied - 1] == _BACKSLASH:
                copied -= 1
        end = copied
        nodes: list[Node] = []
        while True:
            if "Text" in event:
                end = place["end"]
            elif "End" in event:
                if event["End"] not in _EMPHASIS:
                    break
                end = place["end"]
            elif "Code" in event:
                self._copy(nodes, copied, place["start"], precedes_code=True)
                nodes.append(self._read_code(event["Code"], place))
                copied = end = place["end"]
            elif "Start" in event and event["Start"] in _EMPHASIS:
                end = place["end"]
            elif not is_inline(event):
                break
            else:
                node, end = self._read_node(event, place)
                if node:
                    self._copy(nodes, copied, place["start"])
                    nodes.append(node)
                    copied = end
            event, place = next(self._events)
        self._copy(nodes, copied, end)
        self._text_end = end
        return nodes, (event, place)

    def _read_code(self, code: str, place: dict[str, int]) -> Code:
        if PLACEHOLDER in code:
            code = self._slots.restore(code, place["start"], place["end"])
        return Code(code)

    def _read_node(self, event: Any, place: dict[str, int]) -> tuple[Node | None, int]:
        """Return the node that starts here, if there is one, and where the source that has been read ends."""
        if "Start" in event:
            return self._read_link(event["Start"], place)
        anchor = _EMPTY_ANCHOR.match(self._data, place["start"]) if "InlineHtml" in event else None
        if anchor:
            next(self._events)  # its closing tag
            return Anchor(anchor[1].decode()), anchor.end()
        return None, place["end"]

    def _read_link(self, tag: dict[str, Any], place: dict[str, int]) -> tuple[Link | None, int]:
        """Return the link and where it ends. An autolink is no node, and is copied with the words around it."""
        is_image = "Image" in tag
        details = tag["Image" if is_image else "Link"]
        children, _ = self.read(next(self._events), place["start"] + len("![" if is_image else "["))
        end = place["end"]
        if details["link_type"] in _AUTOLINKS:
            return None, end
        link = Link(children, details["dest_url"], details["title"], is_image)
        if PLACEHOLDER in link.target or PLACEHOLDER in link.title:
            restored = self._slots.restore(f"{link.target}\n{link.title}", self._text_end, end)
            link.target, _, link.title = restored.rpartition("\n")
        if details["link_type"].startswith("Collapsed"):
            # The parser leaves the second pair of brackets in `[text][]` out of the link's range.
            end += len("[]")
        return link, end

    def _copy(self, nodes: list[Node], start: int, end: int, precedes_code: bool = False) -> None:
        if start >= end:
            return
        markdown = self._data[start:end].decode()
        if PLACEHOLDER in markdown:
            self._copy_around_slots(nodes, start, end)
            return
        if self.quote_depth and "\n" in markdown:
            markdown = re.sub(rf"\n(?:[ \t]*>){{1,{self.quote_depth}}}", "\n", markdown)
        if "\\" in markdown or "&" in markdown:
            if self.in_heading:
                # Elsewhere it becomes a plain space, which would give the heading another anchor.
                markdown = markdown.replace("&nbsp;", "\xa0")
            markdown = tidy(markdown, self._escapes_parentheses)
        if precedes_code and "`" in markdown:
            # The writer may give the code as many backticks as these, and they would then pair up.
            markdown = _BARE_BACKTICK.sub(r"\\`", markdown)
        nodes.append(Markup(markdown))

    def _copy_around_slots(self, nodes: list[Node], start: int, end: int) -> None:
        slots = self._slots
        for index in slots.indexes(start, end):
            self._copy(nodes, start, slots.starts[index])
            nodes += slots.slots[index].nodes
            start = slots.ends[index]
        self._copy(nodes, start, end)


def is_inline(event: Any) -> bool:
    if "Start" in event:
        tag = event["Start"]
        return tag in _EMPHASIS or "Link" in tag or "Image" in tag
    return "End" not in event and event != "Rule"

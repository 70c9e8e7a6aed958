"""The nodes of a document tree."""

from dataclasses import dataclass, field
from typing import Any

MAX_DEPTH = 64


class Node:
    __slots__ = ()


class Block(Node):
    """A node that needs lines of its own. Every other node is inline."""

    __slots__ = ()


@dataclass(slots=True)
class Parent(Node):
    children: list[Node]


@dataclass(slots=True)
class Text(Node):
    """Characters that mean only themselves. The writer escapes those that would read as Markdown."""

    text: str


@dataclass(slots=True)
class Markup(Node):
    """Inline Markdown that is copied as it is. It holds no link and no code, which are nodes of their own."""

    markdown: str


@dataclass(slots=True)
class Code(Node):
    code: str


@dataclass(slots=True)
class Emphasis(Parent):
    marker: str = "*"  # `*`, `**` or `~~`


@dataclass(slots=True)
class Link(Parent):
    target: str  # With none, only the children are written.
    title: str = ""
    is_image: bool = False
    is_reference: bool = False  # whether the target names a page or a label, and so is never a URL
    included_file: str = ""  # the file that the link was written in, if that is not the page


@dataclass(slots=True)
class Label(Parent):
    """Words that the site sets apart from their neighbours by style alone, such as a badge."""

    in_anchor: bool = True  # whether the words count toward a heading's anchor


@dataclass(slots=True)
class LineBreak(Node):
    pass


@dataclass(slots=True)
class Anchor(Node):
    """A link target. It is not written, but it names the heading that it stands in or directly above."""

    id: str


@dataclass(slots=True)
class Omission(Node):
    """Marks the place of something that the site shows and that we cannot."""

    what: str


@dataclass(slots=True)
class Element(Parent):
    """An HTML element or a component. A pass replaces each with other nodes before the tree is written."""

    name: str
    props: dict[str, Any] = field(default_factory=dict)  # text, lists, dicts, Fragments, or None if computed
    is_block: bool = False  # whether it has its lines to itself
    body: str = ""  # the source of its children, for elements that turn out to hold code


@dataclass(slots=True)
class Fragment(Parent):
    """The value of a prop that is markup and not a string."""


@dataclass(slots=True)
class Paragraph(Parent, Block):
    pass


@dataclass(slots=True)
class Heading(Parent, Block):
    level: int
    text: str = ""  # as a reader sees it
    anchor: str = ""


@dataclass(slots=True)
class CodeBlock(Block):
    code: str  # without the last line's line break
    info: str = ""  # the language, and whatever follows it on the fence


@dataclass(slots=True)
class MathBlock(Block):
    source: str  # with its `$$` marks


@dataclass(slots=True)
class Rule(Block):
    pass


@dataclass(slots=True)
class Quote(Parent, Block):
    pass


@dataclass(slots=True)
class Footnote(Parent, Block):
    label: str


@dataclass(slots=True)
class Unsearched(Parent, Block):
    """Blocks that are served, but that the owner keeps out of search."""


@dataclass(slots=True)
class ListItem(Parent, Block):
    pass


@dataclass(slots=True)
class List(Parent, Block):
    """Its children are ListItems."""

    start: int | None = None  # the first item's number, or None for bullets
    marker: str = "-"  # the bullet, or what follows the number
    is_tight: bool = True


@dataclass(slots=True)
class TableCell(Parent):
    pass


@dataclass(slots=True)
class TableRow(Parent):
    """Its children are TableCells."""


@dataclass(slots=True)
class TableBlock(Parent, Block):
    """Its children are TableRows, of which the first is the header."""

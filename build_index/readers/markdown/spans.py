"""What the scanner finds: the spans of a text that are not CommonMark."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from build_index.document.nodes import Node


class Family(Enum):
    HTML = auto()
    COMPONENT = auto()
    SHORTCODE = auto()
    DIRECTIVE = auto()


class IfUnclosed(Enum):
    """What an opening tag is when no closing tag follows."""

    PROSE = auto()
    EMPTY = auto()  # an element with no content
    EXTENDS = auto()  # an element that ends where its parent does


class Expression(NamedTuple):
    """A prop's value in JavaScript."""

    code: str


class InlineSource(NamedTuple):
    """A prop's value in Markdown."""

    markdown: str


@dataclass(slots=True, eq=False)
class Span:
    """On its own, a stretch that the scanner passes over and leaves to the Markdown parser."""

    start: int
    end: int


@dataclass(slots=True, eq=False)
class Leaf(Span):
    """A span whose nodes are known at once. A comment has none."""

    nodes: list[Node]
    is_block: bool = False


@dataclass(slots=True, eq=False)
class Replacement(Span):
    """A span that the Markdown parser must read as other text."""

    text: str


@dataclass(slots=True, eq=False)
class Value(Span):
    """An expression in prose."""

    code: str


@dataclass(slots=True, eq=False)
class Module(Span):
    """An import or export statement of MDX."""


@dataclass(slots=True, eq=False)
class TagSpan(Span):
    """An element. Until its closing tag is found, the span covers only the opening tag."""

    family: Family
    name: str
    props: dict[str, Any] = field(default_factory=dict)
    key: str = ""  # what its closing tag must match; empty once the element is complete
    if_unclosed: IfUnclosed = IfUnclosed.EMPTY
    close_before: int | None = None  # An element that opens in a sentence must close in the same paragraph.
    body_start: int = 0
    body_end: int = 0
    scans_body: bool = False  # whether the body is already delimited and has yet to be scanned
    children: list[Span] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class ClosingTag(Span):
    key: str
    is_prose_if_unopened: bool = True

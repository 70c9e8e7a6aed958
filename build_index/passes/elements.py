"""The pass that replaces each element with plainer nodes. `html` and `components` say with which."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

from build_index.diagnostics import Diagnostics
from build_index.document.inline import plain_text
from build_index.document.nodes import (
    Element,
    Footnote,
    Fragment,
    List,
    ListItem,
    Markup,
    Node,
    Paragraph,
    Parent,
    Quote,
    TableBlock,
    TableCell,
    TableRow,
    Unsearched,
)
from build_index.document.tree import as_blocks, as_inlines, has_blocks, is_blank
from build_index.document.visibility import has_hiding_attributes

Conversion = Callable[["ElementView"], list[Node]]


class Converter:
    def __init__(self, conversions: Mapping[str, Conversion], unknown: Conversion, diagnostics: Diagnostics) -> None:
        self.diagnostics = diagnostics
        self.cell: list[Node] | None = None  # what the table cell that is being converted holds
        self._conversions = conversions
        self._unknown = unknown

    def convert(self, nodes: list[Node], parent: "ElementView | None" = None) -> list[Node]:
        converted: list[Node] = []
        for node in nodes:
            if not isinstance(node, Parent):
                converted.append(node)
            elif isinstance(node, Element):
                converted += self.convert_element(ElementView(node, parent, self))
            else:
                converted += self._convert_parent(node, parent)
        return converted

    def convert_cell(self, nodes: list[Node], parent: "ElementView | None") -> list[Node]:
        outer_cell = self.cell
        self.cell = nodes
        converted = self.convert(nodes, parent)
        self.cell = outer_cell
        return converted

    def convert_element(self, element: "ElementView") -> list[Node]:
        if element.is_hidden:
            return []
        nodes = self._conversions.get(element.name, self._unknown)(element)
        if "data-search-exclude" in element.props and has_blocks(nodes):
            return [Unsearched(as_blocks(nodes))]
        return nodes

    def _convert_parent(self, node: Parent, parent: "ElementView | None") -> list[Node]:
        if isinstance(node, TableCell):
            children = self.convert_cell(node.children, parent)
        else:
            children = self.convert(node.children, parent)
        if isinstance(node, Paragraph):
            if has_blocks(children):
                # An element became blocks. The empty paragraphs keep the words around it apart from other paragraphs.
                return [Paragraph([]), *children, Paragraph([])]
        elif isinstance(node, ListItem | Quote | Footnote | Unsearched):
            children = as_blocks(children)
        elif not isinstance(node, List | TableBlock | TableRow):
            children = as_inlines(children)
        node.children = children
        return [node]


class ShallowConverter(Converter):
    """For a tree that is converted from its leaves up, so that only elements can still hold elements."""

    def _convert_parent(self, node: Parent, parent: "ElementView | None") -> list[Node]:
        return [node]


class ElementView:
    """An element as its conversion sees it. Children are converted only if it asks for them."""

    def __init__(self, element: Element, parent: "ElementView | None", converter: Converter) -> None:
        self.name = element.name
        self.props = element.props
        self.is_block = element.is_block
        self.body = element.body
        self.unconverted = element.children
        self.parent = parent
        self.converter = converter
        self._child_counts: dict[str, int] = {}
        self.position = 1  # among its parent's children of the same name
        if parent:
            self.position += parent._child_counts.get(self.name, 0)
            parent._child_counts[self.name] = self.position

    @cached_property
    def children(self) -> list[Node]:
        return self.converter.convert(self.unconverted, self)

    @property
    def is_hidden(self) -> bool:
        if not has_hiding_attributes(self.props):
            return False
        is_tab = bool(self.text("label", "value")) or self.text("role") == "tabpanel"
        return not is_tab  # A script shows a hidden tab.

    def parts(self) -> Iterator["ElementView | Node"]:
        """Yield each child element that is shown, and whatever other content stands between them."""
        yield from self._parts(self.unconverted)

    def _parts(self, nodes: list[Node]) -> Iterator["ElementView | Node"]:
        for node in nodes:
            if isinstance(node, Element):
                child = ElementView(node, self, self.converter)
                if not child.is_hidden:
                    yield child
            elif isinstance(node, Paragraph) and any(isinstance(inner, Element) for inner in node.children):
                yield from self._parts(node.children)
            elif not is_blank([node]):
                yield node

    def convert(self, part: "ElementView | Node") -> list[Node]:
        if isinstance(part, ElementView):
            return self.converter.convert_element(part)
        return self.converter.convert([part], self)

    def words(self, *names: str) -> list[Node]:
        """Return the first of these props that holds text or markup, as inline nodes."""
        for name in names:
            nodes = self.as_words(self.props.get(name))
            if not is_blank(nodes):
                return nodes
        return []

    def as_words(self, value: object) -> list[Node]:
        if isinstance(value, Fragment):
            return as_inlines(self.converter.convert(value.children))
        if isinstance(value, str):
            return [Markup(" ".join(value.split()))]
        return []

    def text(self, *names: str) -> str:
        """Return the first of these props that holds text, on one line."""
        for name in names:
            value = self.props.get(name)
            if isinstance(value, Fragment):
                value = plain_text(self.as_words(value))
            if isinstance(value, str) and value.strip():
                return " ".join(value.split())
        return ""


def conversions_by_name(table: Mapping[str, Conversion]) -> dict[str, Conversion]:
    """Each key of the table lists names with spaces between them."""
    return {name: conversion for names, conversion in table.items() for name in names.split()}

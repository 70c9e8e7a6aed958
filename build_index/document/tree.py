"""Walking a tree, and reshaping its parts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from build_index.document.nodes import (
    Anchor,
    Block,
    Code,
    CodeBlock,
    Emphasis,
    LineBreak,
    List,
    ListItem,
    Markup,
    MathBlock,
    Node,
    Paragraph,
    Parent,
    TableBlock,
    TableCell,
    TableRow,
    Text,
)

N = TypeVar("N", bound=Node)

_SHOW_THEIR_CHILDREN = (Paragraph, Emphasis)
_COMMON_LEAVES = frozenset({Markup, Text, Code})  # These are most nodes, and `isinstance` is slow to say no.
_SHOW_NOTHING = (Anchor, LineBreak)


def find_all(nodes: list[Node], kind: type[N]) -> list[N]:
    """Return the nodes of one kind at any depth, in document order."""
    found: list[N] = []
    _collect(nodes, kind, found)
    return found


def _collect(nodes: list[Node], kind: type[N], found: list[N]) -> None:
    for node in nodes:
        if isinstance(node, kind):
            found.append(node)
        if isinstance(node, Parent):
            _collect(node.children, kind, found)


def nodes_by_type(nodes: list[Node]) -> defaultdict[type, list[Any]]:
    """Return every node by its exact type, in no particular order. One walk tells each pass whether it has work."""
    found: defaultdict[type, list[Any]] = defaultdict(list)
    pending = list(nodes)
    for node in pending:
        kind = type(node)
        found[kind].append(node)
        if kind not in _COMMON_LEAVES and isinstance(node, Parent):
            pending += node.children
    return found


def children_of(node: Node) -> list[Node]:
    if isinstance(node, Parent):
        return node.children
    return []


def is_blank(nodes: Iterable[Node]) -> bool:
    """Whether the nodes show nothing but white space."""
    for node in nodes:
        if type(node) is Markup:
            shows_something = bool(node.markdown.strip())
        elif type(node) is Text:
            shows_something = bool(node.text.strip())
        elif isinstance(node, _SHOW_THEIR_CHILDREN):
            shows_something = not is_blank(node.children)
        else:
            shows_something = not isinstance(node, _SHOW_NOTHING)
        if shows_something:
            return False
    return True


def has_blocks(nodes: list[Node]) -> bool:
    for node in nodes:  # noqa: SIM110 - this runs for every paragraph, and a generator takes twice as long
        if isinstance(node, Block):
            return True
    return False


def as_blocks(nodes: list[Node]) -> list[Node]:
    """Put each run of inline nodes in a paragraph. Empty paragraphs go, unless they hold an anchor."""
    blocks: list[Node] = []
    run: list[Node] = []
    for node in nodes:
        if not isinstance(node, Block):
            run.append(node)
            continue
        if run:
            _append_block(blocks, Paragraph(run))
            run = []
        _append_block(blocks, node)
    if run:
        _append_block(blocks, Paragraph(run))
    return blocks


def _append_block(blocks: list[Node], block: Block) -> None:
    if type(block) is Paragraph:
        if block.children and (not is_blank(block.children) or find_all(block.children, Anchor)):
            blocks.append(block)
    elif type(block) is not ListItem:
        blocks.append(block)
    elif blocks and isinstance(blocks[-1], List) and blocks[-1].start is None:
        blocks[-1].children.append(block)
    else:
        blocks.append(List([block]))


def unwrap(nodes: list[Node]) -> list[Node]:
    """Return the content of a lone paragraph, and any other nodes as they are."""
    if len(nodes) == 1 and isinstance(nodes[0], Paragraph):
        return nodes[0].children
    return nodes


def as_inlines(nodes: list[Node]) -> list[Node]:
    """Flatten blocks for a place that cannot hold them, such as a table cell. Line breaks keep them apart."""
    if not has_blocks(nodes):
        return nodes
    return joined(_lines(as_blocks(nodes)), LineBreak())


def _lines(blocks: list[Node]) -> Iterator[list[Node]]:
    for block in blocks:
        if isinstance(block, CodeBlock):
            for line in block.code.split("\n"):
                yield [Code(line)] if line.strip() else []
        elif isinstance(block, MathBlock):
            yield [Markup(" ".join(block.source.split()))]
        elif isinstance(block, List):
            for index, item in enumerate(block.children):
                yield [Markup(f"{item_marker(block, index)} "), *as_inlines(children_of(item))]
        elif isinstance(block, TableBlock):
            for row in block.children:
                yield joined(map(children_of, children_of(row)), Text("; "))
        else:
            yield as_inlines(children_of(block))


def joined(parts: Iterable[list[Node]], separator: Node) -> list[Node]:
    """Join the parts that are not blank."""
    nodes: list[Node] = []
    for part in parts:
        if is_blank(part):
            continue
        if nodes:
            nodes.append(separator)
        nodes += part
    return nodes


def item_marker(parent: List, index: int) -> str:
    if parent.start is None:
        return parent.marker
    return f"{parent.start + index}{parent.marker}"


def bold(nodes: list[Node]) -> list[Node]:
    if is_blank(nodes):
        return []
    words: list[Node] = []
    for node in nodes:
        is_bold_already = isinstance(node, Emphasis) and node.marker == "**"
        words += children_of(node) if is_bold_already else [node]
    return [Emphasis(words, "**")]


def titled(title: list[Node], body: list[Node]) -> list[Node]:
    """Return blocks that start with the title in bold, if there is one."""
    return as_blocks([Paragraph(bold(title)), *body])


def table_of(rows: list[list[list[Node]]]) -> TableBlock:
    return TableBlock([TableRow([TableCell(as_inlines(cell)) for cell in row]) for row in rows])

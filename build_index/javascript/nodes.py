"""Syntax trees of JavaScript and TypeScript."""

from collections.abc import Iterator
from functools import cache

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser


@cache
def _parser(allows_jsx: bool) -> Parser:
    grammar = tree_sitter_typescript.language_tsx if allows_jsx else tree_sitter_typescript.language_typescript
    return Parser(Language(grammar()))


def parse(code: str, file: str = "") -> Node:
    """Return the syntax tree of some code. It may hold JSX, unless the file's name says that it is TypeScript."""
    return _parser(not file.endswith((".ts", ".mts"))).parse(code.encode()).root_node


def text_of(node: Node) -> str:
    return (node.text or b"").decode()


def field_of(node: Node, name: str) -> Node:
    """Return a part that the grammar requires. In code with a syntax error, the node itself may have to stand in."""
    return node.child_by_field_name(name) or node


def children_of(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def name_and_alias(specifier: Node) -> tuple[str, str]:
    name = field_of(specifier, "name")
    return text_of(name), text_of(specifier.child_by_field_name("alias") or name)


def descendants(root: Node, skip: set[str] | None = None) -> Iterator[Node]:
    """Yield a node and all below it, in order, without entering nodes of the types in `skip`."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if not skip or node.type not in skip:
            pending += reversed(node.children)

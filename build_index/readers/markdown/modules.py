"""The names that an MDX file imports and exports, which its expressions and tags can use."""

import re
from typing import Any, NamedTuple

from tree_sitter import Node

from build_index import javascript
from build_index.data import Computed, Data, truth
from build_index.document.nodes import Fragment
from build_index.files import is_markdown
from build_index.javascript.nodes import children_of, text_of
from build_index.readers.markdown.context import PageContext
from build_index.readers.markdown.cursor import Cursor
from build_index.readers.markdown.includes import source_of
from build_index.readers.markdown.scanner import scan
from build_index.readers.markdown.source_text import SourceText
from build_index.readers.markdown.spans import Module, Span, TagSpan
from build_index.site.includes import IncludedFile
from build_index.syntax import Syntax

_RAW_IMPORT = re.compile(r"^!*raw-loader!|\?raw$")
_DOTTED_NAME = re.compile(r"[\w$]+(?:\.[\w$]+)*")
_TEMPLATE_LITERAL = re.compile(r"`(?:[^`\\]|\\.)*+`", re.DOTALL)
_SLOT = re.compile(r"\$\{([\w.]+)\}")
_JSX = frozenset({"jsx_element", "jsx_self_closing_element"})


class Partial(NamedTuple):
    """A component that is a whole Markdown file."""

    target: str


class JsxComponent(NamedTuple):
    """A component that does nothing but return markup, which can be read like a partial."""

    markup: str
    defaults: Data


def evaluate(code: str, file: str, names: Data) -> Any:
    """Return the value of an expression, which is `Computed` if only running the site could give it."""
    path = code.strip()
    if _DOTTED_NAME.fullmatch(path) and path.partition(".")[0] in names:
        value: Any = names
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else Computed(file, 1)
        return value
    used = {name: _as_javascript(names[name]) for name in set(re.findall(r"[\w$]+", code)) if name in names}
    value = javascript.expression(code, file, used)
    if isinstance(value, Computed) and _TEMPLATE_LITERAL.fullmatch(path):
        # Most of a sample is still worth having, and `${…}` shows what is missing from it.
        return _SLOT.sub(lambda slot: _filled(slot, file, names), path[1:-1])
    return value


def is_truthy(value: Any) -> bool:
    """Values are kept as text, so "false" and "0" must count as false."""
    if isinstance(value, str) and truth(value) is False:
        return False
    return bool(value)


def _filled(slot: re.Match[str], file: str, names: Data) -> str:
    value = evaluate(slot[1], file, names)
    return value if isinstance(value, str) else slot[0]


def _as_javascript(value: Any) -> Any:
    """Values are kept as text, but a condition must not take "false" for true."""
    if isinstance(value, dict):
        return {key: _as_javascript(item) for key, item in value.items()}
    if isinstance(value, Fragment | Partial | JsxComponent):
        return Computed("", 1)
    if value in ("true", "false"):
        return value == "true"
    return value


def module_names(spans: list[Span], source: SourceText, context: PageContext) -> Data:
    names: Data = {}
    exports = []
    for module in _modules(spans):
        code = source.text[module.start : module.end]
        if code.startswith("export"):
            exports.append(code)
        elif re.search(r"""\.md|raw|/snippets/""", code):  # Only these can be read, so the rest are not parsed.
            for statement in javascript.parse(code).named_children:
                names |= _imported(statement, module.start, source, context)
    if exports:
        names |= _exported("\n".join(exports), source.name)
    return names


def _modules(spans: list[Span]) -> list[Module]:
    modules = []
    pending = spans[::-1]
    while pending:
        span = pending.pop()
        if isinstance(span, Module):
            modules.append(span)
        elif isinstance(span, TagSpan):
            pending += reversed(span.children)
    return modules


def _imported(statement: Node, position: int, source: SourceText, context: PageContext) -> Data:
    written = statement.child_by_field_name("source")
    if written is None:
        return {}
    target, is_raw = _RAW_IMPORT.subn("", text_of(written)[1:-1].replace("\\", ""))
    default, named = _bindings(statement)
    names: Data = {}
    if default and not is_raw and is_markdown(target):
        names[default] = Partial(target)
    if not (is_raw or (named and target.endswith((".md", ".mdx", ".jsx")))):
        return names
    with context.includes.open(target, source, position) as file:
        if not isinstance(file, IncludedFile):
            return names
        if is_raw:
            return {default: file.body}
        exported = _names_in_file(file, context)
    for name, alias in named.items():
        if name in exported:
            names[alias] = exported[name]
        elif is_markdown(target) and alias[0].isupper():
            # Mintlify lets a snippet's text be imported under any name.
            names[alias] = Partial(target)
    return names


def _bindings(statement: Node) -> tuple[str, dict[str, str]]:
    """Return an import's default name, and the local name of each named import."""
    default = ""
    named = {}
    for part in statement.named_children[0].named_children:
        if part.type == "identifier":
            default = text_of(part)
        elif part.type == "named_imports":
            for specifier in part.named_children:
                name = specifier.child_by_field_name("name")
                if name:
                    named[text_of(name)] = text_of(specifier.child_by_field_name("alias") or name)
    return default, named


def _names_in_file(file: IncludedFile, context: PageContext) -> Data:
    if not is_markdown(file.path):
        return _exported(file.body, file.name)
    source = source_of(file, file.body)
    return module_names(scan(Cursor(source, frozenset({Syntax.MDX}))), source, context)


def _exported(code: str, file: str) -> Data:
    names = {name: Computed(file, 1) if value is None else value for name, value in javascript.constants(code).items()}
    for statement in javascript.parse(code).named_children:
        declaration = statement.child_by_field_name("declaration")
        if declaration is None:
            continue
        for declared in [declaration, *declaration.named_children]:
            name = declared.child_by_field_name("name")
            component = _jsx_component(declared.child_by_field_name("value") or declared, file)
            if name and component:
                names[text_of(name)] = component
    return names


def _jsx_component(function: Node, file: str) -> JsxComponent | None:
    returned = function.child_by_field_name("body")
    while returned and returned.type in {"statement_block", "return_statement", "parenthesized_expression"}:
        parts = children_of(returned)
        returned = parts[0] if len(parts) == 1 else None
    if returned is None or returned.type not in _JSX:
        return None
    return JsxComponent(text_of(returned), _default_props(function, file))


def _default_props(function: Node, file: str) -> Data:
    defaults: dict[str, Any] = {}
    parameters = function.child_by_field_name("parameters")
    pending = [parameters] if parameters else []
    while pending:
        node = pending.pop()
        name, value = node.child_by_field_name("left"), node.child_by_field_name("right")
        if name and value:
            defaults[text_of(name)] = javascript.expression(text_of(value), file)
        elif node.type == "shorthand_property_identifier_pattern":
            defaults[text_of(node)] = None
        else:
            pending += node.named_children
    return defaults


def jsx_branches(code: str) -> list[tuple[str, str]] | None:
    """Split an expression that chooses between markup into conditions and the markup for each.

    The last condition may be empty. Return None for an expression that is not of this kind.
    """
    root = javascript.parse(f"({code}\n)")
    if root.has_error:
        return None
    node = root.named_children[0].named_children[0]
    branches: list[tuple[str, str]] = []
    while True:
        node = _without_parentheses(node)
        condition = node.child_by_field_name("condition") or node.child_by_field_name("left")
        markup = node.child_by_field_name("consequence") or node.child_by_field_name("right")
        operator = node.child_by_field_name("operator")
        if node.type in _JSX:
            return [*branches, ("", text_of(node))]
        if not condition or not markup or (operator and text_of(operator) != "&&"):
            return branches if node.type == "null" and branches else None
        if _without_parentheses(markup).type not in _JSX:
            return None
        branches.append((text_of(condition), text_of(_without_parentheses(markup))))
        alternative = node.child_by_field_name("alternative")
        if alternative is None:
            return branches
        node = alternative


def _without_parentheses(node: Node) -> Node:
    while node.type == "parenthesized_expression" and node.named_children:
        node = node.named_children[-1]
    return node

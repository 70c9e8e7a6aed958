"""Reading the values in JavaScript and TypeScript without running it.

Literals, constants, simple operators, the module's own functions and relative imports are followed. Anything else is
`Computed`. Scalars come back as text, as they do from the other formats.
"""

import json
import os.path
import re
from collections import ChainMap
from collections.abc import Callable, Iterator, MutableMapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from build_index.data import MAX_DEPTH, UNKNOWN_KEYS, Computed, Data, find_key, printable
from build_index.diagnostics import SourceError
from build_index.files import first_file

MAX_STEPS = 500_000  # Constants that are built from each other could otherwise double at each step.

# Settings with these keys decide what is published, so they never rest on an assumption about the environment.
_EXCLUSION_KEYS = ("exclude", "include", "srcExclude")
_MODULE_SUFFIXES = ("", ".ts", ".mts", ".js", ".mjs", ".cjs", ".json", "/index.ts", "/index.js")
_WRAPPERS = {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"}
_FUNCTIONS = {"arrow_function", "function_expression", "function_declaration", "method_definition"}
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_MUTATING_METHODS = {"push", "unshift", "splice", "pop", "shift"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "", "\n": ""}


@dataclass(frozen=True)
class _Assumed(Computed):
    """Depends on the environment. `value` is what a production build with no other variable set would give."""

    value: Any


class _Scope(NamedTuple):
    file: str
    names: MutableMapping[str, Any]


class _Function(NamedTuple):
    node: Node
    scope: _Scope


class _Return(NamedTuple):
    value: Any


def default_export(path: Path, read: Callable[[Path], str]) -> Any:
    """Return what a settings file exports. `read` gives its text, and that of the files that it imports."""
    evaluator = _Evaluator(read)
    exports = evaluator.load(path)
    value = exports.get("default", exports or Computed(str(path), 1))
    if isinstance(value, _Function):
        value = evaluator.call(value, [])
    return evaluator.as_written(_assume(value), str(path))


def values_of_key(path: Path, code: str, key: str) -> list[Any]:
    """Return the value of a key in every object that a file spells out, even in a function that nothing here calls."""
    if key not in code:
        return []
    evaluator = _Evaluator(lambda _: "")
    scope = _Scope(str(path), {"__dirname": path.parent.as_posix()})
    pairs = (node for node in _descendants(parse(code, str(path))) if node.type == "pair")
    named = (pair for pair in pairs if _text(_field(pair, "key")).strip("'\"") == key)
    return [evaluator.as_written(evaluator.evaluate(_field(pair, "value"), scope), str(path)) for pair in named]


def literal(code: str, names: Data) -> Any:
    """Return the value of an expression on a page, given the values of some names. What is computed is None."""
    try:
        return _without_computed(expression(code, "", names))
    except SourceError:
        return None


def _without_computed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_computed(item) for key, item in value.items() if key != UNKNOWN_KEYS}
    if isinstance(value, list):
        return [_without_computed(item) for item in value if not isinstance(item, Computed)]
    return None if isinstance(value, Computed) else value


def expression(code: str, file: str, names: Data | None = None) -> Any:
    """Return the value of one expression, with `Computed` for what cannot be known."""
    evaluator = _Evaluator(None)
    root = parse(f"({code}\n)", file)
    statements = _children(root)
    if root.has_error or len(statements) != 1:
        return Computed(file, 1)
    value = evaluator.evaluate(_children(statements[0])[0], _Scope(file, ChainMap({}, names or {})))
    return evaluator.as_written(value, file)


def constants(code: str) -> Data:
    """Return what the code on a page declares, by name. What is computed is None."""
    evaluator = _Evaluator(None)
    scope = _Scope("", {})
    try:
        evaluator.run(parse(code), scope, {})
        return {name: _without_computed(evaluator.as_written(value, "")) for name, value in scope.names.items()}
    except SourceError:
        return {}


@cache
def _parser(allows_jsx: bool) -> Parser:
    grammar = tree_sitter_typescript.language_tsx if allows_jsx else tree_sitter_typescript.language_typescript
    return Parser(Language(grammar()))


def parse(code: str, file: str = "") -> Node:
    """Return the syntax tree of some code. It may hold JSX, unless the file's name says that it is TypeScript."""
    return _parser(not file.endswith((".ts", ".mts"))).parse(code.encode()).root_node


class _Evaluator:
    def __init__(self, read: Callable[[Path], str] | None) -> None:
        self._read = read
        self._modules: dict[Path, Data] = {}
        self._steps = 0
        self._depth = 0

    def _spend(self, steps: int, file: str) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise SourceError(file, 1, f"the code builds more than {MAX_STEPS:,} values.")

    def as_written(self, value: Any, file: str, depth: int = 0) -> Any:
        self._spend(1, file)
        if depth > MAX_DEPTH:
            raise SourceError(file, 1, f"values are nested more than {MAX_DEPTH} deep.")
        if isinstance(value, dict):
            return {key: self.as_written(item, file, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self.as_written(item, file, depth + 1) for item in value if item is not None]
        if isinstance(value, _Function):
            return _computed(value.node, value.scope)
        if value is None or isinstance(value, Computed):
            return value
        return printable(_as_text(value))

    # Modules and statements

    def load(self, path: Path) -> Data:
        """Return a module's exports."""
        if path in self._modules or self._read is None:
            return self._modules.get(path, {})
        exports = self._modules[path] = {}
        code = self._read(path)
        if path.suffix == ".json":
            code = f"export default {code}"
        root = parse(code, str(path))
        if root.has_error:
            wrong = next((node for node in _descendants(root) if node.is_error or node.is_missing), root)
            raise SourceError(str(path), wrong.start_point.row + 1, "not valid JavaScript.")
        module = {"exports": exports}
        names = {"module": module, "exports": exports, "__dirname": path.parent.as_posix()}
        self.run(root, _Scope(str(path), names), exports)
        if module["exports"] is not exports:
            exports["default"] = module["exports"]
        return exports

    def _import(self, target: Any, node: Node, scope: _Scope) -> Any:
        if not isinstance(target, str) or not target.startswith(".") or self._read is None:
            return _computed(node, scope)
        stems = (target, re.sub(r"\.m?js$", "", target))  # TypeScript imports `a.ts` as `a.js`.
        names = [stem + suffix for stem in stems for suffix in _MODULE_SUFFIXES]
        file = first_file(Path(scope.file).parent, *(name for name in names if name.endswith(_MODULE_SUFFIXES[1:])))
        if file is None or self._depth > MAX_DEPTH:
            return _computed(node, scope)
        self._depth += 5
        try:
            return self.load(file.resolve())
        except SourceError:  # The module may have nothing to do with the settings that are read.
            self._modules.pop(file.resolve(), None)
            return _computed(node, scope)
        finally:
            self._depth -= 5

    def run(self, block: Node, scope: _Scope, exports: Data) -> _Return | None:
        statements = _children(block) if block.type in {"program", "statement_block", "else_clause"} else [block]
        for statement in statements:  # Functions can be called above their declaration.
            declared = statement.child_by_field_name("declaration") or statement
            if declared.type == "function_declaration":
                scope.names[_text(_field(declared, "name"))] = _Function(declared, scope)
        for statement in statements:
            returned = self._statement(statement, scope, exports)
            if returned:
                return returned
        return None

    def _statement(self, node: Node, scope: _Scope, exports: Data) -> _Return | None:
        match node.type:
            case "lexical_declaration" | "variable_declaration":
                for declarator in _children(node):
                    value = self.evaluate(declarator.child_by_field_name("value"), scope)
                    self._bind(_field(declarator, "name"), value, scope)
            case "import_statement":
                self._import_statement(node, scope)
            case "export_statement":
                self._export_statement(node, scope, exports)
            case "return_statement":
                return _Return(self.evaluate(next(iter(_children(node)), None), scope))
            case "expression_statement" if _children(node)[0].type == "assignment_expression":
                assignment = _children(node)[0]
                self._assign(_field(assignment, "left"), self.evaluate(_field(assignment, "right"), scope), scope)
            case "function_declaration":
                pass
            case _:
                return self._skip(node, scope)
        return None

    def _skip(self, node: Node, scope: _Scope) -> _Return | None:
        """Pass over a loop, a condition or a call. Whatever it may change or return becomes `Computed`."""
        unknown = _computed(node, scope)
        for inner in _descendants(node):
            self._spend(1, scope.file)
            if inner.type in {"assignment_expression", "augmented_assignment_expression"}:
                self._assign(_field(inner, "left"), unknown, scope)
            elif inner.type == "call_expression":
                for changed in self._changed_by_call(inner, scope):
                    if isinstance(changed, list):
                        changed.append(unknown)
                    elif isinstance(changed, dict):
                        changed[UNKNOWN_KEYS] = unknown
        may_return = any(inner.type == "return_statement" for inner in _descendants(node, skip=_FUNCTIONS))
        return _Return(unknown) if may_return else None

    def _changed_by_call(self, call: Node, scope: _Scope) -> list[Any]:
        callee = _field(call, "function")
        if _text(callee).startswith(("console.", "JSON.")):
            return []
        if callee.type == "member_expression" and _text(_field(callee, "property")) in _MUTATING_METHODS:
            return [self.evaluate(_field(callee, "object"), scope)]
        arguments = _children(_field(call, "arguments"))
        return [self.evaluate(item, scope) for item in arguments if item.type in {"identifier", "member_expression"}]

    def _import_statement(self, node: Node, scope: _Scope) -> None:
        module = self._import(self.evaluate(node.child_by_field_name("source"), scope), node, scope)
        unknown = _computed(node, scope)
        for part in _descendants(node, skip={"import_specifier", "namespace_import"}):
            if part.type == "identifier":
                scope.names[_text(part)] = module.get("default", module) if isinstance(module, dict) else unknown
            elif part.type == "namespace_import":
                scope.names[_text(_children(part)[0])] = module
            elif part.type == "import_specifier":
                name, alias = _name_and_alias(part)
                scope.names[alias] = _exported(module, name, unknown)

    def _export_statement(self, node: Node, scope: _Scope, exports: Data) -> None:
        declaration = node.child_by_field_name("declaration")
        if any(child.type == "default" for child in node.children):
            exports["default"] = self.evaluate(declaration or _field(node, "value"), scope)
        elif declaration:
            self._statement(declaration, scope, exports)
            for declared in (declaration, *_children(declaration)):
                name = _text(_field(declared, "name"))
                if name in scope.names:
                    exports[name] = scope.names[name]
        else:
            source = node.child_by_field_name("source")
            module = self._import(self.evaluate(source, scope), node, scope) if source else dict(scope.names)
            for part in _descendants(node):
                if part.type == "export_specifier":
                    name, alias = _name_and_alias(part)
                    exports[alias] = _exported(module, name, _computed(node, scope))

    def _bind(self, pattern: Node, value: Any, scope: _Scope) -> None:
        """Give a declared name, or each name in a destructuring pattern, its value."""
        if pattern.type == "identifier":
            scope.names[_text(pattern)] = value
            return
        for part in _descendants(pattern):
            is_plain_key = part.type == "shorthand_property_identifier_pattern" and part.parent == pattern
            if is_plain_key:
                scope.names[_text(part)] = _member(value, _text(part), _computed(part, scope))
            elif part.type in {"identifier", "shorthand_property_identifier_pattern"}:
                scope.names[_text(part)] = _computed(part, scope)

    def _assign(self, target: Node, value: Any, scope: _Scope) -> None:
        if target.type not in {"member_expression", "subscript_expression"}:
            self._bind(target, value, scope)
            return
        owner = self.evaluate(_field(target, "object"), scope)
        key = self._key(target, scope)
        if isinstance(owner, dict):
            owner[key] = value if key != UNKNOWN_KEYS else _computed(target, scope)
        elif isinstance(owner, list):
            owner.append(_computed(target, scope))

    # Expressions

    def evaluate(self, node: Node | None, scope: _Scope) -> Any:
        if node is None:
            return None
        self._spend(1, scope.file)
        if self._depth > 2 * MAX_DEPTH:
            return _computed(node, scope)
        self._depth += 1
        try:
            return self._evaluate(node, scope)
        finally:
            self._depth -= 1

    def _evaluate(self, node: Node, scope: _Scope) -> Any:
        kind = node.type
        if kind in _WRAPPERS or kind == "await_expression":
            return self.evaluate(_children(node)[0], scope)
        if kind in _FUNCTIONS:
            return _Function(node, scope)
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        if kind == "number":
            return _Number(_text(node))
        if kind in {"identifier", "shorthand_property_identifier"}:
            return scope.names.get(_text(node), _computed(node, scope))
        readers: dict[str, Callable[[Node, _Scope], Any]] = {
            "string": self._string,
            "template_string": self._string,
            "array": self._array,
            "object": self._object,
            "member_expression": self._member_expression,
            "subscript_expression": self._member_expression,
            "unary_expression": self._unary,
            "binary_expression": self._binary,
            "ternary_expression": self._ternary,
            "call_expression": self._call_expression,
        }
        read = readers.get(kind) or _computed
        return read(node, scope)

    def _string(self, node: Node, scope: _Scope) -> Any:
        parts = []
        for part in node.named_children:
            if part.type == "template_substitution":
                parts.append(self.evaluate(_children(part)[0], scope))
            elif part.type == "escape_sequence":
                parts.append(_unescape(_text(part)))
            else:
                parts.append(_text(part))
        return self._join(parts, node, scope)

    def _join(self, parts: list[Any], node: Node, scope: _Scope) -> Any:
        self._spend(sum(len(part) for part in map(_assume, parts) if isinstance(part, str)) // 100, scope.file)
        return _apply(lambda *texts: "".join(map(_as_text, texts)), parts, _computed(node, scope))

    def _array(self, node: Node, scope: _Scope) -> list[Any]:
        items: list[Any] = []
        for child in _children(node):
            if child.type != "spread_element":
                items.append(self.evaluate(child, scope))
                continue
            spread = self.evaluate(_children(child)[0], scope)
            if isinstance(spread, list):
                self._spend(len(spread), scope.file)
                items += spread
            elif isinstance(spread, _Assumed) and isinstance(spread.value, list):
                items += [_Assumed(spread.file, spread.line, item) for item in [*spread.value, None]]
            else:
                items.append(_computed(child, scope))
        return items

    def _object(self, node: Node, scope: _Scope) -> Data:
        fields: Data = {}
        for child in _children(node):
            if child.type == "spread_element":
                spread = _assume(self.evaluate(_children(child)[0], scope))
                if isinstance(spread, dict):
                    self._spend(len(spread), scope.file)
                    fields |= spread
                elif spread:
                    fields[UNKNOWN_KEYS] = _computed(child, scope)
                continue
            key = self._key(child, scope)
            value = self.evaluate(child.child_by_field_name("value") or child, scope)
            if key == UNKNOWN_KEYS or isinstance(value, Computed):
                # Errors should cite the setting, not the place where its value came from.
                value = _apply(lambda same: same, [value], _computed(child, scope))
            fields[key] = value if key in _EXCLUSION_KEYS else _assume(value)
        return fields

    def _key(self, node: Node, scope: _Scope) -> str:
        """Return the key of an object's entry, or the property that an expression reads."""
        fields = (node.child_by_field_name(name) for name in ("key", "name", "property", "index"))
        key = next((field for field in fields if field), node)
        if key.type.endswith("property_identifier"):
            return _text(key)
        value = self.evaluate(_children(key)[0] if key.type == "computed_property_name" else key, scope)
        return value if isinstance(value, str) else UNKNOWN_KEYS

    def _member_expression(self, node: Node, scope: _Scope) -> Any:
        unknown = _computed(node, scope)
        owner = _field(node, "object")
        key = self._key(node, scope)
        if _text(owner) in {"process.env", "import.meta.env"}:
            return _Assumed(unknown.file, unknown.line, "production" if key == "NODE_ENV" else None)
        return _member(self.evaluate(owner, scope), key, unknown)

    def _unary(self, node: Node, scope: _Scope) -> Any:
        operand = self.evaluate(_field(node, "argument"), scope)
        operator = _text(_field(node, "operator"))
        if operator == "!":
            return _apply(lambda value: not value, [operand], _computed(node, scope))
        if operator == "-" and isinstance(operand, _Number):
            return _Number(f"-{operand}")
        return _computed(node, scope)

    def _binary(self, node: Node, scope: _Scope) -> Any:
        unknown = _computed(node, scope)
        left = self.evaluate(_field(node, "left"), scope)
        right = self.evaluate(_field(node, "right"), scope)
        match _text(_field(node, "operator")):
            case "+" if not isinstance(_assume(left), _Number):
                return self._join([left, right], node, scope)
            case "===" | "==":
                return _apply(lambda one, other: one == other, [left, right], unknown)
            case "!==" | "!=":
                return _apply(lambda one, other: one != other, [left, right], unknown)
            case "&&":
                return _choose(left, right, left, unknown)
            case "||":
                return _choose(left, left, right, unknown)
            case "??":
                return _choose(_apply(lambda value: value is None, [left], unknown), right, left, unknown)
        return unknown

    def _ternary(self, node: Node, scope: _Scope) -> Any:
        parts = [self.evaluate(_field(node, name), scope) for name in ("condition", "consequence", "alternative")]
        return _choose(parts[0], parts[1], parts[2], _computed(node, scope))

    def _call_expression(self, node: Node, scope: _Scope) -> Any:
        unknown = _computed(node, scope)
        callee = _field(node, "function")
        name = _text(callee)
        argument_list = _field(node, "arguments")
        if argument_list.type != "arguments":
            return unknown
        if name.endswith(".filter") and _text(argument_list) == "(Boolean)":
            items = self.evaluate(_field(callee, "object"), scope)
            return [item for item in items if _assume(item)] if isinstance(items, list) else unknown
        arguments = self._array(argument_list, scope)
        function = self.evaluate(callee, scope)
        if isinstance(function, _Function):
            return self.call(function, arguments)
        if name == "require" and arguments:
            module = self._import(arguments[0], node, scope)
            return module.get("default", module) if isinstance(module, dict) else module
        return _library_call(name, arguments, unknown) if self._read else unknown

    def call(self, function: _Function, arguments: list[Any]) -> Any:
        node = function.node
        scope = _Scope(function.scope.file, ChainMap({}, function.scope.names))
        parameters = node.child_by_field_name("parameters")
        for position, parameter in enumerate(_children(parameters) if parameters else [_field(node, "parameter")]):
            value = arguments[position] if position < len(arguments) else _computed(parameter, scope)
            self._bind(parameter.child_by_field_name("pattern") or parameter, value, scope)
        body = _field(node, "body")
        if body.type != "statement_block":
            return self.evaluate(body, scope)
        returned = self.run(body, scope, {})
        return returned.value if returned else None


class _Number(str):
    """A number as it is written."""

    def __bool__(self) -> bool:
        return bool(self.strip("-0."))


def _library_call(name: str, arguments: list[Any], unknown: Computed) -> Any:
    """Return the value of a call to a function whose code is not at hand."""
    first = _assume(arguments[0]) if arguments else None
    if name in {"require.resolve", "path.resolve", "path.join", "resolve", "join"}:
        is_known = arguments and all(isinstance(argument, str) for argument in arguments)
        return os.path.normpath("/".join(arguments)) if is_known else unknown
    if name == "Boolean":
        return _apply(bool, arguments[:1], unknown)
    if not isinstance(first, dict) or name.startswith("JSON."):
        return unknown
    # A call such as `defineConfig({…})` or `withPlugin({…})` stands for the settings that it is given.
    merged = dict(first)
    for other in map(_assume, arguments[1:]):
        if isinstance(other, Computed):
            merged[UNKNOWN_KEYS] = unknown
        elif isinstance(other, dict):
            merged = other | merged
            merged |= {key: unknown for key in _EXCLUSION_KEYS if key in first and key in other}
    return merged


def _assume(value: Any) -> Any:
    if isinstance(value, _Assumed):
        return _assume(value.value)
    if isinstance(value, list) and any(isinstance(item, _Assumed) for item in value):
        return [item.value if isinstance(item, _Assumed) else item for item in value]
    return value


def _apply(operation: Callable[..., Any], operands: list[Any], unknown: Computed) -> Any:
    """Apply an operation to scalars. The result is as uncertain as the least certain of them."""
    values = [_assume(operand) for operand in operands]
    if any(isinstance(value, Computed) for value in values):
        return unknown
    if any(isinstance(operand, _Assumed) for operand in operands):
        return _Assumed(unknown.file, unknown.line, operation(*values))
    if any(isinstance(value, dict | list | _Function) for value in values):
        return unknown
    return operation(*values)


def _choose(condition: Any, if_true: Any, if_false: Any, unknown: Computed) -> Any:
    decided = _assume(condition)
    if isinstance(decided, Computed):
        return unknown
    chosen = if_true if decided or isinstance(decided, dict | list) else if_false
    if not isinstance(condition, _Assumed):
        return chosen
    branches = [_assume(if_true), _assume(if_false)]
    if any(find_key(branches, key) for key in _EXCLUSION_KEYS):
        return unknown
    return _Assumed(unknown.file, unknown.line, _assume(chosen))


def _member(owner: Any, key: str, unknown: Computed) -> Any:
    if isinstance(owner, dict) and key != UNKNOWN_KEYS:
        return owner.get(key, owner.get(UNKNOWN_KEYS))
    if isinstance(owner, list) and key.isdecimal() and int(key) < len(owner):
        return owner[int(key)]
    return unknown


def _exported(module: Any, name: str, unknown: Computed) -> Any:
    if not isinstance(module, dict):
        return unknown
    if name in module:
        return module[name]
    return _member(module.get("default"), name, unknown) or unknown


def _as_text(value: Any) -> str:
    return str(value) if isinstance(value, str) else json.dumps(value, default=str)


def _unescape(escape: str) -> str:
    digits = escape[2:].strip("{}")
    if escape[1] in "ux" and digits:
        return chr(min(int(digits, 16), 0x10FFFF))
    return _ESCAPES.get(escape[1], escape[1:])


def _computed(node: Node, scope: _Scope) -> Computed:
    return Computed(scope.file, node.start_point.row + 1)


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def _field(node: Node, name: str) -> Node:
    """Return a part that the grammar requires. In code with a syntax error, the node itself may have to stand in."""
    return node.child_by_field_name(name) or node


def _children(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _name_and_alias(specifier: Node) -> tuple[str, str]:
    name = _field(specifier, "name")
    return _text(name), _text(specifier.child_by_field_name("alias") or name)


def _descendants(root: Node, skip: set[str] | None = None) -> Iterator[Node]:
    """Yield a node and all below it, in order, without entering nodes of the types in `skip`."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if not skip or node.type not in skip:
            pending += reversed(node.children)

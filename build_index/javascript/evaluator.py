"""Working out what JavaScript code declares and exports."""

import re
from collections import ChainMap
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from tree_sitter import Node

from build_index.data import MAX_DEPTH, UNKNOWN_KEYS, Computed, Data, printable
from build_index.diagnostics import SourceError
from build_index.files import first_file
from build_index.javascript.nodes import children_of, descendants, field_of, name_and_alias, parse, text_of
from build_index.javascript.values import (
    EXCLUSION_KEYS,
    Assumed,
    Function,
    Number,
    Scope,
    apply,
    as_text,
    assume,
    choose,
    computed_at,
    exported,
    library_call,
    member,
    unescape,
)

MAX_STEPS = 500_000  # Constants that are built from each other could otherwise double at each step.

_MODULE_SUFFIXES = ("", ".ts", ".mts", ".js", ".mjs", ".cjs", ".json", "/index.ts", "/index.js")
_WRAPPERS = {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"}
_FUNCTIONS = {"arrow_function", "function_expression", "function_declaration", "method_definition"}
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_MUTATING_METHODS = {"push", "unshift", "splice", "pop", "shift"}


class _Return(NamedTuple):
    value: Any


class Evaluator:
    def __init__(self, read: Callable[[Path], str] | None) -> None:
        self._read = read
        self._modules: dict[Path, Data] = {}
        self._running: list[Node] = []  # the functions that are being called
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
        if isinstance(value, Function):
            return computed_at(value.node, value.scope)
        if value is None or isinstance(value, Computed):
            return value
        return printable(as_text(value))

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
            wrong = next((node for node in descendants(root) if node.is_error or node.is_missing), root)
            raise SourceError(str(path), wrong.start_point.row + 1, "not valid JavaScript.")
        module = {"exports": exports}
        names = {"module": module, "exports": exports, "__dirname": path.parent.as_posix()}
        self.run(root, Scope(str(path), names), exports)
        if module["exports"] is not exports:
            exports["default"] = module["exports"]
        return exports

    def _import(self, target: Any, node: Node, scope: Scope) -> Any:
        if not isinstance(target, str) or not target.startswith(".") or self._read is None:
            return computed_at(node, scope)
        stems = (target, re.sub(r"\.m?js$", "", target))  # TypeScript imports `a.ts` as `a.js`.
        names = [stem + suffix for stem in stems for suffix in _MODULE_SUFFIXES]
        file = first_file(Path(scope.file).parent, *(name for name in names if name.endswith(_MODULE_SUFFIXES[1:])))
        if file is None or self._depth > MAX_DEPTH:
            return computed_at(node, scope)
        self._depth += 5
        try:
            return self.load(file.resolve())
        except SourceError:  # The module may have nothing to do with the settings that are read.
            self._modules.pop(file.resolve(), None)
            return computed_at(node, scope)
        finally:
            self._depth -= 5

    def run(self, block: Node, scope: Scope, exports: Data) -> _Return | None:
        statements = children_of(block) if block.type in {"program", "statement_block", "else_clause"} else [block]
        for statement in statements:  # Functions can be called above their declaration.
            declared = statement.child_by_field_name("declaration") or statement
            if declared.type == "function_declaration":
                scope.names[text_of(field_of(declared, "name"))] = Function(declared, scope)
        for statement in statements:
            returned = self._statement(statement, scope, exports)
            if returned:
                return returned
        return None

    def _statement(self, node: Node, scope: Scope, exports: Data) -> _Return | None:
        match node.type:
            case "lexical_declaration" | "variable_declaration":
                for declarator in children_of(node):
                    value = self.evaluate(declarator.child_by_field_name("value"), scope)
                    self._bind(field_of(declarator, "name"), value, scope)
            case "import_statement":
                self._import_statement(node, scope)
            case "export_statement":
                self._export_statement(node, scope, exports)
            case "return_statement":
                return _Return(self.evaluate(next(iter(children_of(node)), None), scope))
            case "expression_statement" if children_of(node)[0].type == "assignment_expression":
                assignment = children_of(node)[0]
                self._assign(field_of(assignment, "left"), self.evaluate(field_of(assignment, "right"), scope), scope)
            case "function_declaration":
                pass
            case _:
                return self._skip(node, scope)
        return None

    def _skip(self, node: Node, scope: Scope) -> _Return | None:
        """Pass over a loop, a condition or a call. Whatever it may change or return becomes `Computed`."""
        unknown = computed_at(node, scope)
        self._mark_changes(node, scope, unknown, set())
        may_return = any(inner.type == "return_statement" for inner in descendants(node, skip=_FUNCTIONS))
        return _Return(unknown) if may_return else None

    def _mark_changes(self, node: Node, scope: Scope, unknown: Computed, entered: set[Node]) -> None:
        for inner in descendants(node):
            self._spend(1, scope.file)
            if inner.type in {"assignment_expression", "augmented_assignment_expression"}:
                self._assign(field_of(inner, "left"), unknown, scope)
            elif inner.type == "call_expression":
                function = scope.names.get(text_of(field_of(inner, "function")))
                if isinstance(function, Function) and function.node not in entered and len(entered) < MAX_DEPTH:
                    entered.add(function.node)
                    self._mark_changes(function.node, function.scope, unknown, entered)
                for changed in self._changed_by_call(inner, scope):
                    if isinstance(changed, list):
                        changed.append(unknown)
                    elif isinstance(changed, dict):
                        changed |= dict.fromkeys([UNKNOWN_KEYS, *(changed.keys() & set(EXCLUSION_KEYS))], unknown)

    def _changed_by_call(self, call: Node, scope: Scope) -> list[Any]:
        callee = field_of(call, "function")
        if text_of(callee).startswith(("console.", "JSON.")):
            return []
        if callee.type == "member_expression" and text_of(field_of(callee, "property")) in _MUTATING_METHODS:
            return [self.evaluate(field_of(callee, "object"), scope)]
        arguments = children_of(field_of(call, "arguments"))
        return [self.evaluate(item, scope) for item in arguments if item.type in {"identifier", "member_expression"}]

    def _import_statement(self, node: Node, scope: Scope) -> None:
        module = self._import(self.evaluate(node.child_by_field_name("source"), scope), node, scope)
        unknown = computed_at(node, scope)
        for part in descendants(node, skip={"import_specifier", "namespace_import"}):
            if part.type == "identifier":
                scope.names[text_of(part)] = module.get("default", module) if isinstance(module, dict) else unknown
            elif part.type == "namespace_import":
                scope.names[text_of(children_of(part)[0])] = module
            elif part.type == "import_specifier":
                name, alias = name_and_alias(part)
                scope.names[alias] = exported(module, name, unknown)

    def _export_statement(self, node: Node, scope: Scope, exports: Data) -> None:
        declaration = node.child_by_field_name("declaration")
        if any(child.type == "default" for child in node.children):
            exports["default"] = self.evaluate(declaration or field_of(node, "value"), scope)
        elif declaration:
            self._statement(declaration, scope, exports)
            for declared in (declaration, *children_of(declaration)):
                name = text_of(field_of(declared, "name"))
                if name in scope.names:
                    exports[name] = scope.names[name]
        else:
            source = node.child_by_field_name("source")
            module = self._import(self.evaluate(source, scope), node, scope) if source else dict(scope.names)
            for part in descendants(node):
                if part.type == "export_specifier":
                    name, alias = name_and_alias(part)
                    exports[alias] = exported(module, name, computed_at(node, scope))

    def _bind(self, pattern: Node, value: Any, scope: Scope) -> None:
        """Give a declared name, or each name in a destructuring pattern, its value."""
        if pattern.type == "identifier":
            scope.names[text_of(pattern)] = value
            return
        for part in descendants(pattern):
            is_plain_key = part.type == "shorthand_property_identifier_pattern" and part.parent == pattern
            if is_plain_key:
                scope.names[text_of(part)] = member(value, text_of(part), computed_at(part, scope))
            elif part.type in {"identifier", "shorthand_property_identifier_pattern"}:
                scope.names[text_of(part)] = computed_at(part, scope)

    def _assign(self, target: Node, value: Any, scope: Scope) -> None:
        if target.type not in {"member_expression", "subscript_expression"}:
            # The name may belong to an enclosing function or to the module.
            layers = scope.names.maps if isinstance(scope.names, ChainMap) else []
            names = next((layer for layer in layers if text_of(target) in layer), scope.names)
            self._bind(target, value, Scope(scope.file, names))
            return
        owner = self.evaluate(field_of(target, "object"), scope)
        key = self._key(target, scope)
        if isinstance(owner, dict):
            owner[key] = value if key != UNKNOWN_KEYS else computed_at(target, scope)
        elif isinstance(owner, list):
            owner.append(computed_at(target, scope))

    # Expressions

    def evaluate(self, node: Node | None, scope: Scope) -> Any:
        if node is None:
            return None
        self._spend(1, scope.file)
        if self._depth > 2 * MAX_DEPTH:
            return computed_at(node, scope)
        self._depth += 1
        try:
            return self._evaluate(node, scope)
        finally:
            self._depth -= 1

    def _evaluate(self, node: Node, scope: Scope) -> Any:
        kind = node.type
        if kind in _WRAPPERS or kind == "await_expression":
            return self.evaluate(children_of(node)[0], scope)
        if kind in _FUNCTIONS:
            return Function(node, scope)
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        if kind == "number":
            return Number(text_of(node))
        if kind in {"identifier", "shorthand_property_identifier"}:
            return scope.names.get(text_of(node), computed_at(node, scope))
        readers: dict[str, Callable[[Node, Scope], Any]] = {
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
        read = readers.get(kind) or computed_at
        return read(node, scope)

    def _string(self, node: Node, scope: Scope) -> Any:
        parts = []
        for part in node.named_children:
            if part.type == "template_substitution":
                parts.append(self.evaluate(children_of(part)[0], scope))
            elif part.type == "escape_sequence":
                parts.append(unescape(text_of(part)))
            else:
                parts.append(text_of(part))
        return self._join(parts, node, scope)

    def _join(self, parts: list[Any], node: Node, scope: Scope) -> Any:
        self._spend(sum(len(part) for part in map(assume, parts) if isinstance(part, str)) // 100, scope.file)
        return apply(lambda *texts: "".join(map(as_text, texts)), parts, computed_at(node, scope))

    def _array(self, node: Node, scope: Scope) -> list[Any]:
        items: list[Any] = []
        for child in children_of(node):
            if child.type != "spread_element":
                items.append(self.evaluate(child, scope))
                continue
            spread = self.evaluate(children_of(child)[0], scope)
            if isinstance(spread, list):
                self._spend(len(spread), scope.file)
                items += spread
            elif isinstance(spread, Assumed) and isinstance(spread.value, list):
                items += [Assumed(spread.file, spread.line, item) for item in [*spread.value, None]]
            else:
                items.append(computed_at(child, scope))
        return items

    def _object(self, node: Node, scope: Scope) -> Data:
        fields: Data = {}
        for child in children_of(node):
            if child.type == "spread_element":
                spread = assume(self.evaluate(children_of(child)[0], scope))
                if isinstance(spread, dict):
                    self._spend(len(spread), scope.file)
                    fields |= spread
                elif spread:
                    overridden = fields.keys() & set(EXCLUSION_KEYS)
                    fields |= dict.fromkeys([UNKNOWN_KEYS, *overridden], computed_at(child, scope))
                continue
            key = self._key(child, scope)
            value = self.evaluate(child.child_by_field_name("value") or child, scope)
            if key == UNKNOWN_KEYS or isinstance(value, Computed):
                # Errors should cite the setting, not the place where its value came from.
                value = apply(lambda same: same, [value], computed_at(child, scope))
            fields[key] = value if key in EXCLUSION_KEYS else assume(value)
        return fields

    def _key(self, node: Node, scope: Scope) -> str:
        """Return the key of an object's entry, or the property that an expression reads."""
        fields = (node.child_by_field_name(name) for name in ("key", "name", "property", "index"))
        key = next((field for field in fields if field), node)
        if key.type.endswith("property_identifier"):
            return text_of(key)
        value = self.evaluate(children_of(key)[0] if key.type == "computed_property_name" else key, scope)
        return value if isinstance(value, str) else UNKNOWN_KEYS

    def _member_expression(self, node: Node, scope: Scope) -> Any:
        unknown = computed_at(node, scope)
        owner = field_of(node, "object")
        key = self._key(node, scope)
        if text_of(owner) in {"process.env", "import.meta.env"}:
            return Assumed(unknown.file, unknown.line, "production" if key == "NODE_ENV" else None)
        return member(self.evaluate(owner, scope), key, unknown)

    def _unary(self, node: Node, scope: Scope) -> Any:
        operand = self.evaluate(field_of(node, "argument"), scope)
        operator = text_of(field_of(node, "operator"))
        if operator == "!":
            return apply(lambda value: not value, [operand], computed_at(node, scope))
        if operator == "-" and isinstance(operand, Number):
            return Number(f"-{operand}")
        return computed_at(node, scope)

    def _binary(self, node: Node, scope: Scope) -> Any:
        unknown = computed_at(node, scope)
        left = self.evaluate(field_of(node, "left"), scope)
        right = self.evaluate(field_of(node, "right"), scope)
        match text_of(field_of(node, "operator")):
            case "+" if not isinstance(assume(left), Number):
                return self._join([left, right], node, scope)
            case "===" | "==":
                return apply(lambda one, other: one == other, [left, right], unknown)
            case "!==" | "!=":
                return apply(lambda one, other: one != other, [left, right], unknown)
            case "&&":
                return choose(left, right, left, unknown)
            case "||":
                return choose(left, left, right, unknown)
            case "??":
                return choose(apply(lambda value: value is None, [left], unknown), right, left, unknown)
        return unknown

    def _ternary(self, node: Node, scope: Scope) -> Any:
        parts = [self.evaluate(field_of(node, name), scope) for name in ("condition", "consequence", "alternative")]
        return choose(parts[0], parts[1], parts[2], computed_at(node, scope))

    def _call_expression(self, node: Node, scope: Scope) -> Any:
        unknown = computed_at(node, scope)
        callee = field_of(node, "function")
        name = text_of(callee)
        argument_list = field_of(node, "arguments")
        if argument_list.type != "arguments":
            return unknown
        if name.endswith(".filter") and text_of(argument_list) == "(Boolean)":
            items = self.evaluate(field_of(callee, "object"), scope)
            return [item for item in items if assume(item)] if isinstance(items, list) else unknown
        arguments = self._array(argument_list, scope)
        function = self.evaluate(callee, scope)
        if isinstance(function, Function):
            return self.call(function, arguments)
        if name.rpartition(".")[2] in _MUTATING_METHODS | {"map", "forEach"}:
            self._mark_changes(node, scope, unknown, set())
        if name == "defineConfig" and arguments and isinstance(arguments[0], Function):
            return self.call(arguments[0], [])
        if name == "require" and arguments:
            module = self._import(arguments[0], node, scope)
            return module.get("default", module) if isinstance(module, dict) else module
        return library_call(name, arguments, unknown) if self._read else unknown

    def call(self, function: Function, arguments: list[Any]) -> Any:
        if function.node in self._running:
            return computed_at(function.node, function.scope)
        self._running.append(function.node)
        try:
            return self._run_function(function, arguments)
        finally:
            self._running.pop()

    def _run_function(self, function: Function, arguments: list[Any]) -> Any:
        node = function.node
        scope = Scope(function.scope.file, ChainMap({}, function.scope.names))
        parameters = node.child_by_field_name("parameters")
        for position, parameter in enumerate(children_of(parameters) if parameters else [field_of(node, "parameter")]):
            value = arguments[position] if position < len(arguments) else computed_at(parameter, scope)
            self._bind(parameter.child_by_field_name("pattern") or parameter, value, scope)
        body = field_of(node, "body")
        if body.type != "statement_block":
            return self.evaluate(body, scope)
        returned = self.run(body, scope, {})
        return returned.value if returned else None

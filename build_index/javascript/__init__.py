"""Reading the values in JavaScript and TypeScript without running it.

Literals, constants, simple operators, the module's own functions and relative imports are followed. Anything else is
`Computed`. Scalars come back as text, as they do from the other formats.
"""

from collections import ChainMap
from collections.abc import Callable
from pathlib import Path
from typing import Any

from build_index.data import UNKNOWN_KEYS, Computed, Data
from build_index.diagnostics import SourceError
from build_index.javascript.evaluator import Evaluator
from build_index.javascript.nodes import children_of, descendants, field_of, parse, text_of
from build_index.javascript.values import Function, Scope, assume

__all__ = ["arguments_of", "constants", "default_export", "expression", "literal", "parse", "values_of_key"]


def default_export(path: Path, read: Callable[[Path], str]) -> Any:
    """Return what a settings file exports. `read` gives its text, and that of the files that it imports."""
    evaluator = Evaluator(read)
    exports = evaluator.load(path)
    value = exports.get("default", exports or Computed(str(path), 1))
    if isinstance(value, Function):
        value = evaluator.call(value, [])
    return evaluator.as_written(assume(value), str(path))


def values_of_key(path: Path, code: str, key: str) -> list[Any]:
    """Return the value of a key in every object that a file spells out, even in a function that nothing here calls."""
    if key not in code:
        return []
    evaluator = Evaluator(lambda _: "")
    scope = Scope(str(path), {"__dirname": path.parent.as_posix()})
    pairs = (node for node in descendants(parse(code, str(path))) if node.type == "pair")
    named = (pair for pair in pairs if text_of(field_of(pair, "key")).strip("'\"") == key)
    return [evaluator.as_written(evaluator.evaluate(field_of(pair, "value"), scope), str(path)) for pair in named]


def arguments_of(path: Path, code: str, method: str) -> list[Any]:
    """Return the arguments of every call of a method, such as `ignores.add`, that a file spells out."""
    evaluator = Evaluator(lambda _: "")
    scope = Scope(str(path), {})
    calls = (node for node in descendants(parse(code, str(path))) if node.type == "call_expression")
    named = (call for call in calls if text_of(field_of(call, "function")).endswith(f".{method}"))
    arguments = (argument for call in named for argument in children_of(field_of(call, "arguments")))
    return [evaluator.as_written(evaluator.evaluate(argument, scope), str(path)) for argument in arguments]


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
    evaluator = Evaluator(None)
    root = parse(f"({code}\n)", file)
    statements = children_of(root)
    if root.has_error or len(statements) != 1:
        return Computed(file, 1)
    value = evaluator.evaluate(children_of(statements[0])[0], Scope(file, ChainMap({}, names or {})))
    return evaluator.as_written(value, file)


def constants(code: str) -> Data:
    """Return what the code on a page declares, by name. What is computed is None."""
    evaluator = Evaluator(None)
    scope = Scope("", {})
    try:
        evaluator.run(parse(code), scope, {})
        return {name: _without_computed(evaluator.as_written(value, "")) for name, value in scope.names.items()}
    except SourceError:
        return {}

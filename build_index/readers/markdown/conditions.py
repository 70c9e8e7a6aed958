"""Evaluating the expressions of Jinja, Liquid and Markdoc as far as known values allow.

Their conditions are close enough to Python's for its parser to read them. Nothing is ever run.
"""

import ast
import re
from collections.abc import Mapping
from typing import Any

from build_index.data import dig, truth

UNKNOWN: Any = object()

_CONSTANTS = {"true": "true", "false": "false", "none": "", "nil": "", "null": ""}
# A key that these lack is known to be unset. Any other missing name could come from the site's code.
_COMPLETE_NAMES = ("page", "include")
_GENERATED_KEYS = frozenset({"url", "path", "file", "parent", "is_homepage"})  # except these, which generators set
_URL_FILTERS = re.compile(r"\s*\|\s*(?:relative_url|absolute_url|prepend:\s*site\.baseurl)\s*$")
_DOTTED_NAME = re.compile(r"[$.]?([A-Za-z_][\w.-]*)")
_STRING_OR_CONNECTIVE = re.compile(r"""("[^"]*"|'[^']*'|(?<=\s)(?:and|or)(?=\s))""")
_MAX_LENGTH = 1_000


def value_of(code: str, names: Mapping[str, Any]) -> Any:
    """Return text, a list or a dict, or UNKNOWN."""
    code = _URL_FILTERS.sub("", code.strip())
    name = _DOTTED_NAME.fullmatch(code)
    if name:
        return _look_up(name[1], names)
    if len(code) > _MAX_LENGTH:
        return UNKNOWN
    code = re.sub(r"\$(?=\w)", "", " ".join(code.split()))
    try:
        return _evaluate(ast.parse(code, mode="eval").body, names)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return UNKNOWN


def is_true(code: str, names: Mapping[str, Any]) -> bool | None:
    """Return None if the condition cannot be decided."""
    return _truth(value_of(code, names))


def grouped_from_right(code: str) -> str:
    """Liquid gives `and` no precedence over `or`: it reads `a and b or c` as `a and (b or c)`."""
    parts = _STRING_OR_CONNECTIVE.split(code)
    grouped = [f"{part} (" if part in {"and", "or"} else part for part in parts]
    return "".join(grouped) + ")" * (parts.count("and") + parts.count("or"))


def _truth(value: Any) -> bool | None:
    if value is UNKNOWN:
        return None
    if isinstance(value, str):
        return bool(value) and truth(value) is not False
    return bool(value)


def _as_value(verdict: bool | None) -> Any:
    if verdict is None:
        return UNKNOWN
    return "true" if verdict else "false"


def _look_up(path: str, names: Mapping[str, Any]) -> Any:
    if path.lower() in _CONSTANTS:
        return _CONSTANTS[path.lower()]
    value = dig(names, path)
    if isinstance(value, str | list | dict):
        return value
    head, _, key = path.partition(".")
    if head in _COMPLETE_NAMES and head in names and key and key.partition(".")[0] not in _GENERATED_KEYS:
        return ""
    return UNKNOWN


def _evaluate(node: ast.expr, names: Mapping[str, Any]) -> Any:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Constant():
            return _CONSTANTS.get(str(node.value).lower(), str(node.value))
        case ast.Name() | ast.Attribute():
            return _look_up(ast.unparse(node), names)
        case ast.UnaryOp(op=ast.Not()):
            verdict = _truth(_evaluate(node.operand, names))
            return UNKNOWN if verdict is None else _as_value(not verdict)
        case ast.BoolOp():
            verdicts = [_truth(_evaluate(value, names)) for value in node.values]
            deciding = isinstance(node.op, ast.Or)
            if deciding in verdicts:
                return _as_value(deciding)
            return UNKNOWN if None in verdicts else _as_value(not deciding)
        case ast.IfExp():
            verdict = _truth(_evaluate(node.test, names))
            if verdict is not None:
                return _evaluate(node.body if verdict else node.orelse, names)
        case ast.Compare(ops=[operator], comparators=[right]):
            return _as_value(_compare(operator, _evaluate(node.left, names), _evaluate(right, names)))
    return UNKNOWN


def _compare(operator: ast.cmpop, left: Any, right: Any) -> bool | None:
    if left is UNKNOWN or right is UNKNOWN:
        return None
    if isinstance(operator, ast.Eq | ast.NotEq):
        return bool(_normal(left) == _normal(right)) == isinstance(operator, ast.Eq)
    if isinstance(operator, ast.In | ast.NotIn) and isinstance(left, str):
        return (left in right) == isinstance(operator, ast.In)
    return None


def _normal(value: Any) -> Any:
    """Settings keep their values as written, so `True`, `yes` and `true` must compare equal."""
    if isinstance(value, str) and truth(value) is not None:
        return truth(value)
    return value

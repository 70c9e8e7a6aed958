"""The values that JavaScript code stands for while it is read, and operations on them."""

import json
import os.path
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from tree_sitter import Node

from build_index.data import UNKNOWN_KEYS, Computed, find_key

# Settings with these keys decide what is published, so they never rest on an assumption about the environment.
EXCLUSION_KEYS = ("exclude", "include", "srcExclude", "pattern")
_ESCAPES = {"n": "\n", "t": "\t", "r": "", "\n": ""}


@dataclass(frozen=True)
class Assumed(Computed):
    """Depends on the environment. `value` is what a production build with no other variable set would give."""

    value: Any


class Scope(NamedTuple):
    file: str
    names: MutableMapping[str, Any]


class Function(NamedTuple):
    node: Node
    scope: Scope


class Number(str):
    """A number as it is written."""

    def __bool__(self) -> bool:
        return bool(self.strip("-0."))


def library_call(name: str, arguments: list[Any], unknown: Computed) -> Any:
    """Return the value of a call to a function whose code is not at hand."""
    first = assume(arguments[0]) if arguments else None
    if name in {"require.resolve", "path.resolve", "path.join", "resolve", "join"}:
        is_known = arguments and all(isinstance(argument, str) for argument in arguments)
        return os.path.normpath("/".join(arguments)) if is_known else unknown
    if name == "Boolean":
        return apply(bool, arguments[:1], unknown)
    if not isinstance(first, dict) or name.startswith("JSON."):
        return unknown
    # A call such as `defineConfig({…})` or `withPlugin({…})` stands for the settings that it is given.
    merged = dict(first)
    for other in map(assume, arguments[1:]):
        if isinstance(other, Computed):
            merged[UNKNOWN_KEYS] = unknown
        elif isinstance(other, dict):
            merged = other | merged
            merged |= {key: unknown for key in EXCLUSION_KEYS if key in first and key in other}
    return merged


def assume(value: Any) -> Any:
    if isinstance(value, Assumed):
        return assume(value.value)
    if isinstance(value, list) and any(isinstance(item, Assumed) for item in value):
        return [item.value if isinstance(item, Assumed) else item for item in value]
    return value


def apply(operation: Callable[..., Any], operands: list[Any], unknown: Computed) -> Any:
    """Apply an operation to scalars. The result is as uncertain as the least certain of them."""
    values = [assume(operand) for operand in operands]
    if any(isinstance(value, Computed) for value in values):
        return unknown
    if any(isinstance(operand, Assumed) for operand in operands):
        return Assumed(unknown.file, unknown.line, operation(*values))
    if any(isinstance(value, dict | list | Function) for value in values):
        return unknown
    return operation(*values)


def choose(condition: Any, if_true: Any, if_false: Any, unknown: Computed) -> Any:
    decided = assume(condition)
    if isinstance(decided, Computed):
        return unknown
    chosen = if_true if decided or isinstance(decided, dict | list) else if_false
    if not isinstance(condition, Assumed):
        return chosen
    branches = [assume(if_true), assume(if_false)]
    if any(find_key(branches, key) for key in EXCLUSION_KEYS):
        return unknown
    return Assumed(unknown.file, unknown.line, assume(chosen))


def member(owner: Any, key: str, unknown: Computed) -> Any:
    if isinstance(owner, dict) and key != UNKNOWN_KEYS:
        return owner.get(key, owner.get(UNKNOWN_KEYS))
    if isinstance(owner, list) and key.isdecimal() and int(key) < len(owner):
        return owner[int(key)]
    return unknown


def exported(module: Any, name: str, unknown: Computed) -> Any:
    if not isinstance(module, dict):
        return unknown
    if name in module:
        return module[name]
    return member(module.get("default"), name, unknown) or unknown


def as_text(value: Any) -> str:
    return str(value) if isinstance(value, str) else json.dumps(value, default=str)


def unescape(escape: str) -> str:
    digits = escape[2:].strip("{}")
    if escape[1] in "ux" and digits:
        return chr(min(int(digits, 16), 0x10FFFF))
    return _ESCAPES.get(escape[1], escape[1:])


def computed_at(node: Node, scope: Scope) -> Computed:
    return Computed(scope.file, node.start_point.row + 1)

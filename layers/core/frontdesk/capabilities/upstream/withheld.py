"""Refusing the fields that an agent was not offered, at any depth: the fixed, the hidden and the read-only ones.

The input's schema cannot do this. It would show their names, and it is cut short where it is large or contains itself.
"""

from collections.abc import Callable, Iterable
from typing import Any

from frontdesk.capabilities.upstream.endpoints import FieldRules, ServiceEndpoint
from frontdesk.capabilities.upstream.guards import name_parts, name_readings, reserved_name

Position = frozenset[int]  # The indexes of the rules that apply to one value.


def check_fields(endpoint: ServiceEndpoint, value: dict[str, Any]) -> None:
    """Raises UnsafeInput."""
    if endpoint.field_rules or endpoint.fixed_names:
        _FieldChecker(endpoint).check(value)


class _FieldChecker:
    def __init__(self, endpoint: ServiceEndpoint) -> None:
        self._rules = endpoint.field_rules
        self._fixed = {name_parts(name)[-1] for name in endpoint.fixed_names}

    def check(self, value: dict[str, Any]) -> None:
        root: Position = frozenset()
        if self._rules:
            root = self._with_members([0])
        self._check_value([], value, root)

    def _check_value(self, path: list[str], value: Any, position: Position) -> None:
        if isinstance(value, list):
            for item in value:
                self._check_value(path, item, position)
        elif isinstance(value, dict) and (position or self._fixed):
            for name, item in value.items():
                path.append(name)
                self._check_value(path, item, self._enter(path, value, position))
                path.pop()

    def _enter(self, path: list[str], fields: dict[str, Any], position: Position) -> Position:
        """Check the last name of the path, which is one of `fields`, and return the position of its value."""
        name = path[-1]
        is_offered = any(_offers(self._rules[index], name, fields) for index in position)
        inside: Position = frozenset()
        for parts in name_readings(name):
            current = position
            for depth, part in enumerate(parts):
                is_withheld = any(part in self._rules[index].withheld for index in current)
                if part in self._fixed or (is_withheld and not (is_offered and depth == 0)):
                    raise reserved_name(".".join(path))
                current = self._step(current, part)
            inside |= current
        return inside

    def _step(self, position: Position, part: str) -> Position:
        indexes: list[int] = []
        for index in position:
            rules = self._rules[index]
            indexes += rules.properties.get(part, rules.other_properties)
        if part.isdecimal():  # It can be an index, and the items of a list have the list's own position.
            indexes += position
        return self._with_members(indexes)

    def _with_members(self, indexes: Iterable[int]) -> Position:
        return reachable_rules(indexes, lambda index: self._rules[index].members)


def reachable_rules(starts: Iterable[int], next_to: Callable[[int], list[int]]) -> frozenset[int]:
    """Return the indexes of these rules, and of all that they lead to."""
    found = set()
    pending = list(starts)
    while pending:
        index = pending.pop()
        if index not in found:
            found.add(index)
            pending += next_to(index)
    return frozenset(found)


def _offers(rules: FieldRules, name: str, fields: dict[str, Any]) -> bool:
    """One member of `oneOf` can offer what another withholds. That counts unless the object is of another kind."""
    if name not in rules.offered:
        return False
    return all(fields[tag] == constant for tag, constant in rules.constants.items() if tag in fields)

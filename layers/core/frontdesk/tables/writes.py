"""Objects that describe a write, so that the same write can be sent alone or in a transaction."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

from frontdesk.tables.items import FIRST_FORMAT, Item, PrimaryKey, encode, encode_item


class Condition(NamedTuple):
    expression: str
    values: Mapping[str, Any]


def when(expression: str, /, **values: Any) -> Condition:
    """Make a condition, such as `when("#state = :queued OR #leaseUntil < :now", queued="QUEUED")`.

    `#name` is the attribute `name`, `:name` is the keyword argument `name`, and `:now` is the current Unix time.
    """
    return Condition(expression, values)


ABSENT = when("attribute_not_exists(#pk) OR #ttl <= :now")
PRESENT = when("attribute_exists(#pk)")


@dataclass(frozen=True)
class Put:
    item: Item
    condition: Condition | None = None
    action: ClassVar[str] = "Put"

    def request(self) -> Item:
        return {"Item": encode_item(self.item)} | _expression_parameters(self.condition)


@dataclass(frozen=True)
class Update:
    """Sets the attributes in `changes`, or removes those that are None, and increments those in `add`.

    If the item does not exist, it is created.
    """

    key: PrimaryKey
    changes: Mapping[str, Any] = field(default_factory=dict)
    condition: Condition | None = None
    add: Mapping[str, int] = field(default_factory=dict)
    action: ClassVar[str] = "Update"

    def request(self) -> Item:
        clauses: dict[str, list[str]] = {"SET": [], "REMOVE": [], "ADD": []}
        values: dict[str, Any] = {"format": FIRST_FORMAT}
        if "v" not in self.changes:
            clauses["SET"].append("#v = if_not_exists(#v, :format)")
        for name, value in self.changes.items():
            if value is None:
                clauses["REMOVE"].append(f"#{name}")
            else:
                clauses["SET"].append(f"#{name} = :set_{name}")
                values[f"set_{name}"] = value
        for name, increment in self.add.items():
            clauses["ADD"].append(f"#{name} :add_{name}")
            values[f"add_{name}"] = increment
        expression = " ".join(f"{verb} {', '.join(parts)}" for verb, parts in clauses.items() if parts)
        return {"Key": self.key.encode()} | _expression_parameters(self.condition, expression, values)


@dataclass(frozen=True)
class Delete:
    key: PrimaryKey
    condition: Condition | None = None
    action: ClassVar[str] = "Delete"

    def request(self) -> Item:
        return {"Key": self.key.encode()} | _expression_parameters(self.condition)


Write = Put | Update | Delete


def _expression_parameters(
    condition: Condition | None, update: str = "", update_values: Mapping[str, Any] | None = None
) -> Item:
    """Return the request parameters for a write's condition and update expression, with their placeholders."""
    request: Item = {}
    available: dict[str, Any] = {"now": int(time.time())}
    expressions = [update]
    if condition:
        request["ConditionExpression"] = condition.expression
        request["ReturnValuesOnConditionCheckFailure"] = "ALL_OLD"
        available.update(condition.values)
        expressions.append(condition.expression)
    if update:
        request["UpdateExpression"] = update
        available.update(update_values or {})

    # DynamoDB refuses a placeholder that no expression uses, and an empty map of placeholders.
    names, values = _placeholders(" ".join(expressions))
    if names:
        request["ExpressionAttributeNames"] = {placeholder: placeholder[1:] for placeholder in names}
    if values:
        request["ExpressionAttributeValues"] = {
            placeholder: encode(available[placeholder[1:]]) for placeholder in values
        }
    return request


@lru_cache(maxsize=256)
def _placeholders(expression: str) -> tuple[list[str], list[str]]:
    """Return the placeholders for names, and those for values."""
    return re.findall(r"#\w+", expression), re.findall(r":\w+", expression)

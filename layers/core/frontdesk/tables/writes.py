"""Writes as values, so that one can be sent alone or in a transaction."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from frontdesk.tables.items import FORMAT, Item, PrimaryKey, encode, encode_item

PLACEHOLDER = re.compile(r"[#:]\w+")


class Condition(NamedTuple):
    expression: str
    values: Mapping[str, Any]


def when(expression: str, /, **values: Any) -> Condition:
    """`when("#state = :queued OR #leaseUntil < :now", queued="QUEUED")`. `#name` is an attribute; `:now` is given."""
    return Condition(expression, values)


ABSENT = when("attribute_not_exists(#pk) OR #ttl <= :now")
PRESENT = when("attribute_exists(#pk)")


@dataclass(frozen=True)
class Put:
    item: Item
    condition: Condition | None = None
    action: ClassVar[str] = "Put"

    def request(self) -> Item:
        return {"Item": encode_item(self.item)} | _expressions(self.condition)


@dataclass(frozen=True)
class Update:
    """Sets `changes` (None removes an attribute) and adds to the numbers in `add`. Creates a missing item."""

    key: PrimaryKey
    changes: Mapping[str, Any] = field(default_factory=dict)
    condition: Condition | None = None
    add: Mapping[str, int] = field(default_factory=dict)
    action: ClassVar[str] = "Update"

    def request(self) -> Item:
        kept = {name: value for name, value in self.changes.items() if value is not None}
        clauses = {
            "SET": ["#v = if_not_exists(#v, :format)", *(f"#{name} = :set_{name}" for name in kept)],
            "REMOVE": [f"#{name}" for name in self.changes if name not in kept],
            "ADD": [f"#{name} :add_{name}" for name in self.add],
        }
        expression = " ".join(f"{verb} {', '.join(parts)}" for verb, parts in clauses.items() if parts)
        values = {f"set_{name}": value for name, value in kept.items()}
        values |= {f"add_{name}": value for name, value in self.add.items()} | {"format": FORMAT}
        return {"Key": self.key.encode()} | _expressions(self.condition, Condition(expression, values))


@dataclass(frozen=True)
class Delete:
    key: PrimaryKey
    condition: Condition | None = None
    action: ClassVar[str] = "Delete"

    def request(self) -> Item:
        return {"Key": self.key.encode()} | _expressions(self.condition)


Write = Put | Update | Delete


def _expressions(condition: Condition | None, update: Condition | None = None) -> Item:
    request: Item = {}
    given: dict[str, Any] = {"now": int(time.time())}
    for parameter, part in (("ConditionExpression", condition), ("UpdateExpression", update)):
        if part:
            request[parameter] = part.expression
            given |= part.values
    used = PLACEHOLDER.findall(" ".join(request.values()))  # DynamoDB refuses unused and empty placeholder maps.
    if names := {name: name[1:] for name in used if name.startswith("#")}:
        request["ExpressionAttributeNames"] = names
    if values := {name: encode(given[name[1:]]) for name in used if name.startswith(":")}:
        request["ExpressionAttributeValues"] = values
    if condition:
        request["ReturnValuesOnConditionCheckFailure"] = "ALL_OLD"
    return request

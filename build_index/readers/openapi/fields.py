"""A schema as a nested list of its fields, of a bounded length."""

import json
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from build_index.document.nodes import Code, List, ListItem, Node, Omission, Paragraph, Text
from build_index.document.tree import joined
from build_index.openapi.values import as_text, is_true
from build_index.readers.openapi.prose import Prose
from build_index.readers.openapi.shapes import Shape, Shapes
from frontdesk.problems import shorten
from frontdesk.wording import counted

MAX_TOP_FIELDS = 500
MAX_LEVELS = 8
MAX_VALUES = 300  # of an enum in a request, which is enough for a list of countries
MAX_RESPONSE_VALUES = 30
MAX_LIST_VALUES = 2_000  # of all the enums in one list
MAX_NAMES = 200  # of fields that one list names without describing them
MAX_TYPES = 8  # in a choice that is written on one line

_LIMITS = {
    "minimum": "min",
    "maximum": "max",
    "exclusiveMinimum": "above",
    "exclusiveMaximum": "below",
    "multipleOf": "multiple of",
    "minLength": "min length",
    "maxLength": "max length",
    "minItems": "min items",
    "maxItems": "max items",
}
_EXCLUSIVE_MARKS = {"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}


@dataclass(eq=False)
class Field:
    """A parameter, a property, or one of the forms that a value may take."""

    name: str
    shape: Shape
    is_variant: bool = False
    required: bool = False
    description: str = ""
    notes: list[str] = field(default_factory=list)
    requires: list[str] = field(default_factory=list)  # the properties beside a variant that it makes required
    path: str = ""  # the names that lead to it, with dots between
    level: int = 0
    children: list["Field"] = field(default_factory=list)
    remark: list[Node] = field(default_factory=list)  # It stands for children that are not listed.


class FieldList:
    """Nested fields are added level by level while there is room, so the outer ones are always there."""

    def __init__(self, shapes: Shapes, prose: Prose, *, is_request: bool, room: int) -> None:
        self._shapes = shapes
        self._prose = prose
        self._is_request = is_request
        self._room = room
        self._room_for_values = MAX_LIST_VALUES
        self._max_values = MAX_VALUES if is_request else MAX_RESPONSE_VALUES
        self._room_for_names = MAX_NAMES
        self._listed_at: dict[int, str] = {}

    def of_schema(self, shape: Shape) -> list[Node]:
        children = self._children(Field("", shape))
        identity = self._identity(shape)
        if children and self._listed_at.get(identity) == "":
            return [Paragraph([Text("Same fields as above.")])]
        self._listed_at[identity] = ""
        values = self._value_list(shape)
        if values:
            return [Paragraph([Text("Allowed: "), *values, Text(".")])]
        return self.of_fields(children)

    def summary(self, shape: Shape) -> list[Node]:
        """Return one line that names a schema's fields, unless an earlier line has named them."""
        names = [child.name for child in self._children(Field("", shape))]
        if not names:
            return []
        line: list[Node] = [Text(f"Body: {self.type_of(shape)}")]
        identity = self._identity(shape)
        if identity not in self._listed_at:
            self._listed_at[identity] = ""
            line += [Text(" with "), *_codes(names[: self._room])]
            if len(names) > self._room:
                line += [Text(" "), Omission(counted(len(names) - self._room, "more field"))]
        return [List([ListItem([Paragraph(line)])])]

    def of_fields(self, fields: list[Field]) -> list[Node]:
        shown = fields[:MAX_TOP_FIELDS]
        self._room -= len(shown)
        pending = deque(shown)
        while pending:
            parent = pending.popleft()
            self._expand(parent)
            pending += parent.children
        blocks = self._list(shown)
        if len(fields) > len(shown):
            blocks.append(Paragraph([Omission(counted(len(fields) - len(shown), "more field"))]))
        return blocks

    def type_of(self, shape: Shape) -> str:
        *wrappers, inner = self._shapes.wrapped(shape)
        words = ["array of" if "array" in wrapper.types else "map of" for wrapper in wrappers]
        text = " ".join([*words, self._own_type(inner)])
        if shape.nullable:
            text += " or null"
        return text

    def _own_type(self, shape: Shape) -> str:
        errors = [each.error for each in [shape, *self._shapes.variants(shape)[:MAX_TOP_FIELDS]] if each.error]
        self._shapes.errors += errors
        if shape.error:
            return "unknown"
        types = shape.types
        if not types and shape.variants:
            types = list(dict.fromkeys(map(self._variant_type, self._shapes.variants(shape)[:MAX_TOP_FIELDS])))
        if shape.name and shape.properties:
            return f"{shorten(shape.name, 80)} object"
        text = " or ".join(types[:MAX_TYPES]) or "any"
        value_format = as_text(shape.keywords.get("format"))
        if value_format:
            text += f" ({value_format})"
        return shorten(text, 200)

    def _variant_type(self, shape: Shape) -> str:
        *wrappers, inner = self._shapes.wrapped(shape)
        if wrappers and "array" in shape.types:
            return f"array of {_bare_type(inner)}"
        return _bare_type(shape)

    def _identity(self, shape: Shape) -> int:
        return self._shapes.wrapped(shape)[-1].identity

    def _expand(self, parent: Field) -> None:
        properties, variants = self._members(parent.shape)
        count = len(properties) + len(variants)
        if not count:
            return
        identity = self._identity(parent.shape)
        if identity in self._listed_at:
            place = self._listed_at[identity]
            parent.remark = [Text("Same fields as "), Code(place) if place else Text("the top level"), Text(".")]
        elif count <= self._room and parent.level < MAX_LEVELS:
            self._room -= count
            self._listed_at[identity] = parent.path or parent.name
            parent.children = self._children(parent)
        elif count <= self._room_for_names:
            self._room_for_names -= count
            self._listed_at[identity] = parent.path or parent.name
            names = [child.name for child in self._children(parent)]
            parent.remark = [Text("Fields: " if properties else "Options: "), *_codes(names), Text(".")]
        else:
            parent.remark = [Omission(counted(count, "field" if properties else "option"))]

    def _members(self, shape: Shape) -> tuple[Mapping[str, Shape], list[Shape]]:
        """Return the properties to list under a field, and its variants unless its type says all of them."""
        inner = self._shapes.wrapped(shape)[-1]
        variants = self._shapes.variants(inner)
        if not any(map(self._needs_own_line, variants[:MAX_TOP_FIELDS])):
            variants = []
        return self._shapes.properties(inner, is_request=self._is_request), variants

    def _children(self, parent: Field) -> list[Field]:
        properties, variants = self._members(parent.shape)
        required = self._shapes.wrapped(parent.shape)[-1].required if self._is_request else set()
        children = [Field(name, shape, required=name in required) for name, shape in properties.items()]
        children.sort(key=lambda child: not child.required)
        for number, shape in enumerate(variants, 1):
            name = shape.name or as_text(shape.keywords.get("title")) or str(number)
            children.append(Field(name, shape, is_variant=True, requires=sorted(shape.required & properties.keys())))
        for child in children:
            child.level = parent.level + 1
            child.path = shorten(f"{parent.path or parent.name}.{child.name}".lstrip("."), 200)
        return children

    def _needs_own_line(self, variant: Shape) -> bool:
        inner = self._shapes.wrapped(variant)[-1]
        return bool(inner.properties or inner.variants or inner.required)

    def _list(self, fields: list[Field]) -> list[Node]:
        if not fields:
            return []
        return [List([ListItem(self._item(each)) for each in fields])]

    def _item(self, each: Field) -> list[Node]:
        lead: list[Node] = [
            Code(shorten(each.name, 200)),
            Text(" ("),
            *joined(self._facts(each), Text(", ")),
            Text(")"),
        ]
        if each.is_variant:
            lead.insert(0, Text("Option "))
        blocks = self._prose.item(lead, each.description or as_text(each.shape.keywords.get("description")))
        if each.remark:
            blocks.append(List([ListItem([Paragraph(each.remark)])]))
        return blocks + self._list(each.children)

    def _facts(self, each: Field) -> list[list[Node]]:
        keywords = each.shape.keywords
        words = [self.type_of(each.shape).removeprefix(f"{each.name} ")]
        if each.required:
            words.append("required")
        if is_true(keywords.get("deprecated")):
            words.append("deprecated")
        facts: list[list[Node]] = [[Text(word)] for word in dict.fromkeys(words + each.notes + _limits(each.shape))]
        if isinstance(keywords.get("pattern"), str):
            facts.append([Text("pattern "), Code(shorten(keywords["pattern"], 300))])
        if _is_simple(keywords.get("default")):
            facts.append([Text("default "), Code(_literal(keywords["default"]))])
        if each.requires:
            facts.append([Text("requires "), *_codes(each.requires[:MAX_VALUES])])
        values = self._value_list(each.shape)
        if values:
            facts.append(values)
        return facts

    def _value_list(self, shape: Shape) -> list[Node]:
        inner = self._shapes.wrapped(shape)[-1]
        choices = [inner.allowed_values]
        if not inner.allowed_values:
            choices = [self._shapes.wrapped(variant)[-1].allowed_values for variant in self._shapes.variants(inner)]
        if not choices or not all(choices):
            return []
        taken = list(islice(chain(*choices), max(1, min(self._max_values, self._room_for_values))))
        self._room_for_values -= len(taken)
        values = list(dict.fromkeys(_literal(value) for value in taken if _is_simple(value)))
        left_out = sum(map(len, choices)) - len(taken)
        if not values:
            return []
        words = [Text("one of " if len(values) + left_out > 1 else "only "), *_codes(values)]
        if left_out:
            words += [Text(" "), Omission(counted(left_out, "more value"))]
        return words


def _bare_type(shape: Shape) -> str:
    return " or ".join(shape.types) or ("several forms" if shape.variants else "any")


def _limits(shape: Shape) -> list[str]:
    limits = []
    for key, words in _LIMITS.items():
        value = as_text(shape.keywords.get(key))
        mark = _EXCLUSIVE_MARKS.get(key, "")
        if shape.keywords.get(mark) is True:  # as before OpenAPI 3.1
            words = _LIMITS[mark]
        if value:
            limits.append(f"{words} {shorten(value.removesuffix('.0'), 30)}")
    return limits


def _is_simple(value: Any) -> bool:
    """An object is not shown as a default or an allowed value, since it may hold hidden properties."""
    items = value if isinstance(value, list) else [value]
    return all(isinstance(item, str | int | float) for item in items)


def _literal(value: Any) -> str:
    if isinstance(value, str) and value.isprintable() and value.strip():
        return shorten(value, 200)
    return shorten(json.dumps(value, ensure_ascii=False), 200)


def _codes(texts: list[str]) -> list[Node]:
    return joined([[Code(shorten(text, 200))] for text in texts], Text(", "))

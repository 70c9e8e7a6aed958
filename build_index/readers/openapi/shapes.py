"""What a schema comes to once its `$ref`s and `allOf`s are followed."""

from dataclasses import dataclass, field
from typing import Any

from build_index.data import Data
from build_index.diagnostics import SourceError
from build_index.openapi.model import Schema
from build_index.openapi.references import Resolver, reference_name
from build_index.openapi.values import as_items, as_mapping, as_texts, is_hidden, is_true

MAX_WRAPPERS = 8  # arrays of arrays, and choices among choices

_MERGED_APART = {"allOf", "oneOf", "anyOf", "properties", "required"}


@dataclass(eq=False)
class Shape:
    """One level of a schema. The schemas inside it are followed only when they are needed."""

    name: str = ""  # of the definition that it refers to
    keywords: Data = field(default_factory=dict)
    properties: dict[str, Schema] = field(default_factory=dict)
    required: set[str] = field(default_factory=set)
    variants: list[Schema] = field(default_factory=list)  # of `oneOf` or `anyOf`
    nullable: bool = False
    hidden: bool = False
    broken: bool = False  # whether a `$ref` in it leads nowhere

    @property
    def types(self) -> list[str]:
        named = [name for name in as_texts(self.keywords.get("type")) if name != "null"]
        if named:
            return named
        if self.properties or isinstance(self.keywords.get("additionalProperties"), dict):
            return ["object"]
        if "items" in self.keywords:
            return ["array"]
        return []

    @property
    def allowed_values(self) -> list[Any]:
        if "const" in self.keywords:
            return [self.keywords["const"]]
        return [value for value in as_items(self.keywords.get("enum")) if value is not None]

    @property
    def element(self) -> Schema | None:
        """The schema of an array's items or of a map's values."""
        key = "items" if "array" in self.types else "additionalProperties"
        schema = self.keywords.get(key)
        if schema and isinstance(schema, dict) and not self.properties:
            return schema
        return None


class Shapes:
    def __init__(self, references: Resolver) -> None:
        self.errors: list[SourceError] = []
        self._references = references
        self._known: dict[int, tuple[Schema, Shape]] = {}  # Keeping the schema keeps its id from being reused.

    def of(self, schema: Schema) -> Shape:
        if id(schema) not in self._known:
            self._known[id(schema)] = schema, self._merge(schema)
        return self._known[id(schema)][1]

    def resolve(self, value: Any) -> Data | None:
        """Return None for a broken `$ref`, and note its error."""
        try:
            return as_mapping(self._references.resolve(value))
        except SourceError as error:
            self.errors.append(error)
            return None

    def wrapped(self, shape: Shape) -> list[Shape]:
        """Return a shape, then its element, then that one's element, and so on."""
        chain = [shape]
        while len(chain) < MAX_WRAPPERS and chain[-1].element is not None:
            chain.append(self.of(chain[-1].element))
        return chain

    def is_hidden(self, shape: Shape) -> bool:
        return any(each.hidden for each in self.wrapped(shape))

    def variants(self, shape: Shape) -> list[Shape]:
        return [variant for variant in map(self.of, shape.variants) if not self.is_hidden(variant)]

    def properties(self, shape: Shape, *, is_request: bool) -> dict[str, Shape]:
        """Return the properties that are shown in a request or in a response."""
        unused_mark = "readOnly" if is_request else "writeOnly"
        shapes = {name: self.of(schema) for name, schema in shape.properties.items()}
        return {
            name: each
            for name, each in shapes.items()
            if not self.is_hidden(each) and not is_true(each.keywords.get(unused_mark))
        }

    def _merge(self, schema: Schema) -> Shape:
        shape = Shape()
        pending = [schema]
        seen: set[int] = set()
        parts: list[Data] = []
        while pending:
            part = pending.pop()
            if id(part) in seen:
                continue
            seen.add(id(part))
            fields = self.resolve(part)
            if fields is None:
                shape.broken = True
                continue
            is_only_wrapped = not pending and len(seen) <= 2 and not any("properties" in each for each in parts)
            if is_only_wrapped:
                shape.name = shape.name or reference_name(part)
            parts.append(fields)
            pending += as_items(fields.get("allOf"))
            pending += self._take_variants(shape, fields)
        # A schema's own keywords override those of its parts, and its parts' properties come first.
        for fields in reversed(parts):
            _add(shape, fields)
        return shape

    def _take_variants(self, shape: Shape, fields: Data) -> list[Schema]:
        """A choice of one schema or null is only that schema, so it is returned to be merged."""
        listed = as_items(fields.get("oneOf")) + as_items(fields.get("anyOf"))
        variants = [variant for variant in listed if as_mapping(variant).get("type", "") not in ("null", None)]
        shape.nullable |= len(variants) < len(listed)
        if len(variants) == 1:
            return variants
        shape.variants += variants
        return []


def _add(shape: Shape, fields: Data) -> None:
    shape.keywords |= {key: value for key, value in fields.items() if key not in _MERGED_APART}
    shape.required.update(as_texts(fields.get("required")))
    shape.hidden |= is_hidden(fields)
    shape.nullable |= is_true(fields.get("nullable", fields.get("x-nullable")))
    shape.nullable |= "null" in as_texts(fields.get("type"))
    for name, schema in as_mapping(fields.get("properties")).items():
        if name in shape.properties:
            schema = {"allOf": [shape.properties[name], schema]}
        shape.properties[name] = schema

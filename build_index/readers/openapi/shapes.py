"""What a schema comes to once its `$ref`s and `allOf`s are followed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from build_index.data import Data
from build_index.diagnostics import SourceError
from build_index.openapi.model import Api, Schema
from build_index.openapi.references import reference_name
from build_index.openapi.values import as_items, as_mapping, as_texts, is_hidden, is_true

MAX_WRAPPERS = 8  # arrays of arrays, and choices among choices
MAX_MERGED_PARTS = 5_000_000  # Schemas that all refer to one large schema would take quadratic time and memory.

_PARTS_PER_SCHEMA = 10  # Merging a schema takes about as long as merging this many properties.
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
    error: SourceError | None = None  # of a `$ref` in it that leads nowhere

    @cached_property
    def types(self) -> list[str]:
        named = [name for name in as_texts(self.keywords.get("type")) if name != "null"]
        if named:
            return named
        if self.properties or isinstance(self.keywords.get("additionalProperties"), dict):
            return ["object"]
        if "items" in self.keywords:
            return ["array"]
        return []

    @cached_property
    def allowed_values(self) -> list[Any]:
        if "const" in self.keywords:
            return [self.keywords["const"]]
        return [value for value in as_items(self.keywords.get("enum")) if value is not None]

    @cached_property
    def element(self) -> Schema | None:
        """The schema of an array's items or of a map's values."""
        key = "items" if "array" in self.types else "additionalProperties"
        schema = self.keywords.get(key)
        if schema and isinstance(schema, dict) and not self.properties:
            return schema
        return None

    @cached_property
    def identity(self) -> int:
        """A number that is the same for shapes with the same fields, however they were referred to."""
        return hash((*map(id, self.properties.values()), *map(id, self.variants), frozenset(self.required)))


class Shapes:
    """The shapes of one description. Its operations share most schemas, so each is worked out once."""

    def __init__(self, api: Api) -> None:
        self.errors: list[SourceError] = []  # of the broken `$ref`s that the page being read has met
        self._api = api
        self._known: dict[object, tuple[Schema, Shape]] = {}  # Keeping the schema keeps its id from being reused.
        self._merged_parts = 0
        self.variants = cache(self._variants)
        self.properties = cache(self._properties)
        self.wrapped = cache(self._wrapped)

    def of(self, schema: Schema) -> Shape:
        key: object = id(schema)
        if reference_name(schema) and len(schema) == 1:
            key = schema["$ref"].file.path, schema["$ref"]
        if key not in self._known:
            self._known[key] = schema, self._merge(schema)
        return self._known[key][1]

    def resolve(self, value: Any) -> Data:
        """Return nothing for a broken `$ref`, and note its error."""
        try:
            return as_mapping(self._api.references.resolve(value))
        except SourceError as error:
            self.errors.append(error)
            return {}

    def is_hidden(self, shape: Shape) -> bool:
        return any(each.hidden for each in self.wrapped(shape))

    def _wrapped(self, shape: Shape) -> list[Shape]:
        """Return a shape, then its element, then that one's element, and so on."""
        chain = [shape]
        while len(chain) < MAX_WRAPPERS and chain[-1].element is not None:
            chain.append(self.of(chain[-1].element))
        return chain

    def _variants(self, shape: Shape) -> list[Shape]:
        return [variant for variant in map(self.of, shape.variants) if not self.is_hidden(variant)]

    def _properties(self, shape: Shape, *, is_request: bool) -> Mapping[str, Shape]:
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
        parts: dict[int, Data] = {}  # by the id of each as it was written, so that a cycle ends
        while pending:
            part = pending.pop()
            if id(part) in parts:
                continue
            try:
                fields = as_mapping(self._api.references.resolve(part))
            except SourceError as error:
                shape.error, fields = error, {}
            # A schema that only wraps one reference, to describe it or to allow null, keeps that one's name.
            if not pending and len(parts) < 2 and not any("properties" in outer for outer in parts.values()):
                shape.name = shape.name or reference_name(part)
            parts[id(part)] = fields
            self._count_parts(fields)
            pending += as_items(fields.get("allOf"))
            pending += self._take_variants(shape, fields)
        # A schema's own keywords override those of its parts, and its parts' properties come first.
        for fields in reversed(parts.values()):
            _add(shape, fields)
        return shape

    def _count_parts(self, fields: Data) -> None:
        self._merged_parts += (
            len(fields)
            + _PARTS_PER_SCHEMA
            + sum(len(fields[key]) for key in _MERGED_APART if isinstance(fields.get(key), dict | list))
        )
        if self._merged_parts > MAX_MERGED_PARTS:
            message = "with their $refs followed, the schemas are too large. Split the description."
            raise SourceError(self._api.file.name, 1, message)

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
        if shape.properties.get(name, schema) is not schema:
            schema = {"allOf": [shape.properties[name], schema]}
        shape.properties[name] = schema

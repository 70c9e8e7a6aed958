"""Turning a service's schemas into plain JSON Schema, with no `$ref`, that is small enough for an agent to read.

Whatever is left out only makes a schema accept more. The service checks its own input as well.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from jsonschema_rs import ValidationError

from build_index.openapi.parsing import Reference
from build_index.openapi.references import Resolver, reference_name
from build_index.openapi.values import as_items, as_mapping, as_text, as_texts, is_hidden, is_true
from frontdesk.capabilities.declarations import ASSET_FORMAT
from frontdesk.capabilities.inputs import compile_schema
from frontdesk.capabilities.json_text import byte_size, compact_json
from frontdesk.problems import shorten

JsonSchema = dict[str, Any]

COMBINATORS = ("allOf", "anyOf", "oneOf")
SUBSCHEMA_KEYWORDS = frozenset({*COMBINATORS, "properties", "additionalProperties", "items"})
TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")
COUNT_KEYWORDS = ("minLength", "maxLength", "minItems", "maxItems")
MAX_SUBSCHEMAS = 2_000
MAX_NESTING = 30
MAX_EXAMPLE_CHARS = 200
ASSET_SCHEMA = {"type": "string", "format": ASSET_FORMAT, "description": "The id of the asset that holds the file."}


class Detail(NamedTuple):
    depth: int  # How many levels of properties are kept.
    description_chars: int
    enum_values: int  # A longer enum is left out.


INPUT_DETAILS = [
    Detail(12, 1000, 1000),
    Detail(12, 150, 300),
    Detail(4, 150, 50),
    Detail(3, 80, 50),
    Detail(2, 80, 50),
    Detail(1, 80, 20),
    Detail(1, 0, 20),
    Detail(0, 0, 0),
]
OUTPUT_DETAILS = [Detail(2, 0, 20), Detail(1, 0, 0)]


class _TooManySubschemas(Exception):
    pass


@dataclass
class SchemaConverter:
    """It converts the schemas of one operation at one level of detail. Any method can raise SourceError."""

    references: Resolver
    detail: Detail
    left_out: str  # Properties marked so are left out: readOnly in an input, and writeOnly in an output.
    _count: int = 0
    _open_targets: list[int] = field(default_factory=list)

    def convert(self, schema: Any, replacements: dict[str, JsonSchema | None] | None = None) -> JsonSchema:
        """`replacements` has the schemas to use for some top-level properties. None removes the property."""
        return self._convert(schema, self.detail.depth, replacements or {})

    def described(self, schema: JsonSchema, description: str) -> JsonSchema:
        if not description or not self.detail.description_chars:
            return schema
        return schema | {"description": shorten(description, self.detail.description_chars)}

    def _convert(self, schema: Any, depth: int, replacements: dict[str, JsonSchema | None]) -> JsonSchema:
        self._count += 1
        if self._count > MAX_SUBSCHEMAS:
            raise _TooManySubschemas
        if schema is False:
            return {"not": {}}
        target = identity(self.references, schema)
        fields = as_mapping(self.references.resolve(schema))
        converted = self.described(
            self._value_keywords(fields), as_text(fields.get("description", fields.get("title")))
        )
        if target in self._open_targets:
            return converted | {"description": f"Another {reference_name(schema) or 'value'}, as described above."}
        if len(self._open_targets) == MAX_NESTING:
            return converted

        self._open_targets.append(target)
        converted |= self._combinations(fields, depth, replacements)
        if depth > 0:
            converted |= self._object_keywords(fields, depth, replacements)
        if "array" in as_texts(converted.get("type")):
            converted["items"] = {}  # Some clients refuse an array without it.
            if isinstance(fields.get("items"), dict) and "prefixItems" not in fields:
                converted["items"] = self._convert(fields["items"], depth, {})
        self._open_targets.pop()

        is_nullable = is_true(fields.get("nullable", fields.get("x-nullable")))
        if is_nullable:
            return _accepting_null(converted)
        return converted

    def _combinations(self, fields: JsonSchema, depth: int, replacements: dict[str, JsonSchema | None]) -> JsonSchema:
        """`oneOf` becomes `anyOf`, because its members often overlap, and do so more once they are simplified."""
        combined = {}
        # One member can require a property that another marks as left out.
        if "allOf" in fields:
            properties = top_level_properties(self.references, fields)
            replacements = {name: None for name, value in properties.items() if self._is_left_out(value)} | replacements
        for keyword in COMBINATORS:
            members = [member for member in as_items(fields.get(keyword)) if not self._is_hidden(member)]
            if members:
                converted = [self._convert(member, depth, replacements) for member in members]
                combined[keyword.replace("oneOf", "anyOf")] = converted
        return combined

    def _object_keywords(
        self, fields: JsonSchema, depth: int, replacements: dict[str, JsonSchema | None]
    ) -> JsonSchema:
        properties = {}
        removed = {name for name, replacement in replacements.items() if replacement is None}
        for name, value in as_mapping(fields.get("properties")).items():
            if name in removed or self._is_left_out(value):
                removed.add(name)
            else:
                properties[name] = replacements.get(name) or self._convert(value, depth - 1, {})
        required = [name for name in as_items(fields.get("required")) if isinstance(name, str) and name not in removed]

        keywords: JsonSchema = {}
        if properties:
            keywords["properties"] = properties
        if required:
            keywords["required"] = list(dict.fromkeys(required))
        additional = fields.get("additionalProperties")
        if "patternProperties" not in fields:
            if additional is False:
                keywords["additionalProperties"] = False
            elif additional and isinstance(additional, dict):
                keywords["additionalProperties"] = self._convert(additional, depth - 1, {})
        return keywords

    def _value_keywords(self, fields: JsonSchema) -> JsonSchema:
        """Copy the keywords that hold no schema, and leave out any whose value is of the wrong type."""
        keywords = _type_keyword(fields) | _number_keywords(fields)
        keywords |= {name: fields[name] for name in ("const", "default") if name in fields}
        keywords |= {name: True for name in ("uniqueItems", "deprecated") if fields.get(name) is True}
        if 0 < len(as_items(fields.get("enum"))) <= self.detail.enum_values:
            keywords["enum"] = fields["enum"]
        # A service's own `asset-id` has nothing to do with Frontdesk's assets.
        if as_text(fields.get("format")) not in {"", ASSET_FORMAT}:
            keywords["format"] = as_text(fields["format"])
        if isinstance(fields.get("pattern"), str) and _is_usable_pattern(fields["pattern"]):
            keywords["pattern"] = fields["pattern"]
        has_short_example = "example" in fields and len(compact_json(fields["example"])) <= MAX_EXAMPLE_CHARS
        if has_short_example and self.detail == INPUT_DETAILS[0] and not _holds_fields(fields["example"]):
            keywords["examples"] = [fields["example"]]
        return keywords

    def _is_hidden(self, schema: Any) -> bool:
        return is_hidden(as_mapping(self.references.resolve(schema)))

    def _is_left_out(self, schema: Any) -> bool:
        return is_left_out(self.references, schema, self.left_out)


def fitted(
    build: Callable[[SchemaConverter], JsonSchema], references: Resolver, *, is_input: bool, max_bytes: int
) -> tuple[JsonSchema | None, bool]:
    """Return the most detailed schema that fits, if any does, and whether it lost more than some words."""
    details, left_out = OUTPUT_DETAILS, "writeOnly"
    if is_input:
        details, left_out = INPUT_DETAILS, "readOnly"
    for detail in details:
        try:
            schema = build(SchemaConverter(references, detail, left_out))
        except _TooManySubschemas:
            continue
        if byte_size(compact_json(schema)) <= max_bytes:
            return schema, detail.depth < details[0].depth
    return None, True


def is_left_out(references: Resolver, schema: Any, marker: str) -> bool:
    """Return whether a property is hidden or has the marker, such as readOnly, itself or in a schema that it wraps."""
    wrapped = reachable(references, [schema], _wrapped)
    return any(is_hidden(fields) or is_true(fields.get(marker)) for fields in wrapped)


def top_level_properties(references: Resolver, schema: Any) -> dict[str, Any]:
    """Return an object's properties, with those that it gets from allOf, anyOf and oneOf."""
    properties: dict[str, Any] = {}
    for fields in reachable(references, [schema], _members):
        properties = as_mapping(fields.get("properties")) | properties
    return properties


def nested_property_names(references: Resolver, schema: Any) -> set[str]:
    """Return the names of the properties that input can have below the top level."""
    children = [child for fields in reachable(references, [schema], _members) for child in _children(fields)]
    names = set()
    for fields in reachable(references, children, lambda fields: _members(fields) + _children(fields)):
        for name, value in as_mapping(fields.get("properties")).items():
            if not is_left_out(references, value, "readOnly"):
                names.add(name)
    return names


def is_binary(references: Resolver, schema: Any) -> bool:
    fields = as_mapping(references.resolve(schema))
    if "contentMediaType" in fields:
        return "contentEncoding" not in fields
    return fields.get("format") == "binary" or fields.get("type") == "file"


def reachable(
    references: Resolver, schemas: list[Any], follow: Callable[[JsonSchema], list[Any]]
) -> Iterator[JsonSchema]:
    pending = list(schemas)
    seen = set()
    while pending:
        schema = pending.pop()
        target = identity(references, schema)
        if target not in seen:
            seen.add(target)
            fields = as_mapping(references.resolve(schema))
            yield fields
            pending += follow(fields)


def identity(references: Resolver, schema: Any) -> int:
    """Return a number that is the same for all references to one schema."""
    is_reference = isinstance(schema, dict) and isinstance(schema.get("$ref"), Reference)
    if is_reference and SUBSCHEMA_KEYWORDS.isdisjoint(schema):
        return id(references.target(schema["$ref"]))
    return id(schema)


def _members(fields: JsonSchema) -> list[Any]:
    return [member for keyword in COMBINATORS for member in as_items(fields.get(keyword))]


def _wrapped(fields: JsonSchema) -> list[Any]:
    """OpenAPI 3.0 ignores what stands beside a `$ref`, so a property is often marked in an `allOf` around one."""
    members = [as_mapping(member) for member in as_items(fields.get("allOf")) if member]
    shapes = [member for member in members if member.keys() & {"$ref", "properties"}]
    if len(shapes) > 1 or "properties" in fields:
        return []
    if isinstance(fields.get("items"), dict):
        members.append(fields["items"])
    return list(members)


def _children(fields: JsonSchema) -> list[Any]:
    properties = as_mapping(fields.get("properties")).values()
    return [*properties, fields.get("items"), fields.get("additionalProperties"), *as_items(fields.get("prefixItems"))]


def _holds_fields(example: Any) -> bool:
    """An example of an object could show properties that are hidden or fixed."""
    return isinstance(example, dict) or any(map(_holds_fields, as_items(example)))


def _type_keyword(fields: JsonSchema) -> JsonSchema:
    # YAML reads an unquoted `null` in a list of types as the value.
    written = ["null" if name is None else name for name in as_items(fields.get("type"))] or [fields.get("type")]
    types = [name for name in TYPES if name in written]
    if not types and "properties" in fields:
        types = ["object"]
    if len(types) == 1:
        return {"type": types[0]}
    if types:
        return {"type": types}
    return {}


def _number_keywords(fields: JsonSchema) -> JsonSchema:
    keywords = {name: fields[name] for name in COUNT_KEYWORDS if type(fields.get(name)) is int and fields[name] >= 0}
    for inclusive, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        keywords |= {name: fields[name] for name in (inclusive, exclusive) if type(fields.get(name)) in {int, float}}
        # Before OpenAPI 3.1, the exclusive keyword is a flag on the other one.
        if fields.get(exclusive) is True and inclusive in keywords:
            keywords[exclusive] = keywords.pop(inclusive)
    if type(fields.get("multipleOf")) is int and fields["multipleOf"] > 0:
        keywords["multipleOf"] = fields["multipleOf"]
    return keywords


def _accepting_null(schema: JsonSchema) -> JsonSchema:
    if schema.keys() & {"allOf", "anyOf", "const"}:
        return {"anyOf": [schema, {"type": "null"}]}
    if "type" in schema:
        schema["type"] = list(dict.fromkeys([*as_texts(schema["type"]), "null"]))
    if None not in schema.get("enum", [None]):
        schema["enum"] = [*schema["enum"], None]
    return schema


@lru_cache(maxsize=1024)
def _is_usable_pattern(pattern: str) -> bool:
    try:
        compile_schema({"pattern": pattern})
    except ValidationError:
        return False
    return True

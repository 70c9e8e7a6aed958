"""Choosing the media type of an operation's request, and reading what its responses hold."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from build_index.openapi.model import ApiOperation, Body, Content
from build_index.openapi.references import Resolver
from build_index.openapi.values import as_mapping, as_texts
from frontdesk.capabilities.upstream.endpoints import BodyKind, HttpBody, HttpField
from frontdesk.capabilities.upstream.styles import STYLES
from frontdesk_cli.capabilities.importing.candidates import NotImportable
from frontdesk_cli.capabilities.importing.schemas import (
    ASSET_SCHEMA,
    JsonSchema,
    SchemaConverter,
    fitted,
    is_binary,
    top_level_properties,
)

JSON = "application/json"
KINDS_BY_PREFERENCE: list[BodyKind] = ["json", "form", "multipart", "text", "file"]
MAX_OUTPUT_SCHEMA_BYTES = 4_000
FILE_RESULT_SCHEMA = {
    "type": "object",
    "properties": {
        "assetId": ASSET_SCHEMA,
        "fileName": {"type": "string"},
        "mimeType": {"type": "string"},
        "size": {"type": "integer"},
        "downloadUrl": {"type": "string"},
    },
}


@dataclass(frozen=True)
class ChosenBody:
    references: Resolver
    body: Body
    kind: BodyKind
    media_type: str
    content: Content

    @property
    def file_fields(self) -> dict[str, JsonSchema]:
        """The schema that the agent sees for each field that holds files."""
        schemas: dict[str, JsonSchema] = {}
        if self.kind != "multipart":
            return schemas
        for name, schema in top_level_properties(self.references, self.content.schema).items():
            if _holds_a_file(self.references, schema):
                schemas[name] = ASSET_SCHEMA
            elif is_binary(self.references, as_mapping(self.references.resolve(schema)).get("items")):
                schemas[name] = {"type": "array", "items": ASSET_SCHEMA}
        return schemas

    def input_schema(self, converter: SchemaConverter, fixed_names: list[str]) -> JsonSchema:
        if self.kind == "file":
            return ASSET_SCHEMA
        replacements: dict[str, JsonSchema | None] = {**self.file_fields, **dict.fromkeys(fixed_names)}
        schema = converter.convert(self.content.schema, replacements)
        if self.kind == "text":
            schema["type"] = "string"
        elif self.kind != "json" or fixed_names:
            schema["type"] = "object"
        return converter.described(schema, self.body.description)

    def frozen(self, fixed: dict[str, Any]) -> HttpBody:
        fields = []
        if self.kind in {"form", "multipart"}:
            files = self.file_fields
            names = dict.fromkeys(
                [*top_level_properties(self.references, self.content.schema), *self.content.encodings]
            )
            fields = [self._field(name, is_file=name in files) for name in names]
        required = self.body.required
        return HttpBody(kind=self.kind, media_type=self.media_type, required=required, fields=fields, fixed=fixed)

    def _field(self, name: str, *, is_file: bool) -> HttpField:
        encoding = self.content.encodings.get(name)
        if encoding is None:
            return HttpField(name=name, is_file=is_file)
        if encoding.style not in STYLES["query"]:
            raise NotImportable(f"its form field {name} has the style {encoding.style}")
        media_type = checked_media_type(encoding.content_type.partition(",")[0]) or None
        return HttpField(
            name=name, style=encoding.style, explode=encoding.explode, media_type=media_type, is_file=is_file
        )


class ResponseShape(NamedTuple):
    accept: str
    returns_file: bool = False
    schema: JsonSchema | None = None


def choose_body(references: Resolver, body: Body | None) -> ChosenBody | None:
    if body is None or not body.content or (body.hidden and not body.required):
        return None
    if body.hidden:
        raise NotImportable("its body is required, and marked as hidden")
    choices = []
    for media_type, content in body.content.items():
        kind = _kind_of(references, media_type, content.schema)
        if kind == "json" and "*" in media_type:
            media_type = JSON
        if kind:
            choices.append(ChosenBody(references, body, kind, checked_media_type(media_type), content))
    if not choices:
        raise NotImportable(f"its body is {' or '.join(body.content)}, which cannot be written from JSON")
    # A form with files comes first, since the other types cannot carry them.
    return min(
        choices, key=lambda body: (not body.file_fields, KINDS_BY_PREFERENCE.index(body.kind), body.media_type != JSON)
    )


def response_shape(references: Resolver, operation: ApiOperation) -> ResponseShape:
    successes = [response for response in operation.responses if response.status.startswith("2")]
    offered: dict[str, Content] = {}
    for response in successes:
        if not response.hidden:
            offered = dict(response.content) | offered
    kinds = {media_type: _kind_of(references, media_type, content.schema) for media_type, content in offered.items()}
    json_types = sorted((name for name, kind in kinds.items() if kind == "json"), key=lambda name: name != JSON)
    if json_types:
        schema = offered[json_types[0]].schema
        converted, _ = fitted(
            lambda converter: converter.convert(schema), references, is_input=False, max_bytes=MAX_OUTPUT_SCHEMA_BYTES
        )
        if "*" in json_types[0]:
            return ResponseShape(f"{JSON}, */*", schema=converted or None)
        return ResponseShape(checked_media_type(json_types[0]), schema=converted or None)
    if not offered:
        return ResponseShape(f"{JSON}, */*")
    accept = checked_media_type(", ".join([*offered, "*/*"]))
    if set(kinds.values()) == {"file"} and operation.method != "HEAD":
        return ResponseShape(accept, returns_file=True, schema=FILE_RESULT_SCHEMA)
    return ResponseShape(accept)


def checked_media_type(media_type: str) -> str:
    if not (media_type.isascii() and media_type.isprintable()):
        raise NotImportable(f"{media_type!r} is not a media type")
    return media_type.strip()


def _holds_a_file(references: Resolver, schema: Any) -> bool:
    """FastAPI writes an optional file as anyOf a file and null."""
    members = as_mapping(references.resolve(schema)).get("anyOf")
    if isinstance(members, list) and any(is_binary(references, member) for member in members):
        return True
    return is_binary(references, schema)


def _kind_of(references: Resolver, media_type: str, schema: Any) -> BodyKind | None:
    """Return None for structured data in a format other than JSON or a form, such as XML."""
    essence = media_type.partition(";")[0].strip().lower()
    fields = as_mapping(references.resolve(schema))
    types = set(as_texts(fields.get("type")))
    is_structured = bool(types & {"object", "array"} or fields.keys() & {"properties", "allOf", "anyOf", "oneOf"})
    if is_binary(references, schema):
        return "file"
    if essence.endswith(("/json", "+json")) or (essence == "*/*" and fields):
        return "json"
    if essence == "application/x-www-form-urlencoded":
        return "form"
    if essence == "multipart/form-data":
        return "multipart"
    if is_structured:
        return None
    if essence.startswith("text/") or essence.endswith(("xml", "yaml")):
        return "text"
    return "file"

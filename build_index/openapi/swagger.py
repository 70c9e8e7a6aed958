"""Rewriting the parts of OpenAPI 2.0 as OpenAPI 3 spells them, so that one loader reads both."""

from typing import Any

from build_index.data import Data
from build_index.openapi.values import as_mapping, as_text, as_texts, is_hidden, is_true

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"

_NOT_IN_SCHEMA = {"name", "in", "required", "description", "collectionFormat", "allowEmptyValue"}
_STYLES = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}


def servers(document: Data, operation: Data) -> list[Data]:
    host = as_text(document.get("host"))
    base_path = as_text(document.get("basePath"))
    if not host:
        return [{"url": base_path}]
    schemes = as_texts(operation.get("schemes") or document.get("schemes")) or ("https",)
    secure_first = sorted(schemes, key=lambda scheme: scheme != "https")
    return [{"url": f"{scheme}://{host}/{base_path.lstrip('/')}"} for scheme in secure_first]


def security_scheme(fields: Data) -> Data:
    if fields.get("type") == "basic":
        return fields | {"type": "http", "scheme": "basic"}
    return fields


def parameter(fields: Data) -> Data:
    converted = fields | _serialization(fields) | {"schema": _schema(fields)}
    if "x-example" in fields:
        converted["example"] = fields["x-example"]
    return converted


def body(document: Data, operation: Data, parameters: list[Data]) -> Data | None:
    """Return the request body that an operation's `body` or `formData` parameters stand for."""
    media_types = as_texts(operation.get("consumes", document.get("consumes")))
    for fields in parameters:
        if fields["in"] == "body":
            content = {media_type: {"schema": fields.get("schema")} for media_type in media_types or [JSON]}
            return fields | {"content": content}
    form = {as_text(fields["name"]): fields for fields in parameters if fields["in"] == "formData"}
    if not form:
        return None
    return _form_body(form, media_types)


def response(document: Data, operation: Data, fields: Data) -> Data:
    examples = as_mapping(fields.get("examples"))
    content: dict[str, Data] = {}
    if "schema" in fields:
        for media_type in as_texts(operation.get("produces", document.get("produces"))) or [JSON]:
            content[media_type] = {"schema": _with_binary_files(fields["schema"])}
    for media_type, example in examples.items():
        content.setdefault(media_type, {})["example"] = example
    return fields | {"content": content}


def _form_body(form: dict[str, Data], media_types: tuple[str, ...]) -> Data:
    properties = {}
    for name, fields in form.items():
        properties[name] = _schema(fields) | {"description": as_text(fields.get("description"))}
    required = [name for name, fields in form.items() if is_true(fields.get("required"))]
    content = {
        "schema": {"type": "object", "properties": properties, "required": required},
        "encoding": {name: _serialization(fields) for name, fields in form.items()},
    }
    form_types = [media_type for media_type in media_types if media_type.startswith((FORM, MULTIPART))]
    if any(fields.get("type") == "file" for fields in form.values()):
        form_types = [MULTIPART]
    return {"required": bool(required), "content": dict.fromkeys(form_types or [FORM], content)}


def _schema(fields: Data) -> Data:
    """A parameter holds its schema's keywords itself, though many real files give it a `schema` as 3.0 does."""
    own = {key: value for key, value in fields.items() if key not in _NOT_IN_SCHEMA}
    schema = as_mapping(own.pop("schema", None)) | own
    if is_hidden(as_mapping(fields.get("schema"))):
        schema["x-internal"] = True
    if "items" in schema:
        schema["items"] = _with_binary_files(schema["items"])
    return as_mapping(_with_binary_files(schema))


def _with_binary_files(schema: Any) -> Any:
    if isinstance(schema, dict) and schema.get("type") == "file":
        return schema | {"type": "string", "format": "binary"}
    return schema


def _serialization(fields: Data) -> Data:
    collection_format = as_text(fields.get("collectionFormat"))
    return {"style": _STYLES.get(collection_format), "explode": collection_format == "multi"}

"""OpenAPI 3.1, derived from the operations that have a REST route."""

from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import Any

from pydantic.alias_generators import to_camel
from pydantic.json_schema import models_json_schema

from frontdesk import GENERATOR, VERSION
from frontdesk.models import PlainSchema
from frontdesk.operations import Operation, Rest
from frontdesk.web.routes import JSON, PATH_PARAMETER

Json = dict[str, Any]

SCHEMAS = "#/components/schemas/"
TEXT: Json = {"type": "string"}

PROBLEM: Json = {
    "type": "object",
    "description": "An RFC 9457 problem.",
    "properties": {
        "type": TEXT,
        "title": TEXT,
        "status": {"type": "integer"},
        "code": TEXT | {"description": "A stable name for the failure, such as INVALID_ARGUMENTS."},
        "detail": TEXT,
        "resolution": TEXT | {"description": "What to try next."},
        "instance": TEXT,
    },
    "required": ["type", "title", "status", "code", "detail", "resolution", "instance"],
}


def openapi_document(
    title: str,
    description: str,
    server_url: str,
    operations: Iterable[Operation[Any, Any, Any]],
    *,
    keyed: bool = False,
    paths: Mapping[str, Json] | None = None,
) -> Json:
    """The whole document. `paths` adds the routes that are not operations: build their entries with `responses`."""
    routed = [(operation, operation.rest) for operation in operations if operation.rest]
    outputs, definitions = models_json_schema(
        [(operation.output, "serialization") for operation, _ in routed],
        ref_template=SCHEMAS + "{model}",
        schema_generator=PlainSchema,
    )
    items: dict[str, Json] = {}
    for operation, rest in routed:
        entry = _entry(operation, rest, outputs[operation.output, "serialization"])
        items.setdefault(PATH_PARAMETER.sub(r"{\1}", rest.path), {})[rest.method.lower()] = entry
    for path, item in (paths or {}).items():
        items.setdefault(path, {}).update(item)
    schemes = {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}} if keyed else {}
    return {
        "openapi": "3.1.0",
        "info": {"title": title, "version": VERSION, "description": description, "x-generator": GENERATOR},
        "servers": [{"url": server_url}],
        "security": [{"key": []}] if keyed else [],
        "paths": items,
        "components": {"schemas": definitions.get("$defs", {}) | {"Problem": PROBLEM}} | schemes,
    }


def responses(schema: Json, media_type: str = JSON, status: int = 200) -> Json:
    """One kind of success, and a problem for everything else."""
    problem = {"application/problem+json": {"schema": {"$ref": f"{SCHEMAS}Problem"}}}
    return {
        str(status): {"description": HTTPStatus(status).phrase, "content": {media_type: {"schema": schema}}},
        "default": {"description": "What went wrong, and what to try next.", "content": problem},
    }


def _entry(operation: Operation[Any, Any, Any], rest: Rest, output: Json) -> Json:
    arguments = dict(operation.input_schema["properties"])
    required = operation.input_schema.get("required", [])
    parameters = [
        _parameter(name, "path", arguments.pop(to_camel(name), None) or arguments.pop(name), required=True)
        for name, _ in PATH_PARAMETER.findall(rest.path)
    ]
    entry: Json = {
        "operationId": to_camel(operation.name),
        "summary": operation.title,
        "description": operation.description,
        "parameters": parameters,
        "responses": responses(output, status=rest.status),
    }
    if rest.method not in {"POST", "PUT"}:
        parameters += [
            _parameter(rest.query_names.get(name, name), "query", schema, required=name in required)
            for name, schema in arguments.items()
        ]
    elif arguments:
        needed = [name for name in required if name in arguments]
        body = operation.input_schema | {"properties": arguments, "required": needed}
        entry["requestBody"] = {"required": bool(needed), "content": {JSON: {"schema": body}}}
    return entry


def _parameter(name: str, place: str, schema: Json, *, required: bool) -> Json:
    parameter = {"name": name, "in": place, "required": required, "schema": dict(schema)}
    if "description" in schema:
        parameter["description"] = schema["description"]
        parameter["schema"] = {key: value for key, value in schema.items() if key != "description"}
    if not required and schema.get("type") in ("integer", "number", "boolean"):
        parameter["allowEmptyValue"] = True  # An empty value counts as absent, as HTML forms mean it.
    return parameter | ({"style": "deepObject", "explode": True} if schema.get("type") == "object" else {})

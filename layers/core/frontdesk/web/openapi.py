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
    """Return the whole document.

    `keyed` says that the routes need an API key. `paths` adds the routes that are not operations.
    """
    routed = [(operation, operation.rest) for operation in operations if operation.rest]
    output_schemas, definitions = models_json_schema(
        [(operation.output, "serialization") for operation, _ in routed],
        ref_template=SCHEMAS + "{model}",
        schema_generator=PlainSchema,
    )
    path_items: dict[str, Json] = {}
    for operation, rest in routed:
        path = PATH_PARAMETER.sub(r"{\1}", rest.path)  # OpenAPI writes `{name:path}` as `{name}`.
        output_schema = output_schemas[operation.output, "serialization"]
        path_items.setdefault(path, {})[rest.method.lower()] = _operation_object(operation, rest, output_schema)
    for path, path_item in (paths or {}).items():
        path_items.setdefault(path, {}).update(path_item)

    document: Json = {
        "openapi": "3.1.0",
        "info": {"title": title, "version": VERSION, "description": description, "x-generator": GENERATOR},
        "servers": [{"url": server_url}],
        "security": [],
        "paths": path_items,
        "components": {"schemas": definitions.get("$defs", {}) | {"Problem": PROBLEM}},
    }
    if keyed:
        document["security"] = [{"key": []}]
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return document


def responses(schema: Json, media_type: str = JSON, status: int = 200) -> Json:
    """Return a Responses Object with one successful status, and a problem document for every other."""
    problem = {"application/problem+json": {"schema": {"$ref": f"{SCHEMAS}Problem"}}}
    return {
        str(status): {"description": HTTPStatus(status).phrase, "content": {media_type: {"schema": schema}}},
        "default": {"description": "What went wrong, and what to try next.", "content": problem},
    }


def _operation_object(operation: Operation[Any, Any, Any], rest: Rest, output_schema: Json) -> Json:
    arguments = dict(operation.input_schema["properties"])
    required = operation.input_schema.get("required", [])
    parameters = []
    for name, _ in PATH_PARAMETER.findall(rest.path):
        schema = arguments.pop(to_camel(name), None) or arguments.pop(name)
        parameters.append(_parameter_object(name, "path", schema, required=True))

    # The arguments that are not in the path go in the query or in the body.
    if not rest.has_body:
        for name, schema in arguments.items():
            query_name = rest.query_names.get(name, name)
            parameters.append(_parameter_object(query_name, "query", schema, required=name in required))
    described: Json = {
        "operationId": to_camel(operation.name),
        "summary": operation.title,
        "description": operation.description,
        "parameters": parameters,
        "responses": responses(output_schema, status=rest.status),
    }
    if rest.has_body and arguments:
        required_in_body = [name for name in required if name in arguments]
        body_schema = operation.input_schema | {"properties": arguments, "required": required_in_body}
        described["requestBody"] = {"required": bool(required_in_body), "content": {JSON: {"schema": body_schema}}}
    return described


def _parameter_object(name: str, location: str, schema: Json, *, required: bool) -> Json:
    schema = dict(schema)
    parameter = {"name": name, "in": location, "required": required, "schema": schema}
    if "description" in schema:
        parameter["description"] = schema.pop("description")
    if not required and schema.get("type") in ("integer", "number", "boolean"):
        parameter["allowEmptyValue"] = True  # HTML forms send empty fields, and the routes treat them as absent.
    if schema.get("type") == "object":
        parameter |= {"style": "deepObject", "explode": True}
    return parameter

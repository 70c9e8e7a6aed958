"""The gateway's OpenAPI document. It has the routes that take a key, and those that take a task's token."""

from collections.abc import Iterable
from typing import Any

from frontdesk.assets import api as asset_api
from frontdesk.capabilities.reports import JobError
from frontdesk.models import PlainSchema
from frontdesk.operations import Operation
from frontdesk.web.openapi import TEXT, Json, openapi_document, responses
from frontdesk.web.paths import GATEWAY_API, GATEWAY_MCP, TASK_CALLBACK
from frontdesk.web.routes import JSON, rest_route

TASK_ID_PARAMETER: Json = {"name": "taskId", "in": "path", "required": True, "schema": TEXT}
TASK_TOKEN_SCHEME: Json = {
    "type": "http",
    "scheme": "bearer",
    "description": "The token that a backend gets with a task.",
}


def describe_gateway(namespace: str, origin: str, operations: Iterable[Operation[Any, Any, Any]]) -> Json:
    summary = f"Capabilities, tasks and assets. The same operations are MCP tools at {GATEWAY_MCP}."
    document = openapi_document(namespace, summary, origin, operations, keyed=True)
    document = asset_api.with_form(document)
    document["components"]["securitySchemes"]["taskToken"] = TASK_TOKEN_SCHEME
    paths = document["paths"]
    paths[TASK_CALLBACK] = {"post": _for_backend(_report_operation())}
    # A backend calls some of the asset routes too, under its task's callback path.
    for route in map(rest_route, asset_api.FOR_BACKENDS):
        method = route.method.lower()
        backend_path = route.path.replace(GATEWAY_API, TASK_CALLBACK)
        paths.setdefault(backend_path, {})[method] = _for_backend(paths[route.path][method])
    return document


def _for_backend(operation: Json) -> Json:
    """Return a copy of an Operation Object that takes a task's id and token instead of a key."""
    return operation | {
        "operationId": f"{operation['operationId']}AsBackend",
        "tags": ["For backends"],
        "parameters": [TASK_ID_PARAMETER, *operation["parameters"]],
        "security": [{"taskToken": []}],
    }


def _report_operation() -> Json:
    """Describe the callback by hand, since it accepts only some of the fields of a backend's report."""
    properties = {
        "status": TEXT | {"enum": ["RUNNING", "SUCCEEDED", "FAILED"]},
        "progress": {"type": "number", "minimum": 0, "maximum": 1},
        "message": TEXT,
        "result": {"description": "Any JSON value, with SUCCEEDED."},
        "error": JobError.model_json_schema(schema_generator=PlainSchema),
    }
    report = {"type": "object", "properties": properties, "required": ["status"]}
    reply = {"type": "object", "properties": {"taskId": TEXT, "status": TEXT}, "required": ["taskId", "status"]}
    return {
        "operationId": "report",
        "summary": "Report on a task",
        "description": "Send a long job's progress or its outcome. The same outcome can safely be sent again.",
        "parameters": [],
        "requestBody": {"required": True, "content": {JSON: {"schema": report}}},
        "responses": responses(reply),
    }

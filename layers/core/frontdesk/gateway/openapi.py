"""The gateway's OpenAPI document: the routes for a key, and those for a task's backend."""

from collections.abc import Iterable
from typing import Any

from frontdesk.assets import api as asset_api
from frontdesk.capabilities.reports import JobError
from frontdesk.models import PlainSchema
from frontdesk.operations import Operation
from frontdesk.web.openapi import TEXT, Json, openapi_document, responses
from frontdesk.web.paths import GATEWAY_API
from frontdesk.web.routes import JSON, rest_route

CALLBACK = f"{GATEWAY_API}/callbacks/{{taskId}}"
TASK_ID: Json = {"name": "taskId", "in": "path", "required": True, "schema": TEXT}
TASK_TOKEN: Json = {"type": "http", "scheme": "bearer", "description": "The token that a backend gets with a task."}


def describe_gateway(namespace: str, origin: str, operations: Iterable[Operation[Any, Any, Any]]) -> Json:
    summary = f"Capabilities, tasks and assets. The same operations are MCP tools at {GATEWAY_API}/mcp."
    document = asset_api.with_form(openapi_document(namespace, summary, origin, operations, keyed=True))
    document["components"]["securitySchemes"]["taskToken"] = TASK_TOKEN
    paths = document["paths"]
    paths[CALLBACK] = {"post": _for_backend(_report())}
    for route in map(rest_route, asset_api.FOR_BACKENDS):
        method = route.method.lower()
        paths.setdefault(route.path.replace(GATEWAY_API, CALLBACK), {})[method] = _for_backend(
            paths[route.path][method]
        )
    return document


def _for_backend(entry: Json) -> Json:
    return entry | {
        "operationId": f"{entry['operationId']}AsBackend",
        "tags": ["For backends"],
        "parameters": [TASK_ID, *entry["parameters"]],
        "security": [{"taskToken": []}],
    }


def _report() -> Json:
    """A callback takes only part of what the reply to a call does."""
    members = {
        "status": TEXT | {"enum": ["RUNNING", "SUCCEEDED", "FAILED"]},
        "progress": {"type": "number", "minimum": 0, "maximum": 1},
        "message": TEXT,
        "result": {"description": "Any JSON value, with SUCCEEDED."},
        "error": JobError.model_json_schema(schema_generator=PlainSchema),
    }
    report = {"type": "object", "properties": members, "required": ["status"]}
    recorded = {"type": "object", "properties": {"taskId": TEXT, "status": TEXT}, "required": ["taskId", "status"]}
    return {
        "operationId": "report",
        "summary": "Report on a task",
        "description": "Send a long job's progress or its outcome. The same outcome can safely be sent again.",
        "parameters": [],
        "requestBody": {"required": True, "content": {JSON: {"schema": report}}},
        "responses": responses(recorded),
    }

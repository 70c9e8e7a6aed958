"""The asset service's operations and routes: one set for API keys, and a smaller one for the backends of tasks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from starlette.responses import Response

from frontdesk import trace
from frontdesk.assets.context import AssetContext
from frontdesk.assets.form import create_from_form
from frontdesk.assets.mime_types import UNKNOWN_MIME_TYPE
from frontdesk.assets.models import DescriptionArguments
from frontdesk.assets.scope import AssetScope
from frontdesk.assets.service import AssetService
from frontdesk.assets.tools import ASSETS_PATH, create_asset, delete_asset, get_asset, list_assets
from frontdesk.assets.uploads import (
    abort_upload,
    complete_upload,
    get_upload,
    list_uploads,
    sign_upload_parts,
    start_upload,
)
from frontdesk.models import input_schema
from frontdesk.operations import Operation
from frontdesk.problems import Problem
from frontdesk.web.paths import GATEWAY_API, TASK_CALLBACK
from frontdesk.web.request import Request
from frontdesk.web.routes import Route, json_response, rest_route

RequestContext = TypeVar("RequestContext")
AssetOperation = Operation[AssetContext, Any, Any]

FORM_TYPE = "multipart/form-data"
UPLOAD_STEPS: list[AssetOperation] = [start_upload, sign_upload_parts, get_upload, complete_upload, abort_upload]
OPERATIONS: list[AssetOperation] = [create_asset, list_assets, get_asset, delete_asset, *UPLOAD_STEPS, list_uploads]
# A backend can neither list nor delete.
FOR_BACKENDS: list[AssetOperation] = [create_asset, get_asset, *UPLOAD_STEPS]


def _create_from_json_or_form(context: AssetContext, request: Request) -> Response:
    if request.header.get("content-type", "").lower().startswith(FORM_TYPE):
        trace.note(operation=create_asset.name)
        return json_response(create_from_form(context, request).to_json(), 201)
    try:
        return rest_route(create_asset).handle(context, request)
    except Problem as problem:
        if problem.code != "INVALID_JSON":
            raise
        # The body is probably the file itself.
        resolution = "Send one JSON object, or send a file as a form, as `curl -F file=@cover.png` does."
        raise Problem(problem.status, problem.code, problem.detail, resolution) from problem


def _route(operation: AssetOperation) -> Route[AssetContext]:
    route = rest_route(operation)
    if operation is create_asset:
        return Route(route.method, route.path, _create_from_json_or_form)
    return route


ROUTES = [_route(operation) for operation in OPERATIONS]


def with_form(openapi: dict[str, Any]) -> dict[str, Any]:
    """Add the form that create_asset also accepts to an OpenAPI document, which otherwise shows only JSON."""
    schema: dict[str, Any] = input_schema(DescriptionArguments) | {"required": ["file"]}
    schema["properties"]["file"] = {"type": "string", "contentMediaType": UNKNOWN_MIME_TYPE}
    openapi["paths"][ASSETS_PATH]["post"]["requestBody"]["content"][FORM_TYPE] = {"schema": schema}
    return openapi


@dataclass(frozen=True)
class BackendAssetContext:
    assets: AssetService
    asset_scope: AssetScope


def backend_routes(
    admit: Callable[[RequestContext, str, str | None], BackendAssetContext],
) -> list[Route[RequestContext]]:
    """Return the routes for backends, under a task's callback URL. `admit` checks a task's id and its token."""

    def under_callback_url(route: Route[AssetContext]) -> Route[RequestContext]:
        def handle(context: RequestContext, request: Request) -> Response:
            task_id = request.path_params.pop("taskId")
            return route.handle(admit(context, task_id, request.bearer_token), request)

        path = route.path.replace(GATEWAY_API, TASK_CALLBACK)
        return Route(route.method, path, handle)

    return [under_callback_url(_route(operation)) for operation in FOR_BACKENDS]

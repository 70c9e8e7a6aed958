"""Lambda's Invoke, answered by Python functions in this process. moto would need Docker."""

import json
import logging
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from uuid import uuid4
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Request, Response

from frontdesk.problems import UserError
from frontdesk_cli.sandbox.options import BACKEND_PREFIX, DEFAULT_HANDLER

FUNCTION_ROUTE = re.compile(r"/2015-03-31/functions/(?P<name>[^/]+)/(?P<action>invocations|configuration)")
TIMEOUT_MS = 900_000

Handler = Callable[[Any, Any], Any]

logger = logging.getLogger(__name__)


def with_functions(others: WSGIApplication, handlers: Mapping[str, Handler]) -> WSGIApplication:
    """Answer invocations with `handlers`, by function name, and pass every other request on."""

    def app(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        route = FUNCTION_ROUTE.fullmatch(environ["PATH_INFO"])
        if route is None:
            return others(environ, start_response)
        response = _answer(handlers, route["name"], route["action"], Request(environ).get_data())
        return response(environ, start_response)

    return app


def handlers_in(folder: Path) -> dict[str, Handler]:
    """Load each handler under a folder. `count_primes/app.py` becomes `frontdesk-backend-count-primes`."""
    return {BACKEND_PREFIX + path.parent.name.replace("_", "-"): load_handler(path) for path in folder.glob("*/app.py")}


def load_handler(path: Path, function: str = DEFAULT_HANDLER) -> Handler:
    spec = spec_from_file_location(f"backend_{path.resolve().parent.name}_{path.stem}", path)
    if spec is None or spec.loader is None:
        raise ImportError(path)
    module = module_from_spec(spec)
    sys.modules[spec.name] = module  # Dataclasses look their module up while it loads.
    sys.path.append(str(path.resolve().parent))  # As in Lambda, a handler can import the modules beside it.
    spec.loader.exec_module(module)
    handler: Handler | None = getattr(module, function, None)
    if not callable(handler):
        raise UserError(f"{path} has no function {function}. Name it after a colon, as in {path}:lambda_handler.")
    return handler


def _context(name: str) -> SimpleNamespace:
    """Return the parts of Lambda's context that loggers and handlers commonly read."""
    return SimpleNamespace(
        function_name=name,
        function_version="$LATEST",
        invoked_function_arn=f"arn:aws:lambda:us-east-1:000000000000:function:{name}",
        memory_limit_in_mb=128,
        aws_request_id=str(uuid4()),
        get_remaining_time_in_millis=lambda: TIMEOUT_MS,
    )


def _answer(handlers: Mapping[str, Handler], name: str, action: str, body: bytes) -> Response:
    handler = handlers.get(name) or handlers.get(name.partition(":")[0])  # Any alias runs the one local handler.
    if handler is None:
        missing = {"Type": "User", "Message": f"Function not found: {name}"}
        return Response(json.dumps(missing), 404, {"X-Amzn-ErrorType": "ResourceNotFoundException"})
    if action == "configuration":
        return Response(json.dumps({"FunctionName": name}))
    try:
        return Response(json.dumps(handler(json.loads(body), _context(name))))
    except Exception as error:
        logger.exception("The function %s failed", name)
        failure = {"errorType": type(error).__name__, "errorMessage": str(error)}
        return Response(json.dumps(failure), headers={"X-Amz-Function-Error": "Unhandled"})

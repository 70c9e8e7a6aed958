"""Lambda's Invoke, answered by Python functions in this process. moto would need Docker."""

import json
import logging
import re
from collections.abc import Callable, Iterable, Mapping
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Request, Response

from frontdesk_cli.sandbox.resources import BACKEND_PREFIX

INVOKE = re.compile(r"/2015-03-31/functions/([^/]+)/invocations")

Handler = Callable[[Any, Any], Any]

logger = logging.getLogger(__name__)


def with_functions(others: WSGIApplication, handlers: Mapping[str, Handler]) -> WSGIApplication:
    """Answer invocations with `handlers`, by function name, and pass every other request on."""

    def app(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        invocation = INVOKE.fullmatch(environ["PATH_INFO"])
        if invocation is None:
            return others(environ, start_response)
        response = _invoke(handlers, invocation[1], Request(environ))
        return response(environ, start_response)

    return app


def handlers_in(folder: Path) -> dict[str, Handler]:
    """Load each handler under a folder. `count_primes/app.py` becomes `frontdesk-backend-count-primes`."""
    return {BACKEND_PREFIX + path.parent.name.replace("_", "-"): _load(path) for path in folder.glob("*/app.py")}


def _load(path: Path) -> Handler:
    spec = spec_from_file_location(f"backend_{path.parent.name}", path)
    if spec is None or spec.loader is None:
        raise ImportError(path)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    handler: Handler = module.handler
    return handler


def _invoke(handlers: Mapping[str, Handler], name: str, request: Request) -> Response:
    event = json.loads(request.get_data())
    if name not in handlers:
        missing = {"Type": "User", "Message": f"Function not found: {name}"}
        return Response(json.dumps(missing), 404, {"X-Amzn-ErrorType": "ResourceNotFoundException"})
    try:
        return Response(json.dumps(handlers[name](event, None)))
    except Exception as error:
        logger.exception("The function %s failed", name)
        failure = {"errorType": type(error).__name__, "errorMessage": str(error)}
        return Response(json.dumps(failure), headers={"X-Amz-Function-Error": "Unhandled"})

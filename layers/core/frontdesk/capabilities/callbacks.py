"""Where a backend reports on a long job. The task's token stands in for a key."""

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.responses import Response

from frontdesk import trace
from frontdesk.capabilities.protocol import Report
from frontdesk.capabilities.service import KeylessContext
from frontdesk.capabilities.tasks import lifecycle
from frontdesk.capabilities.tasks.payloads import result_of
from frontdesk.capabilities.tasks.store import already_final
from frontdesk.capabilities.tasks.task import Task
from frontdesk.operations import describe_validation_error
from frontdesk.problems import Problem
from frontdesk.web.paths import GATEWAY_API
from frontdesk.web.request import Request
from frontdesk.web.routes import Route, json_response


def receive_report(context: KeylessContext, request: Request) -> Response:
    tasks = context.capabilities.tasks
    task = tasks.of_token(request.path_params["taskId"], request.bearer_token)
    trace.note(task=task.id)
    report = _read_report(request)
    if not task.final:
        result = context.capabilities.payloads.save_result(task.id, report)
        task = tasks.change(task.id, lambda now: lifecycle.called_back(now, report, result)) or task
    if task.final and not _is_outcome(task, report):
        raise already_final(task)
    return json_response(to_json({"taskId": task.id, "status": task.status}))


ROUTES: list[Route[KeylessContext]] = [Route("POST", f"{GATEWAY_API}/callbacks/{{taskId}}", receive_report)]


def _read_report(request: Request) -> Report:
    resolution = "Send status RUNNING with progress, SUCCEEDED with result, or FAILED with error."
    try:
        report = Report.model_validate(request.json_object())
    except ValidationError as error:
        raise Problem(400, "INVALID_REPORT", describe_validation_error(error), resolution) from error
    if report.status == "BUSY" or report.poll_after_seconds is not None:
        raise Problem(400, "INVALID_REPORT", "BUSY and pollAfterSeconds belong in the reply to a call.", resolution)
    return report


def _is_outcome(task: Task, report: Report) -> bool:
    """True also for a repeat, so that a backend which lost our answer can safely send its outcome again."""
    return (task.status, task.result, task.error) == (report.status, result_of(task.id, report), report.error)

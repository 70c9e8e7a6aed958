"""The route where a backend reports on a long job. It takes the task's token in place of a key."""

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.responses import Response

from frontdesk.capabilities.reports import Report, decode_report, validate_leniently
from frontdesk.capabilities.service import CallbackContext
from frontdesk.capabilities.tasks import lifecycle
from frontdesk.capabilities.tasks.authorisation import task_finished
from frontdesk.capabilities.tasks.payloads import result_payload
from frontdesk.capabilities.tasks.task import Task
from frontdesk.operations import describe_validation_error
from frontdesk.problems import Problem
from frontdesk.web.paths import TASK_CALLBACK
from frontdesk.web.request import Request
from frontdesk.web.routes import Route, json_response


def receive_report(context: CallbackContext, request: Request) -> Response:
    """Record a report. The caller's grants are not checked: the job has started, and its outcome must be kept."""
    capabilities = context.capabilities
    task = capabilities.authoriser.authenticate(request.path_params["taskId"], request.bearer_token)
    report = _read_report(request)
    if not task.final:
        result = capabilities.payloads.save_result(task, report)
        task = capabilities.tasks.update(task, lambda current: lifecycle.apply_callback(current, report, result))
    if task.final and not _is_same_outcome(task, report):
        raise task_finished(task)
    return json_response(to_json({"taskId": task.id, "status": task.status}))


ROUTES: list[Route[CallbackContext]] = [Route("POST", TASK_CALLBACK, receive_report)]


def _read_report(request: Request) -> Report:
    try:
        fields = decode_report(request.content)
    except ValueError as error:
        raise Problem(400, "INVALID_JSON", "The body is not a JSON object.", "Send one JSON object.") from error
    try:
        if fields.get("status") in ("SUCCEEDED", "FAILED"):
            return validate_leniently(fields)
        # Rejecting a progress report loses no outcome, and it shows the backend's author the mistake.
        report = Report.model_validate(fields)
    except ValidationError as error:
        raise _invalid_report(describe_validation_error(error)) from error
    if report.status == "BUSY" or report.poll_after_seconds is not None:
        raise _invalid_report("BUSY and pollAfterSeconds belong in the reply to a call.")
    return report


def _invalid_report(detail: str) -> Problem:
    resolution = "Send status RUNNING with progress, SUCCEEDED with result, or FAILED with error."
    return Problem(400, "INVALID_REPORT", detail, resolution)


def _is_same_outcome(task: Task, report: Report) -> bool:
    """A backend that did not get our answer sends its outcome again, and that repeat must succeed."""
    same_result = task.result == result_payload(task.id, report)
    return task.status == report.status and same_result and task.error == report.error

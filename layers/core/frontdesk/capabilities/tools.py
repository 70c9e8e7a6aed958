"""The capability operations. Each one is both an MCP tool and a REST route."""

import time
from collections.abc import Iterable
from typing import Any

from pydantic import Field

from frontdesk.capabilities.declarations import CapabilityDetails, CapabilitySummary, copy_as
from frontdesk.capabilities.execution import execute
from frontdesk.capabilities.json_text import byte_size
from frontdesk.capabilities.service import CapabilityContext
from frontdesk.capabilities.tasks.task import Task
from frontdesk.capabilities.views import DirectResult, Execution, view_result, view_status, view_task
from frontdesk.models import Arguments, JsonObject, Model
from frontdesk.operations import Effects, Operation, Rest, operation
from frontdesk.paging import MAX_PAGE_BYTES, decode_cursor, decode_offset, encode_cursor, take_within_budget
from frontdesk.problems import Problem, StorageUnavailable, shorten
from frontdesk.web.paths import GATEWAY_API

CAPABILITY_PATH = f"{GATEWAY_API}/capabilities/{{capabilityKey}}"
TASK_PATH = f"{CAPABILITY_PATH}/tasks/{{taskId}}"
MAX_IDEMPOTENCY_KEY_CHARS = 255
MAX_WAIT_SECONDS = 20  # API Gateway waits for 30 s.
FIRST_PAUSE_SECONDS = 0.1
MAX_PAUSE_SECONDS = 1


class ListCapabilitiesArguments(Arguments):
    query: str = Field("", max_length=200, description="What you want to do, such as: refund an order.")
    limit: int = Field(50, ge=1, le=100)
    cursor: str | None = Field(None, description="nextCursor from the page before.")


class CapabilityPage(Model):
    capabilities: list[CapabilitySummary]
    next_cursor: str | None = None
    hint: str | None = Field(None, description="What to try when a query, or a word of it, matches nothing.")


class CapabilityDescription(CapabilityDetails):
    read_only: bool | None = Field(None, description="This and destructive are known only for a service's operation.")
    destructive: bool | None = None


class CapabilityArguments(Arguments):
    capability_key: str


class ExecuteArguments(CapabilityArguments):
    input: JsonObject = Field(default_factory=dict, description="Must match the capability's inputSchema.")
    idempotency_key: str | None = Field(
        None,
        min_length=1,
        max_length=MAX_IDEMPOTENCY_KEY_CHARS,
        description="Any unique text. Repeat it when you retry, and the job does not run again.",
    )


class TaskArguments(CapabilityArguments):
    task_id: str


class GetTaskArguments(TaskArguments):
    cursor: str | None = Field(None, description="nextCursor, to read on in a long result.")
    wait_seconds: float = Field(0, ge=0, le=MAX_WAIT_SECONDS, description="Wait up to this long for the task to end.")


def _present_with_next_step(execution: Execution) -> list[str]:
    blocks = [execution.to_json()]
    if execution.poll_after_seconds:
        blocks.append(
            f"Not finished. Call get_open_capability_task in {execution.poll_after_seconds} s."
            " With waitSeconds, it waits for the end."
        )
    elif execution.next_cursor:
        blocks.append(
            "resultText is one piece of a long result. Download resultUrl for the whole, or call"
            " get_open_capability_task with nextCursor as cursor for the next piece."
        )
    return blocks


@operation("List capabilities", rest=Rest("GET", f"{GATEWAY_API}/capabilities"))
def list_open_capabilities(context: CapabilityContext, arguments: ListCapabilitiesArguments) -> CapabilityPage:
    """List or search the capabilities that this key may use. Read one with get_open_capability before you execute
    it."""
    if arguments.query.strip():
        return _search_page(context, arguments)
    return _list_page(context, arguments)


@operation("Get a capability", rest=Rest("GET", CAPABILITY_PATH))
def get_open_capability(context: CapabilityContext, arguments: CapabilityArguments) -> CapabilityDescription:
    """Get one capability with its inputSchema, and whether it answers at once (sync) or as a task (async)."""
    capability = context.capabilities.registry.granted(context.caller, arguments.capability_key)
    return copy_as(CapabilityDescription, capability)


@operation(
    "Execute a capability",
    rest=Rest("POST", f"{CAPABILITY_PATH}/execute"),
    effects=Effects(read_only=False, destructive=True, idempotent=False, open_world=True),
    present=_present_with_next_step,
)
def execute_open_capability(context: CapabilityContext, arguments: ExecuteArguments) -> Execution:
    """Run a capability. If the reply has a taskId, follow it with get_open_capability_task until its status is
    SUCCEEDED, FAILED or CANCELLED."""
    outcome = execute(context, arguments.capability_key, arguments.input, arguments.idempotency_key)
    view = _view_outcome(context, arguments.capability_key, outcome)
    view.quota_remaining = context.caller.quotas.remaining
    return view


def _view_outcome(context: CapabilityContext, capability_key: str, outcome: Task | DirectResult) -> Execution:
    if isinstance(outcome, DirectResult):
        return view_result(capability_key, outcome)
    try:
        return view_task(outcome, context.capabilities.payloads, context.max_result_bytes)
    except StorageUnavailable:
        # That error advises a retry, which would run the job twice. The caller can read the result from the task.
        return view_status(outcome)


@operation("Get a task", rest=Rest("GET", TASK_PATH), present=_present_with_next_step)
def get_open_capability_task(context: CapabilityContext, arguments: GetTaskArguments) -> Execution:
    """Get a task's status (QUEUED, RUNNING, SUCCEEDED, FAILED or CANCELLED) and its progress, result or error."""
    task = _wait_for_end(context, _get_own_task(context, arguments), arguments.wait_seconds)
    return view_task(task, context.capabilities.payloads, context.max_result_bytes, arguments.cursor)


@operation(
    "Cancel a task",
    rest=Rest("POST", f"{TASK_PATH}/cancel"),
    effects=Effects(read_only=False, destructive=True),
    present=_present_with_next_step,
)
def cancel_open_capability_task(context: CapabilityContext, arguments: TaskArguments) -> Execution:
    """Cancel a task. A queued one never runs; a running one may go on, and its result is dropped. A finished one
    stays as it is."""
    task = _get_own_task(context, arguments)
    if not task.final:
        context.audit.record(context.caller, "task.cancel", capability=task.capability_key, taskId=task.id)
        task = context.capabilities.tasks.cancel(task)
    return view_task(task, context.capabilities.payloads, context.max_result_bytes)


OPERATIONS: tuple[Operation[CapabilityContext, Any, Any], ...] = (
    list_open_capabilities,
    get_open_capability,
    execute_open_capability,
    get_open_capability_task,
    cancel_open_capability_task,
)


def _list_page(context: CapabilityContext, arguments: ListCapabilitiesArguments) -> CapabilityPage:
    listing = f"capabilities {arguments.query}"
    after = ""
    if arguments.cursor:
        after = decode_cursor(listing, arguments.cursor)
    entries = context.capabilities.registry.each_granted(context.caller.grants, after, arguments.limit + 1)
    summaries, has_more = _take_page((entry.summary for entry in entries), arguments.limit)
    page = CapabilityPage(capabilities=summaries)
    if has_more:
        page.next_cursor = encode_cursor(listing, summaries[-1].capability_key)
    return page


def _search_page(context: CapabilityContext, arguments: ListCapabilitiesArguments) -> CapabilityPage:
    listing = f"capabilities matching {arguments.query}"
    matches = context.capabilities.catalog.index(context.caller.grants).search(arguments.query)
    start = 0
    if arguments.cursor:
        start = decode_offset(listing, arguments.cursor, range(len(matches.found)))
    summaries, has_more = _take_page(matches.found[start:], arguments.limit)
    page = CapabilityPage(capabilities=summaries, hint=matches.hint)
    if has_more:
        page.next_cursor = encode_cursor(listing, start + len(summaries))
    return page


def _take_page(capabilities: Iterable[CapabilitySummary], limit: int) -> tuple[list[CapabilitySummary], bool]:
    summaries = (copy_as(CapabilitySummary, capability) for capability in capabilities)
    return take_within_budget(summaries, _json_size, MAX_PAGE_BYTES, limit=limit)


def _json_size(summary: CapabilitySummary) -> int:
    return byte_size(summary.to_json())


def _wait_for_end(context: CapabilityContext, task: Task, seconds: float) -> Task:
    """Read the task again until it ends or the time is up. The calls of a JSON-RPC batch share one request's time."""
    tasks = context.capabilities.tasks
    stop_at = min(time.monotonic() + seconds, context.started + MAX_WAIT_SECONDS)
    pause = FIRST_PAUSE_SECONDS
    task = tasks.settle_if_overdue(task)
    while not task.final and time.monotonic() < stop_at:
        time.sleep(max(0, min(pause, stop_at - time.monotonic())))
        pause = min(pause * 1.5, MAX_PAUSE_SECONDS)
        task = tasks.settle_if_overdue(tasks.get(task.id) or task)
    return task


def _get_own_task(context: CapabilityContext, arguments: TaskArguments) -> Task:
    """Return the task if it belongs to the caller's domain. Any other task looks as if it did not exist."""
    key = arguments.capability_key
    context.caller.require(key)
    task = context.capabilities.tasks.get(arguments.task_id)
    if task and task.caller.domain == context.caller.domain and task.capability_key == key:
        return task
    # If the capability itself does not exist, this raises the error for that.
    context.capabilities.registry.granted(context.caller, key)
    detail = f"{key} has no task {shorten(arguments.task_id)!r}."
    raise Problem(404, "TASK_NOT_FOUND", detail, "Check the id. A task is kept for 7 days after it ends.")

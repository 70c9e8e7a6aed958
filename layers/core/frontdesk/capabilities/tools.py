"""The capability operations, as MCP tools and REST routes."""

from typing import Any, TypeVar
from unicodedata import normalize

from pydantic import Field

from frontdesk.capabilities.declarations import Description, Summary
from frontdesk.capabilities.execution import execute
from frontdesk.capabilities.service import Context
from frontdesk.capabilities.tasks.task import Task
from frontdesk.capabilities.values import AGENT_REPLY_BYTES, byte_size, first_that_fit
from frontdesk.capabilities.views import Execution, view_result, view_state, view_task
from frontdesk.models import Arguments, JsonObject, Model
from frontdesk.operations import Effects, Operation, Rest, operation
from frontdesk.problems import Problem, StorageUnavailable, shorten
from frontdesk.tables import make_cursor, read_cursor
from frontdesk.web.paths import GATEWAY_API

Shown = TypeVar("Shown", bound=Summary)

CAPABILITY = f"{GATEWAY_API}/capabilities/{{capabilityKey}}"
TASK = f"{CAPABILITY}/tasks/{{taskId}}"
REST_REPLY_BYTES = 4_000_000
MAX_IDEMPOTENCY_KEY_CHARS = 255


class Listing(Arguments):
    query: str = Field("", max_length=200, description="Words that must all be in the key, name, category or text.")
    limit: int = Field(50, ge=1, le=100)
    cursor: str | None = Field(None, description="nextCursor from the page before.")


class CapabilityPage(Model):
    capabilities: list[Summary]
    next_cursor: str | None = None


class OneCapability(Arguments):
    capability_key: str


class Job(OneCapability):
    input: JsonObject = Field(default_factory=dict, description="Must match the capability's inputSchema.")
    idempotency_key: str | None = Field(
        None,
        min_length=1,
        max_length=MAX_IDEMPOTENCY_KEY_CHARS,
        description="Any unique text. Repeat it when you retry, and the job does not run again.",
    )


class OneTask(OneCapability):
    task_id: str


class TaskReading(OneTask):
    cursor: str | None = Field(None, description="nextCursor, to read on in a long result.")


def _with_next_step(execution: Execution) -> list[str]:
    blocks = [execution.to_json()]
    if execution.poll_after_seconds:
        blocks.append(f"Not finished. Call get_open_capability_task in {execution.poll_after_seconds} s.")
    elif execution.next_cursor:
        blocks.append(
            "resultText is one piece of a long result. Download resultUrl for the whole, or call"
            " get_open_capability_task with nextCursor as cursor for the next piece."
        )
    return blocks


@operation("List capabilities", rest=Rest("GET", f"{GATEWAY_API}/capabilities"))
def list_open_capabilities(context: Context, arguments: Listing) -> CapabilityPage:
    """List the capabilities that this key may use. Read one with get_open_capability before you execute it."""
    words, listing = _folded(arguments.query).split(), f"capabilities {arguments.query}"
    after = read_cursor(listing, "", arguments.cursor) if arguments.cursor else ""
    summaries = (_only(Summary, found) for found in context.capabilities.registry.each_granted(context.caller, after))
    page, more = first_that_fit((s for s in summaries if _matches(s, words)), arguments.limit, _size)
    return CapabilityPage(
        capabilities=page, next_cursor=make_cursor(listing, "", page[-1].capability_key) if more else None
    )


@operation("Get a capability", rest=Rest("GET", CAPABILITY))
def get_open_capability(context: Context, arguments: OneCapability) -> Description:
    """Get one capability with its inputSchema, and whether it answers at once (sync) or as a task (async)."""
    return _only(Description, context.capabilities.registry.granted(context.caller, arguments.capability_key))


@operation(
    "Execute a capability",
    rest=Rest("POST", f"{CAPABILITY}/execute"),
    effects=Effects(read_only=False, destructive=True, idempotent=False, open_world=True),
    present=_with_next_step,
)
def execute_open_capability(context: Context, arguments: Job) -> Execution:
    """Run a capability. If the reply has a taskId, follow it with get_open_capability_task until its status is
    SUCCEEDED, FAILED or CANCELLED."""
    key, room = arguments.capability_key, _reply_bytes(context)
    outcome = execute(context, key, arguments.input, _idempotency_key(context, arguments), room)
    if isinstance(outcome, str):
        return view_result(key, outcome)
    try:
        return view_task(outcome, context.capabilities.payloads, room)
    except (
        StorageUnavailable
    ):  # Its advice, to try again, would run the job twice. The result can be read from the task.
        return view_state(outcome)


@operation("Get a task", rest=Rest("GET", TASK), present=_with_next_step)
def get_open_capability_task(context: Context, arguments: TaskReading) -> Execution:
    """Get a task's status (QUEUED, RUNNING, SUCCEEDED, FAILED or CANCELLED) and its progress, result or error."""
    task = context.capabilities.tasks.settled(_own_task(context, arguments))
    return view_task(task, context.capabilities.payloads, _reply_bytes(context), arguments.cursor)


@operation(
    "Cancel a task",
    rest=Rest("POST", f"{TASK}/cancel"),
    effects=Effects(read_only=False, destructive=True),
    present=_with_next_step,
)
def cancel_open_capability_task(context: Context, arguments: OneTask) -> Execution:
    """Cancel a task. A queued one never runs; a running one may go on, and its result is dropped. A finished one
    stays as it is."""
    task = _own_task(context, arguments)
    if not task.final:
        context.audit.record(context.caller, "task.cancel", capability=task.capability_key, taskId=task.id)
        task = context.capabilities.tasks.cancel(task)
    return view_task(task, context.capabilities.payloads, _reply_bytes(context))


OPERATIONS: tuple[Operation[Context, Any, Any], ...] = (
    list_open_capabilities,
    get_open_capability,
    execute_open_capability,
    get_open_capability_task,
    cancel_open_capability_task,
)


def _only(kind: type[Shown], capability: Description) -> Shown:
    """A copy with no more than `kind`'s fields, which keeps the executor from callers."""
    return kind(**{name: getattr(capability, name) for name in kind.model_fields})


def _size(summary: Summary) -> int:
    return byte_size(summary.to_json())


def _folded(text: str) -> str:
    return normalize("NFKC", text).casefold()


def _matches(summary: Summary, words: list[str]) -> bool:
    names = (summary.capability_key, summary.display_name, summary.category_code, summary.category_name)
    text = _folded(" ".join((*names, summary.description))) if words else ""
    return all(word in text for word in words)


def _own_task(context: Context, arguments: OneTask) -> Task:
    key = arguments.capability_key
    context.caller.require(key)
    task = context.capabilities.tasks.get(arguments.task_id)
    if task and task.caller.domain == context.caller.domain and task.capability_key == key:
        return task
    context.capabilities.registry.granted(context.caller, key)
    detail = f"{key} has no task {shorten(arguments.task_id)!r}."
    raise Problem(404, "TASK_NOT_FOUND", detail, "Check the id. A task is kept for 7 days after it ends.")


def _over_rest(context: Context) -> bool:
    return "capabilityKey" in context.request.path_params


def _reply_bytes(context: Context) -> int:
    """A program wants its result whole. An agent must have room left to think."""
    return REST_REPLY_BYTES if _over_rest(context) else AGENT_REPLY_BYTES


def _idempotency_key(context: Context, arguments: Job) -> str | None:
    """Over MCP the header is ignored, since a client sends the same headers with every call."""
    header = context.request.header.get("idempotency-key") if _over_rest(context) else None
    if header is None:
        return arguments.idempotency_key
    key = header.strip().removeprefix('"').removesuffix('"')  # The IETF draft quotes it; most clients do not.
    if not 0 < len(key) <= MAX_IDEMPOTENCY_KEY_CHARS or arguments.idempotency_key not in {None, key}:
        detail = f"Idempotency-Key must be 1 to {MAX_IDEMPOTENCY_KEY_CHARS} characters, and agree with idempotencyKey."
        raise Problem(400, "INVALID_ARGUMENTS", detail, "Send the key once.")
    return key

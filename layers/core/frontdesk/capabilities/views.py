"""An execution as its caller sees it."""

import time
from typing import Any, NamedTuple

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer
from pydantic_core import from_json

from frontdesk.capabilities.json_text import byte_size
from frontdesk.capabilities.reports import JobError
from frontdesk.capabilities.tasks.payloads import PayloadStore
from frontdesk.capabilities.tasks.task import Payload, Task, TaskStatus
from frontdesk.models import Model
from frontdesk.paging import InvalidCursor, decode_offset, encode_cursor
from frontdesk.wording import timestamp

RESULT_PIECE_BYTES = 16_000  # Quoting a piece as a JSON string can double its size.
MAX_POLL_AFTER_SECONDS = 30


class Execution(Model):
    capability_key: str
    task_id: str | None = Field(None, description="Absent when a sync call's result is here whole.")
    status: TaskStatus
    progress: float | None = Field(None, description="From 0 to 1.")
    message: str | None = None
    poll_after_seconds: int | None = None
    result: Any = None
    headers: dict[str, str] | None = Field(None, description="From a service's reply, such as link and etag.")
    error: JobError | None = None
    result_bytes: int | None = Field(None, description="Only for a result too large to be here whole.")
    result_url: str | None = Field(None, description="Downloads that result as JSON, for 15 minutes.")
    result_text: str | None = Field(None, description="One piece of that result's JSON text.")
    next_cursor: str | None = None
    quota_remaining: int | None = Field(None, description="What is left of the tightest quota, if there is one.")
    created_at: str | None = None
    updated_at: str | None = None
    expires_at: str | None = None

    # This has no return annotation, because pydantic would use it in place of the model's JSON Schema.
    @model_serializer(mode="wrap")
    def _keep_null_result(self, serialise: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        """Replies leave out fields that are None, but null is a valid result."""
        fields = serialise(self)
        if self.result is None and "result" in self.model_fields_set:
            fields["result"] = None
        return fields


class DirectResult(NamedTuple):
    """The result of a sync job, which is given whole and with no task."""

    text: str  # JSON
    headers: dict[str, str] | None


def view_result(capability_key: str, result: DirectResult) -> Execution:
    value = from_json(result.text)
    return Execution(capability_key=capability_key, status="SUCCEEDED", result=value, headers=result.headers)


def view_status(task: Task) -> Execution:
    """Show a task without its result."""
    view = Execution(
        capability_key=task.capability_key,
        task_id=task.id,
        status=task.status,
        progress=task.progress,
        message=task.message,
        headers=task.headers,
        error=task.error,
        created_at=timestamp(task.created_at),
        updated_at=timestamp(task.updated_at),
    )
    if task.final:
        view.expires_at = timestamp(task.expires_at)
    else:
        # The longer a job has taken so far, the less often it is worth asking.
        age = int(time.time() - task.created_at)
        view.poll_after_seconds = min(max(1, age // 4), MAX_POLL_AFTER_SECONDS)
    return view


def view_task(task: Task, payloads: PayloadStore, max_result_bytes: int, cursor: str | None = None) -> Execution:
    """Show a task with its result: whole if it fits, and otherwise the piece that the cursor points at."""
    view = view_status(task)
    result = task.result
    if cursor:
        if result is None or result.object_key is None:
            raise InvalidCursor
        _add_result_piece(view, task.id, result, payloads, decode_offset(task.id, cursor, range(result.size)))
    elif result and result.size > max_result_bytes:
        _add_result_piece(view, task.id, result, payloads, 0)
    elif result:
        view.result = from_json(payloads.read(result))
    return view


def _add_result_piece(view: Execution, task_id: str, result: Payload, payloads: PayloadStore, offset: int) -> None:
    view.result_bytes = result.size
    view.result_url = payloads.download_url(result)
    # If the piece ends inside a character, that character is dropped here and starts the next piece.
    view.result_text = payloads.read(result, offset, RESULT_PIECE_BYTES).decode(errors="ignore")
    end = offset + byte_size(view.result_text)
    if end < result.size:
        view.next_cursor = encode_cursor(task_id, end)

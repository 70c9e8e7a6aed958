"""The inputs and results of tasks. Small ones are in the task's item. Large ones are in S3, which expires them."""

from dataclasses import dataclass

from botocore.exceptions import BotoCoreError, ClientError

from frontdesk import aws
from frontdesk.access.object_owner import owner_metadata
from frontdesk.capabilities.clients import AwsClients
from frontdesk.capabilities.json_text import byte_size
from frontdesk.capabilities.reports import Report
from frontdesk.capabilities.tasks.task import Payload, Task, sha256_hex
from frontdesk.paging import MAX_AGENT_REPLY_BYTES
from frontdesk.problems import StorageUnavailable

MAX_INLINE_INPUT_BYTES = 4_000  # This is small because every change to a task writes its whole item again.
DOWNLOAD_URL_SECONDS = 900


@dataclass(frozen=True)
class PayloadStore:
    clients: AwsClients
    bucket: str

    def save_input(self, task: Task, text: str) -> Payload:
        payload = _payload_for(task.id, text, MAX_INLINE_INPUT_BYTES)
        if payload.object_key:
            self._upload(task, payload, text)
        return payload

    def save_result(self, task: Task, report: Report) -> Payload | None:
        payload = result_payload(task.id, report)
        if payload and payload.object_key:
            self._upload(task, payload, report.result)
        return payload

    def read(self, payload: Payload, start: int = 0, length: int | None = None) -> bytes:
        end = payload.size
        if length is not None:
            end = start + length
        if payload.text is not None:
            return payload.text.encode()[start:end]
        try:
            reply = self.clients.s3.get_object(**self._location(payload), Range=f"bytes={start}-{end - 1}")
            return bytes(reply["Body"].read())
        except (BotoCoreError, ClientError) as error:
            raise StorageUnavailable(aws.failure_name(error)) from error

    def download_url(self, payload: Payload) -> str:
        return str(self.clients.s3.generate_presigned_url("get_object", self._location(payload), DOWNLOAD_URL_SECONDS))

    def _upload(self, task: Task, payload: Payload, text: str) -> None:
        owner = owner_metadata(task.caller.organisation)
        try:
            self.clients.s3.put_object(
                **self._location(payload), Body=text.encode(), ContentType="application/json", **owner
            )
        except (BotoCoreError, ClientError) as error:
            raise StorageUnavailable(aws.failure_name(error)) from error

    def _location(self, payload: Payload) -> dict[str, str | None]:
        return {"Bucket": self.bucket, "Key": payload.object_key}


def result_payload(task_id: str, report: Report) -> Payload | None:
    """Return the payload that the report's result is stored as, without storing it."""
    if report.status != "SUCCEEDED":
        return None
    return _payload_for(task_id, report.result, MAX_AGENT_REPLY_BYTES)


def _payload_for(task_id: str, text: str, max_inline_bytes: int) -> Payload:
    size = byte_size(text)
    if size <= max_inline_bytes:
        return Payload(size=size, text=text)
    # The name includes a hash of the content, so that a late second result cannot overwrite the recorded one.
    return Payload(size=size, object_key=f"tasks/{task_id}/{sha256_hex(text)}.json")

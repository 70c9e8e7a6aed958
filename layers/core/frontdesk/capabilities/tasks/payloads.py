"""Inputs and results: small ones in the task's item, large ones in S3, where a lifecycle rule removes them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from frontdesk import aws
from frontdesk.capabilities.clients import Clients
from frontdesk.capabilities.protocol import Report
from frontdesk.capabilities.tasks.task import Payload, digest
from frontdesk.capabilities.values import AGENT_REPLY_BYTES, byte_size
from frontdesk.problems import StorageUnavailable

INLINE_INPUT_BYTES = 4_000  # Each change to the task pays for its input again.
URL_SECONDS = 900


@dataclass(frozen=True)
class Payloads:
    clients: Clients
    bucket: str

    def save_input(self, task_id: str, text: str) -> Payload:
        return self._save(_place(task_id, text, INLINE_INPUT_BYTES), text)

    def save_result(self, task_id: str, report: Report) -> Payload | None:
        payload = result_of(task_id, report)
        return payload and self._save(payload, report.result)

    def read(self, payload: Payload, start: int = 0, length: int | None = None) -> bytes:
        end = payload.size if length is None else start + length
        if payload.text is not None:
            return payload.text.encode()[start:end]
        content: bytes = self._call(
            lambda s3: s3.get_object(**self._at(payload), Range=f"bytes={start}-{end - 1}")["Body"].read()
        )
        return content

    def url(self, payload: Payload) -> str:
        return str(self.clients.s3.generate_presigned_url("get_object", self._at(payload), URL_SECONDS))

    def _save(self, payload: Payload, text: str) -> Payload:
        if payload.object_key:
            self._call(
                lambda s3: s3.put_object(**self._at(payload), Body=text.encode(), ContentType="application/json")
            )
        return payload

    def _at(self, payload: Payload) -> dict[str, str | None]:
        return {"Bucket": self.bucket, "Key": payload.object_key}

    def _call(self, request: Callable[[Any], Any]) -> Any:
        try:
            return request(self.clients.s3)
        except (BotoCoreError, ClientError) as error:
            raise StorageUnavailable(aws.error_code(error) or type(error).__name__) from error


def result_of(task_id: str, report: Report) -> Payload | None:
    return _place(task_id, report.result, AGENT_REPLY_BYTES) if report.status == "SUCCEEDED" else None


def _place(task_id: str, text: str, inline_bytes: int) -> Payload:
    """An object is named for its content, so a second result can never overwrite the one that counts."""
    size = byte_size(text)
    if size <= inline_bytes:
        return Payload(size=size, text=text)
    return Payload(size=size, object_key=f"tasks/{task_id}/{digest(text)}.json")

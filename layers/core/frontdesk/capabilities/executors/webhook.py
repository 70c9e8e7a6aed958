"""The executor for an HTTPS endpoint that receives Frontdesk's events."""

import time
from http.client import HTTPResponse
from typing import NamedTuple
from urllib.parse import urlsplit

from frontdesk.capabilities.declarations import ExecutorConfig
from frontdesk.capabilities.executors.base import Call
from frontdesk.capabilities.executors.connections import ConnectionPool, OutgoingRequest, read_body, retry_after
from frontdesk.capabilities.executors.credentials import CredentialCache
from frontdesk.capabilities.executors.errors import RetryLater, error_for_status
from frontdesk.capabilities.executors.events import decode_reply, encode_event
from frontdesk.capabilities.reports import MAX_REPORT_BYTES, Report


class _WebhookReply(NamedTuple):
    status: int
    retry_after: float | None
    body: bytes


class WebhookExecutor:
    def __init__(self, credentials: CredentialCache, stack_name: str) -> None:
        self._credentials = credentials
        self._connections = ConnectionPool()
        self._stack_name = stack_name

    def execute(self, config: ExecutorConfig, call: Call, timeout: float) -> Report:
        deadline = time.monotonic() + timeout
        secret_was_cached = self._credentials.is_cached(config)
        headers = {"Content-Type": "application/json"} | self._credentials.headers(config, deadline)
        request = OutgoingRequest("POST", config.address, headers, encode_event(call, self._stack_name))
        reply = self._connections.send(request, _read_reply, deadline)
        reason = f"{urlsplit(config.address).hostname} answered {reply.status}."
        if reply.status in {401, 403}:
            # The secret may have been rotated since it was cached.
            self._credentials.forget(config)
            if secret_was_cached:
                raise RetryLater(f"{reason} The secret will be read again.")
        if reply.status >= 300:
            raise error_for_status(reply.status, reason, reply.retry_after)
        if reply.status == 202 and not reply.body:
            return Report(status="RUNNING")
        return decode_reply(reply.body)


def _read_reply(response: HTTPResponse) -> _WebhookReply:
    body = b""
    if response.status < 300:
        body = read_body(response, MAX_REPORT_BYTES)
    return _WebhookReply(response.status, retry_after(response), body)

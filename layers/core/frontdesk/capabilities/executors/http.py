"""The executor for one operation of an HTTP API."""

import time
from dataclasses import dataclass, field
from email.message import Message
from http.client import HTTPResponse
from typing import NamedTuple
from urllib.parse import unquote

from frontdesk.capabilities.declarations import ExecutorConfig
from frontdesk.capabilities.executors.base import Call
from frontdesk.capabilities.executors.connections import ConnectionPool, OutgoingRequest, read_body, retry_after
from frontdesk.capabilities.executors.credentials import CredentialCache
from frontdesk.capabilities.executors.errors import NotDelivered
from frontdesk.capabilities.executors.service_calls import (
    MAX_ERROR_BYTES,
    ServiceSecret,
    caller_headers,
    refusal,
    result_not_kept,
)
from frontdesk.capabilities.job_files import MAX_JOB_FILE_BYTES, JobFile, JobFiles
from frontdesk.capabilities.reports import MAX_REPORT_BYTES, Report, TrustedReport, decode_json
from frontdesk.capabilities.upstream.endpoints import SAFE_METHODS, HttpOperation, ServiceEndpoint
from frontdesk.capabilities.upstream.http_requests import RequestBuilder, ServiceRequest
from frontdesk.capabilities.upstream.response_headers import passed_headers, within_limit
from frontdesk.problems import Problem, StorageUnavailable


class _ServiceReply(NamedTuple):
    status: int
    headers: Message
    retry_after: float | None
    body: bytes


@dataclass(frozen=True)
class HttpExecutor:
    credentials: CredentialCache
    files: JobFiles
    stack_name: str
    _connections: ConnectionPool = field(default_factory=ConnectionPool, init=False)

    def execute(self, config: ExecutorConfig, call: Call, timeout: float) -> Report:
        if not isinstance(config, ServiceEndpoint) or config.operation is None:
            raise TypeError("This executor needs an HTTP operation.")
        deadline = time.monotonic() + timeout
        operation = config.operation
        try:
            built = self._build(config, operation, call)
        except StorageUnavailable as error:
            raise NotDelivered("A file could not be read.") from error
        except Problem as problem:
            return refusal(problem)

        secret = ServiceSecret(self.credentials, config, deadline)
        headers = built.headers | caller_headers(call, self.stack_name) | secret.headers
        repeatable = operation.method in SAFE_METHODS
        request = OutgoingRequest(built.method, config.url, headers, built.body, built.target, repeatable)
        reply = self._connections.send(request, _read_reply, deadline)
        report = self._report(call, operation, built, reply, secret)
        passed = within_limit(secret.redact(passed_headers(config, operation, reply.headers)))
        if report.error or not passed:
            return report
        return TrustedReport.of(report.result, passed)

    def _report(
        self, call: Call, operation: HttpOperation, request: ServiceRequest, reply: _ServiceReply, secret: ServiceSecret
    ) -> Report:
        if reply.status in operation.redirects:
            return secret.success({"status": reply.status, "location": reply.headers["Location"]})
        if not 200 <= reply.status < 300:
            return secret.report_for_status(reply.status, reply.body, reply.retry_after)
        if len(reply.body) > MAX_JOB_FILE_BYTES:
            return result_not_kept(f"Its reply is over {MAX_JOB_FILE_BYTES // 2**20} MiB.")
        return _value_report(operation, reply, secret) or self._file_report(call, request, reply, secret)

    def _build(self, endpoint: ServiceEndpoint, operation: HttpOperation, call: Call) -> ServiceRequest:
        bytes_left = MAX_JOB_FILE_BYTES

        def read_file(asset_id: str) -> JobFile:
            nonlocal bytes_left
            file = self.files.read(call.caller, asset_id, bytes_left)
            bytes_left -= len(file.content)
            return file

        return RequestBuilder(endpoint, operation, call.caller, read_file).build(call.input or {})

    def _file_report(self, call: Call, request: ServiceRequest, reply: _ServiceReply, secret: ServiceSecret) -> Report:
        path = unquote(request.target.partition("?")[0])
        name = (reply.headers.get_filename() or path).rpartition("/")[2]
        mime_type = reply.headers.get("Content-Type", "")
        file = JobFile(secret.redact(name), secret.redact(mime_type), secret.redact(reply.body))
        try:
            return secret.success(self.files.save(call.caller, file))
        except Problem as problem:
            return result_not_kept(f"It returned a file, which could not be stored: {problem.detail}")


def _read_reply(response: HTTPResponse) -> _ServiceReply:
    max_bytes = MAX_ERROR_BYTES
    if response.status < 300:
        max_bytes = MAX_JOB_FILE_BYTES
    return _ServiceReply(response.status, response.headers, retry_after(response), read_body(response, max_bytes))


def _value_report(operation: HttpOperation, reply: _ServiceReply, secret: ServiceSecret) -> Report | None:
    """Return a reply that is empty, JSON or text as a result. For a file, return None."""
    if reply.status == 204 or (not reply.body and not operation.returns_file):
        return secret.success(None)
    is_attachment = reply.headers.get_content_disposition() == "attachment"
    if operation.returns_file or len(reply.body) > MAX_REPORT_BYTES:
        return None
    media_type = reply.headers.get_content_type()  # This is text/plain if the header is missing.
    # Some servers send their JSON as text, so the description's word counts too.
    if media_type.endswith("json") or operation.accept.endswith("json"):
        try:
            return secret.success(decode_json(reply.body))
        except ValueError:
            pass
    if is_attachment or not (media_type.startswith("text/") or media_type.endswith(("json", "xml", "yaml"))):
        return None
    try:
        return secret.success(reply.body.decode(reply.headers.get_content_charset("utf-8")))
    except (UnicodeError, LookupError):
        return None

"""What the two executors for services share: who is calling, the service's errors, and keeping the secret out."""

import logging
import re
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urlsplit

from pydantic import ValidationError

from frontdesk import trace
from frontdesk.capabilities.declarations import ExecutorConfig
from frontdesk.capabilities.executors.base import Call
from frontdesk.capabilities.executors.credentials import CredentialCache
from frontdesk.capabilities.executors.errors import BackendRefused, RetryLater, error_for_status
from frontdesk.capabilities.json_text import compact_json
from frontdesk.capabilities.reports import MAX_MESSAGE_CHARS, Report, decode_json
from frontdesk.capabilities.upstream.response_headers import REDACTED
from frontdesk.problems import Problem, join_sentences, shorten

MAX_ERROR_BYTES = 64_000
# A shorter secret could not be taken out of replies without damaging their words and numbers.
MIN_SECRET_CHARS = 6

logger = logging.getLogger(__name__)


def caller_headers(call: Call, stack_name: str) -> dict[str, str]:
    caller = call.caller
    headers = {
        "Frontdesk-Stack": stack_name,
        "Frontdesk-Job-Id": call.job_id,
        "Frontdesk-Organisation": caller.organisation,
        "Frontdesk-Subject": caller.subject,
        "Frontdesk-Kind": caller.kind.value,
        "Frontdesk-Domain": caller.domain,
        "Frontdesk-Key-Id": caller.key_id,
    }
    return {name: quote(value, safe="/:@") for name, value in headers.items()}


class ServiceSecret:
    """The credential of one call. Services quote it in errors and debugging replies, so it is removed from those."""

    def __init__(self, credentials: CredentialCache, config: ExecutorConfig, deadline: float) -> None:
        self._credentials = credentials
        self._config = config
        self._deadline = deadline
        self.headers = credentials.headers(config, deadline)
        self._spellings: list[str] = []
        for value in self.headers.values():
            token = value.split(maxsplit=1)[-1]  # This drops a scheme, such as `Bearer`.
            if len(token) < MIN_SECRET_CHARS:
                raise BackendRefused(f"The secret {config.secret} must have at least {MIN_SECRET_CHARS} characters.")
            self._spellings = [token, quote(token, safe=""), compact_json(token)[1:-1], token.replace("/", "\\/")]

    def redact(self, value: Any) -> Any:
        """Return JSON, text or bytes without the secret."""
        if not self._spellings:
            return value
        if isinstance(value, str):
            for spelling in self._spellings:
                value = value.replace(spelling, REDACTED)
        elif isinstance(value, bytes):
            for spelling in self._spellings:
                value = value.replace(spelling.encode(), REDACTED.encode())
        elif isinstance(value, list):
            value = [self.redact(item) for item in value]
        elif isinstance(value, dict):
            value = {self.redact(name): self.redact(item) for name, item in value.items()}
        return value

    def success(self, result: Any) -> Report:
        try:
            report = Report(status="SUCCEEDED", result=result)
        except ValidationError:
            return result_not_kept("Its result is nested too deeply, or holds a number that is not finite.")
        # Searching the text is much quicker than walking a large result.
        if any(spelling in report.result for spelling in self._spellings):
            return Report(status="SUCCEEDED", result=self.redact(result))
        return report

    def failure(self, code: str, message: str) -> Report:
        return failure(code, self.redact(message))

    def report_for_status(self, status: int, body: bytes, retry_after: float | None) -> Report:
        """Return the failure for a 4xx status. Raises BackendError for a status that is no answer to the job."""
        reason = f"{urlsplit(self._config.address).hostname} answered {status}."
        if not 400 <= status < 500:
            raise error_for_status(status, reason)
        message = self.redact(f"The service answered {status}: {_error_text(status, body)}")
        if status == 429:
            raise RetryLater(reason, retry_after, for_caller=shorten(message, MAX_MESSAGE_CHARS))
        if status == 401:
            self._credentials.forget(self._config)
            if self._credentials.headers(self._config, self._deadline) != self.headers:
                raise RetryLater(f"{reason} Its secret has changed since it was cached.")
            # Only the owner can fix this, so it counts toward the alarm.
            trace.note(fault=True)
            logger.error("%s Check the service's `secret` and `header`.", reason)
        return failure(f"HTTP_{status}", message)


def failure(code: str, message: str) -> Report:
    return Report.model_validate({"status": "FAILED", "error": {"code": code, "message": message}})


def refusal(problem: Problem) -> Report:
    """Report input that was valid when its task was queued, and that cannot be sent now."""
    return failure(problem.code, str(problem))


def result_not_kept(reason: str) -> Report:
    return failure("RESULT_NOT_KEPT", join_sentences("The job ran.", reason, "Run it again only if that does no harm."))


def _error_text(status: int, body: bytes) -> str:
    """Return the body on one line. A web page is left out, since it comes from a proxy or a framework."""
    try:
        text = compact_json(decode_json(body))
    except ValueError:
        text = " ".join(body.decode(errors="replace").split())
    if text and not re.match(r"<!doctype html|<html", text, re.IGNORECASE):
        return text
    try:
        return HTTPStatus(status).phrase
    except ValueError:
        return "no message"

"""A backend's report on a job. It comes as the reply to a call, or as a callback."""

import json
import logging
import re
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, ValidationInfo, field_validator, model_validator
from pydantic_core import from_json

from frontdesk.capabilities.json_text import byte_size, checked_json
from frontdesk.models import Model
from frontdesk.operations import describe_validation_error
from frontdesk.problems import shorten
from frontdesk.suggestions import closest_name

MAX_REPORT_BYTES = 6 * 2**20  # A Lambda function cannot return more.
MAX_STATE_BYTES = 8_000
MAX_WAIT_SECONDS = 900  # SQS cannot delay a message for longer.
MAX_MESSAGE_CHARS = 1_000
MAX_CODE_CHARS = 64

DEFAULT_ERROR_CODE = "CAPABILITY_FAILED"
DEFAULT_ERROR_MESSAGE = "The capability failed."
NOT_IN_A_CODE = re.compile(r"[^\w.-]+")
LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")

# A report with one of these fields invalid cannot be acted on. Any other invalid field can be ignored.
ESSENTIAL_FIELDS = {
    "SUCCEEDED": {"result"},
    "FAILED": set(),
    "RUNNING": {"state", "pollAfterSeconds", "poll_after_seconds"},
    "BUSY": {"result"},  # A result suggests that the job ran after all, so it must not be sent again.
}
# Backends mistakenly return their result under these names, or under misspellings of them.
NAMES_FOR_A_RESULT = ["result", "output", "data", "body", "value", "response", "payload"]

logger = logging.getLogger(__name__)


class JobError(Model):
    """Why a job has no result. The caller reads both fields."""

    code: str = Field(DEFAULT_ERROR_CODE, min_length=1, max_length=MAX_CODE_CHARS)
    message: str


class Report(Model):
    model_config = ConfigDict(extra="forbid")

    status: Literal["SUCCEEDED", "FAILED", "RUNNING", "BUSY"]
    result: str = Field("null", description="Any JSON value, kept as text.")
    progress: float | None = Field(None, ge=0, le=1)
    message: str | None = None
    error: JobError | None = None
    poll_after_seconds: float | None = Field(None, allow_inf_nan=False)
    retry_after_seconds: float | None = Field(None, ge=0, allow_inf_nan=False)
    state: str | None = Field(None, description="Any JSON value, kept as text and handed back with each poll.")

    @field_validator("result", mode="before")
    @classmethod
    def _encode_result(cls, value: Any, info: ValidationInfo) -> str:
        if value is not None and info.data.get("status") != "SUCCEEDED":
            raise ValueError("goes with SUCCEEDED")
        return checked_json(value)

    @field_validator("message")
    @classmethod
    def _shorten_message(cls, message: str | None) -> str | None:
        if message is None:
            return None
        return shorten(message, MAX_MESSAGE_CHARS)

    @field_validator("error", mode="before")
    @classmethod
    def _read_error(cls, error: Any, info: ValidationInfo) -> JobError | None:
        if not error:
            return None
        if info.data.get("status") != "FAILED":
            raise ValueError("goes with FAILED")
        if not isinstance(error, dict):
            error = {"message": error}
        message = _as_text(error.get("message")) or info.data.get("message") or DEFAULT_ERROR_MESSAGE
        return JobError(code=_as_code(error.get("code")), message=shorten(message, MAX_MESSAGE_CHARS))

    @field_validator("state", mode="before")
    @classmethod
    def _encode_state(cls, value: Any) -> str | None:
        if value is None:
            return None
        text = checked_json(value)
        if byte_size(text) > MAX_STATE_BYTES:
            raise ValueError(f"is over {MAX_STATE_BYTES:,} bytes")
        return text

    @model_validator(mode="after")
    def _ensure_error(self) -> Self:
        if self.status == "FAILED" and self.error is None:
            self.error = JobError(message=self.message or DEFAULT_ERROR_MESSAGE)
        return self


class TrustedReport(Report):
    """A success that Frontdesk reports itself. Unlike a backend's report, it may have a service's headers."""

    headers: dict[str, str] | None = None

    @classmethod
    def of(cls, result: str, headers: dict[str, str] | None = None) -> "TrustedReport":
        """`result` is JSON text that is ours or has been checked, so it is not validated or encoded again."""
        return cls.model_construct(status="SUCCEEDED", result=result, headers=headers)


def headers_of(report: Report) -> dict[str, str] | None:
    if isinstance(report, TrustedReport):
        return report.headers
    return None


def decode_json(body: bytes) -> Any:
    """Return a backend's JSON. Raises ValueError."""
    try:
        return from_json(body)
    except ValueError:
        return _decode_with_broken_characters(body)


def decode_report(body: bytes) -> dict[str, Any]:
    """Return the fields of a report. Raises ValueError if the body is not a JSON object."""
    fields = decode_json(body)
    if not isinstance(fields, dict):
        raise ValueError("A report is a JSON object")
    return fields


def validate_leniently(fields: dict[str, Any]) -> Report:
    """Validate a report, ignoring invalid fields that do not change its meaning. Raises ValidationError.

    The job has already run, so rejecting the report for a minor mistake would lose its outcome.
    """
    try:
        return Report.model_validate(fields)
    except ValidationError as error:
        invalid = {str(detail["loc"][0]) for detail in error.errors()}
        if not _can_ignore(invalid, fields):
            raise
        logger.warning("Part of a backend's report was ignored. %s", describe_validation_error(error))
    return Report.model_validate({name: value for name, value in fields.items() if name not in invalid})


def _can_ignore(invalid: set[str], fields: dict[str, Any]) -> bool:
    if "status" in invalid or invalid & ESSENTIAL_FIELDS[fields["status"]]:
        return False
    if fields["status"] == "SUCCEEDED" and "result" not in fields:
        # Ignoring a misnamed result would tell the caller that the job's result is null.
        return not any(closest_name(name, NAMES_FOR_A_RESULT, cutoff=0.8) for name in invalid)
    return True


def _decode_with_broken_characters(body: bytes) -> Any:
    """Parse JSON in which a character was cut in half, as happens when a backend truncates text with an emoji."""
    try:
        value = json.loads(body.decode("utf-8-sig", errors="surrogateescape"))
        text, replaced = LONE_SURROGATE.subn("\N{REPLACEMENT CHARACTER}", json.dumps(value, ensure_ascii=False))
        if replaced:
            logger.warning("A backend's report had text that is not valid Unicode. It was replaced with U+FFFD.")
        return json.loads(text)
    except RecursionError as error:
        raise ValueError("The JSON is nested too deeply") from error


def _as_text(value: Any) -> str:
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return str(value)
    return ""


def _as_code(value: Any) -> str:
    """Return a valid code as it is, and turn other text into one: `Not Found` becomes `NOT_FOUND`."""
    code = _as_text(value)
    if NOT_IN_A_CODE.search(code):
        code = NOT_IN_A_CODE.sub("_", code.upper()).strip("_")
    return code[:MAX_CODE_CHARS] or DEFAULT_ERROR_CODE

"""The JSON that function and webhook backends receive and return. docs/backends.md describes it."""

from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json

from frontdesk.capabilities.executors.base import Call
from frontdesk.capabilities.executors.errors import OutcomeUnknown
from frontdesk.capabilities.reports import MAX_REPORT_BYTES, Report, decode_report, validate_leniently
from frontdesk.operations import describe_validation_error
from frontdesk.wording import timestamp

EVENT_VERSION = 1


def encode_event(call: Call, stack_name: str) -> bytes:
    event: dict[str, Any] = {
        "version": EVENT_VERSION,
        "stack": stack_name,
        "action": call.action,
        "capabilityKey": call.capability_key,
        "jobId": call.job_id,
        "caller": call.caller.model_dump(mode="json"),
    }
    if call.input is not None:
        event["input"] = call.input
    if call.task:
        event["task"] = {
            "taskId": call.job_id,
            "attempt": call.task.attempt,
            "deadline": timestamp(call.task.deadline),
            "callbackUrl": call.task.callback_url,
            "token": call.task.token,
            "assetIds": call.task.asset_ids,
            "state": call.task.state,
        }
    return to_json(event)


def decode_reply(body: bytes) -> Report:
    """Read a backend's reply as a report. Raises OutcomeUnknown if it is not one."""
    if len(body) > MAX_REPORT_BYTES:
        raise OutcomeUnknown(f"The reply is over {MAX_REPORT_BYTES:,} bytes.")
    # The errors are not chained, because they quote the reply and would carry it into the log.
    try:
        return validate_leniently(decode_report(body))
    except ValidationError as error:
        raise OutcomeUnknown(f"The reply is not a report. {describe_validation_error(error)}") from None
    except ValueError:
        raise OutcomeUnknown("The reply is not a report. It is not a JSON object.") from None

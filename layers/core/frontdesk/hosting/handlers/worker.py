"""The worker function. SQS invokes it to run a task, and a schedule invokes it every minute to run the sweep."""

import logging
import time
from functools import cache
from typing import Any

from frontdesk import trace
from frontdesk.gateway import background
from frontdesk.gateway.services import Services
from frontdesk.hosting import sam_local
from frontdesk.hosting.telemetry import log_as_json, record

logger = logging.getLogger("frontdesk.worker")


def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    started = time.perf_counter()
    messages = event.get("Records", [])
    facts = trace.begin(request_id=context.aws_request_id)
    try:
        if messages:
            trace.note(operation="run_task")
            seconds_left = context.get_remaining_time_in_millis() / 1000
            return background.work(_services(), event, seconds_left)
        trace.note(operation="sweep")
        background.sweep(_services())
        return {}
    except Exception:
        logger.exception("The worker failed")
        return {"batchItemFailures": [{"itemIdentifier": message["messageId"]} for message in messages]}
    finally:
        milliseconds = (time.perf_counter() - started) * 1000
        record(facts | {"ms": round(milliseconds, 2)})


@cache
def _services() -> Services:
    if sam_local.is_active():
        sam_local.use_sandbox()
    return Services.from_environment()


log_as_json("worker")

"""One JSON log line for each request. CloudWatch reads the metrics from that same line."""

import json
import logging
import os
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from traceback import format_tb

from frontdesk import trace

MAX_QUERY_CHARS = 200
# Only these modules' error messages are logged. Others may quote a user's data, so they get a type and a traceback.
MODULES_WITH_SAFE_MESSAGES = ("botocore.", "frontdesk.")
# Any other attribute of a log record was passed as `extra`.
STANDARD_ATTRIBUTES = frozenset(vars(logging.makeLogRecord({})))

# It escapes all but ASCII, so that no text, not even a lone surrogate, can make a line unprintable.
_ENCODER = json.JSONEncoder(separators=(",", ":"), default=str)

logger = logging.getLogger("frontdesk")
_constant_fields: dict[str, str] = {}


def log_as_json(function: str) -> None:
    """Set up Frontdesk's own loggers and no others, since botocore's debug output holds payloads and signatures."""
    _constant_fields["function"] = function
    logger.handlers = [_JsonLineHandler()]
    logger.propagate = False  # Lambda's own handler would print each line again.
    logger.setLevel(logging.INFO)


def record(facts: trace.Facts) -> None:
    fields = facts | _metrics(facts)
    query = fields.pop("query", None)
    if query is not None and os.environ.get("QUERY_LOGGING") == "on":
        fields["query"] = str(query)[:MAX_QUERY_CHARS]
    _write_line("INFO", "Finished", fields)


def _metrics(facts: trace.Facts) -> dict[str, object]:
    """Return the fields of a log line in CloudWatch's embedded metric format."""
    counts = {}
    if facts.get("fault"):
        counts["Faults"] = [1.0]
    elif "error" in facts or "rpc_error" in facts:
        counts["Refusals"] = [1.0]
    if "hits" in facts:
        counts["EmptySearches"] = [float(facts["hits"] == 0)]

    metrics = [{"Name": "Latency", "Unit": "Milliseconds"}]
    metrics += [{"Name": name, "Unit": "Count"} for name in counts]
    dimensions = [["stack"]]
    if facts.get("operation"):
        # An operation is always one of our own names, so a caller cannot add billed metrics.
        dimensions.append(["stack", "operation"])
    directive = {"Namespace": "Frontdesk", "Dimensions": dimensions, "Metrics": metrics}
    return {
        "_aws": {"Timestamp": int(time.time() * 1000), "CloudWatchMetrics": [directive]},
        "stack": os.environ["STACK_NAME"],
        "Latency": [float(facts.get("ms", 0))],
        **counts,
    }


def _write_line(level: str, message: str, fields: Mapping[str, object]) -> None:
    line = {
        "level": level,
        "message": message,
        "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "request_id": trace.request_id(),
        **_constant_fields,
        **fields,
    }
    with suppress(OSError):  # The request's work is done, so its caller must get the reply even if the line is lost.
        sys.stdout.write(_ENCODER.encode(line) + "\n")
        sys.stdout.flush()


class _JsonLineHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        fields = {name: value for name, value in vars(record).items() if name not in STANDARD_ATTRIBUTES}
        if record.levelno >= logging.ERROR:
            trace.note(fault=True)
        if record.exc_info and record.exc_info[1]:
            error = record.exc_info[1]
            fields["exception"] = _describe(error)
            fields["exception_name"] = type(error).__name__
        _write_line(record.levelname, record.getMessage(), fields)


def _describe(error: BaseException) -> str:
    name = f"{type(error).__module__}.{type(error).__name__}"
    description = "".join(format_tb(error.__traceback__)) + name
    if name.startswith(MODULES_WITH_SAFE_MESSAGES) or isinstance(error, OSError | ImportError):
        description += f": {error}"
    if error.__cause__:
        return f"{_describe(error.__cause__)}\nwhich caused\n{description}"
    return description

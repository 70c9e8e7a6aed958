"""One JSON log line for each request. CloudWatch reads the metrics from that same line."""

import json
import logging
import os
import sys
import time
from datetime import UTC, datetime
from traceback import format_tb

from frontdesk import trace

MAX_QUERY_CHARS = 200
# Only these modules' error messages are logged. Others may quote a user's data, so they get a type and a traceback.
MODULES_WITH_SAFE_MESSAGES = ("botocore.", "frontdesk.")
# Any other attribute of a log record was passed as `extra`.
STANDARD_ATTRIBUTES = frozenset(vars(logging.makeLogRecord({})))

logger = logging.getLogger("frontdesk")


def log_as_json(function: str) -> None:
    """Set up Frontdesk's own loggers and no others, since botocore's debug output holds payloads and signatures."""
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(_JsonFormatter(function))
    logger.handlers = [handler]
    logger.propagate = False  # Lambda's own handler would print each line again.
    logger.setLevel(logging.INFO)


def record(facts: trace.Facts) -> None:
    fields = facts | _metrics(facts)
    query = fields.pop("query", None)
    if query is not None and os.environ.get("QUERY_LOGGING") == "on":
        fields["query"] = str(query)[:MAX_QUERY_CHARS]
    logger.info("Finished", extra=fields)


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


class _JsonFormatter(logging.Formatter):
    def __init__(self, function: str) -> None:
        super().__init__()
        self._function = function
        self._encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str)

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "level": record.levelname,
            "message": record.getMessage(),
            "timestamp": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "function": self._function,
            "request_id": trace.request_id(),
        }
        line |= {name: value for name, value in vars(record).items() if name not in STANDARD_ATTRIBUTES}
        if record.levelno >= logging.ERROR:
            trace.note(fault=True)
        if record.exc_info and record.exc_info[1]:
            error = record.exc_info[1]
            line["exception"] = _describe(error)
            line["exception_name"] = type(error).__name__
        return self._encoder.encode(line)


def _describe(error: BaseException) -> str:
    name = f"{type(error).__module__}.{type(error).__name__}"
    description = "".join(format_tb(error.__traceback__)) + name
    if name.startswith(MODULES_WITH_SAFE_MESSAGES) or isinstance(error, OSError | ImportError):
        description += f": {error}"
    if error.__cause__:
        return f"{_describe(error.__cause__)}\nwhich caused\n{description}"
    return description

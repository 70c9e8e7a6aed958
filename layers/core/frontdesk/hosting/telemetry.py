"""One JSON log line for each request. CloudWatch reads the metrics from that same line."""

import logging
import os
import sys
import time
from functools import cache
from traceback import format_tb
from typing import Any

from aws_lambda_powertools.logging.formatter import LambdaPowertoolsFormatter
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

from frontdesk import trace

MAX_QUERY_CHARS = 200
# Only these modules' error messages are logged. Others may quote a user's data, so they get a type and a traceback.
MODULES_WITH_SAFE_MESSAGES = ("botocore.", "frontdesk.")

logger = logging.getLogger("frontdesk")


def log_as_json(function: str) -> None:
    """Set up Frontdesk's own loggers and no others, since botocore's debug output holds payloads and signatures."""
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(
        _Formatter(location=None, utc=True, use_rfc3339=True, serialize_stacktrace=False, function=function)
    )
    logger.handlers = [handler]
    logger.propagate = False  # Lambda's own handler would print each line again.
    logger.setLevel(logging.INFO)


def record(facts: trace.Facts) -> None:
    line = {name: value for name, value in facts.items() if name != "query"}
    if "query" in facts and os.environ.get("QUERY_LOGGING") == "on":
        line["query"] = str(facts["query"])[:MAX_QUERY_CHARS]
    logger.info("Finished", extra={**line, **_metrics(facts)})


def _metrics(facts: trace.Facts) -> dict[str, object]:
    """Return the fields of a log line in CloudWatch's embedded metric format."""
    values = {"Latency": [float(facts.get("ms", 0))]}
    if facts.get("fault"):
        values["Faults"] = [1.0]
    elif "error" in facts or "rpc_error" in facts:
        values["Refusals"] = [1.0]
    if "hits" in facts:
        values["EmptySearches"] = [float(facts["hits"] == 0)]
    # An operation is always one of our own names, so a caller cannot add billed metrics.
    declaration = _declare_metrics(os.environ["STACK_NAME"], str(facts.get("operation", "")), tuple(values))
    metadata = declaration["_aws"] | {"Timestamp": int(time.time() * 1000)}
    return {**declaration, **values, "_aws": metadata}


@cache
def _declare_metrics(stack: str, operation: str, names: tuple[str, ...]) -> dict[str, Any]:
    """The library is slow for what a request may spend, so each kind of line is declared only once."""
    metrics = EphemeralMetrics(namespace="Frontdesk")
    metrics.add_dimension("stack", stack)
    if operation:
        metrics.add_dimensions(stack=stack, operation=operation)
    for name in names:
        metrics.add_metric(name, MetricUnit.Milliseconds if name == "Latency" else MetricUnit.Count, 0)
    return dict(metrics.serialize_metric_set())


class _Formatter(LambdaPowertoolsFormatter):
    def format(self, record: logging.LogRecord) -> str:
        record.request_id = trace.request_id()
        if record.levelno >= logging.ERROR:
            trace.note(fault=True)
        if record.exc_info and record.exc_info[1]:
            error = record.exc_info[1]
            record.exception = _describe(error)
            record.exception_name = type(error).__name__
            record.exc_info = None
        return super().format(record)


def _describe(error: BaseException) -> str:
    name = f"{type(error).__module__}.{type(error).__name__}"
    description = "".join(format_tb(error.__traceback__)) + name
    if name.startswith(MODULES_WITH_SAFE_MESSAGES) or isinstance(error, OSError | ImportError):
        description += f": {error}"
    if error.__cause__:
        return f"{_describe(error.__cause__)}\nwhich caused\n{description}"
    return description

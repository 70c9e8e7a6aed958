"""Calling DynamoDB, with retries, and turning its errors into ours."""

import logging
import random
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from frontdesk.problems import StorageUnavailable
from frontdesk.tables.items import Item, decode_item

# DynamoDB answers in milliseconds, so it is better to send a slow call again than to wait. Three tries end well inside
# API Gateway's 30 s.
CLIENT_CONFIG: dict[str, Any] = {"connect_timeout": 1, "read_timeout": 2}

# With these errors nothing was written and the next try may succeed, but botocore does not retry them.
CONFLICT_CODES = frozenset({"TransactionConflictException", "TransactionConflict"})
THROTTLING_CODES = frozenset({"ThrottlingError", "ProvisionedThroughputExceeded"})

PAUSES_SECONDS = (0.025, 0.05, 0.1, 0.2, 0.4)
# Transactions on one item cancel each other, so a burst of them needs longer to get through. These add up to 8 s.
CONFLICT_PAUSES_SECONDS = PAUSES_SECONDS + (0.4,) * 18

logger = logging.getLogger(__name__)


class ConditionFailed(Exception):
    """A write's condition was false. `item` is the stored item, and `index` is the write's position in a transaction.

    botocore sends a write again if its answer is lost, so `item` can be the result of this very write.
    """

    def __init__(self, item: Item | None, index: int = 0) -> None:
        super().__init__(f"The condition of write {index} failed")
        self.item = item
        self.index = index


def call(method: Callable[..., Any], /, **request: Any) -> Any:
    """Call a method of the DynamoDB client. A failure is raised as ConditionFailed or StorageUnavailable."""
    throttled_attempts = 0
    for _ in backoff_attempts(CONFLICT_PAUSES_SECONDS):
        try:
            return method(**request)
        except ClientError as error:
            _raise_unless_retryable(error)
            if CONFLICT_CODES.isdisjoint(_error_codes(error)):
                throttled_attempts += 1
            if throttled_attempts > len(PAUSES_SECONDS):
                raise StorageUnavailable("throttling") from error
        except BotoCoreError as error:
            logger.warning("DynamoDB gave no answer: %s", error)
            raise StorageUnavailable(type(error).__name__) from error
    raise StorageUnavailable("contention")


def paged_items(method: Callable[..., Any], /, **request: Any) -> Iterator[Item]:
    """Yield the items of a query or a scan, in DynamoDB's own form. Each page is read only when it is needed."""
    while True:
        reply = call(method, **request)
        yield from reply["Items"]
        if not reply.get("LastEvaluatedKey"):
            return
        request["ExclusiveStartKey"] = reply["LastEvaluatedKey"]


def backoff_attempts(pauses: Iterable[float] = PAUSES_SECONDS) -> Iterator[None]:
    """Yield at once, and then after each pause, with jitter. The default pauses add up to under a second."""
    yield
    for pause in pauses:
        time.sleep(random.uniform(pause / 2, pause))
        yield


def _raise_unless_retryable(error: ClientError) -> None:
    response: Any = error.response
    code = response["Error"].get("Code", "")
    if code == "ConditionalCheckFailedException":
        raise ConditionFailed(decode_item(response.get("Item"))) from error
    for index, reason in enumerate(response.get("CancellationReasons", [])):
        if reason.get("Code") == "ConditionalCheckFailed":
            raise ConditionFailed(decode_item(reason.get("Item")), index) from error
    if _error_codes(error).isdisjoint(CONFLICT_CODES | THROTTLING_CODES):
        logger.warning("DynamoDB refused a call: %s", error)
        raise StorageUnavailable(code) from error


def _error_codes(error: ClientError) -> set[str]:
    """Return the error's code and, for a cancelled transaction, the code of each of its writes."""
    response: Any = error.response
    reasons = response.get("CancellationReasons", [])
    return {reason.get("Code", "") for reason in [response["Error"], *reasons]}

"""One call to DynamoDB, and what its failures mean."""

import logging
import random
import time
from collections.abc import Callable, Iterator
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from frontdesk.problems import StorageUnavailable
from frontdesk.tables.items import Item, decode_item

# DynamoDB answers in milliseconds, so a slow call is better sent again. Three tries end well inside the API's 30 s.
# It also checks each request itself, and botocore's check is a tenth of a call's CPU time.
CLIENT_CONFIG: dict[str, Any] = {"connect_timeout": 1, "read_timeout": 2, "parameter_validation": False}
PAUSES_SECONDS = (0.025, 0.05, 0.1, 0.2, 0.4)
# botocore retries none of these, though nothing was written and the next try may well pass.
PASSING_FAULTS = frozenset(
    {"TransactionConflictException", "TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"}
)

logger = logging.getLogger(__name__)


class ConditionFailed(Exception):
    """`item` is what was there instead, and `index` the first write of a transaction whose condition failed.

    botocore sends a write again when its answer is lost, so `item` can be this very write's own result.
    """

    def __init__(self, item: Item | None, index: int = 0) -> None:
        super().__init__(f"The condition of write {index} failed")
        self.item = item
        self.index = index


def call(method: Callable[..., Any], /, **request: Any) -> Any:
    for _ in backoff_attempts():
        try:
            return method(**request)
        except ClientError as error:
            _raise_unless_passing(error)
        except BotoCoreError as error:
            logger.warning("DynamoDB gave no answer: %s", error)
            raise StorageUnavailable(type(error).__name__) from error
    raise StorageUnavailable("contention")


def backoff_attempts() -> Iterator[None]:
    """Yields at once, then after each of a few growing pauses that come to under a second."""
    yield
    for pause in PAUSES_SECONDS:
        time.sleep(random.uniform(pause / 2, pause))
        yield


def _raise_unless_passing(error: ClientError) -> None:
    response: Any = error.response
    code = response["Error"].get("Code", "")
    if code == "ConditionalCheckFailedException":
        raise ConditionFailed(decode_item(response.get("Item"))) from error
    reasons = response.get("CancellationReasons", [])
    for index, reason in enumerate(reasons):
        if reason.get("Code") == "ConditionalCheckFailed":
            raise ConditionFailed(decode_item(reason.get("Item")), index) from error
    if PASSING_FAULTS.isdisjoint([code, *(reason.get("Code") for reason in reasons)]):
        logger.warning("DynamoDB refused a call: %s", error)
        raise StorageUnavailable(code) from error

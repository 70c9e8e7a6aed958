"""The loop behind the sweep, which runs every minute and settles the items that are overdue."""

import logging
import time
from collections.abc import Callable

from frontdesk.tables.items import PrimaryKey
from frontdesk.tables.table import Table

# Tasks and uploads each get this long, so that one sweep ends before the next one starts.
MAX_SWEEP_SECONDS = 25

logger = logging.getLogger(__name__)


def sweep_due_items(table: Table, due_partition: str, settle: Callable[[PrimaryKey], None]) -> None:
    """Call `settle` for each item that is due, oldest first. What is left over stays due for the next sweep."""
    stop_at = time.monotonic() + MAX_SWEEP_SECONDS
    for key in table.due(due_partition):
        try:
            settle(key)
        except Exception:
            # One bad item must not hold up those behind it.
            logger.exception("The sweep could not settle %s %s", key.pk, key.sk)
        if time.monotonic() > stop_at:
            logger.warning("The sweep ran out of time for items of the kind %r", due_partition)
            return

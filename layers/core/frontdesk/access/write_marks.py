"""Adding to a shared counter exactly once, although a write is sent again if its reply is lost.

Each thread keeps a mark on the item: the time of its last write there, in milliseconds. A write is conditional on
raising that mark, so its repetition changes nothing, whatever other threads have written in between.
"""

import os
import threading
import time
from dataclasses import replace

from frontdesk.tables import ConditionFailed, Item, Table, Update, when

MARK_PREFIX = "mark_"
# No request lasts longer than this, so an older mark has no write left to refuse.
MARK_MILLISECONDS = 35_000
# Removing marks takes a write, so it waits until there are this many. With fewer, the item is still under 1 KB.
MIN_REMOVED = 25
MAX_REMOVED = 100  # DynamoDB limits the length of an expression.


class _ThreadMark(threading.local):
    def __init__(self) -> None:
        self.renew()

    def renew(self) -> None:
        self.name = MARK_PREFIX + os.urandom(5).hex()
        self.value = 0


_mark = _ThreadMark()
os.register_at_fork(after_in_child=_mark.renew)  # A child must not share its parent's mark.


def update_once(table: Table, update: Update) -> Item:
    """Return the item as it is after the update. Raises ConditionFailed if the update's own condition is false.

    That condition must have no OR outside parentheses.
    """
    _mark.value = max(_mark.value + 1, _now())
    is_new = f"attribute_not_exists(#{_mark.name}) OR #{_mark.name} < :mark"
    condition = when(is_new, mark=_mark.value)
    if update.condition:
        # DynamoDB refuses redundant parentheses, so the update's own condition gets none.
        condition = when(f"({is_new}) AND {update.condition.expression}", mark=_mark.value, **update.condition.values)
    try:
        return table.update(replace(update, changes={**update.changes, _mark.name: _mark.value}, condition=condition))
    except ConditionFailed as failed:
        if failed.item and failed.item.get(_mark.name) == _mark.value:
            return failed.item
        raise


def marks_to_remove(item: Item) -> list[str]:
    oldest_needed = _now() - MARK_MILLISECONDS
    old = [name for name, value in item.items() if name.startswith(MARK_PREFIX) and value < oldest_needed]
    if len(old) < MIN_REMOVED:
        return []
    return old[:MAX_REMOVED]


def _now() -> int:
    return int(time.time() * 1000)

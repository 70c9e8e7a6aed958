"""A task's item in the work table."""

import math
import os

from frontdesk.capabilities.tasks.task import TASK_ID, Task
from frontdesk.tables import Item, PrimaryKey, Table

KEY_PREFIX = "task#"
DUE_PARTITION = "task"


def task_key(task_id: str) -> PrimaryKey:
    """The key holds only the id's slot, so an item must also be checked for the whole id."""
    slot = TASK_ID.sub(r"\g<slot>", task_id)
    return PrimaryKey(KEY_PREFIX + slot, "task")


def task_to_item(task: Task) -> Item:
    """Each call gives a new `revision`, by which a later write can tell that the item has not changed."""
    item = task_key(task.id)._asdict() | {"id": task.id, "revision": os.urandom(8).hex(), "task": task.to_json()}
    if task.due_at is None:
        return item | {"ttl": math.ceil(task.expires_at)}
    return item | {"duePk": DUE_PARTITION, "dueAt": math.ceil(task.due_at)}


def read_tasks(table: Table, task_ids: list[str]) -> list[Task]:
    """Return those of the tasks that still exist, in the order of their ids."""
    items = {item["id"]: item for item in table.get_many(map(task_key, task_ids)).values()}
    return [task_from_item(items[task_id]) for task_id in task_ids if task_id in items]


def task_from_item(item: Item) -> Task:
    return Task.model_validate_json(item["task"])

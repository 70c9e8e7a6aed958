"""A thin layer over DynamoDB that takes and returns plain dicts. Every table has the string keys `pk` and `sk`."""

from frontdesk.tables.calls import CLIENT_CONFIG, ConditionFailed
from frontdesk.tables.items import Item, PrimaryKey
from frontdesk.tables.table import ItemPage, Location, Table, get_together, make_cursor, read_cursor
from frontdesk.tables.writes import ABSENT, PRESENT, Condition, Delete, Put, Update, Write, when

__all__ = [
    "ABSENT",
    "CLIENT_CONFIG",
    "PRESENT",
    "Condition",
    "ConditionFailed",
    "Delete",
    "Item",
    "ItemPage",
    "Location",
    "PrimaryKey",
    "Put",
    "Table",
    "Update",
    "Write",
    "get_together",
    "make_cursor",
    "read_cursor",
    "when",
]

"""Reading and writing a table. Nothing scans, and every read but that of the `due` index is strongly consistent."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from frontdesk.paging import InvalidCursor, decode_cursor, encode_cursor
from frontdesk.problems import StorageUnavailable
from frontdesk.tables.calls import PAUSES_SECONDS, backoff_attempts, call, paged_items
from frontdesk.tables.items import Item, PrimaryKey, decode_item, encode
from frontdesk.tables.writes import Condition, Delete, Put, Update, Write

MAX_BATCH_KEYS = 100
DUE_INDEX = "due"


class ItemPage(NamedTuple):
    items: list[Item]
    cursor: str | None  # This is None on the last page.


@dataclass(frozen=True, eq=False)
class Table:
    """An item past its `ttl` reads as absent. A write can raise ConditionFailed, and any call StorageUnavailable."""

    client: Any
    name: str

    def get(self, key: PrimaryKey) -> Item | None:
        if not key.fits:
            return None
        reply = call(self.client.get_item, TableName=self.name, Key=key.encode(), ConsistentRead=True)
        return decode_item(reply.get("Item"))

    def get_many(self, keys: Iterable[PrimaryKey]) -> dict[PrimaryKey, Item]:
        """Return the items that exist, in the order of their keys."""
        wanted = [key for key in dict.fromkeys(keys) if key.fits]
        found: list[Item | None] = []
        for start in range(0, len(wanted), MAX_BATCH_KEYS):
            found += get_together([(self, key) for key in wanted[start : start + MAX_BATCH_KEYS]])
        return {key: item for key, item in zip(wanted, found, strict=True) if item}

    def put(self, item: Item, condition: Condition | None = None) -> None:
        call(self.client.put_item, TableName=self.name, **Put(item, condition).request())

    def update(self, update: Update) -> Item:
        """Return the item as it is after the update."""
        reply = call(self.client.update_item, TableName=self.name, ReturnValues="ALL_NEW", **update.request())
        return decode_item(reply["Attributes"]) or {}

    def delete(self, key: PrimaryKey, condition: Condition | None = None) -> Item | None:
        """Return the item that was deleted, if there was one."""
        request = Delete(key, condition).request()
        reply = call(self.client.delete_item, TableName=self.name, ReturnValues="ALL_OLD", **request)
        return decode_item(reply.get("Attributes"))

    def transact(self, *writes: Write | tuple["Table", Write]) -> None:
        """Make all of the writes or none: at most 100, each to a different item.

        A pair of a table and a write goes to that table instead of this one.
        """
        requests = []
        for write in writes:
            table = self
            if isinstance(write, tuple):
                table, write = write
            requests.append({write.action: {"TableName": table.name} | write.request()})
        call(self.client.transact_write_items, TransactItems=requests)

    def each(
        self, pk: str, prefix: str = "", *, backwards: bool = False, after: str | None = None, batch: int | None = None
    ) -> Iterator[Item]:
        """Yield the items of a partition whose sort key starts with `prefix`, starting past the sort key `after`.

        Each call to DynamoDB reads `batch` items, or 1 MB if there is no `batch`.
        """
        if not PrimaryKey(pk, prefix or "-").fits:  # A prefix may be empty, but a sort key may not.
            return
        request: Item = {
            "KeyConditionExpression": "pk = :pk",
            "ExpressionAttributeValues": {":pk": encode(pk)},
            "ScanIndexForward": not backwards,
            "ConsistentRead": True,
        }
        if prefix:
            request["KeyConditionExpression"] += " AND begins_with(sk, :prefix)"
            request["ExpressionAttributeValues"][":prefix"] = encode(prefix)
        if batch:
            request["Limit"] = batch
        if after:
            request["ExclusiveStartKey"] = PrimaryKey(pk, after).encode()
        for stored in self._query(request):
            item = decode_item(stored)
            if item:
                yield item

    def page(
        self, pk: str, prefix: str = "", *, limit: int, cursor: str | None = None, backwards: bool = False
    ) -> ItemPage:
        after = read_cursor(pk, prefix, cursor) if cursor else None
        # Reading one item more than the limit shows whether there is a next page.
        matching = self.each(pk, prefix, backwards=backwards, after=after, batch=limit + 1)
        items = list(islice(matching, limit + 1))
        if len(items) <= limit:
            return ItemPage(items, None)
        items.pop()
        return ItemPage(items, make_cursor(pk, prefix, items[-1]["sk"]))

    def due(self, due_pk: str) -> Iterator[PrimaryKey]:
        """Yield the keys of items whose `dueAt` has come, oldest first. The index lags, so read each item again."""
        request = {
            "IndexName": DUE_INDEX,
            "KeyConditionExpression": "duePk = :pk AND dueAt <= :now",
            "ExpressionAttributeValues": {":pk": encode(due_pk), ":now": encode(int(time.time()))},
        }
        return (PrimaryKey(stored["pk"]["S"], stored["sk"]["S"]) for stored in self._query(request))

    def _query(self, request: Item) -> Iterator[Item]:
        return paged_items(self.client.query, TableName=self.name, **request)


# A location says which table an item is in, and under which key.
Location = tuple[Table, PrimaryKey]


def get_together(locations: Sequence[Location]) -> list[Item | None]:
    """Read up to 100 different items, from any tables, in one round trip. A missing item is None."""
    client = locations[0][0].client
    unread: dict[str, list[Item]] = {}
    for table, key in locations:
        unread.setdefault(table.name, []).append(key.encode())

    found: dict[tuple[str, str, str], Item] = {}
    while True:
        responses, unread = _get_batch(client, unread)
        for table_name, items in responses.items():
            for stored in items:
                found[table_name, stored["pk"]["S"], stored["sk"]["S"]] = stored
        # DynamoDB leaves keys unread if it throttles a batch, or past 1 MB from one partition. They are not absent.
        if not unread:
            break
        time.sleep(PAUSES_SECONDS[0])
    return [decode_item(found.get((table.name, key.pk, key.sk))) for table, key in locations]


def _get_batch(client: Any, keys_by_table: dict[str, list[Item]]) -> tuple[Item, dict[str, list[Item]]]:
    """Call BatchGetItem until it reads at least one key. Return its items and the unread keys, both by table name."""
    request = {name: {"Keys": keys, "ConsistentRead": True} for name, keys in keys_by_table.items()}
    key_count = sum(map(len, keys_by_table.values()))
    for _ in backoff_attempts():
        reply = call(client.batch_get_item, RequestItems=request)
        unprocessed = reply.get("UnprocessedKeys", {})
        unread = {name: part["Keys"] for name, part in unprocessed.items() if part["Keys"]}
        if sum(map(len, unread.values())) < key_count:
            return reply["Responses"], unread
    raise StorageUnavailable("throttling")


def make_cursor(pk: str, prefix: str, sk: str) -> str:
    """Return a cursor for the items after `sk`. It omits the prefix, so that a forged one cannot leave the list."""
    return encode_cursor(f"{pk}\n{prefix}", sk.removeprefix(prefix))


def read_cursor(pk: str, prefix: str, cursor: str) -> str:
    """Return the sort key that `make_cursor` was given, or raise InvalidCursor."""
    sk = prefix + decode_cursor(f"{pk}\n{prefix}", cursor)
    if not PrimaryKey(pk, sk).fits:
        raise InvalidCursor
    return sk

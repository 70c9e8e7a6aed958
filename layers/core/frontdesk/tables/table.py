"""Reads, which are all consistent and never scan, and writes."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from frontdesk.paging import InvalidCursor, decode_cursor, encode_cursor
from frontdesk.problems import StorageUnavailable
from frontdesk.tables.calls import PAUSES_SECONDS, backoff_attempts, call
from frontdesk.tables.items import Item, PrimaryKey, decode_item, encode
from frontdesk.tables.writes import Condition, Delete, Put, Update, Write

MAX_BATCH_KEYS = 100
DUE_INDEX = "due"


class ItemPage(NamedTuple):
    items: list[Item]
    cursor: str | None  # None on the last page


@dataclass(frozen=True)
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
        """The items that exist, in the order of their keys."""
        wanted = [key for key in dict.fromkeys(keys) if key.fits]
        found: list[Item | None] = []
        for start in range(0, len(wanted), MAX_BATCH_KEYS):
            found += get_together([(self, key) for key in wanted[start : start + MAX_BATCH_KEYS]])
        return {key: item for key, item in zip(wanted, found, strict=True) if item}

    def put(self, item: Item, condition: Condition | None = None) -> None:
        call(self.client.put_item, TableName=self.name, **Put(item, condition).request())

    def update(self, update: Update) -> Item:
        """The item as it now is."""
        reply = call(self.client.update_item, TableName=self.name, ReturnValues="ALL_NEW", **update.request())
        return decode_item(reply["Attributes"]) or {}

    def delete(self, key: PrimaryKey, condition: Condition | None = None) -> Item | None:
        """The item as it was."""
        request = Delete(key, condition).request()
        reply = call(self.client.delete_item, TableName=self.name, ReturnValues="ALL_OLD", **request)
        return decode_item(reply.get("Attributes"))

    def transact(self, *writes: Write | tuple["Table", Write]) -> None:
        """All or nothing: at most 100 writes, each to a different item. A pair writes to another table."""
        placed = [write if isinstance(write, tuple) else (self, write) for write in writes]
        requests = [{write.action: {"TableName": table.name} | write.request()} for table, write in placed]
        call(self.client.transact_write_items, TransactItems=requests)

    def each(
        self, pk: str, prefix: str = "", *, backwards: bool = False, after: str | None = None, batch: int | None = None
    ) -> Iterator[Item]:
        """The items of a partition whose sort key starts with `prefix`, read `batch` (or 1 MB) at a time."""
        if not PrimaryKey(pk, prefix or "-").fits:
            return
        request: Item = {
            "KeyConditionExpression": "pk = :pk AND begins_with(sk, :prefix)" if prefix else "pk = :pk",
            "ExpressionAttributeValues": {":pk": encode(pk)} | ({":prefix": encode(prefix)} if prefix else {}),
            "ScanIndexForward": not backwards,
            "ConsistentRead": True,
        }
        if batch:
            request["Limit"] = batch
        if after:
            request["ExclusiveStartKey"] = PrimaryKey(pk, after).encode()
        yield from filter(None, map(decode_item, self._query(request)))

    def page(
        self, pk: str, prefix: str = "", *, limit: int, cursor: str | None = None, backwards: bool = False
    ) -> ItemPage:
        after = read_cursor(pk, prefix, cursor) if cursor else None
        # One more than asked for tells whether there is a next page.
        items = list(islice(self.each(pk, prefix, backwards=backwards, after=after, batch=limit + 1), limit + 1))
        return ItemPage(items[:limit], make_cursor(pk, prefix, items[limit - 1]["sk"]) if len(items) > limit else None)

    def due(self, due_pk: str) -> Iterator[PrimaryKey]:
        """Keys whose `dueAt` has come, oldest first. The index lags, so read each item again before acting."""
        request = {
            "IndexName": DUE_INDEX,
            "KeyConditionExpression": "duePk = :pk AND dueAt <= :now",
            "ExpressionAttributeValues": {":pk": encode(due_pk), ":now": encode(int(time.time()))},
        }
        return (PrimaryKey(stored["pk"]["S"], stored["sk"]["S"]) for stored in self._query(request))

    def _query(self, request: Item) -> Iterator[Item]:
        while True:
            reply = call(self.client.query, TableName=self.name, **request)
            yield from reply["Items"]
            if not reply.get("LastEvaluatedKey"):
                return
            request = request | {"ExclusiveStartKey": reply["LastEvaluatedKey"]}


def get_together(places: Sequence[tuple[Table, PrimaryKey]]) -> list[Item | None]:
    """Up to 100 different items, from any tables, in one round trip."""
    unread: Item = {}
    for table, key in places:
        unread.setdefault(table.name, {"Keys": [], "ConsistentRead": True})["Keys"].append(key.encode())
    found: dict[tuple[str, str, str], Item] = {}
    # A batch succeeds with keys unread when it is throttled, or past 1 MB from one partition. Those are not absent.
    while unread := _read_some(places[0][0].client, unread, found):
        time.sleep(PAUSES_SECONDS[0])
    return [decode_item(found.get((table.name, *key))) for table, key in places]


def _read_some(client: Any, wanted: Item, found: dict[tuple[str, str, str], Item]) -> Item:
    """Adds to `found`, and returns the request for what is left, which is less than before."""
    for _ in backoff_attempts():
        reply = call(client.batch_get_item, RequestItems=wanted)
        for name, items in reply["Responses"].items():
            found |= {(name, stored["pk"]["S"], stored["sk"]["S"]): stored for stored in items}
        left = {name: rest["Keys"] for name, rest in reply.get("UnprocessedKeys", {}).items() if rest["Keys"]}
        if sum(map(len, left.values())) < sum(len(part["Keys"]) for part in wanted.values()):
            return {name: {"Keys": keys, "ConsistentRead": True} for name, keys in left.items()}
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

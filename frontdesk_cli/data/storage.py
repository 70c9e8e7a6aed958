"""Reading and changing tables and buckets in bulk. Only the owner's credentials may do this."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from frontdesk.problems import StorageUnavailable
from frontdesk.tables import Item, PrimaryKey, Table
from frontdesk.tables.calls import CONFLICT_PAUSES_SECONDS, backoff_attempts, call
from frontdesk.tables.items import decode

MAX_BATCH_WRITES = 25


class ObjectVersion(NamedTuple):
    key: str
    version_id: str
    is_latest: bool
    is_delete_marker: bool

    @property
    def read_parameters(self) -> dict[str, str]:
        """Reading a version by its id needs a permission of its own, so only an old one is read that way."""
        if self.is_latest:
            return {"Key": self.key}
        return {"Key": self.key, "VersionId": self.version_id}


def stored_items(table: Table, partition: str | None = None) -> Iterator[Item]:
    """Yield a table's items, or one partition's, in DynamoDB's own form. Those that have expired are included."""
    operation = "scan"
    request: Item = {"TableName": table.name, "ConsistentRead": True}
    if partition:
        operation = "query"
        request |= {"KeyConditionExpression": "pk = :pk", "ExpressionAttributeValues": {":pk": {"S": partition}}}
    for page in table.client.get_paginator(operation).paginate(**request):
        yield from page["Items"]


def plain(stored: Item) -> Item:
    return {name: decode(value) for name, value in stored.items()}


def put_items(table: Table, items: Iterable[Item]) -> int:
    """Write items that are in DynamoDB's own form, and return how many there were."""
    return _write_in_batches(table, ({"PutRequest": {"Item": item}} for item in items))


def delete_items(table: Table, items: Iterable[Item]) -> int:
    keys = (PrimaryKey(item["pk"], item["sk"]) for item in items)
    return _write_in_batches(table, ({"DeleteRequest": {"Key": key.encode()}} for key in keys))


def object_versions(s3: Any, bucket: str) -> Iterator[ObjectVersion]:
    """Yield every version of every object. A bucket without versioning has one for each."""
    for page in s3.get_paginator("list_object_versions").paginate(Bucket=bucket):
        for entry in page.get("Versions", []):
            yield ObjectVersion(entry["Key"], entry["VersionId"], entry["IsLatest"], is_delete_marker=False)
        for entry in page.get("DeleteMarkers", []):
            yield ObjectVersion(entry["Key"], entry["VersionId"], entry["IsLatest"], is_delete_marker=True)


def _write_in_batches(table: Table, writes: Iterator[Item]) -> int:
    count = 0
    while True:
        batch = list(islice(writes, MAX_BATCH_WRITES))
        if not batch:
            return count
        _write_batch(table, batch)
        count += len(batch)


def _write_batch(table: Table, writes: list[Item]) -> None:
    for _ in backoff_attempts(CONFLICT_PAUSES_SECONDS):
        reply = call(table.client.batch_write_item, RequestItems={table.name: writes})
        writes = reply.get("UnprocessedItems", {}).get(table.name, [])
        if not writes:
            return
    raise StorageUnavailable("throttling")

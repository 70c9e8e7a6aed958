"""moto copies whole tables for each transaction, so a sandbox would slow down with every task and asset in it."""

from collections import defaultdict
from functools import cache
from typing import Any

from moto.dynamodb.models import DynamoDBBackend
from moto.dynamodb.models.dynamo_type import DynamoType


@cache
def keep_transactions_quick() -> None:
    """Patch moto so that during a transaction its tables hold only the named items. Calls must not overlap."""
    transact = DynamoDBBackend.transact_write_items

    def transact_on_named_items(backend: Any, writes: list[dict[str, Any]]) -> None:
        requests = [request for write in writes for request in write.values()]
        keys = [(request["TableName"], _key(request.get("Key") or request["Item"])) for request in requests]
        other_items = {name: backend.get_table(name).items for name, _ in keys}
        for name in other_items:
            backend.tables[name].items = defaultdict(dict)
        for name, (pk, sk) in keys:
            if sk in other_items[name].get(pk, ()):
                backend.tables[name].items[pk][sk] = other_items[name][pk].pop(sk)
        try:
            transact(backend, writes)
        finally:
            for name, items in other_items.items():
                for pk, partition in backend.tables[name].items.items():
                    items[pk].update(partition)
                backend.tables[name].items = items

    DynamoDBBackend.transact_write_items = transact_on_named_items  # type: ignore[method-assign,assignment]


def _key(item: dict[str, Any]) -> tuple[DynamoType, DynamoType]:
    return DynamoType(item["pk"]), DynamoType(item["sk"])

"""Items between Python and the wire."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from frontdesk.problems import Problem

Item = dict[str, Any]

FORMAT = 1
MAX_PARTITION_KEY_BYTES = 2048
MAX_SORT_KEY_BYTES = 1024


class PrimaryKey(NamedTuple):
    pk: str
    sk: str

    @property
    def fits(self) -> bool:
        """DynamoDB refuses even to look for a key that it could not store."""
        pk, sk = (len(part.encode(errors="surrogatepass")) for part in self)
        return 0 < pk <= MAX_PARTITION_KEY_BYTES and 0 < sk <= MAX_SORT_KEY_BYTES

    def encode(self) -> Item:
        return {"pk": {"S": self.pk}, "sk": {"S": self.sk}}


def encode_item(item: Mapping[str, Any]) -> Item:
    """An attribute that is None is left out."""
    return {name: encode(value) for name, value in item.items() if value is not None} | {"v": encode(FORMAT)}


def decode_item(stored: Mapping[str, Any] | None) -> Item | None:
    """None also for an item past its `ttl`, which DynamoDB can keep for days."""
    if not stored:
        return None
    item = {name: decode(value) for name, value in stored.items()}
    if (version := item.pop("v", FORMAT)) > FORMAT:
        detail = f"A newer Frontdesk stored this item in format {version}. This one reads format {FORMAT}."
        raise Problem(503, "NEWER_FORMAT", detail, "The owner must upgrade Frontdesk.")
    return None if "ttl" in item and item["ttl"] <= time.time() else item


def encode(value: Any) -> Item:
    match value:
        case str():
            return {"S": str(value)}
        case bool():
            return {"BOOL": value}
        case int() | float():
            return {"N": repr(value)}
        case bytes():
            return {"B": value}
        case None:
            return {"NULL": True}
        case dict():
            return {"M": {name: encode(member) for name, member in value.items()}}
        case list() | tuple():
            return {"L": [encode(member) for member in value]}
    raise TypeError(f"A table cannot hold a {type(value).__name__}")


def decode(stored: Mapping[str, Any]) -> Any:
    [(kind, value)] = stored.items()
    match kind:
        case "N":
            return int(value) if value.lstrip("-").isdecimal() else float(value)
        case "M":
            return {name: decode(member) for name, member in value.items()}
        case "L":
            return [decode(member) for member in value]
        case "NULL":
            return None
    return value

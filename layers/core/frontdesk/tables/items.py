"""Converting items to and from DynamoDB's typed JSON, and checking their format versions."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from frontdesk.problems import Problem

Item = dict[str, Any]

# Each item has its format version in the attribute `v`. It is written in the oldest format that can hold it, so that
# an older Frontdesk refuses only the items that it would misread.
FIRST_FORMAT = 1
# These kinds of item have later formats. An item's kind is the part of its partition key before "#".
NEWEST_FORMATS = {"key": 2, "org": 2, "capabilities": 2}

MAX_PARTITION_KEY_BYTES = 2048
MAX_SORT_KEY_BYTES = 1024


class PrimaryKey(NamedTuple):
    pk: str
    sk: str

    @property
    def fits(self) -> bool:
        """Whether DynamoDB could store this key. It refuses even to look up one that it could not."""
        pk_bytes = len(self.pk.encode(errors="surrogatepass"))
        sk_bytes = len(self.sk.encode(errors="surrogatepass"))
        return 0 < pk_bytes <= MAX_PARTITION_KEY_BYTES and 0 < sk_bytes <= MAX_SORT_KEY_BYTES

    def encode(self) -> Item:
        return {"pk": {"S": self.pk}, "sk": {"S": self.sk}}


def encode_item(item: Mapping[str, Any]) -> Item:
    """Leave out the attributes that are None. An item with no `v` is in the first format."""
    attributes = {"v": FIRST_FORMAT, **item}
    return {name: encode(value) for name, value in attributes.items() if value is not None}


def decode_item(stored: Mapping[str, Any] | None) -> Item | None:
    """Return None for a missing item, and for one past its `ttl`, since DynamoDB can take days to delete it."""
    if not stored:
        return None
    item = {name: decode(value) for name, value in stored.items()}
    version = item.pop("v", FIRST_FORMAT)
    kind = item.get("pk", "").partition("#")[0]
    newest = NEWEST_FORMATS.get(kind, FIRST_FORMAT)
    if version > newest:
        detail = f"A newer Frontdesk stored this item in format {version}. This one reads up to format {newest}."
        raise Problem(503, "NEWER_FORMAT", detail, "The owner must upgrade Frontdesk.")
    if "ttl" in item and item["ttl"] <= time.time():
        return None
    return item


def encode(value: Any) -> Item:
    match value:
        case str():
            return {"S": str(value)}
        case bool():
            return {"BOOL": value}
        case int() | float():
            return {"N": repr(value)}
        case None:
            return {"NULL": True}
        case dict():
            return {"M": {name: encode(member) for name, member in value.items()}}
        case list() | tuple():
            return {"L": [encode(member) for member in value]}
    raise TypeError(f"A table cannot hold a {type(value).__name__}")


def decode(stored: Mapping[str, Any]) -> Any:
    if "S" in stored:  # Most values are text.
        return stored["S"]
    [(kind, value)] = stored.items()
    match kind:
        case "BOOL":
            return value
        case "NULL":
            return None
        case "N" if value.lstrip("-").isdecimal():
            return int(value)
        case "N":
            return float(value)
        case "M":
            return {name: decode(member) for name, member in value.items()}
        case "L":
            return [decode(member) for member in value]
    return value

"""The built-in `application-data-service`, which keeps JSON records by key.

Each record has an owner: either a resource domain, or an organisation's team. A deleted record leaves a tombstone with
its last version, so that its key never has the same version twice.
"""

import hashlib
import os
import time
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pydantic_core import from_json

from frontdesk.access.caller import Caller, KeyKind
from frontdesk.capabilities.built_in import DEFAULT_RECORDS_LISTED, MAX_OWNER_BYTES, MAX_OWNER_RECORDS, MAX_RECORD_BYTES
from frontdesk.capabilities.json_text import byte_size, compact_json
from frontdesk.paging import MAX_AGENT_REPLY_BYTES, MAX_PAGE_BYTES, take_within_budget
from frontdesk.problems import Problem, StorageUnavailable
from frontdesk.tables import (
    ABSENT,
    Condition,
    ConditionFailed,
    Delete,
    Item,
    PrimaryKey,
    Put,
    Table,
    Update,
    Write,
    make_cursor,
    read_cursor,
    when,
)
from frontdesk.tables.calls import backoff_attempts
from frontdesk.wording import timestamp

Json = dict[str, Any]

REQUIRED_FIELDS: dict[str, set[str]] = {
    "put": {"key", "value"},
    "get": {"key"},
    "delete": {"key"},
    "list": set(),
    "summary": set(),
    "detail": {"owner"},
}
OPTIONAL_FIELDS = {
    "put": {"scope", "ifVersion"},
    "get": {"scope", "owner"},
    "delete": {"scope", "ifVersion"},
    "list": {"scope", "prefix", "limit", "cursor"},
    "summary": {"limit", "cursor"},
    "detail": {"prefix", "limit", "cursor"},
}
MAX_LISTED_VALUE_BYTES = MAX_AGENT_REPLY_BYTES // 3


@dataclass(frozen=True)
class RecordStore:
    table: Table

    def handle(self, caller: Caller, request: Json) -> Json:
        """Carry out a request that has already passed the capability's input schema."""
        _check_fields(request)
        owner = _authorised_owner(caller, request)
        limit = int(request.get("limit", DEFAULT_RECORDS_LISTED))
        match request["action"]:
            case "get":
                return self._get(owner, request["key"])
            case "put" | "delete":
                return self._put_or_delete(caller.organisation, owner, request)
            case "summary":
                return self._summary(caller.organisation, limit, request.get("cursor"))
            case _:
                return self._list(owner, request.get("prefix", ""), limit, request.get("cursor"))

    def stored_bytes(self, organisation: str) -> int:
        return sum(totals["bytes"] for totals in self.table.each(_totals_partition(organisation)))

    def _get(self, owner: str, key: str) -> Json:
        item = self.table.get(PrimaryKey(_records_partition(owner), key))
        if item is None:
            raise Problem(404, "RECORD_NOT_FOUND", f"There is no record {key!r}.", 'See which exist with "list".')
        return {"owner": owner, **_describe(item), "value": from_json(item["value"])}

    def _list(self, owner: str, prefix: str, limit: int, cursor: str | None) -> Json:
        partition = _records_partition(owner)
        after = None
        if cursor:
            after = read_cursor(partition, prefix, cursor)
        # Reading one record more than the limit shows whether there is another page.
        items = islice(self.table.each(partition, prefix, after=after, batch=limit + 1), limit + 1)
        records, has_more = take_within_budget(map(_list_entry, items), _page_cost, MAX_PAGE_BYTES, limit=limit)
        page: Json = {"owner": owner, "records": records}
        if has_more:
            page["nextCursor"] = make_cursor(partition, prefix, records[-1]["key"])
        return page

    def _summary(self, organisation: str, limit: int, cursor: str | None) -> Json:
        items, next_cursor = self.table.page(_totals_partition(organisation), limit=limit, cursor=cursor)
        owners = [
            {"owner": item["sk"], "records": item["records"], "bytes": item["bytes"], "updatedAt": item["updatedAt"]}
            for item in items
        ]
        page: Json = {"owners": owners}
        if next_cursor:
            page["nextCursor"] = next_cursor
        return page

    def _put_or_delete(self, organisation: str, owner: str, request: Json) -> Json:
        """Change the record and its owner's totals in one transaction, so that a summary need not read records."""
        key = PrimaryKey(_records_partition(owner), request["key"])
        totals_key = PrimaryKey(_totals_partition(organisation), owner)
        text = _encode_value(request)
        tombstone_key = _tombstone_key(owner, request["key"])
        for _ in backoff_attempts():
            found = self.table.get_many([key, tombstone_key])
            old, tombstone = found.get(key), found.get(tombstone_key)
            _check_version(request, old)
            writes: list[Write]
            if text is not None:
                new = _new_item(key, text, _version(old or tombstone) + 1)
                writes = [Put(new, _unchanged_since(old))]
                if old is None:
                    writes.append(Delete(tombstone_key, _unchanged_since(tombstone)))
                result = _describe(new)
            elif old:
                new = None
                last = {"version": old["version"], "revision": old["revision"]}
                writes = [Delete(key, _unchanged_since(old)), Put(tombstone_key._asdict() | last)]
                result = {"key": key.sk, "deleted": True}
            else:
                return {"owner": owner, "key": key.sk, "deleted": False}
            try:
                self.table.transact(*writes, _update_totals(totals_key, old, new))
            except ConditionFailed as conflict:
                if conflict.index == len(writes):
                    raise _records_full() from conflict
                continue
            return {"owner": owner, **result}
        raise StorageUnavailable("contention")


def _check_fields(request: Json) -> None:
    action = request["action"]
    required = REQUIRED_FIELDS[action]
    allowed = required | OPTIONAL_FIELDS[action]
    given = request.keys() - {"action"}
    errors = [f"input.{name}: Field required." for name in sorted(required - given)]
    errors += [f"input.{name}: Not for {action}." for name in sorted(given - allowed)]
    if not errors and {"owner", "scope"} <= given:
        errors = ["input.scope: Give either scope or owner."]
    if errors:
        raise Problem(400, "INVALID_INPUT", " ".join(errors), f"{action} takes {', '.join(sorted(allowed))}.")


def _authorised_owner(caller: Caller, request: Json) -> str:
    """Return the owner whose records the request is about, if the caller may do this with them."""
    is_team = request.get("scope") == "team"
    writes_to_team = is_team and request["action"] in {"put", "delete"}
    reads_others = request["action"] == "summary" or "owner" in request
    if (writes_to_team or reads_others) and caller.kind != KeyKind.ADMIN:
        detail = "Only an organisation's admin key can write the team's records or read another owner's."
        raise Problem(403, "ADMIN_KEY_NEEDED", detail, "Use your own records, or read the team's.")
    if is_team:
        return f"{caller.organisation}/team"
    owner: str = request.get("owner", caller.domain)
    if not owner.startswith(f"{caller.organisation}/"):
        detail = "input.owner: Not an owner in your organisation."
        raise Problem(400, "INVALID_INPUT", detail, 'Use an owner that "summary" names.')
    return owner


def _check_version(request: Json, old: Item | None) -> None:
    if "ifVersion" not in request or request["ifVersion"] == _version(old):
        return
    detail = "The record does not exist."
    if old:
        detail = f"The record is at version {old['version']}."
    raise Problem(409, "VERSION_CONFLICT", detail, "Read it again, then decide.")


def _encode_value(request: Json) -> str | None:
    if "value" not in request:
        return None
    text = compact_json(request["value"])
    if byte_size(text) > MAX_RECORD_BYTES:
        detail = f"input.value is over {MAX_RECORD_BYTES:,} bytes."
        raise Problem(413, "RECORD_TOO_LARGE", detail, "Split it, or keep it as an asset.")
    return text


def _records_full() -> Problem:
    detail = f"An owner can keep {MAX_OWNER_RECORDS:,} records, of {MAX_OWNER_BYTES:,} bytes in all."
    return Problem(409, "RECORDS_FULL", detail, "Delete some, or keep large data as assets.")


def _records_partition(owner: str) -> str:
    return f"records#{owner}"


def _tombstone_key(owner: str, key: str) -> PrimaryKey:
    """It has a hash of the record's key, so that nothing which the caller wrote outlasts the record."""
    return PrimaryKey(f"tombstones#{owner}", hashlib.sha256(key.encode()).hexdigest())


def _totals_partition(organisation: str) -> str:
    return f"owners#{organisation}"


def _version(item: Item | None) -> int:
    if item is None:
        return 0
    return int(item["version"])


def _unchanged_since(old: Item | None) -> Condition:
    if old is None:
        return ABSENT
    return when("#revision = :seen", seen=old["revision"])


def _new_item(key: PrimaryKey, text: str, version: int) -> Item:
    return key._asdict() | {
        "version": version,
        "revision": os.urandom(8).hex(),
        "updatedAt": timestamp(time.time()),
        "value": text,
        "bytes": byte_size(text),
    }


def _update_totals(key: PrimaryKey, old: Item | None, new: Item | None) -> Update:
    """Return the write that adjusts an owner's totals. Its condition fails if they would pass a limit."""
    growth = {"records": 0, "bytes": 0}
    if old:
        growth["records"] -= 1
        growth["bytes"] -= old["bytes"]
    if new:
        growth["records"] += 1
        growth["bytes"] += new["bytes"]
    has_room = when(
        "attribute_not_exists(#pk) OR (#records <= :records AND #bytes <= :bytes)",
        records=MAX_OWNER_RECORDS - growth["records"],
        bytes=MAX_OWNER_BYTES - growth["bytes"],
    )
    return Update(key, {"updatedAt": timestamp(time.time())}, has_room, growth)


def _describe(item: Item) -> Json:
    return {"key": item["sk"], "version": item["version"], "bytes": item["bytes"], "updatedAt": item["updatedAt"]}


def _list_entry(item: Item) -> Json:
    entry = _describe(item)
    if item["bytes"] <= MAX_LISTED_VALUE_BYTES:
        entry["value"] = from_json(item["value"])
    return entry


def _page_cost(entry: Json) -> int:
    cost = byte_size(compact_json(entry))
    if "value" not in entry:
        # The value is left out, but it was read. Charging a fiftieth of it keeps a page's reads to about 1 MB.
        cost += int(entry["bytes"]) // 50
    return cost

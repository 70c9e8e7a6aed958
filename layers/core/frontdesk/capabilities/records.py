"""`application-data-service`: JSON records by owner. An owner is a resource domain, or an organisation's team."""

import os
import time
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pydantic_core import from_json

from frontdesk.access.caller import Caller, KeyKind
from frontdesk.capabilities.built_in import MAX_OWNER_BYTES, MAX_OWNER_RECORDS, MAX_RECORD_BYTES
from frontdesk.capabilities.values import AGENT_REPLY_BYTES, byte_size, compact, first_that_fit
from frontdesk.problems import Problem, StorageUnavailable
from frontdesk.tables import (
    ABSENT,
    ConditionFailed,
    Delete,
    Item,
    PrimaryKey,
    Put,
    Table,
    Update,
    make_cursor,
    read_cursor,
    when,
)
from frontdesk.tables.calls import backoff_attempts
from frontdesk.wording import timestamp

Json = dict[str, Any]

# The fields that each action needs, and the others that it takes.
FIELDS: dict[str, tuple[set[str], set[str]]] = {
    "put": ({"key", "value"}, {"scope", "ifVersion"}),
    "get": ({"key"}, {"scope", "owner"}),
    "delete": ({"key"}, {"scope", "ifVersion"}),
    "list": (set(), {"scope", "prefix", "limit", "cursor"}),
    "summary": (set(), {"limit", "cursor"}),
    "detail": ({"owner"}, {"prefix", "limit", "cursor"}),
}
LISTED_VALUE_BYTES = AGENT_REPLY_BYTES // 3


@dataclass(frozen=True)
class Records:
    table: Table

    def serve(self, caller: Caller, request: Json) -> Json:
        """`request` has passed the capability's schema."""
        _check_fields(request)
        owner, limit = _owner(caller, request), int(request.get("limit", 50))
        match request["action"]:
            case "get":
                return self._get(owner, request["key"])
            case "put" | "delete":
                return self._write(caller.organisation, owner, request)
            case "summary":
                return self._summary(caller.organisation, limit, request.get("cursor"))
        return self._list(owner, request.get("prefix", ""), limit, request.get("cursor"))

    def _get(self, owner: str, key: str) -> Json:
        item = self.table.get(PrimaryKey(f"records#{owner}", key))
        if item is None:
            raise Problem(404, "RECORD_NOT_FOUND", f"There is no record {key!r}.", 'See which exist with "list".')
        return {"owner": owner} | _view(item, MAX_RECORD_BYTES)

    def _list(self, owner: str, prefix: str, limit: int, cursor: str | None) -> Json:
        partition = f"records#{owner}"
        after = read_cursor(partition, prefix, cursor) if cursor else None
        items = islice(self.table.each(partition, prefix, after=after, batch=limit + 1), limit + 1)
        records, more = first_that_fit((_view(item, LISTED_VALUE_BYTES) for item in items), limit, _weight)
        page = {"owner": owner, "records": records}
        return page | {"nextCursor": make_cursor(partition, prefix, records[-1]["key"])} if more else page

    def _summary(self, organisation: str, limit: int, cursor: str | None) -> Json:
        page = self.table.page(f"owners#{organisation}", limit=limit, cursor=cursor)
        owners = [
            {"owner": item["sk"], "records": item["records"], "bytes": item["bytes"], "updatedAt": item["updatedAt"]}
            for item in page.items
        ]
        return {"owners": owners} | ({"nextCursor": page.cursor} if page.cursor else {})

    def _write(self, organisation: str, owner: str, request: Json) -> Json:
        """The record and its owner's totals change together, so a summary reads no records."""
        key, text = PrimaryKey(f"records#{owner}", request["key"]), _value_text(request)
        old = self.table.get(key)
        for _ in backoff_attempts():
            version = old["version"] if old else 0
            if request.get("ifVersion", version) != version:
                detail = f"The record is at version {version}." if old else "The record does not exist."
                raise Problem(409, "VERSION_CONFLICT", detail, "Read it again, then decide.")
            if text is None and old is None:
                return {"owner": owner, "key": key.sk, "deleted": False}
            new = _item(key, text, version + 1) if text else None
            # A version comes round again when a record is deleted and put anew; a revision does not.
            unchanged = when("#revision = :seen", seen=old["revision"]) if old else ABSENT
            growth = {"records": bool(new) - bool(old), "bytes": _bytes(new) - _bytes(old)}
            totals = _totals(PrimaryKey(f"owners#{organisation}", owner), growth)
            try:
                self.table.transact(Put(new, unchanged) if new else Delete(key, unchanged), totals)
            except ConditionFailed as conflict:
                if conflict.index:
                    detail = f"An owner can keep {MAX_OWNER_RECORDS:,} records, of {MAX_OWNER_BYTES:,} bytes in all."
                    raise Problem(409, "RECORDS_FULL", detail, "Delete some, or keep large data as assets.") from None
                old = conflict.item
            else:
                return {"owner": owner} | (_view(new, 0) if new else {"key": key.sk, "deleted": True})
        raise StorageUnavailable("contention")


def _check_fields(request: Json) -> None:
    action = request["action"]
    needed, optional = FIELDS[action]
    faults = [f"input.{name}: Field required." for name in sorted(needed - request.keys())]
    faults += [f"input.{name}: Not for {action}." for name in sorted(request.keys() - needed - optional - {"action"})]
    if "owner" in request and "scope" in request and not faults:
        faults = ["input.scope: Give either scope or owner."]
    if faults:
        raise Problem(400, "INVALID_INPUT", " ".join(faults), f"{action} takes {', '.join(sorted(needed | optional))}.")


def _owner(caller: Caller, request: Json) -> str:
    action, team = request["action"], request.get("scope") == "team"
    for_admins = action == "summary" or "owner" in request or (team and action in {"put", "delete"})
    if for_admins and caller.kind != KeyKind.ADMIN:
        detail = "Only an organisation's admin key can write the team's records or read another owner's."
        raise Problem(403, "ADMIN_KEY_NEEDED", detail, "Use your own records, or read the team's.")
    owner: str = request.get("owner", f"{caller.organisation}/team" if team else caller.domain)
    if not owner.startswith(f"{caller.organisation}/"):
        detail = "input.owner: Not an owner in your organisation."
        raise Problem(400, "INVALID_INPUT", detail, 'Use an owner that "summary" names.')
    return owner


def _value_text(request: Json) -> str | None:
    if "value" not in request:
        return None
    text = compact(request["value"])
    if byte_size(text) > MAX_RECORD_BYTES:
        detail = f"input.value is over {MAX_RECORD_BYTES:,} bytes."
        raise Problem(413, "RECORD_TOO_LARGE", detail, "Split it, or keep it as an asset.")
    return text


def _item(key: PrimaryKey, text: str, version: int) -> Item:
    facts = {"version": version, "revision": os.urandom(8).hex(), "updatedAt": timestamp(time.time())}
    return key._asdict() | facts | {"value": text, "bytes": byte_size(text)}


def _totals(key: PrimaryKey, growth: dict[str, int]) -> Update:
    has_room = when(
        "attribute_not_exists(#pk) OR (#records <= :records AND #bytes <= :bytes)",
        records=MAX_OWNER_RECORDS - growth["records"],
        bytes=MAX_OWNER_BYTES - growth["bytes"],
    )
    return Update(key, {"updatedAt": timestamp(time.time())}, has_room, growth)


def _weight(view: Json) -> int:
    """A value that is left out was still read, so it counts a little: a page reads about a megabyte at most."""
    return byte_size(compact(view)) + (0 if "value" in view else int(view["bytes"]) // 50)


def _bytes(item: Item | None) -> int:
    return item["bytes"] if item else 0


def _view(item: Item, most_bytes: int) -> Json:
    view = {"key": item["sk"], "version": item["version"], "bytes": item["bytes"], "updatedAt": item["updatedAt"]}
    return view | {"value": from_json(item["value"])} if item["bytes"] <= most_bytes else view

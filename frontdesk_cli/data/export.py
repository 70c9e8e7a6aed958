"""Exporting an organisation's data to a folder. docs/billing.md describes the files."""

import json
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from frontdesk.assets.items import ALL_TYPES
from frontdesk.capabilities.tasks.items import task_from_item
from frontdesk.capabilities.tasks.task import Payload
from frontdesk.gateway.usage import UsageArguments, usage_rows
from frontdesk.problems import UserError
from frontdesk.tables import Item
from frontdesk.wording import timestamp
from frontdesk_cli.admin import Administration
from frontdesk_cli.data.inventory import Inventory, kind_of
from frontdesk_cli.data.storage import ObjectVersion

EXPORT_FORMAT = 1
SECTIONS = ("holders", "keys", "records", "assets", "uploads", "tasks", "usage", "audit")
# These attributes serve only the tables. A key's digest is left out because it is derived from the secret.
INTERNAL_ATTRIBUTES = frozenset({"pk", "sk", "v", "ttl", "revision", "digest"})
# The other fields of a task hold the hashes of tokens, and details of the owner's backends.
TASK_FIELDS = {"id", "capability_key", "caller", "assets", "status", "progress", "message", "error"}

# An entry is the name of a section and one line of its file.
ExportEntry = tuple[str, Item]


def export_organisation(admin: Administration, name: str, folder: Path) -> dict[str, int]:
    """Return the number of entries in each section, and of files."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is not an empty folder. Choose a new one, so that no two exports mix.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    inventory = Inventory(admin.services, name)

    counts = Counter(dict.fromkeys(SECTIONS, 0))
    for section in SECTIONS:
        (folder / f"{section}.jsonl").touch()
    for section, entry in _entries(inventory):
        with (folder / f"{section}.jsonl").open("a", encoding="utf-8", newline="\n") as lines:
            lines.write(json.dumps(entry) + "\n")
        counts[section] += 1
    if admin.sign_ins:
        _write_json(folder / "sign-ins.json", admin.sign_ins.export(name))
    counts["files"] = _download_files(inventory, folder)

    # This is written last, so that its presence shows that the export is whole.
    manifest = {"format": EXPORT_FORMAT, "organisation": name, "exportedAt": timestamp(time.time()), "counts": counts}
    _write_json(folder / "manifest.json", manifest)
    return counts


def _entries(inventory: Inventory) -> Iterator[ExportEntry]:
    for item in inventory.access_items():
        if kind_of(item) == "key":
            yield "keys", {"id": item["pk"].removeprefix("key#")} | _public_attributes(item)
        elif kind_of(item) == "org" and "grants" in item:
            yield "holders", _public_attributes(item)
    for item in inventory.work_items():
        yield from _work_entries(item)
    for day in usage_rows(inventory.services, inventory.organisation, UsageArguments(by="day")):
        yield "usage", day.model_dump(exclude_none=True)
    for item in inventory.audit_items():
        yield "audit", _public_attributes(item)


def _work_entries(item: Item) -> Iterator[ExportEntry]:
    """Yield nothing for an item that only indexes or totals others."""
    kind, _, domain = item["pk"].partition("#")
    if kind == "records":
        record = {"owner": domain, "key": item["sk"]} | _public_attributes(item)
        yield "records", record | {"value": json.loads(item["value"])}
    elif kind == "asset" and item["sk"].startswith(f"{ALL_TYPES}#"):
        asset = {"domain": domain} | json.loads(item["asset"])
        if "uploadId" in item:
            asset["file"] = f"assets/{item['uploadId']}"
        yield "assets", asset
    elif kind == "upload" and "state" in item:
        upload = {"domain": domain, "uploadId": item["uploadId"], "state": item["state"]}
        yield "uploads", upload | json.loads(item["description"])
    elif kind == "task":
        yield "tasks", _task_entry(item)


def _task_entry(item: Item) -> Item:
    task = task_from_item(item)
    entry = task.model_dump(mode="json", include=TASK_FIELDS, exclude_none=True)
    entry |= {"createdAt": timestamp(task.created_at), "updatedAt": timestamp(task.updated_at)}
    return entry | _payload_fields("input", task.input) | _payload_fields("result", task.result)


def _payload_fields(name: str, payload: Payload | None) -> Item:
    if payload is None:
        return {}
    if payload.text is None:
        return {f"{name}File": payload.object_key}
    return {name: json.loads(payload.text)}


def _public_attributes(item: Item) -> Item:
    return {name: value for name, value in item.items() if name not in INTERNAL_ATTRIBUTES}


def _download_files(inventory: Inventory, folder: Path) -> int:
    s3 = inventory.services.client("s3")
    bucket = inventory.services.settings.data_bucket
    versions = [version for version in inventory.files().versions if not version.is_delete_marker]
    for version in versions:
        path = folder / _path_of(version)
        if not path.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"The object {version.key!r} is not one that Frontdesk stored.")
        path.parent.mkdir(parents=True, exist_ok=True)
        reply = s3.get_object(Bucket=bucket, **version.read_parameters)
        with path.open("wb") as file:
            shutil.copyfileobj(reply["Body"], file)
    return len(versions)


def _path_of(version: ObjectVersion) -> str:
    if version.is_latest:
        return version.key
    return f"old-versions/{version.key}.{quote(version.version_id, safe='')}"


def _write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")

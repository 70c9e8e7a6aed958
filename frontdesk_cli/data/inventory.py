"""Finding everything that belongs to one organisation.

Tables are scanned, because no index covers what every release has stored. An item's key says whose it is:

KIND#ORG, KIND#ORG/...     most items, such as `audit#acme` and `records#acme/app/web`
key#ID, task#SLOT, rules   items that name their organisation in an attribute, as a sign-in does too
usage#LINEAGE              the counters of a key's limits
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from botocore.exceptions import ClientError

from frontdesk import aws
from frontdesk.access.holders import ORGANISATIONS_PARTITION
from frontdesk.access.ledger import ledger_partition
from frontdesk.access.object_owner import OWNER_METADATA
from frontdesk.gateway.services import Services
from frontdesk.tables import Item, Table
from frontdesk_cli.data.storage import ObjectVersion, object_versions, plain, stored_items


class OwnedFiles(NamedTuple):
    versions: list[ObjectVersion]
    # Each of these has the `Key` and the `UploadId` of a multipart upload that is not complete.
    open_uploads: list[Item]
    # These are the keys of objects that no item refers to, and that name no organisation.
    unowned_keys: list[str]


@dataclass(frozen=True)
class Inventory:
    services: Services
    organisation: str

    def access_items(self) -> Iterator[Item]:
        return self._owned(self.services.access_table)

    def work_items(self) -> Iterator[Item]:
        return self._owned(self.services.work_table)

    def sign_in_items(self, table: Table) -> Iterator[Item]:
        return self._owned(table)

    def audit_items(self) -> Iterator[Item]:
        return map(plain, stored_items(self.services.audit.table, f"audit#{self.organisation}"))

    def usage_items(self) -> Iterator[Item]:
        lineages = {item["lineage"] for item in self.access_items() if kind_of(item) == "key"}
        for item in map(plain, stored_items(self.services.ledger.table)):
            name = item["pk"].removeprefix("usage#")
            is_counters = name in lineages or name.startswith(f"{self.organisation}/")
            if is_counters or item["pk"] == ledger_partition(self.organisation):
                yield item

    def files(self) -> OwnedFiles:
        """Find the organisation's objects in the data bucket. Each is named after a task or an upload."""
        s3 = self.services.client("s3")
        bucket = self.services.settings.data_bucket
        owners = self._owners_of_ids()
        versions_by_key = defaultdict(list)
        for version in object_versions(s3, bucket):
            versions_by_key[version.key].append(version)

        found = OwnedFiles([], [], [])
        for key, versions in versions_by_key.items():
            contents = [version for version in versions if not version.is_delete_marker]
            owner = owners.get(_id_in(key))
            if owner is None and contents and _id_in(key):
                owner = _owner_in_metadata(s3, bucket, contents[0])
                if owner is None:
                    found.unowned_keys.append(key)
            if owner == self.organisation:
                found.versions.extend(versions)
        for page in s3.get_paginator("list_multipart_uploads").paginate(Bucket=bucket):
            for upload in page.get("Uploads", []):
                if owners.get(_id_in(upload["Key"])) == self.organisation:
                    found.open_uploads.append({"Key": upload["Key"], "UploadId": upload["UploadId"]})
        return found

    def _owned(self, table: Table) -> Iterator[Item]:
        return (item for item in map(plain, stored_items(table)) if _owner_of(item) == self.organisation)

    def _owners_of_ids(self) -> dict[str, str | None]:
        """Map the ids of tasks and uploads to their organisations."""
        owners = {}
        # A task's objects outlast its item by a week, but its audit record names it for longer.
        for record in self.audit_items():
            for name in record["details"].keys() & {"taskId", "jobId"}:
                owners[record["details"][name]] = _owner_of(record)
        for item in map(plain, stored_items(self.services.work_table)):
            for name in item.keys() & {"id", "taskId", "uploadId"}:
                owners[item[name]] = _owner_of(item)
        return owners


def kind_of(item: Item) -> str:
    return str(item["pk"].partition("#")[0])


def _owner_of(item: Item) -> str | None:
    """Return None for an item that concerns the whole stack."""
    kind, _, name = item["pk"].partition("#")
    if kind == ORGANISATIONS_PARTITION:
        return str(item["sk"])
    if kind in {"key", "rules", "signin"}:
        return item.get("organisation")
    if kind == "task":
        return str(json.loads(item["task"])["caller"]["organisation"])
    if kind in {"org", "audit", "tasks", "storage", "owners", "records", "tombstones", "asset", "upload"}:
        return str(name.partition("/")[0])
    return None


def _id_in(object_key: str) -> str:
    """Return the id in `assets/UPLOAD` or `tasks/TASK/NAME`. It is empty for an object that is not Frontdesk's."""
    folder, _, rest = object_key.partition("/")
    if folder not in {"assets", "tasks"}:
        return ""
    return rest.partition("/")[0]


def _owner_in_metadata(s3: Any, bucket: str, version: ObjectVersion) -> str | None:
    try:
        reply = s3.head_object(Bucket=bucket, **version.read_parameters)
    except ClientError as error:
        if aws.error_code(error) == "404":  # It was deleted after it was listed.
            return None
        raise
    owner: str | None = reply["Metadata"].get(OWNER_METADATA)
    return owner

"""The items that assets and uploads have in the work table.

pk               sk                       holds
asset#DOMAIN     ALL#ASSET, TYPE#ASSET    an asset, twice, so that a list of one type reads only that type
upload#DOMAIN    upload#UPLOAD            an upload, in any state
upload#DOMAIN    open#STARTER#UPLOAD      the index entry of an open upload in parts
storage#ORG      assets                   the bytes and the number of assets that an organisation has
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from frontdesk.access.caller import Caller, KeyKind
from frontdesk.assets.models import Asset, AssetDescription
from frontdesk.assets.parts import PartLayout
from frontdesk.assets.scope import AssetScope
from frontdesk.tables import Item, PrimaryKey

ALL_TYPES = "ALL"


class UploadState(StrEnum):
    OPEN = "OPEN"
    COMPLETED = "COMPLETED"
    DISCARDED = "DISCARDED"


@dataclass(frozen=True)
class Upload:
    id: str
    scope: AssetScope  # The key or task that started the upload.
    state: UploadState
    description: AssetDescription
    layout: PartLayout | None  # A file that came within the request has none.
    s3_upload_id: str | None
    asset_id: str | None
    due_at: int | None

    @property
    def key(self) -> PrimaryKey:
        return upload_key(self.scope.domain, self.id)

    @property
    def index_key(self) -> PrimaryKey:
        prefix = open_uploads_prefix(self.scope.task_id or "key")
        return PrimaryKey(uploads_partition(self.scope.domain), prefix + self.id)


class StoredAsset(NamedTuple):
    asset: Asset
    upload_id: str | None  # This names the file in S3. An asset that is a URL has none.


def asset_key(domain: str, asset_type: str, asset_id: str) -> PrimaryKey:
    return PrimaryKey(f"asset#{domain}", f"{asset_type}#{asset_id}")


def asset_keys(domain: str, asset: Asset) -> list[PrimaryKey]:
    return [asset_key(domain, asset_type, asset.asset_id) for asset_type in (ALL_TYPES, asset.type)]


def asset_items(domain: str, stored: StoredAsset) -> list[Item]:
    attributes = {"asset": stored.asset.to_json(), "uploadId": stored.upload_id}
    return [key._asdict() | attributes for key in asset_keys(domain, stored.asset)]


def asset_from_item(item: Item) -> StoredAsset:
    return StoredAsset(Asset.model_validate_json(item["asset"]), item.get("uploadId"))


def storage_key(organisation: str) -> PrimaryKey:
    return PrimaryKey(f"storage#{organisation}", "assets")


def uploads_partition(domain: str) -> str:
    return f"upload#{domain}"


def upload_key(domain: str, upload_id: str) -> PrimaryKey:
    return PrimaryKey(uploads_partition(domain), f"upload#{upload_id}")


def open_uploads_prefix(starter: str | None = None) -> str:
    """Return the start of the index entries of all open uploads, or of those that one task started."""
    if starter is None:
        return "open#"
    return f"open#{starter}#"


def upload_item(scope: AssetScope, upload_id: str, description: AssetDescription) -> Item:
    caller = scope.caller
    return upload_key(scope.domain, upload_id)._asdict() | {
        "uploadId": upload_id,
        # The sweep may complete this upload, and then it needs the caller for the audit record.
        "caller": {
            "organisation": caller.organisation,
            "key_id": caller.key_id,
            "kind": caller.kind,
            "subject": caller.subject,
            "domain": caller.domain,
        },
        "taskId": scope.task_id,
        "description": description.to_json(),
    }


def upload_from_item(item: Item) -> Upload:
    description = AssetDescription.model_validate_json(item["description"])
    layout = None
    if "partSize" in item:
        layout = PartLayout(description.size or 0, item["partSize"], item["algorithm"])
    return Upload(
        id=item["uploadId"],
        scope=AssetScope(_caller_from_fields(item["caller"]), item.get("taskId")),
        state=UploadState(item["state"]),
        description=description,
        layout=layout,
        s3_upload_id=item.get("s3UploadId"),
        asset_id=item.get("assetId"),
        due_at=item.get("dueAt"),
    )


def _caller_from_fields(fields: Item) -> Caller:
    return Caller(
        organisation=fields["organisation"],
        key_id=fields["key_id"],
        kind=KeyKind(fields["kind"]),
        subject=fields["subject"],
        domain=fields["domain"],
        grants=frozenset(),
    )

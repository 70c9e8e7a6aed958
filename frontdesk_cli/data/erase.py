"""Erasing an organisation.

Whatever leads to other data is deleted after that data, and the organisation itself last. So an erasure that was cut
short finds the rest when it is run again.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from frontdesk.access.audit import AdminActor
from frontdesk.access.holders import ORGANISATIONS_PARTITION, HolderId
from frontdesk.capabilities.tasks.items import task_from_item
from frontdesk.tables import Delete, PrimaryKey
from frontdesk_cli.admin import Administration
from frontdesk_cli.data.inventory import Inventory, OwnedFiles, kind_of
from frontdesk_cli.data.storage import delete_items

# No function works on a request for longer than this.
REQUEST_SECONDS = 30


class ErasedTotals(NamedTuple):
    items: int
    files: int
    unowned_keys: list[str]


def erase_organisation(admin: Administration, name: str, report: Callable[[str], None]) -> ErasedTotals:
    services = admin.services
    holder_id = HolderId.of_organisation(name)
    inventory = Inventory(services, name)

    admin.directory.suspend(holder_id)
    _cancel_tasks(inventory)
    if not admin.sandbox:
        report(f"Suspended {name}. Waiting {REQUEST_SECONDS} s for its last requests to end…")
        time.sleep(REQUEST_SECONDS)

    items = files = 0
    # The sweep can write while this deletes, so this repeats until it finds nothing.
    while True:
        owned = inventory.files()
        _delete_files(inventory, owned)
        deleted = delete_items(services.work_table, inventory.work_items())
        deleted += delete_items(services.ledger.table, inventory.usage_items())
        deleted += delete_items(services.audit.table, inventory.audit_items())
        items += deleted
        files += len({version.key for version in owned.versions}) + len(owned.open_uploads)
        if not (deleted or owned.versions or owned.open_uploads):
            break

    if admin.sign_ins:
        admin.sign_ins.erase(name)
        # DynamoDB can take days to delete the items of sign-ins that have expired.
        delete_items(admin.sign_ins.table, inventory.sign_in_items(admin.sign_ins.table))
    last_keys = [holder_id.primary_key, PrimaryKey(ORGANISATIONS_PARTITION, name)]
    others = (item for item in inventory.access_items() if (item["pk"], item["sk"]) not in last_keys)
    items += delete_items(services.access_table, others)
    audit_record = services.audit.entry(AdminActor(admin.name), "org.erase", org=name)
    services.access_table.transact(*map(Delete, last_keys), audit_record)
    return ErasedTotals(items + len(last_keys), files, owned.unowned_keys)


def _cancel_tasks(inventory: Inventory) -> None:
    for item in inventory.work_items():
        if kind_of(item) == "task" and "dueAt" in item:
            inventory.services.capabilities.tasks.cancel(task_from_item(item))


def _delete_files(inventory: Inventory, owned: OwnedFiles) -> None:
    s3 = inventory.services.client("s3")
    bucket = inventory.services.settings.data_bucket
    for upload in owned.open_uploads:
        with suppress(s3.exceptions.NoSuchUpload):
            s3.abort_multipart_upload(Bucket=bucket, **upload)
    # Delete markers go first, since they name no owner and could not be found again without their object.
    for version in sorted(owned.versions, key=lambda version: not version.is_delete_marker):
        s3.delete_object(Bucket=bucket, Key=version.key, VersionId=version.version_id)

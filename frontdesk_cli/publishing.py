"""What `publish`, `releases` and `rollback` share."""

import sys
from argparse import Namespace
from dataclasses import dataclass

from botocore.exceptions import BotoCoreError, ClientError

from build_index.publish.function import DocsFunction
from build_index.publish.publisher import Publisher
from build_index.publish.release_folder import ReleaseFolder
from build_index.publish.upload import UploadTotals
from frontdesk.access.audit import DEFAULT_DAYS, AdminActor, AuditLog
from frontdesk.docs.published.bucket import Bucket
from frontdesk.docs.published.layout import POLL_SECONDS, PublishedRelease
from frontdesk.problems import StorageUnavailable
from frontdesk.tables import Table
from frontdesk_cli.admin import Administration
from frontdesk_cli.stack import Stack
from frontdesk_cli.suggestions import repeat_stack_options

WHEN_SERVED = f"Warm functions serve it within {POLL_SECONDS} s."


@dataclass
class AuditedPublisher(Publisher):
    stack: Stack
    sandbox: bool

    def publish(self, release: ReleaseFolder, keep: int) -> UploadTotals | None:
        totals = super().publish(release, keep)
        if totals is not None:
            self._audit("release.publish", release.manifest.id)
        return totals

    def roll_back(self, wanted: str | None) -> PublishedRelease:
        record = super().roll_back(wanted)
        self._audit("release.rollback", record.id)
        return record

    def purge(self, wanted: str) -> PublishedRelease:
        record = super().purge(wanted)
        self._audit("release.purge", record.id)
        return record

    def _audit(self, action: str, release_id: str) -> None:
        """S3 holds the change already, so a failure here is only a warning."""
        outputs = self.stack.outputs
        table = Table(self.stack.client("dynamodb"), outputs["AuditTable"])
        audit = AuditLog(table, int(outputs.get("AuditDays", DEFAULT_DAYS)))
        try:
            audit.record(AdminActor(Administration(self.stack, self.sandbox).name), action, release=release_id)
        except (StorageUnavailable, BotoCoreError, ClientError) as error:
            self.report(
                f"warning: The change was made, but has no audit record. It needs dynamodb:PutItem on {table.name}. "
                f"{error}"
            )


def open_publisher(stack: Stack, arguments: Namespace) -> Publisher:
    def report(line: str) -> None:
        print(repeat_stack_options(line, arguments), file=sys.stderr, flush=True)

    bucket = Bucket(stack.client("s3"), stack.outputs["DocsBucket"])
    function = DocsFunction(stack.client("lambda"), stack.outputs["DocsFunction"])
    return AuditedPublisher(bucket, function, stack.session, report, stack, arguments.sandbox)

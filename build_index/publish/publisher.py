"""Publishing, rolling back and purging."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from botocore.exceptions import BotoCoreError, ClientError

from build_index.publish import history
from build_index.publish.function import USE_SAME_VERSION, DocsFunction, ReleaseRefused
from build_index.publish.lease import HeldLease, acquire_lease, read_state
from build_index.publish.prune import delete_unused, epoch_of, stored_keys, used_keys
from build_index.publish.release_folder import ReleaseFolder, uploaded_files
from build_index.publish.upload import Uploader, UploadTotals, reusable_keys
from frontdesk.docs.published.bucket import Bucket
from frontdesk.docs.published.layout import POLL_SECONDS, REQUEST_SECONDS, PublishedRelease
from frontdesk.docs.published.parts import DamagedObject
from frontdesk.docs.release import Manifest
from frontdesk.problems import UserError
from frontdesk.search.index import INDEX_VERSION

if TYPE_CHECKING:
    from botocore.session import Session

    from build_index.publish.cluster import Cluster

# After this long, no function is still working on a release that stopped being live.
SETTLE_SECONDS = POLL_SECONDS + REQUEST_SECONDS


@dataclass
class Publisher:
    """Changes which releases a stack's docs bucket holds, and which is live. `report` shows a line to the user."""

    bucket: Bucket
    function: DocsFunction
    session: "Session"
    report: Callable[[str], None]

    def releases(self) -> list[PublishedRelease]:
        return history.distinct_releases(read_state(self.bucket).state)

    def publish(self, release: ReleaseFolder, keep: int) -> UploadTotals | None:
        """Make a release live. Return what was uploaded, or None if it was live already."""
        self.function.check(release.manifest, self._cluster is not None)
        self._check_index_version(release.manifest)
        totals = UploadTotals()
        with acquire_lease(self.bucket, self.report) as lease:
            stored = stored_keys(self.bucket)
            _catch_up_epoch(lease, stored)
            reusable = reusable_keys(self.bucket, lease.state, stored)
            record = self._find_stored(lease, release.manifest, reusable)
            if record is None:
                record = self._store(lease, release, reusable, totals)
            try:
                self.function.verify(record)
            except ReleaseRefused as refusal:
                if not refusal.damaged:
                    raise
                self.report("Some of what the bucket held is damaged, so everything is uploaded afresh.")
                record = self._store(lease, release, set(), totals)
                self.function.verify(record)
            was_live = record == lease.state.live
            if not was_live:
                self._move_pointer(lease, record)
            try:
                self._prune(lease, history.releases_to_keep(lease.state, keep, time.time()))
            except (BotoCoreError, ClientError, UserError) as error:
                self.report(f"warning: The release is live, but old ones were not pruned. {error}")
        if was_live and not totals.size:
            return None
        return totals

    def roll_back(self, wanted: str | None) -> PublishedRelease:
        """Make the release with this id live again, or with None the one before the live one."""
        with acquire_lease(self.bucket, self.report) as lease:
            record = history.previous(lease.state) if wanted is None else history.find(lease.state, wanted)
            self.function.check(record.manifest, record.opensearch_index is not None)
            self.function.verify(record)
            self._move_pointer(lease, record, backwards=True)
        if record.manifest.index_version != self.function.capacity.index_version:
            self.report(
                "warning: Its index is of another version, so the docs function rebuilds it, with no semantic scores."
            )
        return record

    def purge(self, wanted: str) -> PublishedRelease:
        """Delete a release that is not live, with every stored version of what only it used."""
        with acquire_lease(self.bucket, self.report) as lease:
            _catch_up_epoch(lease, stored_keys(self.bucket))
            try:
                record = history.find(lease.state, wanted)
            except history.NoSuchRelease as error:
                self._prune(lease, lease.state.releases, old_versions=True)
                raise UserError(
                    f"{error} If it was pruned, or its purge was cut short, it is now gone for good."
                ) from None
            if record.retired_at is None:
                raise UserError(f"Release {record.id} is live. Roll back or publish another, then purge it.")
            # A function that has not yet seen the pointer move could still write what it derives from the release.
            remaining = min(SETTLE_SECONDS, record.retired_at + SETTLE_SECONDS - time.time())
            if remaining > 0:
                self.report(f"Waiting {remaining:.0f} s for warm functions to stop using it…")
                time.sleep(remaining)
            others = [other for other in lease.state.releases if other.id != record.id]
            try:
                self._prune(lease, others, old_versions=True)
            except (BotoCoreError, ClientError, UserError) as error:
                raise UserError(f"Some of release {record.id} is still stored, so purge it again. {error}") from error
        return record

    @cached_property
    def _cluster(self) -> "Cluster | None":
        url = self.function.capacity.opensearch_url
        if not url:
            return None
        try:
            from build_index.publish.cluster import Cluster  # Its client is an optional dependency.
        except ModuleNotFoundError as error:
            raise UserError("This stack uses OpenSearch. Install Frontdesk with its `opensearch` extra.") from error
        return Cluster(url, self.session, self.bucket.name)

    def _check_index_version(self, manifest: Manifest) -> None:
        """Warn of an index that the deployed function must rebuild, and refuse one that it cannot."""
        deployed = self.function.capacity.index_version
        versions = {manifest.index_version, deployed}
        if self._cluster:  # This command then writes the index itself.
            versions.add(INDEX_VERSION)
        if len(versions) == 1:
            return
        difference = f"Its search index is of version {min(versions - {deployed})}, and the stack's of {deployed}."
        if self._cluster or manifest.settings.semantic_model:  # A function cannot rebuild these in full.
            raise ReleaseRefused(manifest.id, f"{difference} {USE_SAME_VERSION}")
        self.report(f"warning: {difference} The docs function will rebuild it. {USE_SAME_VERSION}")

    def _find_stored(self, lease: HeldLease, manifest: Manifest, reusable: set[str]) -> PublishedRelease | None:
        """Return the same release from an earlier publish, if it is whole and on the stack's engine."""
        record = next((record for record in lease.state.releases if record.id == manifest.id), None)
        if record is None or _without_index_files(record.manifest) != _without_index_files(manifest):
            return None
        if (record.opensearch_index is None) != (self._cluster is None):
            return None
        if self._cluster and record.opensearch_index not in self._cluster.indexes():
            return None
        try:
            return record if used_keys(self.bucket, [record]) <= reusable else None
        except DamagedObject:
            return None

    def _store(
        self, lease: HeldLease, release: ReleaseFolder, reusable: set[str], totals: UploadTotals
    ) -> PublishedRelease:
        index = None
        if self._cluster:
            self.report("Indexing in OpenSearch…")
            index = self._cluster.fill(release.files, release.manifest.id, lease.state.epoch, lease.check)
        parts = Uploader(self.bucket, lease, reusable, totals).upload(release, on_opensearch=index is not None)
        return PublishedRelease(
            id=release.manifest.id,
            manifest_json=release.manifest_json,
            parts=parts,
            opensearch_index=index,
            published_at=time.time(),
        )

    def _move_pointer(self, lease: HeldLease, record: PublishedRelease, *, backwards: bool = False) -> None:
        try:
            lease.change(**history.make_live(lease.state, record, time.time(), backwards=backwards))
        except (BotoCoreError, ClientError) as error:
            raise UserError(
                f"S3 did not confirm the switch. `frontdesk releases` shows what is live. {error}"
            ) from error

    def _prune(self, lease: HeldLease, kept: Sequence[PublishedRelease], *, old_versions: bool = False) -> None:
        dropped = [record for record in lease.state.releases if record not in kept]
        lease.change(**history.keep_only(lease.state, kept))
        state = lease.state
        delete_unused(self.bucket, state, old_versions=old_versions)

        unreachable = {record.opensearch_index for record in dropped if record.opensearch_index}
        if self._cluster:
            unreachable -= self._cluster.indexes()
        if unreachable:
            self.report(
                "warning: If the OpenSearch cluster that this stack once used still exists, it holds text that "
                f"Frontdesk cannot delete. Delete there: {', '.join(sorted(unreachable))}"
            )
        if self._cluster:
            self._cluster.delete_unused(state)


def _catch_up_epoch(lease: HeldLease, stored: set[str]) -> None:
    """Raise the state's epoch to the newest among the stored keys, or pruning would never reach them.

    The state is behind only if live.json was deleted or restored from an older version.
    """
    newest = max((epoch_of(key) or 0 for key in stored), default=0)
    if newest > lease.state.epoch:
        lease.change(epoch=newest)


def _without_index_files(manifest: Manifest) -> Manifest:
    """Leave out the default engine's files, since their bytes differ between two builds of the same docs."""
    files = {name: manifest.files[name] for name in uploaded_files(manifest, on_opensearch=True)}
    return manifest.model_copy(update={"files": files})

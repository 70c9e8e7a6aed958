"""From a published release's record to a release that can be served."""

from pathlib import Path

from frontdesk.docs.provider import Release
from frontdesk.docs.published.bucket import Bucket
from frontdesk.docs.published.layout import PAGE_KEYS, PublishedRelease
from frontdesk.docs.published.parts import download
from frontdesk.docs.published.scratch import ScratchFolder
from frontdesk.docs.release import SEARCH, TEXT, PageFiles
from frontdesk.search import index
from frontdesk.search.results import SearchIndex


def open_record(bucket: Bucket, record: PublishedRelease, opensearch_url: str | None) -> Release:
    """Download and open a release. On the default engine all of it is downloaded, so serving it needs no S3."""
    scratch = ScratchFolder()
    try:
        release = _open(bucket, record, opensearch_url, scratch.path)
    except BaseException:
        scratch.remove()
        raise
    scratch.keep_for(release.files)
    return release


def _open(bucket: Bucket, record: PublishedRelease, opensearch_url: str | None, folder: Path) -> Release:
    # The imports here are late, since most functions never need them.
    manifest = record.manifest
    opensearch_index = record.opensearch_index
    can_use_index = manifest.index_version == index.INDEX_VERSION
    if opensearch_index and not opensearch_url:
        can_use_index = False

    skipped = [TEXT if opensearch_index else PAGE_KEYS]  # With OpenSearch, pages are fetched as they are read.
    if not can_use_index:
        skipped.append(f"{SEARCH}/")
    wanted = [part for part in record.parts if not part.spans[0].file.startswith(tuple(skipped))]
    download(bucket, wanted, folder)

    files: PageFiles
    if opensearch_index:
        from frontdesk.docs.published.remote import RemotePages

        files = RemotePages(folder, bucket, record.parts)
    else:
        files = PageFiles(folder)

    search: SearchIndex
    if not can_use_index:
        from frontdesk.docs.published.rebuild import RebuiltSearch

        search = RebuiltSearch(bucket, record.id, files)
    elif opensearch_index and opensearch_url:
        from frontdesk.search.opensearch import OpenSearchEngine

        search = index.open_index(files, folder / SEARCH, OpenSearchEngine(opensearch_url, opensearch_index))
    else:
        search = index.open_index(files, folder / SEARCH)
    return Release(manifest, files, search)

"""From a published release's record to a release that can be served."""

from pathlib import Path

from frontdesk.docs.provider import Release
from frontdesk.docs.published.bucket import Bucket
from frontdesk.docs.published.layout import PAGE_KEYS, Record
from frontdesk.docs.published.parts import download
from frontdesk.docs.published.scratch import Scratch
from frontdesk.docs.release import SEARCH, TEXT, PageFiles
from frontdesk.search import index
from frontdesk.search.results import Search


def open_record(bucket: Bucket, record: Record, opensearch_url: str | None) -> Release:
    """On the default engine the whole release comes to disk, and serving it needs S3 no more."""
    scratch = Scratch()
    try:
        release = _open(bucket, record, opensearch_url, scratch.path)
    except BaseException:
        scratch.remove()
        raise
    scratch.lend_to(release.files)
    return release


def _open(bucket: Bucket, record: Record, opensearch_url: str | None, folder: Path) -> Release:
    # Each import here serves a path that most functions never take.
    manifest, remote = record.manifest, record.opensearch_index
    usable = manifest.index_version == index.INDEX_VERSION and (remote is None or opensearch_url is not None)
    unwanted = (TEXT if remote else PAGE_KEYS, *([] if usable else [f"{SEARCH}/"]))
    wanted = [part for part in record.parts if not part.spans[0].file.startswith(unwanted)]
    download(bucket, wanted, folder)

    files: PageFiles
    if remote:
        from frontdesk.docs.published.remote import RemotePages

        files = RemotePages(folder, bucket, record.parts)
    else:
        files = PageFiles(folder)

    search: Search
    if not usable:
        from frontdesk.docs.published.rebuild import RebuiltSearch

        search = RebuiltSearch(bucket, record.id, files)
    elif remote and opensearch_url:
        from frontdesk.search.opensearch import OpenSearchEngine

        search = index.open_index(files, folder / SEARCH, OpenSearchEngine(opensearch_url, remote))
    else:
        search = index.open_index(files, folder / SEARCH)
    return Release(manifest, files, search)

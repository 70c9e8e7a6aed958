"""Search for a release whose index this code cannot use, as after an upgrade that changed the analyzer."""

import hashlib
import logging
import shutil
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property

from pydantic import TypeAdapter
from pydantic_core import to_json

from frontdesk.content import BlockKind, BlockSpan, Corpus, Page, Scope, Section, Structure
from frontdesk.docs.published.bucket import Bucket, MissingObject, in_parallel
from frontdesk.docs.published.capacity import MB, memory_mb
from frontdesk.docs.published.layout import DERIVED, LAYOUT, Part
from frontdesk.docs.published.parts import THREADS, download, make_part, split_into_parts, upload_part
from frontdesk.docs.published.scratch import ScratchFolder
from frontdesk.docs.release import PageFiles, map_file
from frontdesk.search import index
from frontdesk.search.results import Results, SearchIndex

WAIT_SECONDS = 12
RETRY_SECONDS = 300
WRITER_MB = 200
CAVEAT = "Only titles and descriptions were searched, since the full index has yet to be rebuilt."

logger = logging.getLogger(__name__)


class RebuiltSearch:
    """Pages and lists never wait for the new index. The first function to finish it shares it with the others.

    Lambda freezes a thread between requests, so each search waits a while to let the work advance.
    """

    def __init__(self, bucket: Bucket, release_id: str, files: PageFiles) -> None:
        version = hashlib.sha256(f"{LAYOUT} {index.INDEX_VERSION}".encode()).hexdigest()[:16]
        self._bucket = bucket
        self._files = files
        self._prefix = f"{DERIVED}/{release_id}/index-{version}"
        self._search: SearchIndex | None = None
        self._building: Future[ScratchFolder] | None = None
        self._retry_at = 0.0

    def search(self, query: str, limit: int, scope: Scope = ()) -> Results:
        if self._search is None:
            scratch = self._fetch_shared()
            if scratch is None:
                summary_index = self._summary_index  # It is built first, so that the rebuild does not slow it.
                scratch = self._await_rebuild()
                if scratch is None:
                    # Titles and descriptions are no page's content, and cannot show what the docs do not cover.
                    return summary_index.search(query, limit, scope)._replace(caveat=CAVEAT, weak=False, content=None)
            self._search = _open(self._files, scratch)
        return self._search.search(query, limit, scope)

    @cached_property
    def _summary_index(self) -> SearchIndex:
        summaries = _SummaryCorpus(self._files.pages)
        return _open(summaries, _write(summaries))

    def _fetch_shared(self) -> ScratchFolder | None:
        try:
            parts = TypeAdapter(list[Part]).validate_json(self._bucket.read(f"{self._prefix}/parts.json"))
            scratch = ScratchFolder()
            download(self._bucket, parts, scratch.path)
        except MissingObject:
            return None
        except Exception:
            logger.exception("The shared index could not be fetched")
            return None
        return scratch

    def _await_rebuild(self) -> ScratchFolder | None:
        """Start the rebuild if none is running, and wait a while. Return its folder if it has finished."""
        if self._building is None:
            if time.monotonic() < self._retry_at or not self._has_room():
                return None
            logger.warning("Rebuilding the search index for this version of Frontdesk. Publish again to avoid this.")
            worker = ThreadPoolExecutor(1)
            self._building = worker.submit(_write, self._files)
            worker.shutdown(wait=False)
        if not wait([self._building], WAIT_SECONDS).done:
            return None
        error = self._building.exception()
        if error:
            logger.error("The search index could not be rebuilt", exc_info=error)
            self._building = None
            self._retry_at = time.monotonic() + RETRY_SECONDS
            return None
        scratch = self._building.result()
        # The thread does not upload, since it could be frozen and then resume after the release was purged.
        try:
            self._share(scratch)
        except Exception:
            logger.exception("The rebuilt index could not be shared")
        return scratch

    def _has_room(self) -> bool:
        """Whether there is disk and memory for a rebuild. Running out would stop the function from serving pages."""
        needed = 2 * sum(self._files.sizes)
        free_disk = shutil.disk_usage(self._files.folder).free
        free_memory = (memory_mb() - WRITER_MB) * MB
        return min(free_disk, free_memory) > needed

    def _share(self, scratch: ScratchFolder) -> None:
        paths = [path for path in scratch.path.rglob("*") if path.is_file()]
        contents = {path.relative_to(scratch.path).as_posix(): map_file(path) for path in paths}
        parts = [
            make_part(contents, spans, lambda digest: f"{self._prefix}/{digest}")
            for spans in split_into_parts(contents)
        ]
        list(in_parallel(lambda part: upload_part(self._bucket, contents, part), parts, THREADS))
        self._bucket.put(f"{self._prefix}/parts.json", to_json(parts), "application/json")


@dataclass(frozen=True)
class _SummaryCorpus:
    """The same pages, each cut down to its title and description."""

    pages: Sequence[Page]

    def outline(self, number: int) -> list[Section]:
        return [Section(self.pages[number].title, "", 1, 0)]

    def structure(self, number: int) -> Structure:
        text = self.text(number)
        title_end = text.index(b"\n") + 1
        title = BlockSpan(0, title_end, BlockKind.HEADING, 0, top_level=True)
        description = BlockSpan(title_end + 1, len(text), BlockKind.PARAGRAPH, title_end + 1, top_level=True)
        return Structure.pack([title, description], [])

    def text(self, number: int, start: int = 0, end: int | None = None) -> bytes:
        page = self.pages[number]
        return f"# {page.title}\n\n{page.description}\n".encode()[start:end]


def _write(corpus: Corpus) -> ScratchFolder:
    """Index without the semantic model, since embedding a site takes far longer than a function may run."""
    scratch = ScratchFolder()
    index.write_index(corpus, scratch.path / "index")
    return scratch


def _open(corpus: Corpus, scratch: ScratchFolder) -> SearchIndex:
    search = index.open_index(corpus, scratch.path / "index")
    scratch.keep_for(search)
    return search

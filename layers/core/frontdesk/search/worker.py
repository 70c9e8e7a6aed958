"""Analysing pages in a second process, since that is most of the work of indexing."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from frontdesk.content import Corpus
from frontdesk.forking import forked_pool, inherited, usable_cores
from frontdesk.search.analysis import Analyzer
from frontdesk.search.documents import AnalysedPage, analyse_page

_MIN_PAGES_FOR_A_WORKER = 500  # Fewer pages take about as long as starting the process.
_BATCH_SIZE = 32


@contextmanager
def analysing(corpus: Corpus, pages: list[int], analyzer: Analyzer) -> Iterator[Iterator[AnalysedPage]]:
    """Give these pages analysed, in order. Once they have all been taken, `analyzer` has cached all their words."""
    if len(pages) < _MIN_PAGES_FOR_A_WORKER or usable_cores() < 2:
        yield (analyse_page(corpus, page, analyzer) for page in pages)
        return
    pool = forked_pool(1, (corpus, analyzer))
    try:
        analysed = pool.map(_analyse_in_worker, pages, chunksize=_BATCH_SIZE)
        yield _then_copy_cache(analysed, pool.submit(_cache_in_worker), analyzer)
    finally:
        pool.shutdown(cancel_futures=True)


def _then_copy_cache(
    analysed: Iterator[AnalysedPage], worker_cache: Future[dict[bytes, str]], analyzer: Analyzer
) -> Iterator[AnalysedPage]:
    yield from analysed
    analyzer.update(worker_cache.result())


def _analyse_in_worker(page: int) -> AnalysedPage:
    corpus, analyzer = inherited()
    return analyse_page(corpus, page, analyzer)


def _cache_in_worker() -> dict[bytes, str]:
    _, analyzer = inherited()
    return dict(analyzer)

"""Analysing pages in a second process, since that is most of the work of indexing."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from frontdesk.content import Corpus
from frontdesk.forking import forked_pool, inherited, usable_cores
from frontdesk.search.page_analysis import AnalysedPage, Analyzers, analyse_page

_MIN_PAGES_FOR_A_WORKER = 400  # Fewer pages take about as long as starting the process.
_BATCH_SIZE = 32


@contextmanager
def analysing(corpus: Corpus, pages: list[int], analyzers: Analyzers) -> Iterator[Iterator[AnalysedPage]]:
    """Give these pages analysed, in order. Once they have all been taken, `analyzers` have cached all their words."""
    if len(pages) < _MIN_PAGES_FOR_A_WORKER or usable_cores() < 2:
        yield (analyse_page(corpus, page, analyzers) for page in pages)
        return
    pool = forked_pool(1, (corpus, analyzers))
    try:
        analysed = pool.map(_analyse_in_worker, pages, chunksize=_BATCH_SIZE)
        yield _then_copy_caches(analysed, pool.submit(_caches_in_worker), analyzers)
    finally:
        pool.shutdown(cancel_futures=True)


def _then_copy_caches(
    analysed: Iterator[AnalysedPage], caches: Future[dict[str, dict[bytes, str]]], analyzers: Analyzers
) -> Iterator[AnalysedPage]:
    yield from analysed
    for locale, cache in caches.result().items():
        analyzers[locale].update(cache)


def _analyse_in_worker(page: int) -> AnalysedPage:
    corpus, analyzers = inherited()
    return analyse_page(corpus, page, analyzers)


def _caches_in_worker() -> dict[str, dict[bytes, str]]:
    _, analyzers = inherited()
    return {locale: dict(analyzer) for locale, analyzer in analyzers.items()}

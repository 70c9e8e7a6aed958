"""Analysing pages in a second process, since that is most of the work of indexing."""

from collections.abc import Iterator
from contextlib import contextmanager

from frontdesk.content import Corpus
from frontdesk.forking import forked_pool, inherited, usable_cores
from frontdesk.search.page_analysis import AnalysedPage, Analyzers, analyse_page

_MIN_PAGES_FOR_A_WORKER = 400  # Fewer pages take about as long as starting the process.
_BATCH_SIZE = 64


@contextmanager
def analysing(corpus: Corpus, pages: list[int], analyzers: Analyzers) -> Iterator[Iterator[AnalysedPage]]:
    """Give these pages analysed, in order. Once the `with` block has ended, `analyzers` have cached all their words."""
    if len(pages) < _MIN_PAGES_FOR_A_WORKER or usable_cores() < 2:
        yield (analyse_page(corpus, page, analyzers) for page in pages)
        return
    pool = forked_pool(1, (corpus, analyzers))
    try:
        analysed = pool.map(_analyse_in_worker, pages, chunksize=_BATCH_SIZE)
        caches = pool.submit(_caches_in_worker)
        yield analysed
        for locale, cache in caches.result().items():
            analyzers[locale].update(cache)
    finally:
        pool.shutdown(cancel_futures=True)


def _analyse_in_worker(page: int) -> AnalysedPage:
    corpus, analyzers = inherited()
    return analyse_page(corpus, page, analyzers)


def _caches_in_worker() -> dict[str, dict[bytes, str]]:
    _, analyzers = inherited()
    return {locale: dict(analyzer) for locale, analyzer in analyzers.items()}

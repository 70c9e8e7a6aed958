"""Analysing pages in a second process, since that is half of the work of indexing."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from frontdesk.content import Corpus
from frontdesk.forking import forked_pool, inherited, usable_cores
from frontdesk.search.page_analysis import AnalysedPage, Analyzers, analyse_page

_MIN_PAGES_FOR_A_WORKER = 400  # Fewer pages take about as long as starting the process.
_BATCH_SIZE = 64


class _AnalysedBatch(NamedTuple):
    pages: list[AnalysedPage]
    newly_cached: dict[str, dict[bytes, str]]  # what the batch added to each locale's analyzer


@contextmanager
def analysing(corpus: Corpus, pages: list[int], analyzers: Analyzers) -> Iterator[Iterator[AnalysedPage]]:
    """Give these pages analysed, in order. By the time that a page is taken, `analyzers` have cached its words."""
    if len(pages) < _MIN_PAGES_FOR_A_WORKER or usable_cores() < 2:
        yield (analyse_page(corpus, page, analyzers) for page in pages)
        return
    batches = [pages[start : start + _BATCH_SIZE] for start in range(0, len(pages), _BATCH_SIZE)]
    pool = forked_pool(1, (corpus, analyzers))
    try:
        yield _unpack(pool.map(_analyse_in_worker, batches), analyzers)
    finally:
        pool.shutdown(cancel_futures=True)


def _unpack(batches: Iterable[_AnalysedBatch], analyzers: Analyzers) -> Iterator[AnalysedPage]:
    for batch in batches:
        for locale, entries in batch.newly_cached.items():
            analyzers[locale].update(entries)
        yield from batch.pages


def _analyse_in_worker(pages: list[int]) -> _AnalysedBatch:
    corpus, analyzers = inherited()
    sizes_before = {locale: len(analyzer) for locale, analyzer in analyzers.items()}
    analysed = [analyse_page(corpus, page, analyzers) for page in pages]
    newly_cached = {}
    for locale, analyzer in analyzers.items():
        newest_first = reversed(analyzer.items())
        newly_cached[locale] = dict(islice(newest_first, len(analyzer) - sizes_before[locale]))
    return _AnalysedBatch(analysed, newly_cached)

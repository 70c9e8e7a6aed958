"""Analysing pages in a second process, since that is half of the work of indexing."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import NamedTuple

from frontdesk.content import Corpus
from frontdesk.forking import batched_by_size, forked_map, workers_for
from frontdesk.search.page_analysis import AnalysedPage, Analyzers, analyse_page

_BATCH_BYTES = 400_000


class _AnalysedBatch(NamedTuple):
    pages: list[AnalysedPage]
    newly_cached: dict[str, dict[bytes, str]]  # what the batch added to each locale's analyzer


@contextmanager
def analysing(corpus: Corpus, pages: list[int], analyzers: Analyzers) -> Iterator[Iterator[AnalysedPage]]:
    """Give these pages analysed, in order. By the time that a page is taken, `analyzers` have cached its words."""
    batches = batched_by_size(pages, lambda page: corpus.structure(page).last_block_end(), _BATCH_BYTES)
    workers = min(workers_for(batches), 1)  # A second worker would have to learn the same words again.
    with forked_map(partial(_analyse_batch, corpus, analyzers), batches, workers) as analysed:
        yield _unpack(analysed, analyzers)


def _unpack(batches: Iterable[_AnalysedBatch], analyzers: Analyzers) -> Iterator[AnalysedPage]:
    for batch in batches:
        for locale, entries in batch.newly_cached.items():
            analyzers[locale].update(entries)
        yield from batch.pages


def _analyse_batch(corpus: Corpus, analyzers: Analyzers, pages: list[int]) -> _AnalysedBatch:
    sizes_before = {locale: len(analyzer) for locale, analyzer in analyzers.items()}
    analysed = [analyse_page(corpus, page, analyzers) for page in pages]
    newly_cached = {}
    for locale, analyzer in analyzers.items():
        newest_first = reversed(analyzer.items())
        newly_cached[locale] = dict(islice(newest_first, len(analyzer) - sizes_before[locale]))
    return _AnalysedBatch(analysed, newly_cached)

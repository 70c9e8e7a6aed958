"""Compiling sources, on every core where that pays."""

from collections.abc import Iterator

from build_index.diagnostics import Diagnostics, SourceError
from build_index.markdown.context import Conversion
from build_index.markdown.convert import convert
from build_index.release import CompiledPage
from build_index.site.metadata import describe_page
from build_index.site.model import Site
from build_index.site.sources import SourceFile
from frontdesk.docs.migration import migrate_page
from frontdesk.forking import forked_pool, inherited, usable_cores

BATCH = 64
CHARACTERS_PER_WORKER = 500_000  # Less than this is done before a worker has started.

Batch = tuple[list[CompiledPage], Diagnostics]


def compile_pages(site: Site) -> Iterator[Batch]:
    """The site's sources as pages, in order. Those with errors are missing."""
    starts = range(0, len(site.sources), BATCH)
    size = sum(len(source.body) for source in site.sources)
    workers = min(usable_cores(), size // CHARACTERS_PER_WORKER, 8)
    if workers < 2:
        yield from (_compile_batch(site, start) for start in starts)
        return
    with forked_pool(workers, site) as pool:
        yield from pool.map(_compile_inherited, starts)


def _compile_inherited(start: int) -> Batch:
    return _compile_batch(inherited(), start)


def _compile_batch(site: Site, start: int) -> Batch:
    pages, diagnostics = [], Diagnostics()
    for source in site.sources[start : start + BATCH]:
        try:
            pages.append(_compile(site, source, diagnostics))
        except SourceError as error:
            diagnostics.errors.append(error)
    return pages, diagnostics


def _compile(site: Site, source: SourceFile, diagnostics: Diagnostics) -> CompiledPage:
    converted = convert(Conversion(site, source, diagnostics))
    page = describe_page(site, source, converted.title, converted.description)
    markdown = converted.markdown.encode()
    return CompiledPage(page, markdown, *migrate_page(markdown, converted.outline))

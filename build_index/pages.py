"""Compiling sources, on every core where that pays."""

from collections.abc import Iterator

from build_index.diagnostics import Diagnostics, SourceError
from build_index.markdown_pages import MarkdownCompiler
from build_index.release import CompiledPage
from build_index.site.model import Site
from frontdesk.forking import forked_pool, inherited, usable_cores

BATCH = 64
CHARACTERS_PER_WORKER = 500_000  # Less than this is done before a worker has started.

Batch = tuple[list[CompiledPage], Diagnostics]


def compile_pages(site: Site) -> Iterator[Batch]:
    """Yield the site's sources as pages, in order. Those with errors are missing."""
    compiler = MarkdownCompiler(site)
    starts = range(0, len(site.sources), BATCH)
    size = sum(len(source.body) for source in site.sources)
    workers = min(usable_cores(), size // CHARACTERS_PER_WORKER, 8)
    if workers < 2:
        yield from (_compile_batch(site, compiler, start) for start in starts)
        return
    with forked_pool(workers, (site, compiler)) as pool:
        yield from pool.map(_compile_inherited, starts)


def _compile_inherited(start: int) -> Batch:
    site, compiler = inherited()
    return _compile_batch(site, compiler, start)


def _compile_batch(site: Site, compiler: MarkdownCompiler, start: int) -> Batch:
    pages = []
    diagnostics = Diagnostics()
    for source in site.sources[start : start + BATCH]:
        try:
            pages.append(compiler.compile(source, diagnostics))
        except SourceError as error:
            diagnostics.errors.append(error)
    return pages, diagnostics

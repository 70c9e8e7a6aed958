"""Compiling sources, on every core where that pays."""

from collections.abc import Iterator

from build_index.built.site import BuiltSite
from build_index.diagnostics import Diagnostics, SourceError
from build_index.files import is_html, is_markdown
from build_index.html_pages import HtmlCompiler
from build_index.leftover_syntax import report_leftover_syntax
from build_index.markdown_pages import MarkdownCompiler
from build_index.release import CompiledPage
from build_index.site.model import Site
from build_index.site.sources import SourceFile
from build_index.twin_pages import TwinCompiler
from frontdesk.forking import forked_pool, inherited, usable_cores

BATCH = 32
CHARACTERS_PER_WORKER = 500_000  # Less than this is done before a worker has started.
_CHARACTERS_PER_UNREAD_PAGE = 10_000  # A built page or an API page is not read until it is compiled.

Batch = tuple[list[CompiledPage], Diagnostics]


class PageCompiler:
    """Gives each source to the compiler for its kind."""

    def __init__(self, site: Site) -> None:
        self._markdown = MarkdownCompiler(site, site.html_links if isinstance(site, BuiltSite) else site.links)
        self._html = self._twins = None
        if isinstance(site, BuiltSite):
            self._html = HtmlCompiler(site)
            self._twins = TwinCompiler(site, self._markdown, self._html)

    def compile(self, source: SourceFile, diagnostics: Diagnostics) -> CompiledPage:
        if self._twins and self._twins.has_twin(source):
            return self._twins.compile(source, diagnostics)
        if self._html and is_html(source.name):
            return self._html.compile(source, diagnostics)
        return self._markdown.compile(source, diagnostics)


def compile_pages(site: Site) -> Iterator[Batch]:
    """Yield the site's sources as pages, in order. Those with errors are missing."""
    compiler = PageCompiler(site)
    starts = range(0, len(site.sources), BATCH)
    size = sum(map(_size, site.sources))
    workers = min(usable_cores(), size // CHARACTERS_PER_WORKER, 8)
    if workers < 2:
        yield from (_compile_batch(site, compiler, start) for start in starts)
        return
    with forked_pool(workers, (site, compiler)) as pool:
        yield from pool.map(_compile_inherited, starts)


def _size(source: SourceFile) -> int:
    if source.api or is_html(source.name):
        return _CHARACTERS_PER_UNREAD_PAGE
    return len(source.body)


def _compile_inherited(start: int) -> Batch:
    site, compiler = inherited()
    return _compile_batch(site, compiler, start)


def _compile_batch(site: Site, compiler: PageCompiler, start: int) -> Batch:
    pages = []
    diagnostics = Diagnostics()
    for source in site.sources[start : start + BATCH]:
        try:
            page = compiler.compile(source, diagnostics)
        except SourceError as error:
            diagnostics.errors.append(error)
            continue
        pages.append(page)
        if is_markdown(source.name):
            report_leftover_syntax(page, diagnostics)
    return pages, diagnostics

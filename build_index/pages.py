"""Compiling sources, on every core where that pays."""

from collections.abc import Iterator

from build_index.data import dig, number, text_at, texts_at
from build_index.faults import Fault
from build_index.markdown.context import Conversion, Remarks
from build_index.markdown.convert import convert
from build_index.release import CompiledPage
from build_index.site import Site
from build_index.sources import Source
from frontdesk.content import Page
from frontdesk.docs.migration import migrate_page
from frontdesk.forking import forked_pool, inherited, usable_cores

BATCH = 64
CHARACTERS_PER_WORKER = 500_000  # Less than this is done before a worker has started.

Batch = tuple[list[CompiledPage], Remarks]


def compile_pages(site: Site) -> Iterator[Batch]:
    """The site's sources as pages, in order. Those with faults are missing."""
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
    pages, remarks = [], Remarks()
    for source in site.sources[start : start + BATCH]:
        try:
            pages.append(_compile(site, source, remarks))
        except Fault as fault:
            remarks.faults.append(fault)
    return pages, remarks


def _compile(site: Site, source: Source, remarks: Remarks) -> CompiledPage:
    converted = convert(Conversion(site, source, remarks))
    fields = source.fields
    declared = site.dialect.facets | {name: kind.facets for name, kind in site.config.content.types.items()}
    content_type = text_at(fields, "type") or source.mount.content_type
    if content_type == "docs" and content_type not in declared:  # The name of a layout in Hugo's themes.
        content_type = "doc"
    site_path = site.dialect.site_path(source)
    page = Page(
        route=source.route,
        title=converted.title,
        source=source.name,
        site_path=site_path if site.address and site_path != source.route else "",
        description=converted.description,
        content_type=content_type,
        facets={name: value for name in declared.get(content_type, ()) if (value := _facet(source, name))},
        last_modified=_last_modified(source),
        locale=site.locale_of(source),
        fallback_routes=source.fallback_routes,
        version=source.mount.version,
        listed=source.listed,
        searchable=not source.flag("search.exclude", "exclude_search", "search_exclude")
        and not source.denies("search", "searchable", "pagefind"),
        in_llms_files=not source.flag("noindex", "seo.noindex") and "noindex" not in text_at(fields, "robots"),
        keywords=_keywords(source),
        boost=_boost(source),
    )
    markdown = converted.markdown.encode()
    return CompiledPage(page, markdown, *migrate_page(markdown, converted.outline))


def _facet(source: Source, name: str) -> str | list[str]:
    path = name if dig(source.fields, name) else f"params.{name}"
    values = list(dict.fromkeys(texts_at(source.fields, path)))
    return values if isinstance(dig(source.fields, path), list) else "".join(values)


def _keywords(source: Source) -> tuple[str, ...]:
    paths = ("search.keywords", "search.tags", "keywords", "tags") if source.fields else ()
    words = (word.strip() for path in paths for text in texts_at(source.fields, path) for word in text.split(","))
    return tuple(dict.fromkeys(word for word in words if word))


def _boost(source: Source) -> float:
    boost = number(text_at(source.fields, "search.boost", "boost") or "1")
    if boost is None or not 0 < boost <= 1000:
        raise source.fault("boost", "'boost' must be a number above 0 and up to 1000.")
    return boost


def _last_modified(source: Source) -> str | None:
    names = ("lastModified", "lastUpdated", "last_update.date", "lastmod", "last_modified_at", "updated", "date")
    when = source.moment(*names)
    return when.isoformat(timespec="milliseconds").replace("+00:00", "Z") if when else None

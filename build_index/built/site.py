"""Reading a folder of built HTML as a site."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from selectolax.lexbor import LexborNode

from build_index.built.detection import GENERATOR
from build_index.built.generated import is_generated
from build_index.built.identity import Titles, page_url, real_urls, site_description
from build_index.built.layout import read_layout
from build_index.built.links import BuiltLinks
from build_index.built.sidebars import Sidebars
from build_index.built.style_sheets import StyleSheets
from build_index.config import Config
from build_index.diagnostics import Diagnostics, SourceError
from build_index.files import file_size, is_html, read_bytes
from build_index.front_matter import FrontMatter
from build_index.readers.html.content import Repeated, compare_pages, text_key
from build_index.readers.html.head import Head, read_head
from build_index.readers.html.parsing import parse_body
from build_index.site.discovery import FoundFile
from build_index.site.exclusions import excluded_patterns
from build_index.site.fetched import FetchedSite
from build_index.site.model import Site, load_site
from build_index.site.publishing import Status
from build_index.site.settings import NavigationRules, Restrictions, Routing, SiteSettings
from build_index.site.sources import Candidate, Content, SourceFile
from frontdesk.forking import batched_by_size, forked_map, workers_for

NO_PAGEFIND_MARK = "Left out pages with no data-pagefind-body, as the site's own search does"

_PAGES_TO_COMPARE = 12
_HEAD_BATCH_BYTES = 2_000_000


@dataclass(frozen=True, eq=False, kw_only=True)
class BuiltSite(Site):
    html_links: BuiltLinks
    style_sheets: StyleSheets
    repeated: Mapping[str, Repeated]  # by the name of each page's file
    twins: Mapping[str, str]  # the name of the file with the same page as Markdown, by the name of an HTML file


def read_built_site(
    docs: Path, found: Sequence[FoundFile], config: Config, diagnostics: Diagnostics, fetched: FetchedSite | None = None
) -> BuiltSite:
    """Read each file's head, which says whether it is a page and where it stands. Bodies are read later."""
    found, heads = _read_heads(docs, found, config)
    pages = _Pages(docs, heads, fetched)
    site = load_site(docs, found, pages.settings(config), config, diagnostics)
    for name in site.left_out.get(Status.NOT_A_PAGE, ()):
        if name in heads and pages.lacks_pagefind_mark(name):
            diagnostics.count(NO_PAGEFIND_MARK, name)
    redirects = {name: heads[name].redirect for name in site.left_out.get(Status.REDIRECT, ()) if name in heads}
    bases = {name: head.base for name, head in heads.items() if head.base}
    links = BuiltLinks(site, redirects, bases)
    navigation = replace(site.settings.navigation, sidebar=Sidebars(docs, heads, links).sidebar)
    site = replace(site, settings=replace(site.settings, navigation=navigation))
    return BuiltSite(
        **vars(site),
        twins=fetched.twins if fetched else {},
        html_links=links,
        style_sheets=StyleSheets(site, bases, fetched),
        repeated=_find_repeated(site.sources, heads),
    )


def read_body(file: Candidate | SourceFile) -> LexborNode:
    return parse_body(read_bytes(file.path, file.name), file.name)


def _read_heads(docs: Path, found: Sequence[FoundFile], config: Config) -> tuple[list[FoundFile], dict[str, Head]]:
    """Return the files, with an error on those that cannot be read, and the heads of the others by name."""
    excluded = excluded_patterns(config)
    names = {file.path: file.path.removeprefix(f"{docs.as_posix()}/") for file in found}
    wanted = [file.path for file in found if not file.error and is_html(file.path)]
    wanted = [path for path in wanted if not excluded.match(names[path])]
    batches = batched_by_size(wanted, file_size, _HEAD_BATCH_BYTES)
    with forked_map(_heads_of, batches, workers_for(batches)) as results:
        read = dict(chain.from_iterable(results))
    files = []
    heads = {}
    for file in found:
        name = names[file.path]
        head = read.get(file.path)
        if head is None:
            files.append(file)
            continue
        if isinstance(head, SourceError):
            files.append(file._replace(error=head.message))
            continue
        if file.target in names:  # A symlink to another page is one more name for it.
            head = head._replace(redirect="../" * name.count("/") + names[file.target], base="")
            file = file._replace(target="")
        heads[name] = head
        files.append(file)
    return files, heads


def _heads_of(paths: list[str]) -> list[tuple[str, Head | SourceError]]:
    heads: list[tuple[str, Head | SourceError]] = []
    for path in paths:
        try:
            heads.append((path, read_head(read_bytes(path, path), path)))
        except SourceError as error:
            heads.append((path, error))
    return heads


class _Pages:
    """Describes the HTML files in the terms that any site's settings use."""

    def __init__(self, docs: Path, heads: Mapping[str, Head], fetched: FetchedSite | None) -> None:
        self._docs = docs
        self._heads = heads
        shown = {name: head for name, head in heads.items() if not head.redirect and not head.is_noindex}
        self._uses_pagefind = any(head.has_pagefind_body for head in shown.values())
        self._titles = Titles(list(shown.values()))
        self._description = site_description(list(shown.values()))
        self._address, self._site_paths = real_urls(docs, shown)
        if fetched:
            self._address, self._site_paths = fetched.address, dict(fetched.site_paths)
        self._title_keys = {text_key(self._titles.own_part(head.title)) for head in shown.values()}
        self._generated: dict[str, bool] = {}
        self._home = shown.get("index.html")

    def settings(self, config: Config) -> SiteSettings:
        layout = read_layout(self._docs, self._heads, config)
        return SiteSettings(
            generator=GENERATOR,
            root=self._docs,
            mounts=layout.mounts,
            title=self._titles.site_name or (self._home.title if self._home else ""),
            description=self._description or (self._home.meta.get("description", "") if self._home else ""),
            address=self._address,
            default_locale=layout.default_locale,
            locales=layout.locales,
            versions=layout.versions,
            routing=Routing(url=_url, site_path=self.site_path, relocate=self._with_head, locale_suffixes=False),
            restrictions=Restrictions(unpublished=[self._is_noindex], not_pages=[self._is_no_page], unlisted=()),
            navigation=NavigationRules(index_names_folder=True),
        )

    def site_path(self, file: Candidate, url: str) -> str:
        """Return the path of a page on the real site."""
        if file.name in self._site_paths:
            return self._site_paths[file.name]
        if page_url(file.name) != f"/{file.name.rpartition('.')[0]}":
            return f"{url}/"
        return f"/{file.name}"

    def lacks_pagefind_mark(self, name: str) -> bool:
        head = self._heads[name]
        return self._uses_pagefind and not (head.has_pagefind_body or head.is_noindex or self._generated.get(name))

    def _with_head(self, file: Candidate) -> Candidate:
        if file.name not in self._heads:
            return file
        return replace(file, read=self._head_as_front_matter)

    def _head_as_front_matter(self, file: Candidate) -> Content:
        head = self._heads[file.name]
        description = head.meta.get("description", "")
        fields = {
            "title": self._titles.own_part(head.title),
            "description": "" if description == self._description else description,
            "lastmod": head.meta.get("article:modified_time", ""),
            "redirect_url": head.redirect,
        }
        return FrontMatter({key: value for key, value in fields.items() if value}, file.name), ""

    def _is_noindex(self, file: Candidate) -> bool:
        head = self._heads.get(file.name)
        return head is not None and head.is_noindex and not head.redirect

    def _is_no_page(self, file: Candidate) -> bool:
        head = self._heads.get(file.name)
        if head is None or head.redirect:
            return False
        if file.name not in self._generated:
            self._generated[file.name] = is_generated(file.stem, head, lambda: read_body(file), self._title_keys)
        return self._generated[file.name] or self.lacks_pagefind_mark(file.name)


def _url(file: Candidate) -> str:
    return file.mount.prefix + f"/{file.stem}".removesuffix("/index")


def _find_repeated(sources: Sequence[SourceFile], heads: Mapping[str, Head]) -> dict[str, Repeated]:
    """Learn the frame of each locale and version. Pages there that declare another language have their own."""
    groups: dict[tuple[str, str], list[SourceFile]] = defaultdict(list)
    for source in sources:
        if is_html(source.name):
            groups[source.locale, source.version].append(source)
    repeated: dict[str, Repeated] = {}
    for pages in groups.values():
        titles = [page.front_matter.text("title") for page in pages]
        usual = _compare_sample(pages, titles)
        by_language: dict[str, list[SourceFile]] = defaultdict(list)
        for page in pages:
            by_language[heads[page.name].language].append(page)
        for alike in by_language.values():
            frame = usual
            if 2 * len(alike) <= len(pages):
                frame = usual._replace(texts=usual.texts | _compare_sample(alike, []).texts)
            repeated |= {page.name: frame for page in alike}
    return repeated


def _compare_sample(pages: Sequence[SourceFile], titles: Sequence[str]) -> Repeated:
    """A few pages are enough, if they are taken from all over the site."""
    sample = pages[:: max(1, len(pages) // _PAGES_TO_COMPARE)]
    return compare_pages(map(read_body, sample), titles)

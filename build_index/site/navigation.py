"""A navigation tree for each locale and version."""

import re
from collections.abc import Mapping

from build_index.diagnostics import Diagnostics, Loss, Severity
from build_index.files import is_markdown
from build_index.site.api_pages import api_sidebars, is_standalone
from build_index.site.model import Site
from build_index.site.names import stem_of, without_number
from build_index.site.settings import Entry, FolderListing, Sidebar, is_index_or_readme, segments
from build_index.site.sidebar import FolderSidebars
from build_index.site.sources import SourceFile
from frontdesk.content import Page
from frontdesk.docs.navigation import NavNode, NavTab, Tree

NO_PAGE = Loss(
    Severity.NAVIGATION,
    "Navigation entries have no page",
    "Correct or remove them. If the site's build makes these pages, give Frontdesk the built site.",
)


def build_navigation(
    site: Site, pages: Mapping[SourceFile, Page], versions: list[str], diagnostics: Diagnostics
) -> list[Tree]:
    folders = FolderSidebars(site.settings, {source: page.title for source, page in pages.items()})
    builders = [_TreeBuilder(site, pages, folders, locale) for locale in site.locales]
    trees = [builder.tree(version) for builder in builders for version in ["", *versions]]
    # Locales and versions may share a sidebar, so an entry is lost only if none of them has its page.
    missing = set().union(*(builder.missing_targets for builder in builders))
    missing = missing.difference(*(builder.found_targets for builder in builders))
    if missing:
        _report_missing(site, missing, diagnostics)
    return trees


def _report_missing(site: Site, targets: set[str], diagnostics: Diagnostics) -> None:
    """Links to other sites are no loss, and nor are entries for pages that their owner keeps out of the sidebar."""
    held_back = [source.name for source in site.sources if not _is_in_sidebar(source)]
    held_back += [name for names in site.left_out.values() for name in names]
    held_back_names = {_page_name(name) for name in held_back}
    for target in sorted(targets):
        if not re.match(r"[a-z]+:|//|.*#", target) and _page_name(target) not in held_back_names:
            diagnostics.lose(NO_PAGE, target.removeprefix(f"{site.docs.as_posix()}/"))


def _page_name(path: str) -> str:
    """Return what a file's path has in common with the ids, slugs and links that name it."""
    stem = stem_of(path) if is_markdown(path) else path.strip("/")
    names = segments(stem, is_index_or_readme) or [""]
    return without_number(names[-1]).lower()


def _is_in_sidebar(source: SourceFile) -> bool:
    return source.listed and not source.front_matter.is_on("sidebar.hidden", "toc_hide", "nav_exclude")


class _TreeBuilder:
    def __init__(self, site: Site, pages: Mapping[SourceFile, Page], folders: FolderSidebars, locale: str) -> None:
        self._site = site
        self._pages = pages
        self._folders = folders
        self._locale = locale
        self._prefix = site.routes.locale_prefix(locale)
        self.found_targets: set[str] = set()
        self.missing_targets: set[str] = set()

    def tree(self, version: str) -> Tree:
        site = self._site
        sources = [
            source
            for source in self._pages
            if _is_in_sidebar(source)
            and source.version == version
            and (source.locale == self._locale or self._locale in source.fallback_routes)
        ]
        placed = [source for source in sources if not is_standalone(source)]
        nodes = self._nodes(site.settings.navigation.sidebar(placed, self._locale)) if placed else []
        if not nodes:
            nodes = self._nodes(self._folders.whole(placed, site.home_folder))
        nodes += self._nodes(api_sidebars(sources).get(None, []))
        root = "/"
        if not site.routes.base:
            version_prefix = sources[0].mount.prefix if version and sources else ""
            root = site.routes.route_for(self._prefix + version_prefix)
        return Tree(
            locale=self._locale,
            version=version,
            root=root,
            sidebar=[node for _, node in nodes],
            tabs=[NavTab(label=node.label, path=_first_route(node)) for entry, node in nodes if entry.is_tab],
        )

    def _expand(self, sidebar: Sidebar) -> list[Entry]:
        entries: list[Entry] = []
        for item in sidebar:
            entries += self._folders.expand(item) if isinstance(item, FolderListing) else [item]
        return entries

    def _nodes(self, sidebar: Sidebar) -> list[tuple[Entry, NavNode]]:
        """Return each entry that leads to any page, with its node."""
        pairs = []
        for entry in self._expand(sidebar):
            node = self._node(entry)
            if node:
                pairs.append((entry, node))
                self.found_targets.add(entry.target)
            elif entry.target:
                self.missing_targets.add(entry.target)
        return pairs

    def _node(self, entry: Entry) -> NavNode | None:
        source = entry.source
        if entry.children is None:
            return self._page(source, entry.label) if source else None
        children = self._expand(entry.children)
        if source and not any(child.source is source for child in children):
            children.insert(0, Entry(source=source))
        nodes = [node for _, node in self._nodes(children)]
        if not nodes:
            return None
        return NavNode(
            kind="group",
            label=entry.label or nodes[0].label,
            display=entry.display or "flat",
            path=None if entry.path is None else self._site.routes.route_for(self._prefix + entry.path),
            route=self._route(source) if source else None,
            icon=entry.icon or None,
            collapsed=entry.collapsed,
            children=nodes,
        )

    def _page(self, source: SourceFile, label: str) -> NavNode:
        front_matter = source.front_matter
        return NavNode(
            kind="page",
            label=label or self._folders.label(source),
            route=self._route(source),
            page_id=f"filesystem:{source.name}",
            description=self._pages[source].description or None,
            icon=front_matter.text("sidebar.icon", "icon") or None,
            badge=front_matter.text("sidebar.badge", "sidebar.badge.text", "tag") or None,
            deprecated=front_matter.is_on("deprecated") or None,
        )

    def _route(self, source: SourceFile) -> str:
        return source.fallback_routes.get(self._locale, source.route)


def _first_route(node: NavNode) -> str:
    while not node.route and node.children:
        node = node.children[0]
    return node.route or "/"

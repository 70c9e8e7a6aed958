"""A built site's navigation: from the links that lead up and on, from its menus, or else from its folders."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from build_index.built.links import BuiltLinks
from build_index.files import read_bytes
from build_index.readers.html.head import Head
from build_index.readers.html.menus import MenuItem, read_menus
from build_index.readers.html.parsing import parse_body
from build_index.site.names import humanize
from build_index.site.settings import Entry, FolderListing, Sidebar
from build_index.site.sources import SourceFile

_MAX_MENUS = 40  # A menu often shows only the open section, so those of several pages are merged.
_MAX_USELESS_MENUS = 3
_MIN_MENU_PAGES = 5  # A shorter one may only lead home, up, back and on.
_MAX_LEVELS = 12
_MENU_FILE = "toc.html"  # where mdBook keeps its menu


@dataclass
class _Node:
    label: str = ""
    source: SourceFile | None = None
    children: list["_Node"] = field(default_factory=list)


class Sidebars:
    def __init__(self, docs: Path, heads: Mapping[str, Head], links: BuiltLinks) -> None:
        self._docs = docs
        self._heads = heads
        self._links = links

    def sidebar(self, sources: list[SourceFile], locale: str) -> Sidebar:
        pages = [source for source in sources if source.locale == locale and source.name in self._heads]
        nodes = self._from_parents(pages) or self._from_menus(pages) or self._from_sequence(pages)
        placed = set(_sources_in(nodes))
        if 3 * len(placed) < len(pages):
            return ()
        rest = [source for source in sources if source not in placed]
        homes = [Entry(source=source) for source in rest if source.stem == "index"]
        others = [source for source in rest if source.stem != "index"]
        return [*homes, *map(_entry, nodes), FolderListing(others, "")]

    def _linked(self, target: str, origin: SourceFile) -> SourceFile | None:
        return self._links.resolve(target, origin).page if target else None

    def _from_parents(self, pages: list[SourceFile]) -> list[_Node]:
        parents = {page: self._linked(self._heads[page.name].parent, page) for page in pages}
        if 2 * sum(parent in parents for parent in parents.values()) < len(pages):
            return []
        children: dict[SourceFile | None, list[SourceFile]] = defaultdict(list)
        for page in self._in_reading_order(pages):
            parent = parents[page]
            # The home page stands above all others, which would add a level that says nothing.
            is_top = parent is None or parent not in parents or parent.stem == "index"
            children[None if is_top else parent].append(page)

        def nodes(parent: SourceFile | None, level: int) -> list[_Node]:
            if level > _MAX_LEVELS:
                return []
            return [_Node("", page, nodes(page, level + 1)) for page in children[parent]]

        return nodes(None, 0)

    def _from_sequence(self, pages: list[SourceFile]) -> list[_Node]:
        """Return the pages in the order that they are read in, with a group for each top folder."""
        if 2 * sum("next" in self._heads[page.name].links for page in pages) < len(pages):
            return []
        nodes = []
        groups: dict[str, _Node] = {}
        for page in self._in_reading_order(pages):
            folder, _, rest = page.stem.removesuffix("/index").partition("/")
            if not rest:
                nodes.append(_Node("", page))
                continue
            if folder not in groups:
                groups[folder] = _Node(humanize(folder))
                nodes.append(groups[folder])
            groups[folder].children.append(_Node("", page))
        return nodes

    def _in_reading_order(self, pages: list[SourceFile]) -> list[SourceFile]:
        following = {page: self._linked(self._heads[page.name].links.get("next", ""), page) for page in pages}
        later = set(following.values())
        ordered: dict[SourceFile, None] = {}
        for first in sorted(pages, key=lambda page: (page.stem != "index", page in later, not following[page])):
            page: SourceFile | None = first
            while page is not None and page in following and page not in ordered:
                ordered[page] = None
                page = following[page]
        return list(ordered)

    def _from_menus(self, pages: list[SourceFile]) -> list[_Node]:
        tree: list[_Node] = []
        unplaced = set(pages)
        # Menus that placed no page are counted by top folder, since a blog lacks the menu of the docs.
        useless_menus: dict[str, int] = defaultdict(int)
        read = 0
        # The home page comes last, since it often has only a part of the menu.
        for page in sorted(pages, key=lambda page: page.stem == "index"):
            folder = page.stem.partition("/")[0] if "/" in page.stem else ""
            if page not in unplaced or useless_menus[folder] >= _MAX_USELESS_MENUS:
                continue
            count = len(unplaced)
            _merge(tree, self._menu_of(page, set(pages)), unplaced)
            if len(unplaced) == count:
                useless_menus[folder] += 1
            read += 1
            if read == _MAX_MENUS:
                break
        return _without_empty_groups(tree)

    def _menu_of(self, page: SourceFile, pages: set[SourceFile]) -> list[_Node]:
        """Return the menu that leads to the most pages, if it leads to this one."""
        name, origin = page.name, page
        if _MENU_FILE in self._heads and "index.html" in self._heads:
            name, origin = _MENU_FILE, self._linked("../" * page.name.count("/") + "index.html", page) or page
        body = parse_body(read_bytes(self._docs / name, name), name)
        menus = [self._nodes(menu, origin, pages, 0) for menu in read_menus(body)]
        menus = [menu for menu in reversed(menus) if page in _sources_in(menu)]
        best = max(menus, key=lambda menu: len(set(_sources_in(menu))), default=[])
        return best if len(set(_sources_in(best))) >= min(_MIN_MENU_PAGES, max(2, len(pages) / 2)) else []

    def _nodes(self, items: list[MenuItem], origin: SourceFile, pages: set[SourceFile], level: int) -> list[_Node]:
        if level >= _MAX_LEVELS:
            return []
        nodes = []
        for item in items:
            path, _, anchor = item.target.partition("#")
            children = self._nodes(item.children, origin, pages, level + 1)
            # A link to a section is no page of its own. A bare `#` is the open page, or only opens a group.
            is_page = not anchor and bool(path or not children)
            source = self._linked(item.target, origin) if is_page else None
            if source in pages or children:
                nodes.append(_Node(item.label, source if source in pages else None, children))
            elif not item.children and not item.target:
                nodes.append(_Node(item.label))  # a closed group, which another page's menu opens
        return nodes


def _merge(tree: list[_Node], menu: list[_Node], unplaced: set[SourceFile]) -> None:
    """Add what a menu has and the tree lacks. A page stays where it was first seen."""
    by_label = {node.label: node for node in tree}
    for node in menu:
        known = by_label.get(node.label)
        if known is None or (node.source in unplaced and known.source and not node.children):
            known = _Node(node.label)
            tree.append(known)
        # A group often links to its first page, which then belongs among its children.
        if node.source and node.source in _sources_in(node.children):
            if known.source is node.source:
                known.source = None
                unplaced.add(node.source)
        elif node.source and node.source in unplaced and not known.source:
            known.source = node.source
            unplaced.remove(node.source)
        _merge(known.children, node.children, unplaced)


def _without_empty_groups(nodes: list[_Node]) -> list[_Node]:
    kept = []
    for node in nodes:
        node.children = _without_empty_groups(node.children)
        if not node.label and not node.source:
            kept += node.children
        elif node.source or node.children:
            kept.append(node)
    return kept


def _sources_in(nodes: list[_Node]) -> Iterator[SourceFile]:
    for node in nodes:
        if node.source:
            yield node.source
        yield from _sources_in(node.children)


def _entry(node: _Node) -> Entry:
    if not node.children:
        return Entry(node.label, node.source)
    return Entry(node.label, node.source, [_entry(child) for child in node.children])

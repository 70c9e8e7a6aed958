"""The sidebar that folders imply."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from build_index.data import number
from build_index.site.names import humanize, number_prefix, without_number
from build_index.site.settings import Entry, Folder, FolderListing, SiteSettings
from build_index.site.sources import Candidate, Mount, SourceFile

_LABEL_KEYS = ("sidebar.label", "sidebar_label", "sidebarTitle", "sidebar-title", "linkTitle")
_ORDER_KEYS = ("sidebar.order", "sidebar_position", "weight", "nav_order", "order")


class _Child(NamedTuple):
    name: str
    order: float | None
    entry: Entry


class FolderSidebars:
    def __init__(self, settings: SiteSettings, titles: Mapping[SourceFile, str]) -> None:
        self._settings = settings
        self._navigation = settings.navigation
        self._is_index = settings.routing.is_index
        self._titles = titles

    def label(self, source: SourceFile) -> str:
        return " ".join(source.front_matter.text(*_LABEL_KEYS).split()) or self._titles[source]

    def expand(self, listing: FolderListing) -> list[Entry]:
        if listing.folder is None:
            return self.whole(listing.sources)
        return self._folder_entries(listing.sources, listing.folder)

    def whole(self, sources: Sequence[SourceFile], folder: str = "") -> list[Entry]:
        """Return the entries of one folder, or a group for each mount if the pages lie in several."""
        sections: dict[str, list[SourceFile]] = defaultdict(list)
        for source in sorted(sources, key=lambda source: (source.mount.content_type != "doc", source.mount.prefix)):
            sections[source.mount.prefix].append(source)
        if len(sections) < 2:
            return self._folder_entries(sources, folder)
        entries = []
        for prefix, members in sections.items():
            children = self._folder_entries(members, "")
            if prefix:
                entries.append(Entry(humanize(prefix.rpartition("/")[2]), children=children, path=prefix))
            else:
                entries += children
        return entries

    def _folder_entries(self, sources: Sequence[SourceFile], folder: str) -> list[Entry]:
        under = f"{folder.strip('/')}/".lstrip("/")
        members = [source for source in sources if source.stem.startswith(under)]
        if not members:
            return []
        return self._entries(members, under, self._folder_settings(members, under))

    def _folder_settings(self, sources: list[SourceFile], under: str) -> Folder:
        """A translation with no settings of its own has those of the original."""
        prefix = sources[0].mount.prefix
        originals = [mount for mount in self._settings.mounts if not mount.locale]
        mounts = dict.fromkeys([*(source.mount for source in sources), *originals])
        for mount in sorted(mounts, key=lambda mount: not mount.locale):
            folder = self._navigation.folder(Path(mount.folder, under)) if mount.prefix == prefix else None
            if folder:
                return folder
        return Folder()

    def _entries(self, sources: list[SourceFile], under: str, folder: Folder) -> list[Entry]:
        children = []
        subfolders: dict[str, list[SourceFile]] = defaultdict(list)
        for source in sources:
            name, is_deeper, _ = source.stem.removeprefix(under).partition("/")
            if is_deeper:
                subfolders[name].append(source)
            else:
                children.append(_Child(name, _order(source), Entry(source=source)))
        children += [self._group(members, under, name) for name, members in subfolders.items()]
        positions = {name: position for position, name in enumerate(folder.pages)}
        children.sort(key=lambda child: self._rank(child, under, positions))
        return [child.entry for child in children]

    def _rank(self, child: _Child, under: str, positions: dict[str, int]) -> tuple[object, ...]:
        navigation = self._navigation
        page = child.entry.source if child.entry.children is None else None
        is_index = page is not None and page.stem == under + child.name and self._is_index(page.stem)
        is_moved_home = not under and child.order is not None and navigation.orders_home
        prefix = number_prefix(child.name)
        label = self.label(page) if page else child.entry.label
        return (
            not is_index or is_moved_home,
            navigation.puts_pages_first and not page,
            positions.get(without_number(child.name), len(positions)),
            (child.order is None, child.order or 0),
            (prefix is None, prefix or 0),
            _natural(label if navigation.sorts_by_label else child.name),
        )

    def _group(self, sources: list[SourceFile], parent: str, name: str) -> _Child:
        under = f"{parent}{name}/"
        folder = self._folder_settings(sources, under)
        direct = (source for source in sources if "/" not in source.stem.removeprefix(under))
        index = next((source for source in direct if self._is_index(source.stem)), None)
        order = folder.order
        if order is None and index:
            order = _order(index)
        label = humanize(name)
        if index and (self._navigation.index_names_folder or index.stem.endswith("_index")):
            if len(sources) == 1 and not folder.label:
                return _Child(name, order, Entry(source=index))
            label = self.label(index)
        entry = Entry(
            label=folder.label or label,
            source=index,
            children=self._entries(sources, under, folder),
            path=self._settings.routing.url(Candidate("", "", Mount("", sources[0].mount.prefix), f"{under}index")),
            icon=folder.icon,
            collapsed=folder.collapsed,
            display=folder.display,
        )
        return _Child(name, order, entry)


def _order(source: SourceFile) -> float | None:
    return number(source.front_matter.text(*_ORDER_KEYS))


def _natural(name: str) -> str:
    """Return a key that sorts "Step 2" before "Step 10"."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(12), name.casefold())

"""Fern: docs.yml, and the files of its products and versions."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from build_index.data import MAX_DEPTH, Data, as_list, dig, is_on, table_at, text_at, texts_at, truth
from build_index.diagnostics import SourceError
from build_index.files import first_file, is_markdown, is_within
from build_index.generators.base import Generator, SettingsReader, folder_at, url_prefix
from build_index.generators.fern_api import FernReference, LayoutEntry, api_pages, kebab_case, layout_item
from build_index.site.api_pages import api_sidebars
from build_index.site.names import humanize
from build_index.site.settings import (
    ApiSettings,
    Entry,
    Inheritance,
    NavigationRules,
    Restrictions,
    Routing,
    SiteSettings,
    file_url,
)
from build_index.site.sources import Candidate, Mount, SourceFile
from build_index.syntax import MarkdownSettings, Syntax

NAME = "Fern"

_LABELS = ("page", "section", "api", "title", "display-name", "package")


class _Inherited(NamedTuple):
    """What a node of the navigation has from those above it."""

    file: Path  # of the settings, from whose folder paths start
    base: str = ""  # the URL of the product and version, which a page's own slug keeps
    url: str = ""
    default_base: str = ""  # the URL at which the default version is shown as well
    version: str = ""
    hidden: bool = False
    restricted: bool = False  # to signed-in readers with some role, or by a feature flag
    in_api: bool = False  # whether it is in the layout of an API reference


class _Node(NamedTuple):
    label: str
    path: str  # of its page, if it has one
    place: _Inherited
    children: "Sequence[_Node] | None" = None
    is_tab: bool = False
    collapsed: bool | None = None
    item: Data | None = None  # as written, if it is an API reference or in the layout of one


def read(root: Path, reader: SettingsReader) -> SiteSettings | None:
    file = first_file(root, "docs.yml", "docs.yaml")
    config = reader.data(file) if first_file(root, "fern.config.json") else _if_fern(file, reader)
    if not file or not isinstance(config, dict):
        return None
    nodes = _Walker(reader).site(config, _Inherited(file), 0)
    everything = list(_flatten(nodes))
    # A page in several places is at the first one that is public and current.
    by_preference = sorted(everything, key=lambda node: (node.place.restricted, node.place.hidden, node.place.version))
    places = {node.path: node.place for node in reversed(by_preference) if node.path}
    # Fern makes the heading of a page with no title from its name in the navigation.
    titles = {node.path: {"title": node.label} for node in reversed(by_preference) if node.path and node.label}
    instance = next(iter(as_list(config.get("instances"))), None)
    domain = next(iter(texts_at(instance, "custom-domain")), text_at(instance, "url"))
    base_path = url_prefix(domain.removeprefix("https://").partition("/")[2])
    folders = {root, *(Path(path).parent for path in places if not Path(path).is_relative_to(root))}
    redirects = {f"{place.default_base}/*": f"{place.base}/*" for place in places.values() if place.default_base}
    for item in as_list(config.get("redirects")):
        old, new = (text_at(item, key).removeprefix(base_path) for key in ("source", "destination"))
        redirects[old] = new

    references = [
        FernReference(list(_layout_entries(node, ())), Mount(root.as_posix(), version=node.place.version))
        for node in by_preference
        if node.item and "api" in node.item
    ]

    def place_of(file: Candidate) -> _Inherited:
        return places.get(unicodedata.normalize("NFC", file.path)) or _Inherited(root, url=file_url(file))

    return SiteSettings(
        generator=NAME,
        root=root,
        mounts=[Mount(folder.as_posix()) for folder in sorted(folders)],
        title=text_at(config, "title"),
        address=f"https://{domain.removeprefix('https://')}" if domain else "",
        versions={node.place.version: "" for node in everything if node.place.version},
        redirects=redirects,
        routing=Routing(
            url=lambda file: _url(file, place_of(file)),
            relocate=lambda file: replace(file, mount=Mount(file.mount.folder, version=place_of(file).version)),
            locale_suffixes=False,
            keeps_assets_in_place=False,
        ),
        restrictions=Restrictions(
            unpublished=[lambda file: place_of(file).restricted or bool(file.front_matter.texts("viewers"))],
            not_pages=[],
            unlisted=[lambda file: place_of(file).hidden],
            listed_in=file,
            listed_paths=frozenset(places),
        ),
        inheritance=Inheritance(defaults=lambda file: titles.get(unicodedata.normalize("NFC", file.path), {})),
        navigation=NavigationRules(partial(_sidebar, nodes)),
        api=ApiSettings(partial(api_pages, root, references, reader)),
        markdown=MarkdownSettings(syntax=frozenset([Syntax.MDX]), include_folders=(root,)),
    )


def _if_fern(file: Path | None, reader: SettingsReader) -> Any:
    """Without fern.config.json beside it, a docs.yml may be anything."""
    try:
        config = reader.data(file)
    except SourceError:
        return None
    return config if dig(config, "instances") else None


class _Walker:
    def __init__(self, reader: SettingsReader) -> None:
        self._reader = reader
        self._open_files: list[Path] = []

    def site(self, config: Any, place: _Inherited, depth: int) -> list[_Node]:
        """Return the nodes of the whole site, or of one product or version."""
        nodes = self._items(as_list(dig(config, "landing-page")), {}, place)
        for product in as_list(dig(config, "products")):
            own = _inherit(product, place, text_at(product, "display-name"))
            own = own._replace(base=own.url)
            children = self.site(product, own, depth) if dig(product, "versions") else self._part(product, own, depth)
            nodes.append(_Node(text_at(product, "display-name"), "", own, children, is_tab=True))
        for position, version in enumerate(as_list(dig(config, "versions"))):
            label = text_at(version, "display-name", "version")
            own = _inherit(version, place, label)
            if position == 0:  # The default version is also shown without its slug.
                own = own._replace(url=place.url, default_base=own.url)
            else:
                own = own._replace(base=own.url, version=own.url.rpartition("/")[2] or label)
            nodes += self._part(version, own, depth)
        return nodes + self._items(as_list(dig(config, "navigation")), table_at(config, "tabs"), place)

    def _part(self, item: Any, place: _Inherited, depth: int) -> list[_Node]:
        if not text_at(item, "path"):
            return []
        file = Path(folder_at(place.file.parent, text_at(item, "path")))
        if depth > MAX_DEPTH or file in self._open_files:
            raise SourceError(str(place.file), 1, f"'{text_at(item, 'path')}' leads round in a loop.")
        self._open_files.append(file)
        nodes = self.site(self._reader.data(file), place._replace(file=file), depth + 1)
        self._open_files.pop()
        return nodes

    def _items(self, items: list[Any], tabs: Mapping[str, Any], place: _Inherited) -> list[_Node]:
        if place.in_api:
            items = list(map(layout_item, items))
        return [self._node(item, tabs, place) for item in items if isinstance(item, dict)]

    def _node(self, item: dict[str, Any], tabs: Mapping[str, Any], place: _Inherited) -> _Node:
        tab = tabs.get(text_at(item, "tab"))
        if isinstance(tab, dict):
            item = tab | item
        folder = text_at(item, "folder", "changelog")
        label = text_at(item, *_LABELS, "tab")
        if folder and not label:
            label = "Changelog" if "changelog" in item else humanize(Path(folder).name)
        # The title of an endpoint or a package has no part in its URL.
        name = "" if "endpoint" in item else text_at(item, "package").rpartition(".")[2] or label
        own = _inherit(item, place, name)._replace(in_api=place.in_api or "api" in item)
        page = text_at(item, "path", "summary")
        path = unicodedata.normalize("NFC", folder_at(place.file.parent, page)) if is_markdown(page) else ""
        if "page" in item:
            return _Node(label, path, own)
        nested = [child for key in ("contents", "layout", "variants") for child in as_list(item.get(key))]
        children = self._items(nested, tabs, own)
        if folder:
            children += _folder_nodes(Path(folder_at(place.file.parent, folder)), own, is_dated="changelog" in item)
        api_item = item if own.in_api else None
        return _Node(label, path, own, children, "tab" in item, truth(text_at(item, "collapsed")), api_item)


def _inherit(item: Any, place: _Inherited, label: str) -> _Inherited:
    slug = "" if is_on(item, "skip-slug") else text_at(item, "slug") or kebab_case(label)
    viewers = set(texts_at(item, "viewers")) - {"everyone"}
    return place._replace(
        url=place.url + url_prefix(slug),
        hidden=place.hidden or is_on(item, "hidden"),
        restricted=place.restricted or bool(viewers) or bool(dig(item, "feature-flag")),
    )


def _folder_nodes(folder: Path, place: _Inherited, *, is_dated: bool) -> list[_Node]:
    """Return a node for each page in a folder. The entries of a changelog are at their dates."""
    nodes = []
    for path in sorted(folder.rglob("*.md*"), reverse=is_dated):
        names = [kebab_case(name) for name in path.relative_to(folder).with_suffix("").parts]
        if names[-1] == "index" or (is_dated and names[-1] == "overview"):
            names.pop()
        dated = re.match(r"(\d{4})-(\d\d?)-(\d\d?)|(\d\d?)-(\d\d?)-(\d{4})", path.stem) if is_dated else None
        if dated:
            parts = dated.group(1, 2, 3) if dated[1] else dated.group(6, 4, 5)
            names = [str(int(part)) for part in parts]
        own = place._replace(url="/".join([place.url, *names]))
        nodes.append(_Node("", unicodedata.normalize("NFC", path.as_posix()), own))
    return nodes


def _flatten(nodes: Sequence[_Node]) -> Iterator[_Node]:
    for node in nodes:
        yield node
        yield from _flatten(node.children or ())


def _layout_entries(node: _Node, packages: tuple[str, ...]) -> Iterator[LayoutEntry]:
    if node.item:
        yield LayoutEntry(id(node), node.item, node.place.url, node.place.hidden, node.place.restricted, packages)
        own = texts_at(node.item, "package")
        for child in node.children or ():
            yield from _layout_entries(child, (*own, *packages))


def _url(file: Candidate, place: _Inherited) -> str:
    slug = file.front_matter.text("slug")
    if not slug:
        return place.url
    url = url_prefix(slug)
    if place.default_base and is_within(url, place.default_base):
        return place.base + url.removeprefix(place.default_base)
    return url if is_within(url, place.base) else place.base + url


def _sidebar(nodes: Sequence[_Node], sources: list[SourceFile], locale: str) -> list[Entry]:
    pages = {unicodedata.normalize("NFC", source.path): source for source in sources}
    version = sources[0].mount.version

    generated = api_sidebars(sources)

    def entries(level: Sequence[_Node]) -> list[Entry]:
        shown = [node for node in level if not node.place.hidden and not node.place.restricted]
        return [entry for node in shown if node.place.version in {"", version} for entry in node_entries(node)]

    def node_entries(node: _Node) -> list[Entry]:
        own = generated.get(id(node), [])
        # A bare name in a layout turns out to be an endpoint if its own URL is that of a page.
        is_endpoint = any(entry.source and entry.source.url == node.place.url for entry in own)
        if is_endpoint or (node.item and "endpoint" in node.item):
            return own
        children = None
        if node.children is not None:
            children = entries(node.children) + own
        source = pages.get(node.path)
        return [Entry(node.label, source, children, collapsed=node.collapsed, is_tab=node.is_tab, target=node.path)]

    return entries(nodes)


GENERATOR = Generator(NAME, read)

"""Mintlify: docs.json, or the older mint.json."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from build_index.data import MAX_DEPTH, as_list, dig, is_on, table_at, text_at
from build_index.diagnostics import SourceError, line_at
from build_index.files import first_file, is_allowed
from build_index.generators import plain
from build_index.generators.base import Generator, SettingsReader, matching, sample_matches
from build_index.generators.mintlify_api import ApiEntry, MintlifyApi, is_endpoint
from build_index.patterns import Patterns, with_and_without_comments
from build_index.site.api_pages import api_sidebars
from build_index.site.settings import (
    ApiSettings,
    Entry,
    NavigationRules,
    Restrictions,
    Routing,
    SiteSettings,
    file_url,
    is_hidden_from_sidebar,
    is_plain_partial,
)
from build_index.site.sources import Candidate, Mount, SourceFile
from build_index.syntax import MarkdownSettings, SlugRule, Syntax

NAME = "Mintlify"
OUTSIDE_NAVIGATION = (
    "The navigation leaves out pages, which as on Mintlify can be read by route but are in no list or search"
)

_LISTS = ("languages", "versions", "products", "tabs", "dropdowns", "anchors", "menu", "groups", "pages")
_LABELS = ("group", "tab", "anchor", "dropdown", "product", "item")
_MAX_REFERENCES = 500
_NEVER_PAGES = {"README.md", "LICENSE.md", "CHANGELOG.md", "CONTRIBUTING.md"}


class _Place(NamedTuple):
    """Where in the navigation something stands. Of two places the lesser is preferred."""

    hidden: bool = False
    locale: str = ""
    version: str = ""
    version_label: str = ""


def read(root: Path, reader: SettingsReader) -> SiteSettings | None:
    file = first_file(root, "docs.json", "mint.json")
    if not file or dig(reader.data(file), "navigation") is None:
        return None
    return _settings(root, _resolve_references(file, root, reader), reader)


def _settings(root: Path, config: Any, reader: SettingsReader) -> SiteSettings:
    navigation = dig(config, "navigation")
    if not isinstance(navigation, dict):
        navigation = {"groups": navigation}
    nodes = list(_walk(navigation, _Place()))
    places: dict[str, _Place] = {}  # by the key of each page that the navigation names
    for node, place in nodes:
        page = node if isinstance(node, str) else text_at(node, "root")
        if page:
            places[_key(page)] = min(place, places.get(_key(page), place))
    default_languages = (text_at(node, "language") for node, place in nodes if not place.locale)
    default_locale = next((code for code in default_languages if code), "en")
    indexes_all = text_at(config, "seo.indexing") == "all"

    def place_of(file: Candidate) -> _Place | None:
        return places.get(_key(_name(root, file)))

    def relocate(file: Candidate) -> Candidate:
        place = place_of(file)
        if not place:
            return file
        return replace(file, mount=file.mount._replace(version=place.version, locale=place.locale or file.mount.locale))

    def is_partial(file: Candidate) -> bool:
        name = _name(root, file)
        is_reserved = name.startswith("snippets/") or name.rpartition("/")[2] in _NEVER_PAGES
        return not place_of(file) and (is_reserved or is_plain_partial(file))

    def is_unlisted(file: Candidate) -> bool:
        place = place_of(file)
        if indexes_all or not places:
            return False
        if not place:
            reader.diagnostics.count(OUTSIDE_NAVIGATION, file.name)
        return not place or place.hidden

    api = MintlifyApi(
        root, list(_api_entries(root, navigation, _Place(), None)), dig(config, "api.openapi") or dig(config, "openapi")
    )
    ignore_file = first_file(root, ".mintignore")
    ignored = Patterns(["drafts/", *(with_and_without_comments(reader.text(ignore_file)) if ignore_file else [])])
    redirects = as_list(dig(config, "redirects"))
    return SiteSettings(
        generator=NAME,
        root=root,
        mounts=[Mount(root.as_posix())],
        title=text_at(config, "name"),
        description=text_at(config, "description"),
        address=text_at(config, "seo.metatags.canonical"),
        default_locale=default_locale,
        locales={place.locale: "" for _, place in nodes if place.locale},
        versions={place.version: place.version_label for _, place in nodes if place.version},
        redirects={text_at(item, "source"): text_at(item, "destination") for item in redirects},
        routing=Routing(url=file_url, relocate=relocate, locale_suffixes=False),
        restrictions=Restrictions(
            unpublished=[matching(root, ignored), _is_for_some_readers],
            not_pages=[is_partial],
            unlisted=[is_hidden_from_sidebar, is_unlisted],
        ),
        navigation=NavigationRules(partial(_sidebar, root, navigation, default_locale)),
        api=ApiSettings(api.pages, api.fill),
        markdown=MarkdownSettings(
            syntax=frozenset([Syntax.MDX]),
            slug_rule=SlugRule.MINTLIFY,
            shows_description=True,
            variables=table_at(config, "variables"),
            include_folders=plain.include_folders(root),
        ),
    )


def _resolve_references(top: Path, root: Path, reader: SettingsReader) -> Any:
    """Settings may be split over files with `$ref`."""
    followed = 0

    def resolve(node: Any, file: Path, depth: int) -> Any:
        nonlocal followed
        if isinstance(node, list):
            return [resolve(item, file, depth + 1) for item in node]
        if not isinstance(node, dict):
            return node
        own = {key: resolve(value, file, depth + 1) for key, value in node.items() if key != "$ref"}
        target = text_at(node, "$ref")
        if not target.endswith(".json"):
            return own
        followed += 1
        part = (file.parent / target).resolve()
        if depth > MAX_DEPTH or followed > _MAX_REFERENCES:
            raise error(file, target, "$ref leads round in a loop, or through too many files.")
        if not is_allowed(part, [root]):
            raise error(file, target, f"$ref leads out of the site: '{target}'.")
        other = resolve(reader.data(part), part, depth + 1)
        return other | own if isinstance(other, dict) else other

    def error(file: Path, target: str, message: str) -> SourceError:
        text = reader.text(file)
        return SourceError(str(file), line_at(text, max(0, text.find(f'"{target}"'))), message)

    return resolve(reader.data(top), top, 0)


def _children(node: Any, place: _Place) -> Iterator[tuple[Any, _Place]]:
    """Of a list of versions or languages, the default is the one that is marked so, else the first."""
    for kind in _LISTS:
        items = as_list(dig(node, kind))
        default = next((item for item in items if is_on(item, "default")), items[0] if items else None)
        for item in items:
            own = place._replace(hidden=place.hidden or is_on(item, "hidden"))
            if kind == "versions" and item is not default:
                label = text_at(item, "version")
                version = re.sub(r"(?i)^version +| *\(.*\)", "", label).replace(" ", "-").lower()
                own = own._replace(version=version, version_label=label)
            elif kind == "languages" and item is not default:
                own = own._replace(locale=text_at(item, "language"))
            yield item, own


def _walk(node: Any, place: _Place) -> Iterator[tuple[Any, _Place]]:
    yield node, place
    for child, own in _children(node, place):
        yield from _walk(child, own)


def _api_entries(root: Path, node: Any, place: _Place, inherited: Any) -> Iterator[ApiEntry]:
    """An `openapi` generates a page for every operation, unless the pages below it name the ones to show."""
    own = dig(node, "openapi")
    setting = own or inherited
    if is_endpoint(node) or (own and not any(is_endpoint(other) for other, _ in _walk(node, place))):
        mount = Mount(root.as_posix(), version=place.version, locale=place.locale)
        yield ApiEntry(node, setting, mount, place.hidden)
    for child, child_place in _children(node, place):
        yield from _api_entries(root, child, child_place, setting)


def _name(root: Path, file: Candidate | SourceFile) -> str:
    return file.path.removeprefix(f"{root.as_posix()}/")


def _key(page: str) -> str:
    return re.sub(r"(?i)(?:(?:^|/)index)?(?:\.mdx?)?$", "", page.strip("/"))


def _is_for_some_readers(file: Candidate) -> bool:
    return bool(file.front_matter.texts("groups")) and not file.front_matter.is_on("public")


def _sidebar(root: Path, navigation: Any, default_locale: str, sources: list[SourceFile], locale: str) -> list[Entry]:
    pages = {_key(_name(root, source)): source for source in sources}
    generated = api_sidebars(sources)
    own_locale = "" if locale == default_locale else locale

    def entries(node: Any, place: _Place) -> list[Entry]:
        if is_endpoint(node):
            return generated.get(id(node), [])
        if isinstance(node, str):
            return [Entry(source=pages.get(_key(node)), target=node)]
        is_other_version = bool(place.version) and place.version != sources[0].mount.version
        if place.hidden or is_other_version or (text_at(node, "language") and place.locale != own_locale):
            return []
        children = [entry for child in _children(node, place) for entry in entries(*child)]
        children += generated.get(id(node), [])
        label, index = text_at(node, *_LABELS), text_at(node, "root")
        if not label:
            return children
        source = pages.get(_key(index)) if index else None
        return [Entry(label, source, children, icon=text_at(node, "icon"), is_tab="tab" in node)]

    return entries(navigation, _Place())


def _recognize(docs: Path, files: Sequence[str]) -> bool:
    return (docs / ".mintignore").is_file() or sample_matches(files, rb"^sidebarTitle:|^import .* from ./snippets/")


GENERATOR = Generator(NAME, read, _recognize, assume=lambda docs, reader: _settings(docs, {}, reader))

"""A GitBook site of several spaces, which `docs.yaml` lays out. Each space has a SUMMARY.md of its own."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from build_index.data import as_list, dig, is_on, text_at
from build_index.files import first_file, is_within
from build_index.generators.base import SettingsReader, folder_at, url_prefix
from build_index.site.settings import Entry, NavigationRules, Restrictions, SiteSettings
from build_index.site.sources import Candidate, Mount, SourceFile


class _Space(NamedTuple):
    title: str = ""
    folder: str = ""
    prefix: str = ""
    is_draft: bool = False
    is_hidden: bool = False


def read_spaces(
    root: Path, reader: SettingsReader, read_space: Callable[[Path], SiteSettings | None]
) -> SiteSettings | None:
    file = first_file(root, "docs.yaml")
    if not file or "structure:" not in reader.text(file):  # Other tools use this name too.
        return None
    config = reader.data(file)
    spaces: dict[_Space, SiteSettings] = {}
    for space in _spaces(root, as_list(dig(config, "site.structure")), _Space()):
        settings = read_space(Path(space.folder))
        if settings:
            spaces[space] = settings
    if not spaces:
        return None
    by_folder = {own.mounts[0].folder: own for own in spaces.values()}
    first = next(iter(spaces.values()))
    return replace(
        first,
        root=root,
        mounts=[Mount(own.mounts[0].folder, space.prefix) for space, own in spaces.items()],
        title=text_at(config, "site.title"),
        routing=replace(first.routing, url=partial(_url, by_folder)),
        restrictions=Restrictions(
            unpublished=[partial(_is_in_any, [space for space in spaces if space.is_draft])],
            not_pages=[partial(_is_no_page, by_folder)],
            unlisted=[partial(_is_in_any, [space for space in spaces if space.is_hidden])],
            listed_in=root / "SUMMARY.md",
            listed_paths=frozenset().union(*(own.restrictions.listed_paths for own in spaces.values())),
        ),
        navigation=NavigationRules(partial(_sidebar, spaces)),
    )


def _spaces(root: Path, items: list[Any], parent: _Space) -> Iterator[_Space]:
    """A default section or space has its parent's URL, and a group of sections adds nothing to it."""
    for item in items:
        directory = text_at(item, "content.directory")
        own = _Space(
            title=text_at(item, "title"),
            folder=folder_at(root, directory),
            prefix=parent.prefix + ("" if is_on(item, "default") else url_prefix(text_at(item, "path"))),
            is_draft=parent.is_draft or is_on(item, "draft") or bool(text_at(item, "condition")),
            is_hidden=parent.is_hidden or is_on(item, "hidden"),
        )
        if directory and is_on(item, "default"):
            yield own._replace(title=parent.title or own.title)
        elif directory:
            yield own
        yield from _spaces(root, as_list(dig(item, "children")), own)


def _is_in_any(spaces: list[_Space], file: Candidate) -> bool:
    return any(is_within(file.path, space.folder) for space in spaces)


def _is_no_page(by_folder: dict[str, SiteSettings], file: Candidate) -> bool:
    own = by_folder.get(file.mount.folder)
    return own is not None and any(rule(file) for rule in own.restrictions.not_pages)


def _url(by_folder: dict[str, SiteSettings], file: Candidate) -> str:
    own = by_folder.get(file.mount.folder) or next(iter(by_folder.values()))
    return file.mount.prefix + own.routing.url(replace(file, mount=file.mount._replace(prefix="")))


def _sidebar(spaces: dict[_Space, SiteSettings], sources: list[SourceFile], locale: str) -> list[Entry]:
    shown = {space: own for space, own in spaces.items() if not space.is_draft and not space.is_hidden}
    return [Entry(space.title, children=own.navigation.sidebar(sources, locale)) for space, own in shown.items()]

"""Blume. Its routes are those of a plain folder, so only blume.config.ts and meta.ts are read."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from build_index.data import as_list, dig, is_off, number, table_at, text_at, texts_at, truth
from build_index.generators import plain
from build_index.generators.base import (
    Generator,
    SettingsReader,
    any_folder_has,
    folder_at,
    matching,
    script_file,
    url_prefix,
    usual_folder,
)
from build_index.patterns import Patterns
from build_index.site.settings import (
    Entry,
    Folder,
    NavigationRules,
    Restrictions,
    Routing,
    SiteSettings,
    is_plain_partial,
)
from build_index.site.sources import Candidate, Mount, SourceFile
from build_index.syntax import MarkdownSettings, SlugRule

NAME = "Blume"


def read(root: Path, reader: SettingsReader) -> SiteSettings | None:
    file = script_file(root, "blume.config")
    if not file:
        return None
    config = reader.data(file)
    return _settings(root, config, usual_folder(root), reader)


def _settings(root: Path, config: Any, default_folder: str, reader: SettingsReader) -> SiteSettings:
    content = dig(config, "content")
    reader.require_known(config if content is None else content, "which files are pages")
    mounts, excluded = [], []
    for source in _content_sources(content, reader):
        folder = folder_at(root, text_at(source, "root") or default_folder)
        prefix = url_prefix(text_at(config, "basePath")) + url_prefix(text_at(source, "prefix"))
        mounts.append(Mount(folder, prefix, content_type=text_at(content, "defaultType") or "doc"))
        globs = Patterns.from_globs(reader.exclusions(source, "exclude"), reader.exclusions(source, "include"))
        excluded.append(matching(folder, globs))
    default_locale = text_at(config, "i18n.defaultLocale") or "en"
    default_prefix = f"/{default_locale}" if is_off(config, "i18n.hideDefaultLocalePrefix") else ""
    return SiteSettings(
        generator=NAME,
        root=root,
        mounts=mounts,
        title=text_at(config, "title"),
        description=text_at(config, "description"),
        address=text_at(config, "deployment.site"),
        base_path=text_at(config, "deployment.base"),
        default_locale=default_locale,
        locales=_labels(dig(config, "i18n.locales"), "code"),
        versions=_labels(dig(config, "versions.archived"), "id"),
        facets={name: texts_at(kind, "facets") for name, kind in table_at(config, "content.types").items()},
        routing=Routing(relocate=partial(_relocate, default_prefix), keeps_assets_in_place=False),
        restrictions=Restrictions(not_pages=[*excluded, is_plain_partial]),
        navigation=NavigationRules(partial(_sidebar, dig(config, "navigation.sidebar")), partial(_folder, reader)),
        markdown=MarkdownSettings(
            slug_rule=SlugRule.BLUME,
            shows_description=True,
            variables=table_at(config, "variables"),
            include_folders=plain.include_folders(root),
        ),
    )


def _content_sources(content: Any, reader: SettingsReader) -> list[Any]:
    sources = as_list(dig(content, "sources"))
    on_disk = [source for source in sources if text_at(source, "root")]
    if on_disk:
        return on_disk
    for source in sources:
        reader.require_known(dig(source, "root"), "'root'")
    return sources[:1] or [content]


def _labels(items: Any, key: str) -> dict[str, str]:
    return {text_at(item, key): text_at(item, "label") for item in as_list(items) if text_at(item, key)}


def _relocate(default_prefix: str, file: Candidate) -> Candidate:
    """`page.$.md` is one file for every locale, which is what falling back to the default locale gives."""
    mount = file.mount._replace(locale_prefix=file.mount.locale_prefix or default_prefix)
    return replace(file, mount=mount, stem=file.stem.removesuffix(".$"))


def _folder(reader: SettingsReader, path: Path) -> Folder | None:
    meta = reader.data(script_file(path, "meta"))
    if not meta:
        return None
    return Folder(
        label=text_at(meta, "title"),
        order=number(text_at(meta, "order")),
        icon=text_at(meta, "icon"),
        collapsed=truth(text_at(meta, "collapsed")),
        display=text_at(meta, "display"),
        pages=texts_at(meta, "pages"),
    )


def _sidebar(sidebar: Any, sources: list[SourceFile], locale: str) -> list[Entry]:
    pages = {source.url.removeprefix(source.mount.locale_prefix + source.mount.prefix): source for source in sources}

    def entry(item: Any) -> Entry:
        route = item if isinstance(item, str) else text_at(item, "root", "href")
        items = dig(item, "items")
        return Entry(
            label=text_at(item, "label"),
            source=pages.get(url_prefix(route)) if route else None,
            children=[entry(child) for child in items] if isinstance(items, list) else None,
            icon=text_at(item, "icon"),
            collapsed=truth(text_at(item, "collapsed")),
        )

    return [entry(item) for item in as_list(dig(sidebar, "items") if isinstance(sidebar, dict) else sidebar)]


GENERATOR = Generator(
    NAME,
    read,
    recognize=lambda docs, files: any_folder_has(files, "meta.ts"),
    assume=lambda docs, reader: _settings(docs, {}, ".", reader),
)

"""Starlight, the docs theme of Astro."""

from functools import partial
from pathlib import Path
from typing import Any

from build_index.data import as_list, dig, is_off, table_at, text_at, truth
from build_index.document.slugs import github_slug
from build_index.files import first_file
from build_index.generators import plain
from build_index.generators.aliases import import_aliases
from build_index.generators.base import Generator, SettingsReader, folder_at, matching, sample_matches, script_file
from build_index.patterns import Patterns
from build_index.site.settings import (
    Entry,
    FolderListing,
    NavigationRules,
    Restrictions,
    Routing,
    Rule,
    Sidebar,
    SiteSettings,
    is_index,
    is_underscored,
    segments,
    with_slash,
    without_slash,
)
from build_index.site.sources import Candidate, Mount, SourceFile
from build_index.syntax import MarkdownSettings, SlugRule

NAME = "Starlight"


def read(root: Path, reader: SettingsReader) -> SiteSettings | None:
    if not (root / "src/content/docs").is_dir() or not is_used(root, reader):
        return None
    return _settings(root, script_file(root, "astro.config"), "src/content/docs", reader)


def is_used(root: Path, reader: SettingsReader) -> bool:
    """Other Astro sites have src/content/docs too. Without a package.json to tell, the site is taken for Starlight."""
    package = first_file(root, "package.json")
    if package is None:
        return True
    files = [script_file(root, "astro.config"), package, script_file(root / "src", "content.config")]
    return any("starlight" in reader.text(file).lower() for file in files if file)


def _settings(root: Path, file: Path | None, content_folder: str, reader: SettingsReader) -> SiteSettings:
    config = reader.data(file)
    options = next((item for item in as_list(dig(config, "integrations")) if dig(item, "title")), None)
    reader.report_computed_sidebar(dig(options, "sidebar"))
    default_locale = text_at(options, "locales.root.lang", "defaultLocale")
    if default_locale in {"", "root"}:
        default_locale = "en"
    labels = {code: text_at(locale, "label") for code, locale in table_at(options, "locales").items()}
    site_path = without_slash if text_at(config, "trailingSlash") == "never" else with_slash
    return SiteSettings(
        generator=NAME,
        root=root,
        mounts=[Mount(folder_at(root, content_folder))],
        title=text_at(options, "title", f"title.{default_locale}", "title.en"),
        description=text_at(options, "description"),
        address=text_at(config, "site"),
        base_path=text_at(config, "base"),
        default_locale=default_locale,
        locales={default_locale if code == "root" else code: label for code, label in labels.items()},
        routing=Routing(
            url=_url,
            site_path=_html_path if text_at(config, "build.format") == "file" else site_path,
            relocate=plain.with_lowercase_locale_prefix,
            locale_suffixes=False,
            keeps_assets_in_place=False,
        ),
        # Here `sidebar.hidden` takes a page out of the sidebar only.
        restrictions=Restrictions(
            not_pages=[is_underscored, lambda file: file.stem == "404", not_loaded(root, reader)], unlisted=[]
        ),
        navigation=NavigationRules(
            partial(_sidebar, dig(options, "sidebar")), puts_pages_first=False, sorts_by_label=False
        ),
        markdown=MarkdownSettings(
            slug_rule=SlugRule.GITHUB if is_off(config, "markdown.smartypants") else SlugRule.GITHUB_SMART_DASHES,
            include_folders=(root / "src", *plain.include_folders(root)),
            aliases={"~": root / "src", "@": root / "src", **(import_aliases(root, file, reader) if file else {})},
        ),
    )


def not_loaded(root: Path, reader: SettingsReader) -> Rule:
    """Return a rule for the files that a `glob` loader of the site's own passes over."""
    file = script_file(root / "src", "content.config") or script_file(root / "src/content", "config")
    loader = dig(reader.data(file), "collections.docs.loader")
    patterns = reader.exclusions(loader, "pattern") if isinstance(loader, dict) else []
    return matching(folder_at(root, text_at(loader, "base")), Patterns.from_globs([], patterns))


def _url(file: Candidate) -> str:
    slug = file.front_matter.text("slug")
    if slug:  # It names the locale too.
        return f"/{slug.strip('/')}/".removeprefix(file.mount.locale_prefix)
    return "/".join([file.mount.prefix, *map(github_slug, segments(file.stem))])


def _html_path(file: Candidate, url: str) -> str:
    return "/" if is_index(file.stem) and not url else f"{url}.html"


def _sidebar(sidebar: Any, sources: list[SourceFile], locale: str) -> Sidebar:
    pages = {source.url.removeprefix(source.mount.locale_prefix).strip("/"): source for source in sources}

    def entries(item: Any) -> Sidebar:
        translations = {code.lower(): label for code, label in table_at(item, "translations").items()}
        label = text_at(translations, locale.lower()) or text_at(item, "label")
        folder, items = text_at(item, "autogenerate.directory"), dig(item, "items")
        children: Sidebar
        if folder:
            children = [FolderListing(sources, folder)]
        elif isinstance(items, list):
            children = [entry for child in items for entry in entries(child)]
        else:
            slug = item if isinstance(item, str) else text_at(item, "slug", "link")
            source = pages.get("" if slug == "index" else slug.strip("/"))
            return [Entry(label, source, target="" if dig(item, "link") else slug)] if slug else []
        return [Entry(label, None, children, collapsed=truth(text_at(item, "collapsed")))] if label else children

    return [entry for item in as_list(sidebar) for entry in entries(item)]


GENERATOR = Generator(
    NAME,
    read,
    recognize=lambda docs, files: sample_matches(files, rb"^import .* from .@astrojs/starlight"),
    assume=lambda docs, reader: _settings(docs, None, ".", reader),
)

"""Finding the generator of a docs folder, and adding what frontdesk.toml says to its settings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

from build_index.config import Config
from build_index.diagnostics import Diagnostics, SourceError
from build_index.files import is_within
from build_index.generators import (
    astro,
    blume,
    docfx,
    docusaurus,
    eleventy,
    fern,
    gitbook,
    hugo,
    jekyll,
    mdbook,
    mintlify,
    mkdocs,
    plain,
    sphinx,
    starlight,
    vitepress,
    zola,
)
from build_index.generators.base import Generator, SettingsReader
from build_index.locales import locale_folder, locale_key, translation_folders, translation_suffixes
from build_index.site.settings import SiteSettings
from build_index.site.sources import Mount
from frontdesk.problems import UserError

_CERTAIN: list[Generator] = [
    module.GENERATOR
    for module in (blume, mintlify, mkdocs, docusaurus, starlight, vitepress, zola, hugo, mdbook, fern, astro)
]
# Files such as _config.yml and SUMMARY.md are often left over in the site of another generator, which then counts.
_LIKELY: list[Generator] = [module.GENERATOR for module in (eleventy, docfx, sphinx, gitbook, jekyll)]
GENERATORS = [*_CERTAIN, *_LIKELY, plain.GENERATOR]

_LEVELS_UP = 5
_USUAL_PLACES = (
    "",
    "docs",
    "website",
    "site",
    "en",
    "docs/en",
    "fern",
    "book",
    "doc",
    "source",
    "docs/source",
    "doc/source",
)


def read_site_settings(docs: Path, files: Sequence[str], config: Config, diagnostics: Diagnostics) -> SiteSettings:
    """Return the settings of the site that the folder holds or is part of. Failing that, go by its pages' look."""
    generators = _allowed_generators(config)
    try:
        settings = _find_site(docs, files, generators, config, diagnostics)
        if settings is None:
            settings = _assume_site(docs, files, generators, SettingsReader(config, diagnostics))
    except SourceError as error:  # The build fails, but the same run can still check the pages.
        diagnostics.errors.append(error)
        settings = plain.settings(docs)
    return _with_config(settings, config)


def _allowed_generators(config: Config) -> list[Generator]:
    if not config.generator:
        return GENERATORS
    named = [generator for generator in GENERATORS if generator.name.lower() == config.generator.lower()]
    if not named:
        names = ", ".join(generator.name.lower() for generator in GENERATORS)
        raise UserError(f"The settings name the generator '{config.generator}'. Choose from {names}.")
    return named


def _find_site(
    docs: Path, files: Sequence[str], generators: list[Generator], config: Config, diagnostics: Diagnostics
) -> SiteSettings | None:
    roots = list(dict.fromkeys(_possible_roots(docs)))
    for root, generator in [*product(roots, _CERTAIN), *product(roots, _LIKELY)]:
        if generator not in generators:
            continue
        reader = SettingsReader(config, Diagnostics())  # What is wrong with some other site is of no concern.
        try:
            settings = generator.read(root, reader)
        except SourceError:
            is_beside = not docs.is_relative_to(root) and not root.is_relative_to(docs)
            if is_beside and generator in _LIKELY:
                continue  # A conf.py or _config.yml in a neighbouring folder may be anything.
            raise
        if settings and _publishes(settings, docs, files):
            diagnostics.merge(reader.diagnostics)
            reader.diagnostics = diagnostics
            return settings
    return None


def _possible_roots(docs: Path) -> Iterator[Path]:
    for folder in islice([docs, *docs.parents], _LEVELS_UP + 1):
        yield from (folder / place for place in _USUAL_PLACES if (folder / place).is_dir())
        if (folder / ".git").exists():
            return


def _publishes(settings: SiteSettings, docs: Path, files: Sequence[str]) -> bool:
    listed = settings.restrictions.listed_paths
    if settings.api.pages and not files and settings.root.is_relative_to(docs):
        return True  # All its pages are generated.
    if settings.restrictions.listed_in and not settings.root.is_relative_to(docs):
        # A folder that the navigation above it never mentions is a set of docs of its own.
        return not listed.isdisjoint(files)
    return any(is_within(file, mount.folder) for mount in settings.mounts for file in files)


def _assume_site(docs: Path, files: Sequence[str], generators: list[Generator], reader: SettingsReader) -> SiteSettings:
    generator = next((generator for generator in generators if generator.recognize(docs, files)), generators[-1])
    if generator.assume is None:
        raise UserError(f"The settings name the generator '{generator.name.lower()}', but its files were not found.")
    settings = generator.assume(docs, reader)
    suffixes = translation_suffixes(files) if settings.routing.locale_suffixes else []
    if suffixes:
        return replace(settings, locales=dict.fromkeys([*translation_folders(docs), *suffixes], ""))
    return settings


def _with_config(settings: SiteSettings, config: Config) -> SiteSettings:
    """Add the variables, locales and versions of frontdesk.toml, and mount the folders that are named for them."""
    default_locale = config.i18n.default_locale or settings.default_locale
    locales = dict(settings.locales)
    main = settings.mounts[0]
    has_one_mount = len(settings.mounts) == 1
    if has_one_mount and not locales and not config.i18n.locales and not main.locale:
        locales = dict.fromkeys(translation_folders(Path(main.folder)), "")
    for declared in config.i18n.locales:
        spellings = (code for code in locales if locale_key(code) == locale_key(declared.code))
        code = next(spellings, declared.code)
        locales[code] = declared.label or locales.get(code, "")
    default_locale = next((code for code in locales if locale_key(code) == locale_key(default_locale)), default_locale)
    versions = {**settings.versions, **{version.id: version.label for version in config.versions.archived}}
    codes = sorted({default_locale, *locales}) if locales else []
    return replace(
        settings,
        mounts=_with_subfolders(main, list(versions), codes) if has_one_mount else settings.mounts,
        default_locale=default_locale,
        locales=locales,
        versions=versions,
        markdown=replace(settings.markdown, variables={**settings.markdown.variables, **config.variables}),
    )


def _with_subfolders(main: Mount, versions: list[str], locales: list[str]) -> list[Mount]:
    mounts = [main]
    for version in versions:
        if Path(main.folder, version).is_dir():
            mounts.append(Mount(f"{main.folder}/{version}", f"{main.prefix}/{version}", version))
    for mount, code in product(list(mounts), locales):
        folder = locale_folder(Path(mount.folder), code)
        if folder:
            mounts.append(mount._replace(folder=folder.as_posix(), locale=code, locale_prefix=f"/{folder.name}"))
    return mounts

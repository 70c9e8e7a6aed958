"""Astro without Starlight. The site's own code gives pages their URLs, so the routes here only follow the folders."""

from collections.abc import Iterator
from pathlib import Path

from build_index.data import text_at
from build_index.diagnostics import Loss, Severity
from build_index.generators import plain, starlight
from build_index.generators.aliases import import_aliases
from build_index.generators.base import Generator, SettingsReader, script_file
from build_index.locales import locale_folder, translation_folders
from build_index.site.settings import Restrictions, Routing, SiteSettings, is_underscored
from build_index.site.sources import Mount
from build_index.syntax import MarkdownSettings

NAME = "Astro"
ROUTED_BY_CODE = Loss(Severity.NAVIGATION, "Only the site's code knows the real URLs and the navigation of collections")


def read(root: Path, reader: SettingsReader) -> SiteSettings | None:
    file = script_file(root, "astro.config")
    if not file or starlight.is_used(root, reader):
        return None
    config = reader.data(file)
    default_locale = text_at(config, "i18n.defaultLocale") or "en"
    mounts = [Mount((root / "src/pages").as_posix())]
    for collection in sorted(path for path in root.glob("src/content/*") if path.is_dir()):
        mounts += _collection_mounts(collection, default_locale)
        reader.diagnostics.lose(ROUTED_BY_CODE, f"src/content/{collection.name}/")
    return SiteSettings(
        generator=NAME,
        root=root,
        mounts=mounts,
        address=text_at(config, "site"),
        base_path=text_at(config, "base"),
        default_locale=default_locale,
        routing=Routing(locale_suffixes=False, keeps_assets_in_place=False),
        restrictions=Restrictions(not_pages=[is_underscored, starlight.not_loaded(root, reader)]),
        markdown=MarkdownSettings(
            include_folders=(root / "src", *plain.include_folders(root)),
            aliases={"~": root / "src", "@": root / "src", **import_aliases(root, file, reader)},
        ),
    )


def _collection_mounts(collection: Path, default_locale: str) -> Iterator[Mount]:
    prefix = "" if collection.name in {"docs", "pages"} else f"/{collection.name}"
    yield Mount(collection.as_posix(), prefix)
    for code in {default_locale, *translation_folders(collection)}:
        folder = locale_folder(collection, code)
        if folder:
            yield Mount(folder.as_posix(), prefix, locale=code, locale_prefix=f"/{folder.name}")


GENERATOR = Generator(NAME, read)

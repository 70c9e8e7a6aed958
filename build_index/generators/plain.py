"""A plain folder of Markdown."""

from dataclasses import replace
from pathlib import Path

from build_index.files import first_file
from build_index.generators.base import Generator, SettingsReader
from build_index.site.settings import ApiSettings, Routing, SiteSettings
from build_index.site.sources import Candidate, Mount
from build_index.syntax import MarkdownSettings

NAME = "Markdown"

_INDEX_FILES = [
    f"{name}.{extension}" for name in ("index", "_index") for extension in ("md", "mdx", "markdown", "mdoc")
] + ["index.ipynb", "Index.ipynb"]


def settings(docs: Path) -> SiteSettings:
    return SiteSettings(
        generator=NAME,
        root=docs,
        mounts=[Mount(docs.as_posix())],
        routing=Routing(relocate=readme_as_index),
        markdown=MarkdownSettings(include_folders=include_folders(docs)),
    )


def _without_generator(docs: Path, reader: SettingsReader) -> SiteSettings:
    return replace(settings(docs), api=ApiSettings(finds_files=True), has_notebooks=True)


def api_file_settings(file: Path) -> SiteSettings:
    """Return the settings for an API description that is given in place of a folder."""
    return replace(settings(file.parent), generator="OpenAPI", api=ApiSettings(only_file=file.as_posix()))


def readme_as_index(file: Candidate) -> Candidate:
    """A README stands for its folder, unless the folder has an index page."""
    folder, slash, name = file.stem.rpartition("/")
    if name.lower() != "readme" or first_file(Path(file.path).parent, *_INDEX_FILES):
        return file
    return replace(file, stem=f"{folder}{slash}index")


def with_lowercase_locale_prefix(file: Candidate) -> Candidate:
    return replace(file, mount=file.mount._replace(locale_prefix=file.mount.locale_prefix.lower()))


def include_folders(root: Path) -> tuple[Path, ...]:
    return root, root / "_includes", root.parent


GENERATOR = Generator(NAME, read=lambda root, reader: None, assume=_without_generator)

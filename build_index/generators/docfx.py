"""DocFX and Microsoft Learn, as far as their file lists and redirects go."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from build_index.data import as_list, dig, text_at, texts_at
from build_index.files import first_file, is_within
from build_index.generators import plain
from build_index.generators.base import Generator, SettingsReader, folder_at, matching
from build_index.patterns import Patterns, crossing_folders
from build_index.site.settings import (
    Restrictions,
    Routing,
    SiteSettings,
    html_file_path,
    is_plain_partial,
    without_slash,
)
from build_index.site.sources import Candidate

NAME = "DocFX"


def read(root: Path, reader: SettingsReader) -> SiteSettings | None:
    file = first_file(root, "docfx.json")
    if not file:
        return None
    from build_index import javascript  # The file may hold comments, so it is read as JavaScript.

    config = javascript.expression(reader.text(file), str(file))
    reader.require_known(config, "which files are pages")
    groups = [_file_group(root, group) for group in as_list(dig(config, "build.content"))]
    left_out = [(folder, matching(folder, globs)) for folder, globs in groups]

    def is_in_no_group(file: Candidate) -> bool:
        return bool(left_out) and all(not is_within(file.path, folder) or rule(file) for folder, rule in left_out)

    is_on_learn = any(first_file(folder, ".openpublishing.publish.config.json") for folder in (root, root.parent))
    return replace(
        plain.settings(root),
        generator=NAME,
        title=text_at(config, "build.globalMetadata._appTitle"),
        address=text_at(config, "build.sitemap.baseUrl"),
        routing=Routing(site_path=without_slash if is_on_learn else html_file_path),
        restrictions=Restrictions(not_pages=[is_in_no_group, _is_fragment, is_plain_partial], drops_redirects=True),
    )


def _file_group(root: Path, group: Any) -> tuple[str, Patterns]:
    """Return a folder, and what the group leaves out of it."""
    files = [group] if isinstance(group, str) else texts_at(group, "files")
    globs = Patterns.from_globs(crossing_folders(texts_at(group, "exclude")), crossing_folders(files))
    return folder_at(root, text_at(group, "src")), globs


def _is_fragment(file: Candidate) -> bool:
    *folders, name = file.stem.lower().split("/")
    return "includes" in folders or name == "toc"


GENERATOR = Generator(NAME, read)

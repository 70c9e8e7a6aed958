"""Eleventy, as far as its exclusions and its template language go. The built site has the rest."""

import posixpath
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from build_index.data import Data, merged, truth
from build_index.files import first_file, is_within
from build_index.generators import plain
from build_index.generators.base import Generator, SettingsReader, folder_at, matching, script_file
from build_index.patterns import Patterns, choices
from build_index.site.settings import Inheritance, Restrictions, SiteSettings, is_plain_partial
from build_index.site.sources import Candidate
from build_index.syntax import MarkdownSettings, Syntax

NAME = "Eleventy"


def read(root: Path, reader: SettingsReader) -> SiteSettings | None:
    file = script_file(root, "eleventy.config") or script_file(root, ".eleventy")
    if not file:
        return None
    from build_index import javascript  # Few sites need the parser, which is slow to import.

    code = reader.text(file)
    folders = _texts(javascript.values_of_key(file, code, "input"))
    source = next((Path(folder_at(root, folder)) for folder in folders if (root / folder).is_dir()), root)
    engines = _texts(javascript.values_of_key(file, code, "markdownTemplateEngine"))
    ignored = _ignored_in_code(file, javascript.arguments_of(file, code, "ignores.add"), reader)
    ignored += _ignore_file(root / ".gitignore", reader) + _ignore_file(root / ".eleventyignore", reader)
    return replace(
        plain.settings(source),
        generator=NAME,
        root=root,
        restrictions=Restrictions(
            not_pages=[
                matching(root, Patterns(ignored)),
                matching(source, Patterns(_ignore_file(source / ".eleventyignore", reader))),
                is_plain_partial,
            ]
        ),
        inheritance=Inheritance(defaults=_data_files(source, reader)),
        markdown=MarkdownSettings(syntax=_syntax(engines), include_folders=(source / "_includes", source, root)),
    )


def _texts(values: list[Any]) -> list[str]:
    return [value for value in values if isinstance(value, str)]


def _syntax(engines: list[str]) -> frozenset[Syntax]:
    if "njk" in engines:
        return frozenset([Syntax.JINJA])  # Nunjucks has Jinja's statements and comments.
    if any(truth(engine) is False for engine in engines):
        return frozenset()
    return frozenset([Syntax.LIQUID])


def _ignore_file(path: Path, reader: SettingsReader) -> list[str]:
    return reader.text(path).split("\n") if path.is_file() else []


def _ignored_in_code(file: Path, globs: list[Any], reader: SettingsReader) -> list[str]:
    """Each glob counts, even one that is added under a condition, since it may keep pages private."""
    for glob in globs:
        reader.require_known(glob, "which files are ignored")
    written = _texts(globs)
    if written:
        reader.diagnostics.warnings.append(f"Left out what {file.name} may ignore: {', '.join(written)}.")
    return [choice for glob in written for choice in choices(glob)]


def _data_files(source: Path, reader: SettingsReader) -> Callable[[Candidate], Data]:
    """A JSON file that is named after a folder or a page gives it front matter, such as `permalink: false`."""

    def own_fields(stem: str) -> Data:
        path = Path(stem)
        fields = reader.data(first_file(path.parent, f"{path.name}.11tydata.json", f"{path.name}.json"))
        return fields if isinstance(fields, dict) else {}

    @cache
    def folder_fields(folder: str) -> Data:
        if not is_within(folder, source.as_posix()) or folder == "/":
            return {}
        above, name = posixpath.split(folder)
        return merged(folder_fields(above), own_fields(f"{folder}/{name}"))

    return lambda file: merged(folder_fields(posixpath.dirname(file.path)), own_fields(file.path.rpartition(".")[0]))


GENERATOR = Generator(NAME, read)

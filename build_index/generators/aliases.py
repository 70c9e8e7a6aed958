"""The prefixes, such as `@shared`, by which the pages of a JavaScript site import files."""

import re
from pathlib import Path
from typing import Any

from build_index.data import as_list, dig, find_key, table_at, text_at, texts_at
from build_index.diagnostics import SourceError
from build_index.files import first_file
from build_index.generators.base import SettingsReader


def import_aliases(root: Path, settings_file: Path | None, reader: SettingsReader) -> dict[str, Path]:
    """Return the folder of each alias in tsconfig.json, and in a bundler's `alias` anywhere in the settings."""
    from build_index import javascript  # Few sites need the parser, which is slow to import.

    aliases = {}
    typescript = first_file(root, "tsconfig.json", "jsconfig.json")
    if typescript:
        try:  # The file may hold comments, so it is read as JavaScript.
            options = dig(javascript.expression(reader.text(typescript), str(typescript)), "compilerOptions")
        except SourceError:
            options = None
        base = root / text_at(options, "baseUrl")
        for name in table_at(options, "paths"):
            for target in texts_at(table_at(options, "paths"), name)[:1]:
                aliases[_without_wildcard(name)] = (base / _without_wildcard(target)).resolve()
    if settings_file:
        tables = find_key(reader.data(settings_file), "alias")
        tables += javascript.values_of_key(settings_file, reader.text(settings_file), "alias")
        for table in tables:
            aliases |= {name.rstrip("/"): (root / target).resolve() for name, target in _pairs(table)}
    return aliases


def _without_wildcard(path: str) -> str:
    return re.sub(r"/?\*$", "", path)


def _pairs(table: Any) -> list[tuple[str, str]]:
    """Vite also takes a list of `{find, replacement}`."""
    if isinstance(table, dict):
        pairs = list(table.items())
    else:
        pairs = [(dig(item, "find"), dig(item, "replacement")) for item in as_list(table)]
    return [(name, target) for name, target in pairs if isinstance(name, str) and isinstance(target, str)]

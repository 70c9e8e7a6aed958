"""Front matter that a folder's `_index.md` hands down to its pages."""

import re
from collections.abc import Callable
from fnmatch import translate
from functools import lru_cache
from typing import Any

from build_index.data import Data, as_list, dig, table_at, text_at
from build_index.patterns import choices
from build_index.site.settings import SiteSettings
from build_index.site.sources import Candidate, Mount


class Cascades:
    def __init__(self, settings: SiteSettings, read_fields: Callable[[str], Data]) -> None:
        """`read_fields` gives a file's own front matter, or none if there is no such file."""
        self._settings = settings
        self._read_fields = read_fields
        self._rules_by_folder: dict[tuple[Mount, str], list[Any]] = {}

    def apply(self, file: Candidate, fields: Data) -> Data:
        """Return the file's fields with those that it inherits."""
        for rule in self._rules(file.mount, file.stem.rpartition("/")[0]):
            if isinstance(rule, dict) and self._is_target(dig(rule, "target") or dig(rule, "_target"), file):
                inherited = {key: value for key, value in rule.items() if not dig(fields, key)}
                params = table_at(rule, "params") | table_at(fields, "params")
                fields = fields | inherited | {"params": params}
        return fields

    def _rules(self, mount: Mount, folder: str) -> list[Any]:
        """Return the rules for a folder, the nearest first."""
        if (mount, folder) not in self._rules_by_folder:
            above = self._rules(mount, folder.rpartition("/")[0]) if folder else self._settings.inheritance.cascade
            own = as_list(dig(self._section_fields(mount, folder), "cascade"))
            self._rules_by_folder[mount, folder] = [*own, *above]
        return self._rules_by_folder[mount, folder]

    def _section_fields(self, mount: Mount, folder: str) -> Data:
        """A translation with no `_index.md` of its own follows that of the original."""
        default = self._settings.default_locale
        originals = [
            other for other in self._settings.mounts if other.locale in {"", default} and other.prefix == mount.prefix
        ]
        stem = f"{folder}/_index".lstrip("/")
        for top in dict.fromkeys([mount.folder, *(original.folder for original in originals)]):
            for suffix in dict.fromkeys([f".{mount.locale or default}", "", f".{default}"]):
                for extension in (".md", ".mdx", ".markdown"):
                    fields = self._read_fields(f"{top}/{stem}{suffix}{extension}")
                    if fields:
                        return fields
        return {}

    def _is_target(self, target: Any, file: Candidate) -> bool:
        if not target:
            return True
        if isinstance(target, list):
            return any(self._is_target(one, file) for one in target)
        kind = "page"
        if file.stem == "_index":
            kind = "home"
        elif file.stem.endswith("/_index"):
            kind = "section"
        facts = {
            "path": "/" + re.sub(r"(?:^|/)_?index$", "", file.stem),
            "kind": kind,
            "lang": file.mount.locale or self._settings.default_locale,
        }
        return all(_glob_regex(text_at(target, name) or "*").match(fact) for name, fact in facts.items())


@lru_cache(maxsize=1024)
def _glob_regex(glob: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, choices(glob))), re.IGNORECASE)

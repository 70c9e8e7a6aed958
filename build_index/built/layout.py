"""The locales and versions of a built site, going by its folders and by what its pages declare."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from build_index.config import Config
from build_index.locales import is_language, locale_key, names_only_topics
from build_index.readers.html.head import Head
from build_index.site.sources import Mount

_VERSION = re.compile(r"v\d+(?:\.(?:\d+|x))*|\d+(?:\.(?:\d+|x))+")
_CURRENT = ("stable", "latest", "current")
# In a request, these names mean the current docs.
_RENAMED = {"latest": "latest-build", "current": "current-build"}
_UNRELEASED = ("next", "dev", "nightly", "main", "master", "devel")
_MAX_LEVELS = 3  # above a locale's or a version's folder


class Layout(NamedTuple):
    mounts: list[Mount]
    default_locale: str
    locales: dict[str, str]  # labels by code
    versions: dict[str, str]  # labels by id, of archived ones


def read_layout(docs: Path, heads: Mapping[str, Head], config: Config) -> Layout:
    """`heads` is by each file's path under the folder."""
    pages = {name: head for name, head in heads.items() if not head.redirect}
    folders = _folder_contents(pages)
    locales = _locale_folders(folders, pages, config)
    versions = _version_folders(folders, pages, config)
    default = _default_locale(pages, locales, config)

    mounts = []
    for folder in sorted({"", *locales, *versions}):
        locale_folder = _innermost(folder, locales)
        version_folder = _innermost(folder, versions)
        # The path up to a locale's folder is its prefix, so that a page and its translations have the same rest.
        locale_prefix = f"/{locale_folder}".rstrip("/")
        mounts.append(
            Mount(
                folder=(docs / folder).as_posix(),
                prefix=f"/{folder}".rstrip("/").removeprefix(locale_prefix),
                version=versions.get(version_folder, ""),
                locale=locales.get(locale_folder, ""),
                locale_prefix=locale_prefix,
            )
        )
    labels = {locale_key(locale.code): locale.label for locale in config.i18n.locales}
    codes = sorted({default, *locales.values()}) if locales else []
    archived = dict.fromkeys(sorted(set(versions.values()) - {""}, key=_version_order, reverse=True), "")
    archived |= {version.id: version.label for version in config.versions.archived}
    return Layout(mounts, default, {code: labels.get(locale_key(code), "") for code in codes}, archived)


def _innermost(folder: str, folders: Mapping[str, str]) -> str:
    return max((other for other in folders if f"{folder}/".startswith(f"{other}/")), key=len, default="")


def _folder_contents(pages: Mapping[str, Head]) -> dict[str, set[str]]:
    """Return the pages under each of the upper folders, by their path from there."""
    folders: dict[str, set[str]] = defaultdict(set)
    for name in pages:
        parts = name.split("/")
        for level in range(min(len(parts), _MAX_LEVELS + 1)):
            folders["/".join(parts[:level])].add("/".join(parts[level:]))
    return dict(folders)


def _mirrors(folder: str, peers: list[str], folders: Mapping[str, set[str]]) -> bool:
    """Whether half of a folder's pages are also in the folder above it, or in one of its kind beside it."""
    parent = folder.rpartition("/")[0]
    others = [parent, *(peer for peer in peers if peer != folder and peer.rpartition("/")[0] == parent)]
    own = folders[folder]
    twins = [name for name in own if any(name in folders[other] for other in others)]
    return 2 * len(twins) >= len(own)


def _locale_folders(folders: Mapping[str, set[str]], pages: Mapping[str, Head], config: Config) -> dict[str, str]:
    declared = {locale_key(locale.code): locale.code for locale in config.i18n.locales}
    names = {folder: folder.rpartition("/")[2] for folder in folders if folder}
    named = [folder for folder, name in names.items() if is_language(name)]
    mirroring = [folder for folder in named if _mirrors(folder, named, folders)]
    if names_only_topics(names[folder] for folder in mirroring):
        mirroring = []
    usual_language = _commonest_language([pages[name] for name in folders.get("", ()) if "/" not in name])

    locales = {}
    for folder, name in names.items():
        key = locale_key(name)
        if key in declared:
            locales[folder] = declared[key]
        elif folder in mirroring:
            locales[folder] = name
        elif re.fullmatch("[a-z]{2,3}(-[a-z]{2,4})?", key):
            language = _commonest_language([pages[f"{folder}/{inner}"] for inner in folders[folder]])
            if language != usual_language and locale_key(language).partition("-")[0] == key.partition("-")[0]:
                locales[folder] = name
    return locales


def _commonest_language(heads: list[Head]) -> str:
    counts = Counter(head.language for head in heads if re.fullmatch(r"[a-z]{2,3}([-_]\w{2,8})*", head.language))
    return max(counts, key=counts.__getitem__, default="")


def _default_locale(pages: Mapping[str, Head], locales: Mapping[str, str], config: Config) -> str:
    codes = sorted(set(locales.values()))
    prefixes = tuple(f"{folder}/" for folder in locales)
    outside = [head for name, head in pages.items() if not name.startswith(prefixes)]
    wanted = config.i18n.default_locale or _commonest_language(outside)
    if not wanted and codes and len(outside) < 2:
        wanted = next((code for code in codes if code.startswith("en")), codes[0])
    wanted = wanted or "en"
    return next((code for code in codes if locale_key(code) == locale_key(wanted)), wanted)


def _version_folders(folders: Mapping[str, set[str]], pages: Mapping[str, Head], config: Config) -> dict[str, str]:
    """Return the version that each folder holds, which is empty for the current one."""
    declared = {version.id for version in config.versions.archived}
    names = {folder: folder.rpartition("/")[2] for folder in folders if folder}
    named = [folder for folder, name in names.items() if _VERSION.fullmatch(name) or name in _CURRENT + _UNRELEASED]
    by_parent: dict[str, list[str]] = defaultdict(list)
    for folder, name in names.items():
        is_copy = folder in named and len(folders[folder]) > 1 and _mirrors(folder, named, folders)
        if is_copy or name in declared or (folder in named and _declares_version(folder, name, folders, pages)):
            by_parent[folder.rpartition("/")[0]].append(folder)

    versions: dict[str, str] = {}
    for parent, members in by_parent.items():
        prefixes = tuple(f"{names[folder]}/" for folder in members)
        unversioned = {name for name in folders[parent] if not name.startswith(prefixes)} - {"index.html", "404.html"}
        has_current = any(not unversioned.isdisjoint(folders[folder]) for folder in members)
        choices = [folder for folder in members if names[folder] not in declared]
        current = None if has_current else max(choices, key=lambda folder: _version_order(names[folder]), default=None)
        versions |= {
            folder: "" if folder == current else _RENAMED.get(names[folder], names[folder]) for folder in members
        }
    return versions


def _declares_version(folder: str, name: str, folders: Mapping[str, set[str]], pages: Mapping[str, Head]) -> bool:
    return any(pages[f"{folder}/{inner}"].meta.get("docsearch:version") == name for inner in folders[folder])


def _version_order(name: str) -> tuple[int, ...]:
    """Of several versions, the current one sorts last."""
    if name in _CURRENT:
        return 2, -_CURRENT.index(name)
    if name in _UNRELEASED:
        return (0,)
    return 1, *map(int, re.findall(r"\d+", name))

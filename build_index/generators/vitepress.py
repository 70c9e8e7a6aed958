"""VitePress."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from build_index.data import as_list, dig, is_on, merged, table_at, text_at, truth
from build_index.diagnostics import Loss, Severity
from build_index.generators import plain
from build_index.generators.aliases import import_aliases
from build_index.generators.base import Generator, SettingsReader, folder_at, matching, script_file
from build_index.patterns import Patterns
from build_index.site.names import stem_of
from build_index.site.settings import (
    Entry,
    NavigationRules,
    Restrictions,
    Routing,
    SiteSettings,
    file_url,
    is_index,
    is_plain_partial,
)
from build_index.site.sources import Candidate, Mount, SourceFile
from build_index.syntax import MarkdownSettings, SlugRule, Syntax

NAME = "VitePress"
DYNAMIC_ROUTE = Loss(Severity.FILES, "Only the site's own build can make the pages of dynamic routes")

# A parameter of a rewrite, with the slash before it: `:name`, `:name*`, `:name(regex)` or `(regex)`.
_PARAMETER = re.compile(r"(/?)(?::(\w+)(?:\(([^()]*)\))?|\(([^()]*)\))([*+?]?)")


class _Rewrite(NamedTuple):
    pattern: re.Pattern[str]
    names: list[str]  # of its groups
    target: str


def read(root: Path, reader: SettingsReader) -> SiteSettings | None:
    file = script_file(root / ".vitepress", "config") or script_file(root / ".vitepress/config", "index")
    return _settings(root, file, reader) if file else None


def _settings(root: Path, file: Path | None, reader: SettingsReader) -> SiteSettings:
    config = _with_base(reader.data(file), reader)
    reader.require_known(dig(config, "srcDir"), "'srcDir'")
    folder = folder_at(root, text_at(config, "srcDir"))
    excluded = matching(folder, Patterns.from_globs(reader.exclusions(config, "srcExclude")))
    reader.warn_if_computed(dig(config, "rewrites"), "'rewrites'", "pages have the URLs of their files")
    rewrites = [_rewrite(old, new) for old, new in table_at(config, "rewrites").items() if isinstance(new, str)]
    locales = {code: text_at(item, "label") for code, item in table_at(config, "locales").items() if code != "root"}
    default_locale = text_at(config, "locales.root.lang", "lang").partition("-")[0] or "en"
    sidebars = {code: _stated_sidebar(config, code, Path(folder, code), reader) for code in locales}
    sidebars[default_locale] = sidebars.get(default_locale) or _stated_sidebar(config, "root", Path(folder), reader)

    def is_dynamic(file: Candidate) -> bool:
        is_template = bool(re.search(r"\[\w+\]", file.stem))
        if is_template:
            reader.diagnostics.lose(DYNAMIC_ROUTE, file.name)
        return is_template

    return SiteSettings(
        generator=NAME,
        root=root,
        mounts=[Mount(folder)],
        title=text_at(config, "title", "locales.root.title"),
        description=text_at(config, "description", "locales.root.description"),
        address=text_at(config, "sitemap.hostname"),
        base_path=text_at(config, "base"),
        default_locale=default_locale,
        locales=locales,
        routing=Routing(
            url=file_url,
            site_path=partial(_site_path, "" if is_on(config, "cleanUrls") else ".html"),
            relocate=partial(_relocate, folder, [rewrite for rewrite in rewrites if rewrite], locales),
            locale_suffixes=False,
            links_from_base_path=True,
            keeps_assets_in_place=False,
        ),
        restrictions=Restrictions(not_pages=[excluded, is_plain_partial, is_dynamic]),
        navigation=NavigationRules(partial(_sidebar, sidebars)),
        markdown=MarkdownSettings(
            syntax=frozenset([Syntax.VUE, Syntax.ATTRIBUTE_LISTS]),
            slug_rule=SlugRule.VITEPRESS,
            include_folders=plain.include_folders(root),
            aliases={**(import_aliases(root, file, reader) if file else {}), "@": Path(folder)},
        ),
    )


def _with_base(config: Any, reader: SettingsReader) -> Any:
    """Settings may extend others, whose exclusions then hold too."""
    base = dig(config, "extends")
    if dig(config, "srcExclude") is None:  # A site that lists its exclusions does not leave them to a theme.
        reader.require_known(base, "what 'extends' sets")
    if not isinstance(base, dict):
        return config
    base = _with_base(base, reader)
    return merged(base, config) | {"srcExclude": as_list(base.get("srcExclude")) + as_list(config.get("srcExclude"))}


def _stated_sidebar(config: Any, locale: str, folder: Path, reader: SettingsReader) -> Any:
    """A locale's sidebar is in the site's settings, or in a config file among its pages."""
    sidebar = dig(config, f"locales.{locale}.themeConfig.sidebar")
    sidebar = sidebar or dig(reader.data(script_file(folder, "config")), "themeConfig.sidebar")
    sidebar = sidebar or dig(config, "themeConfig.sidebar")
    reader.report_computed_sidebar(sidebar)
    return sidebar


def _rewrite(old: str, new: str) -> _Rewrite | None:
    """Translate a pattern of path-to-regexp. Both sides get a leading slash, which goes with an empty parameter."""
    old = f"/{old}"
    regex, names, end = "", [], 0
    for parameter in _PARAMETER.finditer(old):
        slash, name, named_regex, unnamed_regex, modifier = parameter.groups()
        value = named_regex or unnamed_regex or (".+?" if modifier in {"*", "+"} else "[^/]+?")
        regex += re.escape(old[end : parameter.start()]) + f"(?:{slash}({value}))"
        if modifier in {"*", "?"}:
            regex += "?"
        names.append(name or "")
        end = parameter.end()
    try:
        return _Rewrite(re.compile(regex + re.escape(old[end:])), names, f"/{new}")
    except re.error:
        return None  # VitePress would not build with it either.


def _rewritten(path: str, rewrites: list[_Rewrite]) -> str:
    for rewrite in rewrites:
        found = rewrite.pattern.fullmatch(f"/{path}")
        if found:
            values = dict(zip(rewrite.names, found.groups(), strict=True))
            return _PARAMETER.sub(partial(_fill, values), rewrite.target).lstrip("/")
    return path


def _fill(values: dict[str, str | None], parameter: re.Match[str]) -> str:
    value = values.get(parameter[2] or "")
    return parameter[1] + value if value else ""


def _relocate(folder: str, rewrites: list[_Rewrite], locales: Mapping[str, str], file: Candidate) -> Candidate:
    path = file.path.removeprefix(f"{folder}/")
    new_path = _rewritten(path, rewrites)
    if new_path == path:
        return file
    first, _, rest = stem_of(new_path).partition("/")
    if rest and first in locales:
        return replace(file, mount=Mount(folder, locale=first, locale_prefix=f"/{first}"), stem=rest)
    return replace(file, mount=Mount(folder), stem=stem_of(new_path))


def _site_path(extension: str, file: Candidate, url: str) -> str:
    return f"{url}/" if is_index(file.stem) else url + extension


def _sidebar(sidebars: Mapping[str, Any], sources: list[SourceFile], locale: str) -> list[Entry]:
    pages = {source.url.strip("/"): source for source in sources}

    def entry(item: Any, outer_base: str) -> Entry:
        base, link, items = text_at(item, "base") or outer_base, text_at(item, "link"), dig(item, "items")
        url = re.sub(r"((?<![^/])index)?(\.html|\.md)?$", "", f"{base}/{link}".replace("//", "/")).strip("/")
        children = [entry(child, base) for child in items] if isinstance(items, list) else None
        source = pages.get(url) if link else None
        target = f"/{url}" if link and not re.search("[:#?]", link) else ""
        collapsed = truth(text_at(item, "collapsed"))
        return Entry(text_at(item, "text"), source, children, collapsed=collapsed, target=target)

    sidebar = sidebars.get(locale)
    entries = []
    sections = sidebar.values() if isinstance(sidebar, dict) else [sidebar]
    for section in sections:
        has_own_base = isinstance(section, dict) and "text" not in section
        items = dig(section, "items") if has_own_base else section
        entries += [entry(item, text_at(section, "base")) for item in as_list(items)]
    return entries


GENERATOR = Generator(NAME, read, assume=lambda docs, reader: _settings(docs, None, reader))

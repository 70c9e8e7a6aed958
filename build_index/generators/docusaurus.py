"""Docusaurus."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from build_index.data import Computed, as_list, dig, is_off, is_on, number, table_at, text_at, texts_at, truth
from build_index.diagnostics import Loss, Severity
from build_index.files import first_file
from build_index.generators import plain
from build_index.generators.aliases import import_aliases
from build_index.generators.base import (
    Generator,
    SettingsReader,
    any_folder_has,
    folder_at,
    matching,
    sample_matches,
    script_file,
    url_prefix,
)
from build_index.patterns import Patterns
from build_index.site.names import humanize, without_number
from build_index.site.settings import (
    Entry,
    Folder,
    FolderListing,
    NavigationRules,
    Restrictions,
    Routing,
    Rule,
    Sidebar,
    SiteSettings,
    is_index_or_readme,
    is_underscored,
    segments,
    with_slash,
    without_slash,
)
from build_index.site.sources import Candidate, Mount, SourceFile
from build_index.syntax import MarkdownSettings, Syntax

NAME = "Docusaurus"
NO_CURRENT_VERSION = Loss(
    Severity.FATAL,
    "The current version has no pages",
    "Run the script of the site that makes that folder, or give Frontdesk the built site.",
)

_CATEGORY_FILES = ("_category_.json", "_category_.yml", "_category_.yaml")
_DATED = re.compile(r"(.*/)?(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?(.*)")
_VERSION_OR_DATE = re.compile(r"\d+[-_.]\d")  # Docusaurus takes no number prefix from such a name.
_STANDARD_FOLDERS = {"docs", "blog", "src", "static", "build", "i18n", "versioned_docs"}


class _Section(NamedTuple):
    """A folder that one plugin publishes."""

    mount: Mount
    options: Any = None
    translations: str = ""  # its folder under i18n/LOCALE, after "docusaurus-plugin-content-"
    sidebars: Path | None = None
    version_label: str = ""


def read(root: Path, reader: SettingsReader) -> SiteSettings | None:
    file = script_file(root, "docusaurus.config")
    if not file and not (root / "versioned_docs").is_dir() and not script_file(root, "sidebars"):
        return None
    config = reader.data(file)
    sections: list[_Section] = []
    for options in _instances(config, "docs", reader):
        sections += _docs_sections(root, options, reader)
    for options in _instances(config, "blog", reader):
        sections.append(_other_section(root, options, "blog", "blog", "blog"))
    for options in _instances(config, "pages", reader):
        sections.append(_other_section(root, options, "pages", "src/pages", "page"))
    if not file:  # Sites usually show a further folder of docs under its own name.
        folders = [path for path in sorted(root.iterdir()) if path.is_dir() and path.name not in _STANDARD_FOLDERS]
        sections += [_Section(Mount(path.as_posix(), f"/{path.name}")) for path in folders if path.name[0] != "_"]
    return _settings(root, file, sections, reader)


def _settings(root: Path, file: Path | None, sections: list[_Section], reader: SettingsReader) -> SiteSettings:
    config = reader.data(file)
    default_locale = text_at(config, "i18n.defaultLocale") or "en"
    mounts: list[Mount] = []
    not_pages: list[Rule] = []
    sidebars: dict[str, Any] = {}
    for section in sections:
        own = [section.mount, *_translations(root, section, config, default_locale)]
        if any(Path(mount.folder).is_dir() for mount in own):
            exclude, include = (reader.exclusions(section.options, key) for key in ("exclude", "include"))
            globs = Patterns.from_globs(exclude, include)
            not_pages += [matching(mount.folder, globs) for mount in own if exclude or include]
        mounts += own
        sidebars.setdefault(section.mount.prefix, reader.data(section.sidebars))
        reader.report_computed_sidebar(reader.data(section.sidebars))
    is_mdx = text_at(config, "markdown.format") not in {"md", "detect"}
    return SiteSettings(
        generator=NAME,
        root=root,
        mounts=mounts,
        title=text_at(config, "title"),
        description=text_at(config, "tagline"),
        address=text_at(config, "url"),
        base_path=text_at(config, "baseUrl"),
        default_locale=default_locale,
        versions={section.mount.version: section.version_label for section in sections if section.mount.version},
        routing=Routing(
            url=_url,
            site_path=with_slash if is_on(config, "trailingSlash") else without_slash,
            is_index=_is_index,
            locale_suffixes=False,
            links_from_base_path=True,
            keeps_assets_in_place=False,
        ),
        restrictions=Restrictions(not_pages=[is_underscored, *not_pages]),
        navigation=NavigationRules(
            sidebar=partial(_sidebar, sidebars),
            folder=partial(_folder, reader),
            index_names_folder=True,
            puts_pages_first=False,
            sorts_by_label=False,
        ),
        markdown=MarkdownSettings(
            syntax=frozenset([Syntax.MDX] if is_mdx else []),
            include_folders=plain.include_folders(root),
            aliases={"@site": root, **(import_aliases(root, file, reader) if file else {})},
        ),
    )


def _instances(config: Any, plugin: str, reader: SettingsReader) -> list[Any]:
    """Return the options of each instance of the docs, blog or pages plugin."""
    what = f"the options of the {plugin} plugin"
    reader.require_known(config if dig(config, "presets") is None else None, what)
    standalone = []
    for item in as_list(dig(config, "plugins")):
        name, options = _name_and_options(item)
        if re.search(rf"content-{plugin}\b", name):
            standalone.append(options)
    if any(text_at(options, "id") in {"", "default"} for options in standalone):
        return standalone
    in_preset = None
    for preset in as_list(dig(config, "presets")):
        _, options = _name_and_options(preset)
        in_preset = dig(options, plugin) or in_preset
        reader.require_known(preset if in_preset is None else None, what)
        reader.require_known(options if in_preset is None else None, what)
    if in_preset != "false":
        return [in_preset, *standalone]
    if plugin == "docs" and not standalone:  # The docs may come from a plugin of the site's own, with the same options.
        for item in as_list(dig(config, "plugins")):
            reader.require_known(item, what)
            options = _name_and_options(item)[1]
            if dig(options, "sidebarPath") or dig(options, "routeBasePath"):
                return [options]
    return standalone


def _name_and_options(item: Any) -> tuple[str, Any]:
    name, options, *_ = [*as_list(item), None, None]
    return name if isinstance(name, str) else "", options


def _docs_sections(root: Path, options: Any, reader: SettingsReader) -> Iterator[_Section]:
    """The last released version is at the base path, so `docs/` is then under /next."""
    instance = text_at(options, "id")
    is_default = instance in {"", "default"}
    own = "" if is_default else f"{instance}_"
    plugin = "docs" if is_default else f"docs-{instance}"
    for key in ("path", "includeCurrentVersion", "onlyIncludeVersions"):
        reader.require_known(dig(options, key), f"'{key}'")
    released = [name for name in as_list(reader.data(first_file(root, f"{own}versions.json"))) if isinstance(name, str)]
    shown = released if is_off(options, "includeCurrentVersion") else ["current", *released]
    if is_on(options, "disableVersioning"):
        shown = ["current"]
    only = texts_at(options, "onlyIncludeVersions")
    shown = [name for name in shown if name in only or not only]
    last = text_at(options, "lastVersion") or next((name for name in shown if name != "current"), "current")
    newest = "current" if "current" in shown else last
    for name in shown:
        version = table_at(options, "versions").get(name)
        usual_path = "next" if name == "current" else name
        if name == last:
            usual_path = ""
        prefix = _prefix(dig(options, "routeBasePath"), "docs") + _prefix(dig(version, "path"), usual_path)
        if name == "current":
            usual_folder = "docs" if (root / "docs").is_dir() else "../docs"
            folder = folder_at(root, text_at(options, "path") or usual_folder)
            sidebars, translations = _sidebar_file(root, options), f"{plugin}/current"
        else:
            folder = folder_at(root, f"{own}versioned_docs/version-{name}")
            sidebars = first_file(root / f"{own}versioned_sidebars", f"version-{name}-sidebars.json")
            translations = f"{plugin}/version-{name}"
        if name == newest and name != "current" and not Path(folder).is_dir():
            cause = f"{own}versions.json names {name}, but {own}versioned_docs/version-{name} is missing"
            reader.diagnostics.lose(NO_CURRENT_VERSION, cause)
        mount = Mount(folder, prefix, "" if name == newest else name)
        yield _Section(mount, options, translations, sidebars, text_at(version, "label"))


def _other_section(root: Path, options: Any, plugin: str, usual_folder: str, content_type: str) -> _Section:
    folder = folder_at(root, text_at(options, "path") or usual_folder)
    prefix = _prefix(dig(options, "routeBasePath"), "blog" if plugin == "blog" else "")
    instance = text_at(options, "id")
    translations = plugin if instance in {"", "default"} else f"{plugin}-{instance}"
    return _Section(Mount(folder, prefix, content_type=content_type), options, translations)


def _translations(root: Path, section: _Section, config: Any, default_locale: str) -> Iterator[Mount]:
    if not section.translations:
        return
    built = texts_at(config, "i18n.locales")
    pattern = f"i18n/*/docusaurus-plugin-content-{section.translations}"
    for folder in sorted(root.glob(pattern)):
        code = folder.relative_to(root).parts[1]
        if code != default_locale and (code in built or not built):
            yield section.mount._replace(folder=folder.as_posix(), locale=code, locale_prefix=f"/{code}")


def _sidebar_file(root: Path, options: Any) -> Path | None:
    if is_off(options, "sidebarPath"):
        return None
    path = text_at(options, "sidebarPath").removesuffix(".js") or "sidebars"
    return first_file(root, path, f"{path}.json") or script_file(root, path)


def _prefix(setting: Any, default: str) -> str:
    return url_prefix(setting if isinstance(setting, str) else default)


def _is_index(stem: str) -> bool:
    folder, _, name = stem.rpartition("/")
    return is_index_or_readme(stem) or name.lower() == folder.rpartition("/")[2].lower()


def _document_id(file: Candidate | SourceFile) -> str:
    names = file.stem.split("/")
    if not file.front_matter.is_off("parse_number_prefixes"):
        names = [name if _VERSION_OR_DATE.match(name) else without_number(name) for name in names]
    return "/".join([*names[:-1], file.front_matter.text("id") or names[-1]])


def _url(file: Candidate) -> str:
    slug, prefix = file.front_matter.text("slug"), file.mount.prefix
    if file.mount.content_type != "doc":
        name = "/".join(segments(file.stem))
        dated = _DATED.fullmatch(name) if file.mount.content_type == "blog" else None
        if dated:
            name = dated.expand(r"\2/\3/\4/\1\5")
        return f"{prefix}/{slug or name}"
    if slug.startswith("/"):
        return prefix + slug
    if slug or _is_index(file.stem):
        return f"{prefix}/{posixpath.dirname(_document_id(file))}/{slug}"
    return f"{prefix}/{_document_id(file)}"


def _folder(reader: SettingsReader, path: Path) -> Folder | None:
    category = reader.data(first_file(path, *_CATEGORY_FILES))
    if not category:
        return None
    position, collapsed = number(text_at(category, "position")), truth(text_at(category, "collapsed"))
    return Folder(text_at(category, "label"), position, collapsed=collapsed)


def _sidebar(sidebars_by_prefix: Mapping[str, Any], sources: list[SourceFile], locale: str) -> Sidebar:
    entries: list[Entry | FolderListing] = []
    rest = []
    for prefix in dict.fromkeys(source.mount.prefix for source in sources):
        members = [source for source in sources if source.mount.prefix == prefix]
        sidebars = sidebars_by_prefix.get(prefix)
        if not isinstance(sidebars, dict) or not sidebars:
            rest += members
            continue
        by_id = {_document_id(source): source for source in members}
        groups = [Entry(humanize(name), children=_entries(items, by_id)) for name, items in sidebars.items()]
        entries += (groups[0].children or []) if len(groups) == 1 else groups
    return [*entries, FolderListing(rest)] if entries else []


def _entries(item: Any, by_id: dict[str, SourceFile]) -> Sidebar:
    def find(name: str) -> SourceFile | None:
        return by_id.get(name) or by_id.get(re.sub(r"^version-[^/]*/", "", name))

    if isinstance(item, list):
        return [entry for child in item for entry in _entries(child, by_id)]
    if not isinstance(item, dict):
        return [] if not item or isinstance(item, Computed) else [Entry(source=find(item), target=item)]
    match item.get("type"):
        case None if "id" not in item:  # The short form, in which each key is a category.
            return [Entry(label, children=_entries(items, by_id)) for label, items in item.items()]
        case "autogenerated":
            return [FolderListing(list(by_id.values()), text_at(item, "dirName").strip("./"))]
        case "category":
            children, collapsed = _entries(item.get("items"), by_id), truth(text_at(item, "collapsed"))
            return [Entry(text_at(item, "label"), find(text_at(item, "link.id")), children, collapsed=collapsed)]
    return [Entry(text_at(item, "label"), find(text_at(item, "id")), target=text_at(item, "id"))]


def _recognize(docs: Path, files: Sequence[str]) -> bool:
    signs = rb"^sidebar_(position|label) *[:=]|^import .* from .@(theme/\w+\W?;?\s*$|site/)"
    return any_folder_has(files, *_CATEGORY_FILES) or sample_matches(files, signs)


def _assume(docs: Path, reader: SettingsReader) -> SiteSettings:
    return _settings(docs, None, [_Section(Mount(docs.as_posix()))], reader)


GENERATOR = Generator(NAME, read, _recognize, _assume)

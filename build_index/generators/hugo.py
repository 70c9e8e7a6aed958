"""Hugo."""

import posixpath
import re
import unicodedata
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from build_index.data import Data, as_list, dig, is_off, is_on, merged, table_at, text_at, texts_at
from build_index.diagnostics import SourceError, line_at
from build_index.files import first_file, is_markdown
from build_index.generators import plain
from build_index.generators.base import Generator, SettingsReader, folder_at, matching, sample_matches
from build_index.locales import is_language, locale_folder, locale_key
from build_index.patterns import Patterns, crossing_folders
from build_index.site.settings import Inheritance, NavigationRules, Restrictions, Routing, Rule, SiteSettings, segments
from build_index.site.sources import Candidate, Mount
from build_index.syntax import MarkdownSettings, SlugRule, Syntax

NAME = "Hugo"

_FORMATS = ("toml", "yaml", "yml", "json")
_OWN_KEYS = ("baseURL", "languageCode", "theme", "contentDir", "ignoreFiles", "cascade")
_SECTION_FILES = ("languages", "params", "permalinks", "module", "cascade")


def read(root: Path, reader: SettingsReader) -> SiteSettings | None:
    stems = ("hugo", "config") if (root / "content").is_dir() else ("hugo",)
    names = [f"{folder}{stem}.{kind}" for stem in stems for folder in ("", "config/_default/") for kind in _FORMATS]
    file = first_file(root, *names)
    if not file:
        return None
    config = reader.data(file)
    if not isinstance(config, dict) or (file.stem != "hugo" and all(dig(config, key) is None for key in _OWN_KEYS)):
        return None
    for folder in (root / "config/_default", root / "config/production"):
        config = merged(config, _config_folder(folder, reader))
    return _settings(root, config, text_at(config, "contentDir") or "content", _ignored(config, file, reader))


def _config_folder(folder: Path, reader: SettingsReader) -> Data:
    main = reader.data(first_file(folder, *(f"{stem}.{kind}" for stem in ("hugo", "config") for kind in _FORMATS)))
    config = dict(main) if isinstance(main, dict) else {}
    for section in _SECTION_FILES:
        own = reader.data(first_file(folder, *(f"{section}.{kind}" for kind in _FORMATS)))
        if own:
            config = merged(config, {section: dig(own, section) or own})
    return config


def _settings(root: Path, config: Data, content_folder: str, ignored: list[Rule]) -> SiteSettings:
    languages = table_at(config, "languages")
    default = text_at(config, "defaultContentLanguage") or ("en" if "en" in languages else "")
    default = default or text_at(config, "languageCode")[:2] or "en"
    default = next((code for code in languages if locale_key(code) == locale_key(default)), default)
    own = languages.get(default)
    disabled = {code for code, language in languages.items() if is_on(language, "disabled")}
    disabled_keys = {locale_key(code) for code in [*disabled, *texts_at(config, "disableLanguages")]}
    parameters = {code: table_at(language, "params") for code, language in languages.items()}
    layouts = [root / "layouts", *(root / "themes" / theme / "layouts" for theme in texts_at(config, "theme"))]
    labels = {code: text_at(language, "label", "languageName") for code, language in languages.items()}
    typographer = "markup.goldmark.extensions.typographer"
    has_plain_dashes = is_off(config, typographer) or is_on(config, f"{typographer}.disable")
    return SiteSettings(
        generator=NAME,
        root=root,
        mounts=_mounts(root, config, folder_at(root, content_folder), default),
        title=text_at(own, "title") or text_at(config, "title"),
        description=text_at(own, "params.description") or text_at(config, "params.description"),
        address=text_at(config, "baseURL"),
        default_locale=default,
        locales=labels or ({default: ""} if content_folder != "." else {}),
        routing=Routing(
            url=partial(_url, config),
            site_path=partial(_site_path, config),
            relocate=plain.with_lowercase_locale_prefix,
            links_by_name=True,
            assets_from_page_url=True,
        ),
        restrictions=Restrictions(
            unpublished=[lambda file: locale_key(file.mount.locale) in disabled_keys],
            not_pages=[*ignored, *_unmounted(root, config), _is_partial, _bundle_resources()],
            start_keys=() if is_on(config, "buildFuture") else ("date",),
        ),
        inheritance=Inheritance(cascade=as_list(dig(config, "cascade"))),
        navigation=NavigationRules(index_names_folder=True, puts_pages_first=False, orders_home=False),
        markdown=MarkdownSettings(
            syntax=frozenset([Syntax.SHORTCODES, Syntax.ATTRIBUTE_LISTS, Syntax.DEFINITION_LISTS]),
            slug_rule=SlugRule.GITHUB if has_plain_dashes else SlugRule.GITHUB_SMART_DASHES,
            parameters={"": table_at(config, "params"), **parameters},
            include_folders=plain.include_folders(root),
            shortcode_folders=tuple(folder / name for folder in layouts for name in ("_shortcodes", "shortcodes")),
        ),
    )


def _mounts(root: Path, config: Data, content: str, default: str) -> list[Mount]:
    main = Mount(content)
    mounts: list[Mount] = []
    for code, language in (table_at(config, "languages") or {default: {}}).items():
        has_prefix = code != default or is_on(config, "defaultContentLanguageInSubdir")
        prefix = f"/{code.lower()}" if has_prefix else ""
        folder = locale_folder(Path(content), code) if is_language(code) else None
        if text_at(language, "contentDir"):
            folder = root / text_at(language, "contentDir")
        if folder and folder.is_dir():
            mounts.insert(0, Mount(folder.resolve().as_posix(), locale=code, locale_prefix=prefix))
        elif code == default:
            main = Mount(content, locale_prefix=prefix)
    return [*mounts, main]


def _ignored(config: Data, file: Path, reader: SettingsReader) -> list[Rule]:
    patterns = []
    for pattern in texts_at(config, "ignoreFiles"):
        try:
            patterns.append(re.compile(pattern))
        except re.error as error:
            text = reader.text(file)
            line = line_at(text, max(0, text.lower().find("ignorefiles")))
            raise SourceError(str(file), line, f"ignoreFiles holds a pattern that cannot be read: {error}.") from error
    return [lambda candidate: any(pattern.search(candidate.path) for pattern in patterns)]


def _unmounted(root: Path, config: Data) -> list[Rule]:
    """Return a rule for the files that every content mount above them leaves out."""
    mounts = []
    for mount in as_list(dig(config, "module.mounts")):
        if text_at(mount, "target").startswith("content"):
            files = texts_at(mount, "files")  # Newer sites list both kinds there, with "! " before an exclusion.
            exclude = texts_at(mount, "excludeFiles") + [glob[1:].strip() for glob in files if glob.startswith("!")]
            include = texts_at(mount, "includeFiles") + [glob for glob in files if not glob.startswith("!")]
            globs = Patterns.from_globs(crossing_folders(exclude), crossing_folders(include))
            mounts.append((folder_at(root, text_at(mount, "source")), globs))

    def is_left_out(file: Candidate) -> bool:
        above = [matching(folder, globs) for folder, globs in mounts if file.path.startswith(f"{folder}/")]
        return bool(above) and all(rule(file) for rule in above)

    return [is_left_out] if mounts else []


def _is_partial(file: Candidate) -> bool:
    folder, name = posixpath.split(file.stem)
    if "/_" in f"/{folder}":
        return True
    return name.startswith("_") and name != "_index" and not file.front_matter.text("title")


def _bundle_resources() -> Rule:
    """Return a rule for the other files of a leaf bundle, which Hugo never renders."""

    @cache
    def is_bundle(folder: str) -> bool:
        return any(is_markdown(path.name) for path in Path(folder).glob("index.*"))

    def is_resource(file: Candidate) -> bool:
        folders = (file.stem[: slash.start()] for slash in re.finditer("/", file.stem))
        bundle = next((folder for folder in folders if is_bundle(f"{file.mount.folder}/{folder}")), None)
        return bundle is not None and file.stem != f"{bundle}/index"

    return is_resource


def _url(config: Data, file: Candidate) -> str:
    url = file.front_matter.text("url")
    if url:
        return f"/{url.strip('/')}/".removeprefix(f"{file.mount.locale_prefix}/")
    names = segments(file.stem)
    path = _permalink(config, file, names) if names else ""
    path = re.sub(r"[^\w/.~+@-]", "", re.sub(r"\s+", "-", unicodedata.normalize("NFC", path)))
    return f"{file.mount.prefix}/{path if is_on(config, 'disablePathToLower') else path.lower()}"


def _permalink(config: Data, file: Candidate, names: list[str]) -> str:
    front_matter = file.front_matter
    is_section = file.stem.endswith("_index")
    if is_section:
        pattern = text_at(config, f"permalinks.section.{names[0]}") or ":sections"
    elif len(names) > 1:
        pattern = text_at(config, f"permalinks.page.{names[0]}", f"permalinks.{names[0]}") or ":sections/:name"
    else:
        pattern = text_at(config, "permalinks.page./", "permalinks./") or ":name"
    slug, title = front_matter.text("slug"), front_matter.text("title")
    date = front_matter.text("date", "publishDate")
    sections = names if is_section else names[:-1]
    values = {"year": date[:4], "month": date[5:7], "day": date[8:10], "title": title, "slug": slug or title}
    values |= {"section": names[0], "filename": names[-1], "contentbasename": names[-1]}

    def fill(token: re.Match[str]) -> str:
        if token[1] != "sections":
            return values.get(token[1], slug or names[-1])
        start, colon, end = (token[2] or ":").replace("last", "-1").partition(":")
        chosen = sections[int(start or 0) :]
        return "/".join(sections[int(start or 0) : int(end) if end else None] if colon else chosen[:1])

    return re.sub(r":(\w+)(?:\[((?:\d{1,3}|last)?:?(?:\d{1,3}|last)?)\])?", fill, pattern)


def _site_path(config: Any, file: Candidate, url: str) -> str:
    if url.endswith(".html"):
        return url
    is_ugly = is_on(config, "uglyURLs") or is_on(config, f"uglyURLs.{file.stem.partition('/')[0]}")
    if is_ugly and url and not file.stem.endswith("_index") and not file.front_matter.text("url"):
        return f"{url}.html"
    return f"{url}/"


def _recognize(docs: Path, files: Sequence[str]) -> bool:
    sections = [file for file in files if file.endswith("/_index.md")]
    signs = rb"(?i)^(weight|linkTitle|cascade) *[:=]|^\[+cascade|\]\(\{\{[<%] *(rel)?ref "
    return bool(sections) and (sample_matches(sections, signs) or sample_matches(files, signs))


GENERATOR = Generator(NAME, read, _recognize, assume=lambda docs, reader: _settings(docs, {}, ".", []))

"""Files that look like docs and that no page was made from. Images, code and a repository's own files are not docs."""

import os.path
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from build_index.diagnostics import Diagnostics, Loss, Severity
from build_index.files import is_file, is_within
from build_index.losses.advice import advice_from_files, asciidoc_advice, sphinx_advice
from build_index.site.discovery import all_names
from build_index.site.exclusions import excluded_patterns
from build_index.site.model import Site
from build_index.site.names import stem_of
from build_index.site.sources import Candidate
from frontdesk.wording import counted

MIN_HTML_PAGES = 5  # Fewer than this in one folder are demos or templates.
_HEAD_BYTES = 4_000

_REST, _ASCIIDOC, _HTML, _OPENAPI, _OFFICE = "reStructuredText", "AsciiDoc", "HTML", "OpenAPI", "Word or PDF"
_TYPES = {
    ".rst": _REST,
    ".rest": _REST,
    ".adoc": _ASCIIDOC,
    ".asciidoc": _ASCIIDOC,
    ".qmd": "Quarto",
    ".rmd": "R Markdown",
    ".org": "Org",
    ".textile": "Textile",
    ".dita": "DITA",
    ".astro": "Astro",
    ".html": _HTML,
    ".json": _OPENAPI,
    ".yaml": _OPENAPI,
    ".yml": _OPENAPI,
    ".docx": _OFFICE,
    ".odt": _OFFICE,
    ".pdf": _OFFICE,
}
# Other generators make pages of Markdown alone, so their readers do not get these files either.
_READS_OTHER_MARKUP = frozenset({"Markdown", "Sphinx", "Hugo", "Jekyll", "GitBook"})

_REPOSITORY_FILE = re.compile(
    r"README|CHANGE(LOG|S)|HISTORY|NEWS|RELEAS(E|ING)|LICEN[CS]E|COPYING|NOTICE|AUTHORS|MAINTAINERS|CONTRIBUT"
    r"|CODE.OF.CONDUCT|SECURITY|SUPPORT|GOVERNANCE|INSTALL|TODO|AGENTS|CLAUDE"
)
_NOT_DOCS_FOLDER = re.compile(
    r"(?i)(^|/)_*(tests?|testdata|fixtures|mocks|snapshots|vendor|third.party|site-packages|build|dist|target"
    r"|templates|themes?|layouts|overrides|includes|partials|changelog\.d|newsfragments)_*/"
)
_OUTPUT_OR_DEMO_FOLDER = re.compile(r"(?i)(^|/)_?(site|public|book|out|htmlcov|coverage|examples?|demos?|samples?)/")
_ASSET_FOLDER = re.compile(r"(?i)(^|/)_?(images?|img|fig(ure)?s|assets|static|media|files|downloads|attachments)/")
_DOCS_FOLDER = re.compile(r"(?i)(src/)?(docs?|documentation|content|guides?|manual|reference)/")
_OPENAPI_FIELD = re.compile(rb"""(?m)(^|["'])(openapi["']?\s*:\s*["']?3\.\d|swagger["']?\s*:\s*["']?2\.0(?!\.))""")
_HTML_PAGE = re.compile(rb"(?i)<title[ >]")


def report_unread_files(site: Site, diagnostics: Diagnostics) -> None:
    if site.settings.api.only_file:
        return  # The files beside it were not asked for.
    unread = _UnreadFiles(site, diagnostics)
    by_type: dict[str, list[str]] = defaultdict(list)
    for name in sorted(all_names(site.docs)):
        file_type = _TYPES.get(os.path.splitext(name)[1].lower())  # noqa: PTH122 - a Path for each file is slow
        if file_type and unread.may_be_docs(name) and unread.is_lost(name, file_type):
            by_type[file_type].append(name)
    if site.sources:
        by_type[_HTML] = _in_large_folders(by_type[_HTML])
    for file_type, names in by_type.items():
        if names:
            severity = Severity.FILES if file_type in {_HTML, _OPENAPI, _OFFICE, "Astro"} else Severity.PAGES
            loss = Loss(severity, _not_read(len(names), file_type, names), _advice(file_type, names, site))
            _lose_by_folder(loss, names, diagnostics)

    outside = [name for name in site.outside if unread.may_be_docs(name) and unread.is_among_site_content(name)]
    if outside:
        what = (
            f"Left out {counted(len(outside), 'Markdown file')} that {site.settings.generator}'s settings do not name"
        )
        advice = "If the site shows them, give Frontdesk the built site. If not, add them to content.exclude."
        _lose_by_folder(Loss(Severity.FILES, what, advice), outside, diagnostics)


class _UnreadFiles:
    def __init__(self, site: Site, diagnostics: Diagnostics) -> None:
        self._site = site
        self._settings = site.settings
        self._excluded = excluded_patterns(site.config)
        # A description is often kept as both JSON and YAML, so files are compared without their extensions.
        self._read = {*diagnostics.files_read, *(source.path for source in site.sources)}
        self._read_stems = {path.rpartition(".")[0] for path in self._read if path.endswith((".json", ".yaml", ".yml"))}

    def may_be_docs(self, name: str) -> bool:
        file_name = name.rpartition("/")[2]
        if file_name.startswith((".", "~$")) or _NOT_DOCS_FOLDER.search(name) or self._excluded.match(name):
            return False
        if self._site.sources and _REPOSITORY_FILE.match(file_name):
            return False
        return self._path(name) not in self._read

    def is_lost(self, name: str, file_type: str) -> bool:
        path = self._path(name)
        generator = self._settings.generator
        if file_type == _OPENAPI:
            is_candidate = is_within(path, self._settings.root.as_posix()) and self._is_api_unread(name)
            return is_candidate and _starts_with(path, _OPENAPI_FIELD.search)
        if not self._site_would_publish(name):
            return False
        if generator == "HTML":
            return False  # Its pages are all read, and its other files are downloads.
        if file_type == _HTML:
            return not _OUTPUT_OR_DEMO_FOLDER.search(name) and _starts_with(path, _HTML_PAGE.search)
        if file_type == _OFFICE:
            return generator == "Markdown" and not _ASSET_FOLDER.search(name)
        if file_type == "Astro":
            return generator == "Astro" and "/src/pages/" in path
        return generator in _READS_OTHER_MARKUP

    def is_among_site_content(self, name: str) -> bool:
        """Tell a folder of docs beside the site's settings from the rest of a repository."""
        inner = self._path(name).removeprefix(f"{self._settings.root.as_posix()}/")
        return bool(_DOCS_FOLDER.match(inner)) and "/_" not in f"/{inner}"

    def _is_api_unread(self, name: str) -> bool:
        is_sample = _OUTPUT_OR_DEMO_FOLDER.search(name.removeprefix("public/"))
        return not is_sample and self._path(name).rpartition(".")[0] not in self._read_stems

    def _site_would_publish(self, name: str) -> bool:
        path = self._path(name)
        restrictions = self._settings.restrictions
        mounts = [mount for mount in self._settings.mounts if is_within(path, mount.folder)]
        if not mounts or restrictions.listed_in:  # Such a site reports the entries of its navigation that it lacks.
            return False
        mount = max(mounts, key=lambda mount: len(mount.folder))
        file = Candidate(path, name, mount, stem_of(path[len(mount.folder) + 1 :]))
        return not any(rule(file) for rule in (*restrictions.not_pages, *restrictions.unpublished))

    def _path(self, name: str) -> str:
        return f"{self._site.docs.as_posix()}/{name}"


def _starts_with(path: str, search: Callable[[bytes], object]) -> bool:
    if not is_file(path):
        return False
    try:
        with Path(path).open("rb") as file:
            return bool(search(file.read(_HEAD_BYTES)))
    except OSError:
        return False


def _folder(name: str) -> str:
    """Return the first two folders of a path, or the name of a file that is in none."""
    folders = name.split("/")[:-1]
    return "/".join([*folders[:2], ""]) or name


def _in_large_folders(names: list[str]) -> list[str]:
    by_folder: dict[str, list[str]] = defaultdict(list)
    for name in names:
        by_folder[name.partition("/")[0] if "/" in name else ""].append(name)
    return [name for group in by_folder.values() if len(group) >= MIN_HTML_PAGES for name in group]


def _lose_by_folder(loss: Loss, names: list[str], diagnostics: Diagnostics) -> None:
    for name in names:
        diagnostics.lose(loss, _folder(name) if len(names) > 3 else name)


def _not_read(count: int, file_type: str, names: Iterable[str]) -> str:
    extensions = ", ".join(sorted({Path(name).suffix.lower() for name in names}))
    return f"{counted(count, f'{file_type} file')} ({extensions}) {'was' if count == 1 else 'were'} not read"


def _advice(file_type: str, names: list[str], site: Site) -> str:
    """An empty result leaves the advice to the site's generator."""
    docs = site.docs
    folder = docs / os.path.commonpath([Path(name).parent for name in names])
    first_folder = (docs / names[0]).parent
    if file_type == _OPENAPI:
        return (
            "List each under content.openapi in frontdesk.toml, or under content.exclude if agents should not get it."
        )
    if file_type == _OFFICE:
        return "Save them as Markdown, or add them to content.exclude in frontdesk.toml."
    if site.settings.generator in {"Hugo", "Jekyll", "GitBook"}:
        return ""
    if file_type == _REST:
        return advice_from_files(folder, docs) or advice_from_files(first_folder, docs) or sphinx_advice(folder, "-C ")
    if file_type == _ASCIIDOC:
        return advice_from_files(first_folder, docs) or asciidoc_advice(folder, [docs / name for name in names])
    if site.settings.generator != "Markdown":
        return ""
    advice = advice_from_files(first_folder, docs)
    if file_type == _HTML and not advice:
        return (
            'If they are the docs, set generator = "html" in frontdesk.toml or give Frontdesk their folder. '
            "If not, add them to content.exclude."
        )
    return advice

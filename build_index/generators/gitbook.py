"""GitBook."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from build_index.data import table_at, text_at
from build_index.document.slugs import github_slug
from build_index.files import first_file, is_file
from build_index.generators import summary
from build_index.generators.base import Generator, SettingsReader, folder_at
from build_index.generators.gitbook_site import read_spaces
from build_index.generators.summary import Chapter
from build_index.site.settings import NavigationRules, Restrictions, Routing, SiteSettings, file_url, is_index_or_readme
from build_index.site.sources import Candidate, Mount
from build_index.syntax import MarkdownSettings, Syntax

NAME = "GitBook"


def read(root: Path, reader: SettingsReader) -> SiteSettings | None:
    read_space = partial(_read_space, reader=reader)
    return read_spaces(root, reader, partial(read_space, is_declared=True)) or read_space(root)


def _read_space(root: Path, reader: SettingsReader, *, is_declared: bool = False) -> SiteSettings | None:
    file = first_file(root, ".gitbook.yaml", ".gitbook.yml", "book.json")
    config = reader.data(file)
    folder = Path(folder_at(root, text_at(config, "root")))
    contents = first_file(folder, text_at(config, "structure.summary") or "SUMMARY.md")
    text = reader.text(contents) if contents else ""
    chapters = summary.parse_summary(text, contents.parent if contents else folder)
    if (file and file.name != "book.json") or (root / ".gitbook").is_dir():
        is_declared = True
    if not is_declared and not _is_table_of_contents(text, chapters):
        return None
    home = Path(folder_at(folder, text_at(config, "structure.readme") or "README.md")).as_posix()
    # The older, self-hosted GitBook has book.json, and gives each page the path of its file.
    keeps_paths = not is_declared and file is not None
    urls = {} if keeps_paths else dict(reversed([(home, ""), *_urls(chapters, "")]))
    redirects = table_at(config, "redirects")
    return SiteSettings(
        generator=NAME,
        root=root,
        mounts=[Mount(folder.as_posix())],
        title=text_at(config, "title"),
        description=text_at(config, "description"),
        redirects={old: urls.get(folder_at(folder, text_at(redirects, old)), old) for old in redirects},
        routing=Routing(
            url=partial(_url, urls),
            site_path=partial(_site_path, keeps_paths),
            is_index=is_index_or_readme,
            locale_suffixes=False,
            keeps_assets_in_place=keeps_paths,
        ),
        restrictions=Restrictions(
            not_pages=[lambda file: Path(file.path) == contents],
            listed_in=contents,
            listed_paths=summary.listed_paths(chapters) | {home},
        ),
        navigation=NavigationRules(partial(summary.sidebar, chapters)),
        markdown=MarkdownSettings(syntax=frozenset([Syntax.TAGS]), shows_description=True, include_folders=(folder,)),
    )


def _is_table_of_contents(text: str, chapters: Sequence[Chapter]) -> bool:
    """A SUMMARY.md may also be an ordinary page, such as the summary of a report."""
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith(("#", "---", "***"))]
    linked = [chapter for chapter in summary.all_chapters(chapters) if chapter.path and is_file(chapter.path)]
    items = [line for line in lines if re.match(r"\s*(?:[-*+]|\d+[.)])?\s*\[.*\)\s*$", line)]
    return bool(linked) and 2 * len(items) > len(lines)


def _urls(chapters: Sequence[Chapter], parent: str) -> Iterator[tuple[str, str]]:
    """A page's URL follows its place in the summary: its group, the pages above it, then its file's name."""
    for chapter in chapters:
        name = chapter.anchor or re.sub("-+", "-", github_slug(chapter.label.strip())).strip("-")
        if chapter.path:
            path = Path(chapter.path)
            name = path.parent.name if path.stem.lower() == "readme" else path.stem
            yield chapter.path, f"{parent}/{name.lower().replace(' ', '-')}"
        yield from _urls(chapter.children, f"{parent}/{name.lower().replace(' ', '-')}")


def _url(urls: Mapping[str, str], file: Candidate) -> str:
    url = urls.get(unicodedata.normalize("NFC", file.path))
    return file_url(file, is_index_or_readme) if url is None else url


def _site_path(keeps_paths: bool, file: Candidate, url: str) -> str:
    if not keeps_paths:
        return url or "/"
    return f"{url}/" if is_index_or_readme(file.stem) else f"{url}.html"


GENERATOR = Generator(NAME, read)

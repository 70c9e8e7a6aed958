"""SUMMARY.md, the table of contents of mdBook and GitBook."""

import os.path
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyromark

from build_index.data import MAX_DEPTH
from build_index.site.settings import Entry
from build_index.site.sources import SourceFile


@dataclass
class Chapter:
    """A link in the summary, or a heading with the links below it."""

    label: str = ""
    path: str = ""  # of its file; empty for a heading, a draft chapter or a link to another site
    children: list["Chapter"] = field(default_factory=list)
    anchor: str = ""  # that a heading names for itself


def parse_summary(text: str, folder: Path) -> list[Chapter]:
    """Return the chapters. Their links start from `folder`. A heading that opens the file is only its title."""
    parser = _SummaryParser(folder)
    for event in pyromark.events(text):
        parser.add(event)
    return parser.chapters


class _SummaryParser:
    def __init__(self, folder: Path) -> None:
        self.chapters: list[Chapter] = []
        self._folder = folder
        self._group = self.chapters  # where a chapter outside any list goes
        self._items: list[Chapter] = []  # the open items of nested lists
        self._labelled: Chapter | None = None  # what the text being read names
        self._is_first = True

    def add(self, event: Any) -> None:
        match event:
            case {"Start": {"Heading": {"level": level}}}:
                self._labelled = Chapter()
                if not self._is_first or level != "H1":
                    self.chapters.append(self._labelled)
                    self._group = self._labelled.children
                self._is_first = False
            case {"Start": "Item"}:
                self._labelled = self._append()
                self._items.append(self._labelled)
            case {"Start": {"Link": {"dest_url": target}}}:
                is_first_link = bool(self._items) and not self._items[-1].path
                self._labelled = self._items[-1] if is_first_link else self._append()
                self._labelled.path = self._path(target)
            case {"End": "Item"}:
                self._items.pop()
                self._labelled = None
            case {"End": "Link"} | {"End": {"Heading": _}}:
                self._labelled = None
            case "Rule":
                self._group = self.chapters
            case {"Text": text} | {"Code": text} if self._labelled:
                self._labelled.label += text
            case {"InlineHtml": tag} if self._labelled:
                anchor = re.search(r'id="([^"]+)"', tag)
                self._labelled.anchor = anchor[1] if anchor else self._labelled.anchor

    def _append(self) -> Chapter:
        chapter = Chapter()
        siblings = self._items[:MAX_DEPTH][-1].children if self._items else self._group
        siblings.append(chapter)
        self._is_first = False
        return chapter

    def _path(self, target: str) -> str:
        name = unquote(target.partition("#")[0]).replace("\\", "/").lstrip("/")
        if not name or "://" in name:
            return ""
        path = Path(os.path.normpath(self._folder / name))
        return unicodedata.normalize("NFC", (path / "README.md" if name.endswith("/") else path).as_posix())


def all_chapters(chapters: Sequence[Chapter]) -> Iterator[Chapter]:
    for chapter in chapters:
        yield chapter
        yield from all_chapters(chapter.children)


def listed_paths(chapters: Sequence[Chapter]) -> frozenset[str]:
    return frozenset(chapter.path for chapter in all_chapters(chapters) if chapter.path)


def sidebar(chapters: Sequence[Chapter], sources: list[SourceFile], locale: str) -> list[Entry]:
    pages = {unicodedata.normalize("NFC", source.path): source for source in sources}

    def entry(chapter: Chapter) -> Entry:
        own = Entry(chapter.label.strip(), pages.get(chapter.path), target=chapter.path)
        if not chapter.children:
            return own
        return Entry(own.label, own.source, [own, *map(entry, chapter.children)])

    return [entry(chapter) for chapter in chapters]

"""What each page is called, so that the page that a query names can beat the pages that mention it."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from frontdesk.content import Page
from frontdesk.search.analysis import Analyzer
from frontdesk.search.names import MAX_LENGTH, without_section_number

_FILE = "titles.txt"
_SUBTITLE = re.compile(r" [-–—|] |: |：| ?[(（]")


class TitleTerms(NamedTuple):
    folders: frozenset[str]  # of the route, without its last segment
    names: list[frozenset[str]]  # the title, that without its subtitle, each keyword, and perhaps a route segment


def route_words(route: str) -> str:
    return route.replace("-", " ").replace("_", " ")


def title_line(page: Page, analyzer: Analyzer, *, is_title_shared: bool) -> str:
    """Return the page's TitleTerms as they are stored."""
    title = without_section_number(page.title)
    folders, _, slug = route_words(page.route).rpartition("/")
    names = dict.fromkeys([title, _SUBTITLE.split(title)[0], *page.keywords])
    if is_title_shared:  # A title such as "Overview" does not say what the page is about, but its route does.
        parent = folders.rpartition("/")[2]
        names[parent if slug.lower() == title.lower() else slug] = None
    return "\t".join([analyzer.terms(name[:MAX_LENGTH].encode()) for name in (folders, *names)])


def write_titles(lines: list[str], folder: Path) -> None:
    (folder / _FILE).write_bytes("\n".join(lines).encode())


class TitleTable:
    def __init__(self, folder: Path) -> None:
        self._lines = (folder / _FILE).read_bytes().split(b"\n")
        self.terms = lru_cache(maxsize=4096)(self._terms)

    def _terms(self, page: int) -> TitleTerms:
        folders, *names = [frozenset(part.split()) for part in self._lines[page].decode().split("\t")]
        return TitleTerms(folders, names)

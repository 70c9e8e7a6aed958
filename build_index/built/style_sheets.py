"""The style sheets of a built site's pages."""

import os
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from build_index.built.links import MAX_BASE_FOLDERS
from build_index.diagnostics import SourceError
from build_index.files import is_allowed, is_file, read_bytes
from build_index.readers.html.cascade import Cascade
from build_index.readers.html.css import (
    DisplayRule,
    SheetLink,
    StyleSheet,
    StyleSheetError,
    is_for_every_screen,
    read_style_sheet,
)
from build_index.readers.html.parsing import attribute
from build_index.site.fetched import FetchedSite
from build_index.site.model import Site

_UNKNOWN_ADDRESS = "https://site.invalid"


class _UsedSheet(NamedTuple):
    url: str  # of the sheet, or for a `style` element that of the page's folder
    css: str | None  # of a `style` element
    is_conditional: bool


class StyleSheets:
    def __init__(self, site: Site, bases: Mapping[str, str], fetched: FetchedSite | None) -> None:
        """`bases` has the `base` of each page that has one, by file name."""
        self._docs = site.docs
        self._roots = [site.docs, *site.config.include_roots]
        self._address = site.routes.address or _UNKNOWN_ADDRESS
        self._bases = bases
        self._fetched = None
        if fetched:
            self._address = fetched.address
            self._fetched = fetched.style_sheets
        self._cascade = lru_cache(maxsize=64)(self._combine)
        self._parse = lru_cache(maxsize=256)(read_style_sheet)

    def cascade(self, document: LexborHTMLParser, name: str) -> Cascade:
        """`name` is that of the page's file."""
        base = f"{self._address}/{quote(name)}".rpartition("/")[0] + "/"
        if name in self._bases:
            base = _join(base, self._bases[name])
        used = []
        for element in filter(_is_applied, document.css("link, style")):
            is_conditional = not is_for_every_screen(attribute(element, "media"))
            if element.tag == "style":
                used.append(_UsedSheet(_join(base, "."), element.text(), is_conditional))
            else:
                used.append(_UsedSheet(_join(base, attribute(element, "href")), None, is_conditional))
        try:
            return self._cascade(tuple(used))
        except StyleSheetError as error:
            raise SourceError(name, 1, f"one of its style sheets {error}, so what it hides is unknown.") from error

    def _combine(self, used: tuple[_UsedSheet, ...]) -> Cascade:
        seen: set[SheetLink] = set()
        return Cascade([rule for sheet in used for rule in self._rules(sheet, seen)])

    def _rules(self, used: _UsedSheet, seen: set[SheetLink]) -> Iterator[DisplayRule]:
        sheet = self._read(used)
        for address, is_conditional in sheet.imports:
            link = SheetLink(_join(used.url, address), used.is_conditional or is_conditional)
            if address and link not in seen:
                seen.add(link)
                yield from self._rules(_UsedSheet(link.address, None, link.is_conditional), seen)
        for rule in sheet.rules:
            yield rule._replace(is_conditional=True) if used.is_conditional else rule

    def _read(self, used: _UsedSheet) -> StyleSheet:
        if used.css is not None:
            return self._parse(used.css.encode("utf-8-sig"))
        if self._fetched is not None:
            return self._parse(self._fetched.get(unquote(used.url), b""))
        return self._parse(self._file_at(used.url))

    def _file_at(self, url: str) -> bytes:
        """A site may be served under any path, with which its absolute links then start."""
        parts = urlsplit(url)
        if parts.netloc != urlsplit(self._address).netloc or "%00" in url:
            return b""
        folders = unquote(parts.path).split("/")[1:]
        base_folders = urlsplit(self._address).path.count("/")
        for start in (base_folders, *range(MAX_BASE_FOLDERS + 1)):
            path = Path(os.path.realpath(self._docs.joinpath(*folders[start:])))
            if is_file(path) and is_allowed(path, self._roots):
                return read_bytes(path, "/".join(folders[start:]))
        return b""


def _is_applied(element: LexborNode) -> bool:
    if element.tag == "style":
        return True
    relations = attribute(element, "rel").lower().split()
    return "stylesheet" in relations and "alternate" not in relations and "disabled" not in element.attrs


@lru_cache(maxsize=1024)
def _join(base: str, link: str) -> str:
    """Return a URL with no query, or an empty string for a link that is none."""
    try:
        return urlsplit(urljoin(base, link.strip()))._replace(query="", fragment="").geturl()
    except ValueError:
        return ""

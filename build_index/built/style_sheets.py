"""The style sheets of a built site's pages."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser

from build_index.built.sheet_sources import SheetSources
from build_index.diagnostics import SourceError
from build_index.readers.html.cascade import Cascade
from build_index.readers.html.css import (
    DisplayRule,
    SheetLink,
    StyleSheetError,
    is_for_every_screen,
    linked_sheet,
    read_style_sheet,
)
from build_index.readers.html.parsing import attribute
from build_index.site.fetched import FetchedSite, LinkedSheet
from build_index.site.model import Site

_UNKNOWN_ADDRESS = "https://site.invalid"
_MAX_LABEL = 300
_MAX_IMPORTS = 500  # for one page


class _UsedSheet(NamedTuple):
    url: str  # of the sheet, or for a `style` element that of the page's folder
    css: str | None  # of a `style` element
    is_conditional: bool


@dataclass
class _SheetWalk:
    """What has been met while following one page's sheets through their imports."""

    linked: frozenset[str]
    imports: int = 0
    seen: set[SheetLink] = field(default_factory=set)
    unread: dict[str, str] = field(default_factory=dict)  # the problem with each sheet, by its label


class StyleSheets:
    def __init__(self, site: Site, bases: Mapping[str, str], fetched: FetchedSite | None) -> None:
        """`bases` has the `base` of each page that has one, by file name."""
        self._config = site.config
        self._bases = bases
        self._address = site.routes.address or _UNKNOWN_ADDRESS
        self._page_urls: Mapping[str, str] = {}
        fetched_sheets = None
        if fetched:
            self._address, self._page_urls = fetched.address, fetched.page_urls
            fetched_sheets = fetched.style_sheets
        self._sources = SheetSources(site, self._address, fetched_sheets)
        self._cascade = lru_cache(maxsize=64)(self._combine)
        self._parse = lru_cache(maxsize=256)(read_style_sheet)

    def cascade(self, document: LexborHTMLParser, name: str) -> Cascade:
        """`name` is that of the page's file."""
        page_url = self._page_urls.get(name) or f"{self._address}/{quote(name)}"
        base = page_url.rpartition("/")[0] + "/"
        if name in self._bases:
            base = _join(base, self._bases[name]) or base
        used = []
        for element in document.css("link, style"):
            if element.tag == "style":
                is_conditional = not is_for_every_screen(attribute(element, "media"))
                used.append(_UsedSheet(_join(base, "."), element.text(), is_conditional))
                continue
            link = linked_sheet(element.attributes)
            if link:
                used.append(_UsedSheet(_join(base, link.address), None, link.is_conditional))
        try:
            cascade, unread = self._cascade(tuple(used))
        except StyleSheetError as error:
            raise SourceError(name, 1, f"one of its style sheets {error}, so what it hides is unknown.") from error
        if unread:
            # The error is placed in the settings, so that the pages which share these sheets give one error.
            raise self._config.error(("content", "style_sheets"), _unread_message(unread))
        return cascade

    def _combine(self, used: tuple[_UsedSheet, ...]) -> tuple[Cascade, dict[str, str]]:
        walk = _SheetWalk(frozenset(sheet.url for sheet in used if sheet.css is None))
        rules = [rule for sheet in used for rule in self._rules(sheet, walk)]
        return Cascade(rules), walk.unread

    def _rules(self, used: _UsedSheet, walk: _SheetWalk) -> Iterator[DisplayRule]:
        found = self._read(used, walk)
        # A sheet for print, or for some screens only, hides nothing from every reader.
        if found.problem and not used.is_conditional:
            walk.unread[self._sources.label(used.url)] = found.problem
        sheet = self._parse(found.css)
        walk.imports += len(sheet.imports)
        if walk.imports > _MAX_IMPORTS:
            raise StyleSheetError(f"leads to more than {_MAX_IMPORTS} imports")
        for address, is_conditional in sheet.imports:
            link = SheetLink(_join(found.url, address), used.is_conditional or is_conditional)
            if address and link not in walk.seen:
                walk.seen.add(link)
                yield from self._rules(_UsedSheet(link.address, None, link.is_conditional), walk)
        for rule in sheet.rules:
            yield rule._replace(is_conditional=True) if used.is_conditional else rule

    def _read(self, used: _UsedSheet, walk: _SheetWalk) -> LinkedSheet:
        if used.css is not None:
            return LinkedSheet(used.url, used.css.encode("utf-8-sig"))
        if not used.url:  # No browser can load it either.
            return LinkedSheet("")
        return self._sources.read(used.url, walk.linked)


def _unread_message(unread: Mapping[str, str]) -> str:
    lines = [
        "style sheets that cannot be read may hide text. Add these lines, with the name of a saved copy in place of "
        'each "copy.css", or false if that sheet hides no text:',
        "[content.style_sheets]",
    ]
    for label, problem in unread.items():
        if len(label) > _MAX_LABEL:
            label = label[:_MAX_LABEL] + "*"
        key = json.dumps(label, ensure_ascii=False)  # A JSON string is also one in TOML.
        lines.append(f'{key} = "copy.css"  # It {problem}.')
    return "\n    ".join(lines)


@lru_cache(maxsize=1024)
def _join(base: str, link: str) -> str:
    """Return a URL, or an empty string for a link that is none. Browsers read a backslash as a slash."""
    try:
        return urldefrag(urljoin(base, link.strip().replace("\\", "/"))).url
    except ValueError:
        return ""

"""The links in a page, an llms.txt and a sitemap, as they are written."""

import gzip
import io
import zlib
from typing import NamedTuple
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from build_index.diagnostics import SourceError
from build_index.fetching.client import FetchError
from build_index.files import MAX_FILE_BYTES
from build_index.readers.html.css import StyleSheetError, linked_sheet, read_style_sheet
from build_index.readers.html.parsing import parse_page

MAX_LINKS = 50_000  # different ones, in one page
_GZIP_START = b"\x1f\x8b"


class PageLinks(NamedTuple):
    base: str
    targets: list[str]
    twin: str  # the page as Markdown, if it names that
    style_sheets: list[str]


class Sitemap(NamedTuple):
    pages: list[str]
    sitemaps: list[str]


def html_links(html: bytes) -> PageLinks:
    try:
        document = parse_page(html, "")
    except SourceError as error:
        raise FetchError(f"cannot be read: {error.message.partition('. ')[0]}") from error

    def values(selector: str, attribute: str) -> list[str]:
        return [node.attrs.get(attribute) or "" for node in document.css(selector)]

    targets = values("a[href]:not([download]), area[href], link[rel=next], link[hreflang]", "href")
    targets += values("frame[src]", "src")
    targets += values("option[value^='/']", "value")  # A menu of languages or versions.
    for refresh in values("meta[http-equiv=refresh i]", "content"):
        targets.append(refresh.partition("=")[2].strip("'\" "))
    targets = list(dict.fromkeys(target.partition("#")[0] for target in targets))
    if len(targets) > MAX_LINKS:
        raise FetchError(f"has more than {MAX_LINKS:,} links")
    bases = values("base[href]", "href")
    twins = values("link[rel=alternate][type^='text/markdown']", "href")
    sheet_links = (linked_sheet(element.attributes) for element in document.css("link"))
    sheets = [link.address for link in sheet_links if link]
    for style in document.css("style"):
        sheets += _imports(style.text())
    return PageLinks(bases[0] if bases else "", targets, twins[0] if twins else "", sheets)


def _imports(css: str) -> list[str]:
    if "@import" not in css.lower():
        return []
    try:
        return [link.address for link in read_style_sheet(css.encode("utf-8-sig")).imports]
    except StyleSheetError as error:
        raise FetchError(f"has a style sheet that {error}") from error


def read_sitemap(data: bytes) -> Sitemap:
    """Read a sitemap or an index of sitemaps, in XML or as lines of text, and compressed or not."""
    if data.startswith(_GZIP_START):
        data = _decompressed(data)
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not data or data.startswith(b"http"):
        return Sitemap(data.decode(errors="replace").split(), [])
    sitemap = Sitemap([], [])
    try:
        for _, element in iterparse(io.BytesIO(data)):
            name = element.tag.rpartition("}")[2]
            if name in {"url", "sitemap"}:
                found = sitemap.pages if name == "url" else sitemap.sitemaps
                found.append(element.findtext("{*}loc") or "")
                element.clear()
    except DefusedXmlException as error:
        raise FetchError("defines XML entities, which a sitemap has no need of") from error
    except (ParseError, ValueError, LookupError) as error:
        raise FetchError(f"is not a valid sitemap ({error})") from error
    return sitemap


def _decompressed(data: bytes) -> bytes:
    try:
        plain = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise FetchError("cannot be decompressed") from error
    if len(plain) > MAX_FILE_BYTES:
        raise FetchError(f"holds more than {MAX_FILE_BYTES // 1_000_000} MB")
    return plain

"""Fetching a site's style sheets, which say what its pages hide."""

from collections import deque
from collections.abc import Iterable
from urllib.parse import unquote

from build_index.diagnostics import Diagnostics
from build_index.fetching.client import FetchError, LimitReached
from build_index.fetching.listings import fetching
from build_index.fetching.scope import CrawlScope, absolute_url, without_query
from build_index.fetching.visitor import Outcome, Visitor
from build_index.readers.html.css import StyleSheetError, read_style_sheet

MAX_STYLE_SHEETS = 2_000
NOT_ALLOWED = "Style sheets could not be read, so any text that they hide is published"


def fetch_style_sheets(
    urls: Iterable[str], scope: CrawlScope, visitor: Visitor, diagnostics: Diagnostics
) -> dict[str, bytes]:
    """Return the sheets on the site's origin, and those that they import. Sites often keep them above the docs."""
    sheets: dict[str, bytes] = {}
    queue = deque(urls)
    while queue:
        url = queue.popleft()
        key = unquote(without_query(url))
        if key in sheets or not scope.has_origin(url):
            continue
        with fetching(url, scope):
            if len(sheets) >= MAX_STYLE_SHEETS:
                raise LimitReached(f"has more than {MAX_STYLE_SHEETS:,} style sheets")
            visit = visitor.listing(url)
            sheets[key] = visit.body
            queue += _imports(visit.body, url)
        if visit.outcome in {Outcome.DISALLOWED, Outcome.REFUSED, Outcome.ELSEWHERE}:
            diagnostics.count(NOT_ALLOWED, url.removeprefix(scope.origin))
    return sheets


def _imports(css: bytes, base: str) -> list[str]:
    try:
        links = read_style_sheet(css).imports
    except StyleSheetError as error:
        raise FetchError(str(error)) from error
    urls = (absolute_url(link.address, base) for link in links)
    return [url for url in urls if url]

"""Fetching a site's style sheets, which say what its pages hide."""

from collections import deque
from collections.abc import Iterable

from build_index.fetching.client import FetchError, LimitReached
from build_index.fetching.listings import fetching
from build_index.fetching.scope import CrawlScope, absolute_url
from build_index.fetching.visitor import Outcome, Visit, Visitor
from build_index.readers.html.css import StyleSheetError, read_style_sheet
from build_index.site.fetched import LinkedSheet, sheet_key

MAX_STYLE_SHEETS = 2_000


def fetch_style_sheets(urls: Iterable[str], scope: CrawlScope, visitor: Visitor) -> dict[str, LinkedSheet]:
    """Return the sheets on the site's origin, and those that they import. Sites often keep them above the docs."""
    sheets: dict[str, LinkedSheet] = {}
    queue = deque(urls)
    while queue:
        url = queue.popleft()
        if sheet_key(url) in sheets or not scope.has_origin(url):
            continue
        with fetching(url, scope):
            if len(sheets) >= MAX_STYLE_SHEETS:
                raise LimitReached(f"has more than {MAX_STYLE_SHEETS:,} style sheets")
            visit = visitor.style_sheet(url)
            sheets[sheet_key(url)] = LinkedSheet(visit.url, visit.body, _problem(visit))
            queue += _imports(visit.body, visit.url)
    return sheets


def _problem(visit: Visit) -> str:
    """A sheet that the site does not have is no problem, since it hides nothing from visitors either."""
    if visit.outcome is Outcome.REFUSED:
        return str(visit.refusal())
    if visit.outcome is Outcome.DISALLOWED:
        return "is disallowed by robots.txt"
    if visit.outcome is Outcome.ELSEWHERE:
        return "redirects to another origin"
    return ""


def _imports(css: bytes, base: str) -> list[str]:
    try:
        links = read_style_sheet(css).imports
    except StyleSheetError as error:
        raise FetchError(str(error)) from error
    urls = (absolute_url(link.address, base) for link in links)
    return [url for url in urls if url]

"""Requests that stay within a site and its robots.txt, through any redirects."""

from collections.abc import Callable
from enum import Enum, auto
from http import HTTPStatus
from typing import NamedTuple

from protego import Protego

from build_index.fetching.cache import Headers
from build_index.fetching.client import USER_AGENT, Client, FetchError, WantsBody, describe_status
from build_index.fetching.scope import CrawlScope, absolute_url, without_query
from build_index.patterns import Patterns

MAX_REDIRECTS = 10


class Outcome(Enum):
    FOUND = auto()
    MISSING = auto()
    REFUSED = auto()  # The site answered with some other error, as it does for a page behind a sign-in.
    ELSEWHERE = auto()  # A redirect leads out of the site.
    DISALLOWED = auto()  # By robots.txt.
    EXCLUDED = auto()  # By `content.exclude`.


class Visit(NamedTuple):
    outcome: Outcome
    url: str  # after redirects
    headers: Headers = Headers()
    body: bytes = b""
    status: int = 0

    def refusal(self) -> FetchError:
        return FetchError(f"answered {describe_status(self.status)}")


class Visitor:
    def __init__(self, scope: CrawlScope, client: Client, excluded: Patterns) -> None:
        self._scope = scope
        self._client = client
        self._excluded = excluded
        self._robots = Protego.parse("")

    def read_robots(self) -> list[str]:
        """Obey the site's robots.txt from now on, and return the sitemaps that it names."""
        visit = self.listing(f"{self._scope.origin}/robots.txt")
        if visit.status >= HTTPStatus.INTERNAL_SERVER_ERROR:  # RFC 9309 allows everything only after a 4xx.
            raise visit.refusal()
        self._robots = Protego.parse(visit.body.decode("utf-8-sig", errors="replace"))
        self._client.delay_seconds = self._robots.crawl_delay(USER_AGENT) or 0
        return list(self._robots.sitemaps)

    def listing(self, url: str) -> Visit:
        """Fetch a file that lists pages. It may lie above the site's path, as one at the top of the origin does."""
        return self._file(url, self.excluded_name)

    def style_sheet(self, url: str) -> Visit:
        """A sheet is read even in an excluded folder, since it says what the other pages hide."""
        return self._file(url, lambda url: "")

    def page(self, url: str, wants_body: WantsBody) -> Visit:
        return self._follow(url, self._scope.holds, self.excluded_name, wants_body)

    def _file(self, url: str, excluded_name: Callable[[str], str]) -> Visit:
        visit = self._follow(url, self._scope.has_origin, excluded_name, lambda media_type: True)
        if visit.outcome is Outcome.FOUND and looks_like_html(visit.body):
            return Visit(Outcome.MISSING, url)  # Many hosts answer every unknown path with the home page.
        return visit

    def _follow(
        self, url: str, is_inside: Callable[[str], bool], excluded_name: Callable[[str], str], wants_body: WantsBody
    ) -> Visit:
        for _ in range(MAX_REDIRECTS + 1):
            if not is_inside(url):
                return Visit(Outcome.ELSEWHERE, url)
            if excluded_name(url):
                return Visit(Outcome.EXCLUDED, url)
            if not self._robots.can_fetch(url, USER_AGENT):
                return Visit(Outcome.DISALLOWED, url)
            reply = self._client.get(url, wants_body)
            if reply.status == HTTPStatus.OK:
                return Visit(Outcome.FOUND, without_query(url), reply.headers, reply.body)
            if reply.status in {HTTPStatus.NOT_FOUND, HTTPStatus.GONE}:
                return Visit(Outcome.MISSING, url, status=reply.status)
            if not reply.location:
                return Visit(Outcome.REFUSED, url, status=reply.status)
            url = absolute_url(reply.location, url) or "an address that is not a web page"
        raise FetchError(f"redirects in a loop, or more than {MAX_REDIRECTS} times")

    def excluded_name(self, url: str) -> str:
        """Return the name by which `content.exclude` matches a URL, if it does: that of its file, or its path."""
        if not self._scope.holds(url):
            return ""
        path = self._scope.inner_path(url)
        names = [self._scope.file_name(url)]
        if path and not path.endswith("/"):
            names += [f"{path}/index.html", path]
        return next((name for name in names if self._excluded.match(name)), "")


def looks_like_html(body: bytes) -> bool:
    return body[:1000].removeprefix(b"\xef\xbb\xbf").lstrip().lower().startswith((b"<!doctype html", b"<html"))

"""GET requests to one site: bounded in size and time, paced as the site asks, and revalidated against a cache."""

import re
import threading
import time
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.exceptions import DecodeError, HTTPError, InvalidHeader, ReadTimeoutError

from build_index.fetching.cache import Headers, ReplyCache
from build_index.files import MAX_FILE_BYTES
from frontdesk.deadlines import run_with_deadline

USER_AGENT = "Frontdesk"
CONNECTIONS = 4
ATTEMPTS = 3
FIRST_RETRY_SECONDS = 0.5
MAX_WAIT_SECONDS = 120  # the longest Retry-After that is waited out
REPLY_SECONDS = 20
MAX_SECONDS = 3_600
MAX_TOTAL_BYTES = 2_000_000_000

_CHUNK_BYTES = 65_536
_TEMPORARY = frozenset({408, 429, 500, 502, 503, 504})
_REQUEST_HEADERS = {"User-Agent": USER_AGENT, "Accept": "text/html, */*;q=0.8", "Accept-Encoding": "gzip"}


class FetchError(Exception):
    """A URL could not be fetched. The message continues a sentence that starts with the URL."""


class LimitReached(FetchError):
    """The whole fetch is too large or too slow, whichever URL came last."""


class Reply(NamedTuple):
    status: int  # 200 for one that the cache holds and that has not changed
    headers: Headers
    body: bytes = b""
    location: str = ""
    retry_after: str = ""


WantsBody = Callable[[str], bool]  # by the media type


def media_type(headers: Headers) -> str:
    return headers.content_type.partition(";")[0].strip().lower()


class Client:
    def __init__(self, origin: str, cache: ReplyCache) -> None:
        self.delay_seconds = 0.0  # between the starts of two requests
        self.downloaded = 0
        self.downloaded_bytes = 0
        self.unchanged = 0
        self._total_bytes = 0
        self._pool = _pool_for(origin)
        self._cache = cache
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._not_before = 0.0
        self._deadline = time.monotonic() + MAX_SECONDS

    def close(self) -> None:
        self._closed.set()
        self._pool.clear()

    def get(self, url: str, wants_body: WantsBody) -> Reply:
        """Return the reply, without following a redirect. Raises FetchError if the site keeps failing."""
        for attempt in range(ATTEMPTS):
            self._wait_for_turn()
            pause = FIRST_RETRY_SECONDS * 2**attempt
            try:
                reply = run_with_deadline(partial(self._request, url, wants_body), REPLY_SECONDS)
            except (TimeoutError, ReadTimeoutError) as error:
                raise FetchError(f"took more than {REPLY_SECONDS} s to answer") from error
            except DecodeError as error:
                raise FetchError("sent a reply that cannot be decompressed") from error
            except HTTPError as error:
                failure = f"could not be fetched ({_reason(error)})"
            else:
                if reply.status not in _TEMPORARY:
                    return reply
                failure = f"answered {describe_status(reply.status)}"
                pause = max(pause, _seconds_to_wait(reply.retry_after))
            if pause > MAX_WAIT_SECONDS:
                raise FetchError(f"{failure}, and asks for a wait of {pause:,.0f} s")
            with self._lock:  # A site that asks one request to wait means all of them.
                self._not_before = max(self._not_before, time.monotonic() + pause)
        raise FetchError(f"{failure}, {ATTEMPTS} times")

    def _wait_for_turn(self) -> None:
        while not self._closed.is_set():
            with self._lock:
                now = time.monotonic()
                if max(now, self._not_before) > self._deadline:
                    raise LimitReached(f"takes more than {MAX_SECONDS // 60} minutes to fetch")
                wait = self._not_before - now
                if wait <= 0:
                    self._not_before = now + self.delay_seconds
                    return
            self._closed.wait(wait)
        raise FetchError("was not fetched")

    def _request(self, url: str, wants_body: WantsBody) -> Reply:
        deadline = time.monotonic() + REPLY_SECONDS
        cached = self._cache.get(url)
        response = self._pool.request(
            "GET",
            url,
            headers=_REQUEST_HEADERS | (_conditions(cached[0]) if cached else {}),
            timeout=REPLY_SECONDS,
            retries=False,
            redirect=False,
            preload_content=False,
        )
        try:
            headers = _kept_headers(response)
            if cached and response.status == HTTPStatus.NOT_MODIFIED:
                response.drain_conn()  # It has no body, and this frees the connection for the next request.
                self._count(len(cached[1]), None)
                is_noindex = headers.is_noindex or cached[0].is_noindex
                return Reply(HTTPStatus.OK, cached[0].model_copy(update={"is_noindex": is_noindex}), cached[1])
            if response.status != HTTPStatus.OK or not wants_body(media_type(headers)):
                location = response.get_redirect_location() or ""
                return Reply(response.status, headers, b"", location, response.headers.get("Retry-After", ""))
            body = _read_body(response, deadline)
            self._count(len(body), response.tell())
            if _conditions(headers) and "no-store" not in response.headers.get("Cache-Control", ""):
                self._cache.put(url, headers, body)
            return Reply(response.status, headers, body)
        finally:
            response.close()
            response.release_conn()

    def _count(self, size: int, transferred: int | None) -> None:
        with self._lock:
            if transferred is None:
                self.unchanged += 1
            else:
                self.downloaded += 1
                self.downloaded_bytes += transferred or size  # urllib3 does not count a chunked reply.
            self._total_bytes += size
            if self._total_bytes > MAX_TOTAL_BYTES:
                raise LimitReached(f"holds more than {MAX_TOTAL_BYTES // 1_000_000:,} MB")


def describe_status(status: int) -> str:
    phrases = {known.value: known.phrase for known in HTTPStatus}
    return f"{status} {phrases.get(status, '')}".strip()


def _pool_for(origin: str) -> urllib3.PoolManager:
    parts = urlsplit(origin)
    proxy = getproxies().get(parts.scheme)
    if not proxy or proxy_bypass(parts.netloc) or parts.hostname in {"localhost", "127.0.0.1", "::1"}:
        return urllib3.PoolManager(maxsize=CONNECTIONS)
    address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
    headers = urllib3.make_headers(proxy_basic_auth=address.auth)
    return urllib3.ProxyManager(address.url, proxy_headers=headers, maxsize=CONNECTIONS)


def _conditions(headers: Headers) -> dict[str, str]:
    conditions = {"If-None-Match": headers.etag, "If-Modified-Since": headers.last_modified}
    return {name: value for name, value in conditions.items() if value}


def _kept_headers(response: urllib3.BaseHTTPResponse) -> Headers:
    last_modified = response.headers.get("Last-Modified", "")
    if last_modified == response.headers.get("Date"):
        last_modified = ""  # The page could change again within that second (RFC 9110, section 8.8.2.2).
    return Headers(
        content_type=response.headers.get("Content-Type", ""),
        etag=response.headers.get("ETag", ""),
        last_modified=last_modified,
        is_noindex=any(map(_forbids_indexing, response.headers.getlist("X-Robots-Tag"))),
    )


def _forbids_indexing(tag: str) -> bool:
    """A tag that starts with another crawler's name, as in `googlebot: noindex`, is for that crawler alone."""
    crawler = re.match(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:", tag.lower())
    if crawler and crawler[1] != USER_AGENT.lower():
        return False
    return bool(re.search(r"\bnoindex\b|(^|,|frontdesk:)\s*none\b", tag.lower()))


def _read_body(response: urllib3.BaseHTTPResponse, deadline: float) -> bytes:
    """The limit is on decompressed bytes, which urllib3 yields a chunk at a time."""
    body = bytearray()
    while True:
        chunk = response.read1(_CHUNK_BYTES, decode_content=True)
        if not chunk:
            return bytes(body)
        body += chunk
        if len(body) > MAX_FILE_BYTES:
            raise FetchError(f"sent more than {MAX_FILE_BYTES // 1_000_000} MB")
        if time.monotonic() > deadline:
            raise TimeoutError


def _seconds_to_wait(retry_after: str) -> float:
    try:
        return urllib3.Retry().parse_retry_after(retry_after)
    except (InvalidHeader, ValueError, OverflowError):
        return 0


def _reason(error: BaseException) -> str:
    """urllib3 wraps the error that says what happened in others that describe its own objects."""
    while error.__cause__:
        error = error.__cause__
    return getattr(error, "strerror", None) or str(error) or type(error).__name__

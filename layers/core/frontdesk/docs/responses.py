"""Responses that are cached, and responses that are too large for Lambda to return."""

import hashlib
from collections.abc import Callable, Iterable

from pydantic_core import to_json
from starlette.responses import Response

from frontdesk.docs.context import DocsContext
from frontdesk.docs.provider import ReleaseProvider
from frontdesk.web.app import MAX_REPLY_BYTES
from frontdesk.web.caching import etag_of
from frontdesk.web.request import Request
from frontdesk.web.routes import JSON
from frontdesk.web.streaming import StreamedResponse

MAX_CACHED_RESPONSES = 64
MAX_CACHED_BYTES = 24_000_000

_REDIRECT_DETAIL = "This document is too large to send here. It is at `url` for the next few minutes."
_REDIRECT_ADVICE = "GET that URL with no Authorization header. It is signed, and S3 refuses a second credential."


def cached_response(context: DocsContext, name: str, media_type: str, write: Callable[[], bytes]) -> Response:
    """Call `write` once for each release and address. Its result must depend on nothing else but `name`."""
    cache = context.release.response_cache
    key = (context.origin, context.private, name)
    if key not in cache:
        cached_bytes = sum(len(body) for body, _ in cache.values())
        if len(cache) >= MAX_CACHED_RESPONSES or cached_bytes > MAX_CACHED_BYTES:
            cache.clear()
        body = write()
        cache[key] = body, etag_of(body)
    body, etag = cache[key]
    return Response(body, headers={"etag": etag}, media_type=media_type)


class LargeDocument(StreamedResponse):
    """A document that is written only when it is sent or stored. In one release, `name` determines its content."""

    def __init__(
        self, context: DocsContext, name: str, media_type: str, content: Callable[[], Iterable[bytes]]
    ) -> None:
        super().__init__(content, media_type)
        # The text holds the server's own URLs, so each of its addresses has a different copy.
        identity = f"{context.release.manifest.id} {context.origin} {name}"
        self.digest = hashlib.sha256(identity.encode()).hexdigest()[:32]
        self.headers["etag"] = f'W/"{self.digest}"'


def deliver(provider: ReleaseProvider, context: DocsContext, request: Request, response: Response) -> Response:
    """Return the response itself if Lambda can send it, else a redirect to a stored copy of its body."""
    if len(response.body) > MAX_REPLY_BYTES:
        response = _as_large_document(context, response)
    # A URL that is signed for GET refuses HEAD, and the headers are small enough to send from here.
    if not isinstance(response, LargeDocument) or request.method == "HEAD":
        return response
    media_type = response.headers["content-type"]
    url = provider.store_large_reply(context.release, response.digest, media_type, response.content)
    if url is None:
        return response
    body = to_json({"url": url, "detail": _REDIRECT_DETAIL, "resolution": _REDIRECT_ADVICE})
    headers = {name: value for name, value in response.headers.items() if name in {"link", "vary"}}
    return Response(body, 307, headers | {"location": url}, JSON)


def _as_large_document(context: DocsContext, response: Response) -> LargeDocument:
    body = bytes(response.body)
    name = response.headers.get("etag") or etag_of(body)
    document = LargeDocument(context, name, response.headers["content-type"], lambda: [body])
    document.headers.update(response.headers)
    return document

"""ETags and gzip. API Gateway's HTTP APIs do neither."""

import hashlib
import zlib

from starlette.responses import Response

from frontdesk.web.request import Request

# Below this, compressing takes about as long as the bytes it saves.
COMPRESS_FROM_BYTES = 8192
GZIP_CONTAINER = 31


def economize(request: Request, response: Response) -> Response:
    """Send no body to a caller that has it already, and gzip a large one for a caller that can read it."""
    if len(response.body) >= COMPRESS_FROM_BYTES:
        response.headers.add_vary_header("Accept-Encoding")  # A 304 must say so too.
    return _compress(request, _revalidate(request, response))


def etag_of(body: bytes | memoryview) -> str:
    """Weak, because the gzipped and the plain body share it."""
    return f'W/"{hashlib.sha256(body).hexdigest()[:32]}"'


def _revalidate(request: Request, response: Response) -> Response:
    """Tag a reply that may be cached, and answer 304 when the caller has it already."""
    if request.method not in {"GET", "HEAD"} or response.status_code != 200 or "cache-control" not in response.headers:
        return response
    if "etag" not in response.headers:
        response.headers["etag"] = etag_of(response.body)
    tag = response.headers["etag"]
    held = {held.strip().removeprefix("W/") for held in request.header.get("if-none-match", "").split(",")}
    if held.isdisjoint({tag.removeprefix("W/"), "*"}):
        return response
    return Response(
        None, 304, {name: value for name, value in response.headers.items() if not name.startswith("content-")}
    )


def _compress(request: Request, response: Response) -> Response:
    if len(response.body) < COMPRESS_FROM_BYTES:
        return response
    if parse_accept_header(request.header.get("accept-encoding", "")).get("gzip", 0) > 0:
        response.body = zlib.compress(response.body, 1, GZIP_CONTAINER)
        response.headers.update({"content-encoding": "gzip", "content-length": str(len(response.body))})
    return response


def parse_accept_header(header: str) -> dict[str, float]:
    """The choices in an Accept or Accept-Encoding header, with their weights (RFC 9110, section 12.4.2)."""
    weights = {}
    for choice in header.lower().replace(" ", "").split(","):
        name, *parameters = choice.split(";")
        weight = next((parameter[2:] for parameter in parameters if parameter.startswith("q=")), "1")
        weights[name] = float(weight) if weight.replace(".", "", 1).isdecimal() else 0
    return weights

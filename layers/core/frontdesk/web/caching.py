"""ETags and gzip. API Gateway's HTTP APIs provide neither."""

import hashlib
import zlib

from starlette.responses import Response

from frontdesk.web.request import Request

# A smaller body, such as a search's reply, fits the ten segments that TCP sends at once, so compressing only delays it.
MIN_COMPRESSED_BYTES = 12_288
GZIP_WBITS = 31  # This value makes zlib write a gzip header and trailer.


def apply_etag_and_gzip(request: Request, response: Response) -> Response:
    """Answer 304 if the caller has the body already. Otherwise gzip a large body, if the caller accepts gzip."""
    is_large = len(response.body) >= MIN_COMPRESSED_BYTES
    if is_large:
        # This comes first because a 304 must have the same Vary header as the 200 would.
        response.headers.add_vary_header("Accept-Encoding")
    if _is_cacheable(request, response):
        if "etag" not in response.headers:
            response.headers["etag"] = etag_of(response.body)
        if _matches_if_none_match(request, response.headers["etag"]):
            return _not_modified(response)
    if is_large and _accepts_gzip(request):
        response.body = zlib.compress(response.body, level=1, wbits=GZIP_WBITS)
        response.headers.update({"content-encoding": "gzip", "content-length": str(len(response.body))})
    return response


def etag_of(body: bytes | memoryview) -> str:
    """Return a weak ETag, since the gzipped body and the plain body share it."""
    return f'W/"{hashlib.sha256(body).hexdigest()[:32]}"'


def parse_accept_header(header: str) -> dict[str, float]:
    """Return the choices in an Accept or Accept-Encoding header, with their weights (RFC 9110, section 12.4.2)."""
    weights = {}
    for choice in header.lower().replace(" ", "").split(","):
        name, *parameters = choice.split(";")
        weights[name] = _weight(parameters)
    return weights


def _weight(parameters: list[str]) -> float:
    """Return the `q` parameter. It is 1 if it is absent, and 0 if it is not a number."""
    for parameter in parameters:
        name, _, value = parameter.partition("=")
        if name != "q":
            continue
        if value.replace(".", "", 1).isdecimal():
            return float(value)
        return 0
    return 1


def _is_cacheable(request: Request, response: Response) -> bool:
    return request.method in {"GET", "HEAD"} and response.status_code == 200 and "cache-control" in response.headers


def _matches_if_none_match(request: Request, etag: str) -> bool:
    header = request.header.get("if-none-match", "")
    cached_etags = {tag.strip().removeprefix("W/") for tag in header.split(",")}
    return "*" in cached_etags or etag.removeprefix("W/") in cached_etags


def _not_modified(response: Response) -> Response:
    headers = {name: value for name, value in response.headers.items() if not name.startswith("content-")}
    return Response(status_code=304, headers=headers)


def _accepts_gzip(request: Request) -> bool:
    encodings = parse_accept_header(request.header.get("accept-encoding", ""))
    return encodings.get("gzip", 0) > 0

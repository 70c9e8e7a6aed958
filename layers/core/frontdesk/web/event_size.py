"""Lambda's limit on the size of a request.

The limit applies to the JSON event that API Gateway builds, in which the body is escaped or encoded as base64. On
AWS, a larger request gets API Gateway's own 413. This check makes a local server refuse the same requests.
"""

import math

from frontdesk.problems import Problem
from frontdesk.web.request import Request

# Lambda accepts 6 MiB. The rest of that is left for the headers and the event's other fields.
MAX_ENCODED_BODY_BYTES = 6_250_000
# API Gateway passes bodies of these types as text, and all others as base64.
TEXT_TYPES = ("application/json", "text/")
ESCAPED_BYTES = (b'"', b"\\", b"\n", b"\r", b"\t")


def check_event_size(request: Request) -> None:
    # Encoding at most doubles a body, so a small one need not be measured.
    if len(request.content) <= MAX_ENCODED_BODY_BYTES // 2:
        return
    size = _encoded_size(request.content, request.header.get("content-type", ""))
    if size > MAX_ENCODED_BODY_BYTES:
        detail = f"Encoded for Lambda, the body is {size:,} bytes. The limit is {MAX_ENCODED_BODY_BYTES:,}."
        resolution = "Send JSON with Content-Type: application/json. Send larger data as an asset, with start_upload."
        raise Problem(413, "BODY_TOO_LARGE", detail, resolution)


def _encoded_size(body: bytes, content_type: str) -> int:
    if content_type.lower().startswith(TEXT_TYPES):
        return len(body) + sum(map(body.count, ESCAPED_BYTES))
    return 4 * math.ceil(len(body) / 3)
